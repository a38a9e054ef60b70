// Package build compiles nodedrain's programs for a release. It works on the checkout that holds the working directory.
package build

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const modulePath = "github.com/nodedrain/nodedrain"

// Program compiles cmd/<name> into dir, and returns the file's path. The program is static and stripped, and holds
// nothing of the machine that built it. Each platform needs a dir of its own.
func Program(ctx context.Context, name string, platform Platform, version, dir string) (path string, err error) {
	if err := CheckVersion(version); err != nil {
		return "", err
	}
	if path, err = filepath.Abs(filepath.Join(dir, platform.Executable(name))); err != nil {
		return "", err
	}
	// The tag leaves out a Markdown renderer, which would take room on every node.
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-tags=urfave_cli_no_docs",
		"-ldflags=-s -w -X "+modulePath+"/internal/version.stamped="+version, "-o", path, modulePath+"/cmd/"+name)
	cmd.Env = append(os.Environ(), "GOOS="+platform.OS, "GOARCH="+platform.Arch, "CGO_ENABLED=0", "GOWORK=off")
	// An interrupt, unlike a kill, lets go build stop its compilers.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 5 * time.Second
	if _, err := output(cmd); err != nil {
		return "", fmt.Errorf("building %s for %s: %w", name, platform, err)
	}
	return path, nil
}

// output runs a command and returns what it printed. An error carries its standard error.
func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}
