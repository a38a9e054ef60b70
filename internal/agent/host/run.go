package host

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/armon/circbuf"

	"github.com/nodedrain/nodedrain/internal/text"
)

const (
	// keptOutput is how many of a command's last bytes go in the status.
	keptOutput = 2048
	// pipeDelay is how long a finished command's children, such as a service that it restarted, may keep
	// its output open.
	pipeDelay = 2 * time.Second
)

var errSignalled = errors.New("was ended by a signal")

// run runs a program with no shell. Its error completes a sentence about the program.
func (h *Host) run(ctx context.Context, argv []string) (code int, output string, err error) {
	limited, cancel := context.WithTimeout(ctx, h.config.Timeout)
	defer cancel()
	tail, err := circbuf.NewBuffer(keptOutput)
	if err != nil {
		return 0, "", err
	}
	cmd := exec.CommandContext(limited, argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = tail, tail, pipeDelay
	if err := confine(cmd, h.config.Root); err != nil {
		return 0, "", err
	}

	err = runTied(cmd, h.config.Root != "")
	output = printable(tail.String())
	switch state := cmd.ProcessState; {
	case state == nil:
		return 0, output, fmt.Errorf("could not be started: %w", err)
	case state.Exited():
		return state.ExitCode(), output, nil
	case ctx.Err() == nil && limited.Err() != nil:
		return 0, output, fmt.Errorf("took more than its limit of %s", h.config.Timeout)
	default:
		return 0, output, errSignalled
	}
}

// runTied keeps the thread that starts a command alive, since the kernel takes its end for the agent's. The
// thread is never unlocked, so it ends with the command and takes the host's namespaces with it.
func runTied(cmd *exec.Cmd, onHost bool) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if onHost {
			if err := joinHost(); err != nil {
				done <- err
				return
			}
		}
		done <- cmd.Run()
	}()
	return <-done
}

// printable keeps the lines, and drops all else that a terminal would act on.
func printable(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		if line = text.Plain(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
