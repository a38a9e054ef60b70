package process

import "syscall"

// A process group of its own keeps Ctrl-C from the child, so the parent can
// stop its children in order. Pdeathsig covers a parent that gets no such chance.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
