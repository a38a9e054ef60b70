//go:build karpenter

package karpenter

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/vishvananda/netlink"

	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/tools/programs"
)

// isolated is the first argument of the copy of this program that runs the tests.
const isolated = "isolated"

// TestMain runs the tests in a network namespace of their own, because Karpenter listens on every interface.
func TestMain(m *testing.M) {
	var err error
	if os.Args[0] != isolated {
		err = runIsolated(context.Background())
	} else if err = netlink.LinkSetUp(&netlink.Device{LinkAttrs: netlink.LinkAttrs{Name: "lo"}}); err == nil {
		harness.Main(m)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runIsolated(ctx context.Context) error {
	// Nothing can be fetched from inside.
	_, _, karpenter := programs.Karpenter(ctx)
	_, kubernetes := programs.Kubernetes(ctx)
	_, etcd := programs.Etcd(ctx)
	_, kwok := programs.Kwok(ctx)
	if err := errors.Join(karpenter, kubernetes, etcd, kwok, exec.CommandContext(ctx, "go", "mod", "download").Run()); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "/proc/self/exe", os.Args[1:]...)
	cmd.Args[0], cmd.Stdout, cmd.Stderr = isolated, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	return cmd.Run()
}
