//go:build linux

package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/wait"
)

// beNode is a node's init. It returns when the kubelet or containerd ends.
func (l Lab) beNode(encoded string) error {
	var spec nodeSpec
	if err := json.Unmarshal([]byte(encoded), &spec); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	runtime.LockOSThread() // the cgroup namespace is this thread's alone
	bootID := string(uuid.NewUUID())
	for _, step := range []func() error{
		func() error { return errors.Join(unix.Sethostname([]byte(spec.Name)), connect(spec.Subnet)) },
		func() error { return confineCgroups(l.name(), spec.Name+"-"+bootID) },
		func() error { return confineFiles(spec.root()) },
		func() error { return maskSysctls(bootID) },
		// A runtime refuses a mount that propagates, unless its source is shared.
		func() error { return mount("", "/", "", unix.MS_REC|unix.MS_SHARED, "") },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return supervise(spec)
}

// confineFiles makes the machine's files read-only, and gives the node places of its own to write to.
func confineFiles(root string) error {
	for _, change := range []struct {
		path string
		attr unix.MountAttr
	}{
		{"/", unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}},
		{"/proc", unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}},
		{cgroupRoot, unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}},
	} {
		if err := unix.MountSetattr(unix.AT_FDCWD, change.path, unix.AT_RECURSIVE, &change.attr); err != nil {
			return fmt.Errorf("changing the mounts under %s, which needs Linux 5.12: %w", change.path, err)
		}
	}
	for _, dir := range []string{"/run", "/var/lib", "/var/log"} {
		if err := mount("tmpfs", dir, "tmpfs", 0, "mode=755"); err != nil {
			return err
		}
	}
	return errors.Join(
		os.Mkdir(HostRoot, 0o750),
		mount(root, HostRoot, "", unix.MS_BIND, ""),
		unix.MountSetattr(unix.AT_FDCWD, HostRoot, 0, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}),
	)
}

// maskSysctls puts plain files over those that a kubelet sets for the whole machine, and over the boot ID.
func maskSysctls(bootID string) error {
	for name, value := range map[string]string{
		"vm/overcommit_memory": "1", "vm/panic_on_oom": "0",
		"kernel/panic": "10", "kernel/panic_on_oops": "1",
		"kernel/keys/root_maxkeys": "1000000", "kernel/keys/root_maxbytes": "25000000",
		"kernel/random/boot_id": bootID,
	} {
		mask := filepath.Join("/run", strings.ReplaceAll(name, "/", "."))
		if err := os.WriteFile(mask, []byte(value+"\n"), 0o600); err != nil {
			return err
		}
		if err := mount(mask, filepath.Join("/proc/sys", name), "", unix.MS_BIND, ""); err != nil {
			return err
		}
	}
	return nil
}

func supervise(spec nodeSpec) error {
	containerd := command("containerd", "--config=containerd.toml")
	kubelet := command(spec.Kubelet, "--config=kubelet.yaml", "--kubeconfig="+spec.Kubeconfig, "--node-ip="+spec.IP())
	if err := containerd.Start(); err != nil {
		return err
	}
	if err := awaitSocket("/run/containerd/containerd.sock"); err != nil {
		return err
	}
	if err := command("ctr", "--namespace=k8s.io", "images", "import", spec.Archive).Run(); err != nil {
		return fmt.Errorf("importing %s: %w", spec.Archive, err)
	}
	if err := kubelet.Start(); err != nil {
		return err
	}
	// As process 1, it inherits every shim.
	for {
		pid, err := unix.Wait4(-1, nil, 0, nil)
		switch {
		case err != nil && !errors.Is(err, unix.EINTR):
			return err
		case pid == containerd.Process.Pid:
			return errors.New("containerd has ended")
		case pid == kubelet.Process.Pid:
			return errors.New("the kubelet has ended")
		}
	}
}

func awaitSocket(path string) error {
	err := wait.PollUntilContextTimeout(context.Background(), 50*time.Millisecond, time.Minute, true,
		func(context.Context) (bool, error) { return exists(path), nil })
	if err != nil {
		return fmt.Errorf("waiting for %s: %w", path, err)
	}
	return nil
}

func command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), name, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}
