//go:build unix

package rollexec

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// lockHolder runs its arguments, and outlives them. ssh and sudo close the files that they inherit, so the
// command cannot be left to hold its lock itself.
const lockHolder = `trap : HUP INT TERM; "$@"; exit`

func shellCommand(ctx context.Context, command string, lock *os.File) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", lockHolder, "sh", cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-c", command)
	cmd.ExtraFiles = []*os.File{lock}
	return cmd
}

// relay copies a command's output to the plugin, and discards it once that is gone.
const relay = `trap '' HUP INT TERM; cat || exec cat >/dev/null`

// run keeps a killed plugin from killing its command, which would otherwise get SIGPIPE at its next output.
func run(ctx context.Context, cmd *exec.Cmd) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	copying := exec.CommandContext(ctx, "/bin/sh", "-c", relay)
	copying.Stdout, copying.WaitDelay = cmd.Stdout, cmd.WaitDelay
	input, err := copying.StdinPipe()
	if err != nil {
		return err
	}
	if err := copying.Start(); err != nil {
		return err
	}
	cmd.Stdout, cmd.Stderr = input, input
	err = cmd.Run()

	// The outcome is the command's alone.
	_ = input.Close()
	defer time.AfterFunc(cmd.WaitDelay, stop).Stop()
	_ = copying.Wait()
	return err
}

func openLocked(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) || err == nil && !isStillAt(file, path) {
		err = errLocked
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// isStillAt is false if the last holder removed the file after it was opened here.
func isStillAt(file *os.File, path string) bool {
	opened, openedErr := file.Stat()
	current, currentErr := os.Lstat(path)
	return openedErr == nil && currentErr == nil && os.SameFile(opened, current)
}
