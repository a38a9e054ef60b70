package host

import (
	"os/exec"
	"syscall"
)

// confine puts a command under the host's root, and sees to it that its children end with it and that it
// ends with the agent. Otherwise a restarted agent could run a second update beside the first.
func confine(cmd *exec.Cmd, root string) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root, Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if root != "" {
		cmd.Dir = "/"
	}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return nil
}
