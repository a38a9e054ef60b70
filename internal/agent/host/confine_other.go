//go:build !linux

package host

import (
	"errors"
	"os/exec"
)

var errNotLinux = errors.New("can be run only on Linux")

func confine(*exec.Cmd, string) error { return errNotLinux }

func joinHost() error { return errNotLinux }
