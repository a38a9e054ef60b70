//go:build linux

// Package lab runs real kubelets, each with a containerd, without changing the machine that they run on.
//
// A test runs itself again in new network, mount and PID namespaces, which have no way out. Each node is the test's
// program once more, in namespaces within those, and sees the machine's files read-only. The kernel ends all of it
// with the first process, so only cgroups and one directory are left to remove.
package lab

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// The variables that tell a process its part.
const (
	labVariable  = "NODEDRAIN_LAB"      // the lab's directory
	nodeVariable = "NODEDRAIN_LAB_NODE" // a nodeSpec
)

const namespaces = unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC

// A Lab is a directory for all of one run's files. Its base name is also that of the run's cgroups.
type Lab struct{ Dir string }

// New returns an empty lab.
func New() (Lab, error) {
	if os.Geteuid() != 0 {
		return Lab{}, errors.New("kubelets need root")
	}
	dir, err := os.MkdirTemp("", "nodedrain-lab-")
	return Lab{Dir: dir}, err
}

func (l Lab) name() string { return filepath.Base(l.Dir) }

// Run runs this program inside the lab, where Enter reports so. All that it started has ended when Run returns.
func (l Lab) Run(ctx context.Context, args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Env = append(os.Environ(), labVariable+"="+l.Dir, "TMPDIR="+l.Dir)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: namespaces, Pdeathsig: syscall.SIGKILL}
	// The kernel ties the child to the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return cmd.Run()
}

// Remove removes the lab's cgroups and files.
func (l Lab) Remove() error { return errors.Join(removeCgroups(l.name()), os.RemoveAll(l.Dir)) }

// Enter must be the first thing that the program does. It returns the lab that Run has put this process in, or nil.
// In a node's process it returns only with an error.
func Enter() (*Lab, error) {
	dir, node := os.Getenv(labVariable), os.Getenv(nodeVariable)
	if dir == "" {
		return nil, nil
	}
	// What follows would wreck a machine, were it done outside the namespaces.
	if links, err := net.Interfaces(); err != nil || os.Getpid() != 1 || slices.ContainsFunc(links, isUp) {
		return nil, fmt.Errorf("%s is set, but this process has no namespaces of its own", labVariable)
	}
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return nil, err
	}
	if err := mount("proc", "/proc", "proc", 0, ""); err != nil {
		return nil, err
	}
	l := &Lab{Dir: dir}
	if node != "" {
		return nil, l.beNode(node)
	}
	return l, createBridge()
}

func isUp(link net.Interface) bool { return link.Flags&net.FlagUp != 0 }

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return fmt.Errorf("mounting %s on %s: %w", source, target, err)
	}
	return nil
}
