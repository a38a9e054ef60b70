// Package exit has the plugin's exit codes, and the errors that carry them to Main.
package exit

import (
	"errors"
	"fmt"
)

// The exit codes. Scripts depend on them.
const (
	Done = 0
	// Blocked is also for a drain that needs a decision or has failed, and any error without a code.
	Blocked = 1
	// BadUsage promises that nothing was changed.
	BadUsage = 2
	// Detached means that we stopped waiting, and the drain goes on in the cluster.
	Detached    = 3
	Cancelled   = 4
	Unreachable = 5
)

// exitError ends the program with a code. Its message is empty where the output has said it all.
type exitError struct {
	code    int
	message string
}

func (e *exitError) Error() string { return e.message }

// With returns an error that sets the exit code and prints nothing. It is nil for Done.
func With(code int) error {
	if code == Done {
		return nil
	}
	return &exitError{code: code}
}

// Errorf returns an error that sets the exit code.
func Errorf(code int, format string, args ...any) error {
	return &exitError{code: code, message: fmt.Sprintf(format, args...)}
}

// Usage returns the error for a wrong command line.
func Usage(format string, args ...any) error { return Errorf(BadUsage, format, args...) }

// Unreadable is for a read that fails before a command has changed anything.
func Unreadable(err error) error {
	if _, coded := errors.AsType[*exitError](err); coded || err == nil {
		return err
	}
	return Errorf(Unreachable, "cannot read the cluster: %v", err)
}

// CodeOf returns the exit code for a command's error.
func CodeOf(err error) int {
	if coded, ok := errors.AsType[*exitError](err); ok {
		return coded.code
	}
	if err != nil {
		return Blocked
	}
	return Done
}
