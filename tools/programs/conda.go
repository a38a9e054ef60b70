package programs

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// fromConda puts statically linked programs from conda-forge packages into
// dir, and reports whether it could. Every caller can build them with Go instead.
func fromConda(ctx context.Context, dir string, packages, programs []string) bool {
	if _, err := exec.LookPath("micromamba"); err != nil {
		return false
	}
	say("Fetching %s from conda-forge", strings.Join(packages, " and "))
	if err := unpackConda(ctx, dir, packages, programs); err != nil {
		say("%v", err)
		return false
	}
	return true
}

func unpackConda(ctx context.Context, dir string, packages, programs []string) error {
	prefix := filepath.Join(dir, "conda")
	defer os.RemoveAll(prefix)

	args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	if _, err := run(ctx, dir, "micromamba", append(args, packages...)...); err != nil {
		return err
	}
	for _, program := range programs {
		if err := os.Rename(filepath.Join(prefix, "bin", program), filepath.Join(dir, program)); err != nil {
			return err
		}
	}
	return nil
}
