//go:build !linux

package host

import (
	"errors"
	"os/exec"
)

func confine(*exec.Cmd, string) error { return errors.New("can be run only on Linux") }
