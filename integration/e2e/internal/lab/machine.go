//go:build linux

package lab

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
)

// Where kubelets, containerd and CNI plugins write, unless they are told or made not to.
var habitualPaths = []string{
	"/etc/cni", "/etc/containerd", "/etc/kubernetes", "/opt/cni", "/opt/containerd", "/run/containerd", "/run/netns", "/run/runc",
	"/usr/libexec/kubernetes", "/var/lib/cni", "/var/lib/containerd", "/var/lib/kubelet", "/var/log/containers", "/var/log/pods", HostRoot,
}

// Machine lists, one fact a line, what a lab could change on the machine: its mounts, links, sysctls, cgroups and
// files, and those of its processes that came from the lab.
func (l Lab) Machine() ([]string, error) {
	var facts []string
	for _, read := range []func() ([]string, error){mounts, links, sysctls, cgroups, files, l.processes} {
		found, err := read()
		if err != nil {
			return nil, err
		}
		facts = append(facts, found...)
	}
	slices.Sort(facts)
	return facts, nil
}

func mounts() (facts []string, err error) {
	all, err := procfs.GetMounts()
	for _, m := range all {
		facts = append(facts, fmt.Sprint("mount ", m.MountPoint, " ", m.FSType, " ", m.Options, m.OptionalFields, m.SuperOptions))
	}
	return facts, err
}

func links() (facts []string, err error) {
	all, err := net.Interfaces()
	for _, link := range all {
		addresses, addressErr := link.Addrs()
		facts, err = append(facts, fmt.Sprint("link ", link.Name, " ", link.Flags, " ", addresses)), errors.Join(err, addressErr)
	}
	return facts, err
}

// sysctls reads the settings. Those that cannot be written are counters.
func sysctls() (facts []string, err error) {
	err = filepath.WalkDir("/proc/sys", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		switch entry.Name() {
		case "binfmt_misc": // looking in would mount it
			return fs.SkipDir
		case "ns_last_pid", "stat_refresh", "perf_event_max_sample_rate": // the kernel's own to change
			return nil
		}
		info, err := entry.Info()
		if err == nil && info.Mode()&0o600 == 0o600 {
			value, unset := os.ReadFile(path)
			facts = append(facts, fmt.Sprintf("sysctl %s %q %v", path, value, unset))
		}
		return err
	})
	return facts, err
}

// cgroups lists the two places where the lab's would appear. Deeper ones come and go with the machine's other work.
func cgroups() (facts []string, err error) {
	all, err := hierarchies()
	for _, h := range all {
		for _, dir := range slices.Compact([]string{h.mountPoint, h.parent}) {
			children, globErr := filepath.Glob(filepath.Join(dir, "*", "cgroup.procs"))
			for _, child := range children {
				facts = append(facts, "cgroup "+filepath.Dir(child))
			}
			err = errors.Join(err, globErr)
		}
	}
	return facts, err
}

func files() (facts []string, err error) {
	for _, path := range habitualPaths {
		facts = append(facts, fmt.Sprint("file ", path, " ", exists(path)))
	}
	return facts, nil
}

// processes finds a node's by their cgroups, and the control plane's by their working directory.
func (l Lab) processes() (facts []string, err error) {
	all, err := procfs.AllProcs()
	for _, process := range all {
		// Any of these fails for a process that has just ended.
		groups, _ := process.Cgroups()
		dir, _ := process.Cwd()
		if strings.Contains(fmt.Sprint(groups, dir), l.name()) {
			name, _ := process.Comm()
			facts = append(facts, fmt.Sprint("process ", process.PID, " ", name))
		}
	}
	return facts, err
}
