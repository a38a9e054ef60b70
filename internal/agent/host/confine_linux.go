package host

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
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

// joinHost gives the calling thread the network and the hostname of process 1, which with hostPID is the host's
// init. A chroot alone keeps the pod's network, where a resolver or proxy on the host's loopback cannot be reached.
func joinHost() error {
	for _, kind := range []string{"net", "uts"} {
		if err := join(kind); err != nil {
			return fmt.Errorf("joining the host's %s namespace: %w", kind, err)
		}
	}
	return nil
}

func join(kind string) error {
	theirs, err := os.Open("/proc/1/ns/" + kind)
	if err != nil {
		return err
	}
	defer theirs.Close()
	wanted, err := theirs.Stat()
	if err != nil {
		return err
	}
	// Even joining one's own namespace takes a capability.
	if own, err := os.Stat("/proc/thread-self/ns/" + kind); err != nil || os.SameFile(own, wanted) {
		return err
	}
	return unix.Setns(int(theirs.Fd()), 0)
}
