package programs

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// Checkout returns the root of the repository that holds the working directory.
func Checkout(ctx context.Context) (string, error) {
	gomod, err := run(ctx, "", "go", "env", "GOMOD")
	if err != nil {
		return "", err
	}
	if gomod == "" || gomod == os.DevNull {
		return "", errors.New("run this from inside the nodedrain repository")
	}
	return filepath.Dir(gomod), nil
}

// Product builds everything under cmd/ into dir. The caller owns dir, so a
// rebuild elsewhere never swaps a binary in the middle of a run.
func Product(ctx context.Context, dir string) error {
	return buildInto(ctx, dir, "nodedrain", "./cmd/...")
}

// RaceDaemons builds the coordinator and the agent into dir, with the race detector.
func RaceDaemons(ctx context.Context, dir string) error {
	return buildInto(ctx, dir, "the daemons with the race detector", "-race", "./cmd/coordinator", "./cmd/agent")
}

func buildInto(ctx context.Context, dir, what string, args ...string) error {
	root, err := Checkout(ctx)
	if err != nil {
		return err
	}
	defer showProgress(what)()
	_, err = run(ctx, root, "go", append([]string{"build", "-o", dir + string(filepath.Separator)}, args...)...)
	return err
}
