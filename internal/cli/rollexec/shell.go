package rollexec

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// longestLine is where a line of output is broken, so that a progress bar cannot fill the memory.
const longestLine = 4096

// runInShell gives the node's name in $NODE, and never as part of the command.
func runInShell(ctx context.Context, command, node string, lock *os.File, log func(line string)) error {
	cmd := shellCommand(ctx, command, lock)
	output, input := io.Pipe()
	// A child that it leaves behind, such as ssh's control master, keeps the output open.
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), "NODE="+node), input, input, time.Second

	logged := make(chan struct{})
	go func() {
		defer close(logged)
		lines := bufio.NewReaderSize(output, longestLine)
		for line, _, err := lines.ReadLine(); err == nil; line, _, err = lines.ReadLine() {
			log(string(line))
		}
	}()
	err := run(ctx, cmd)
	_ = input.Close() // Closing a pipe cannot fail.
	<-logged
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

// wasInterrupted is true only if the plugin had a signal too. The exit code alone proves nothing, since programs use those
// codes for failures of their own: git exits 129 for bad usage.
func (r *Runner) wasInterrupted(err error) bool {
	if !looksInterrupted(err) {
		return false
	}
	select {
	case <-r.Interrupted:
		return true
	case <-time.After(time.Second):
		return false
	}
}

func looksInterrupted(err error) bool {
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited {
		return false
	}
	status, _ := exit.Sys().(syscall.WaitStatus)
	// A shell that outlives its interrupted child exits with 128 and the signal's number.
	return slices.ContainsFunc([]syscall.Signal{syscall.SIGINT, syscall.SIGHUP}, func(signal syscall.Signal) bool {
		return status.Signaled() && status.Signal() == signal || exit.ExitCode() == 128+int(signal)
	})
}
