package cli

import (
	"errors"
	"fmt"
)

// The exit codes. Scripts depend on them.
const (
	exitDone = 0
	// exitBlocked is also for a drain that needs a decision or has failed, and any error without a code.
	exitBlocked = 1
	// exitUsage promises that nothing was changed.
	exitUsage = 2
	// exitDetached means that we stopped waiting, and the drain goes on in the cluster.
	exitDetached    = 3
	exitCancelled   = 4
	exitUnreachable = 5
)

// exitError ends the program with a code. Its message is empty where the output has said it all.
type exitError struct {
	code    int
	message string
}

func (e *exitError) Error() string { return e.message }

func exit(code int) error {
	if code == exitDone {
		return nil
	}
	return &exitError{code: code}
}

func usage(format string, args ...any) error {
	return &exitError{code: exitUsage, message: fmt.Sprintf(format, args...)}
}

// unreadable is for a read that fails before a command has changed anything.
func unreadable(err error) error {
	if _, coded := errors.AsType[*exitError](err); coded || err == nil {
		return err
	}
	return &exitError{code: exitUnreachable, message: "cannot read the cluster: " + err.Error()}
}

func exitCodeOf(err error) int {
	if coded, ok := errors.AsType[*exitError](err); ok {
		return coded.code
	}
	if err != nil {
		return exitBlocked
	}
	return exitDone
}

func messageOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
