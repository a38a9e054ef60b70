//go:build linux

package lab

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

const cgroupRoot = "/sys/fs/cgroup"

// A hierarchy is one mounted tree of cgroups.
type hierarchy struct {
	mountPoint string
	// controllers are the mount's options in version 1, and "" in version 2.
	controllers string
	// parent is the directory in which a lab makes its cgroup.
	parent string
}

func hierarchies() ([]hierarchy, error) {
	self, err := procfs.Self()
	if err != nil {
		return nil, err
	}
	own, err := self.Cgroups()
	if err != nil {
		return nil, err
	}
	var all []hierarchy
	for _, cgroup := range own {
		h := hierarchy{controllers: strings.Join(cgroup.Controllers, ",")}
		switch {
		case h.controllers != "":
			// Under our own, the nodes stay within any limits that we have.
			h.mountPoint = filepath.Join(cgroupRoot, strings.TrimPrefix(h.controllers, "name="))
			h.parent = filepath.Join(h.mountPoint, cgroup.Path)
		case exists(filepath.Join(cgroupRoot, "cgroup.controllers")):
			// In version 2, a cgroup that holds a process cannot hand its controllers down.
			h.mountPoint, h.parent = cgroupRoot, cgroupRoot
		default:
			h.mountPoint = filepath.Join(cgroupRoot, "unified")
			h.parent = h.mountPoint
		}
		if exists(filepath.Join(h.parent, "cgroup.procs")) {
			all = append(all, h)
		}
	}
	return all, nil
}

// join moves this process into a cgroup below a directory, and creates those on the way.
func (h hierarchy) join(dir string, path ...string) error {
	for i, name := range path {
		parent := dir
		dir = filepath.Join(parent, name)
		if err := os.Mkdir(dir, 0o750); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		var err error
		switch {
		case slices.Contains(strings.Split(h.controllers, ","), "cpuset"):
			// A new cpuset has no CPU and no memory, and takes no process until it has.
			err = errors.Join(inherit(parent, dir, "cpuset.cpus"), inherit(parent, dir, "cpuset.mems"))
		case h.controllers == "" && i > 0: // the first parent is not ours to change
			err = handDown(parent)
		}
		if err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, "cgroup.procs"), []byte("0"), 0o600)
}

func inherit(parent, child, file string) error {
	value, err := os.ReadFile(filepath.Join(parent, file))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(child, file), value, 0o600)
}

func handDown(dir string) error {
	available, err := os.ReadFile(filepath.Join(dir, "cgroup.controllers"))
	for controller := range strings.FieldsSeq(string(available)) {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, "cgroup.subtree_control"), []byte("+"+controller), 0o600))
	}
	return err
}

// mountAfresh mounts the hierarchy from this thread's cgroup namespace, so that nothing above it is in reach.
func (h hierarchy) mountAfresh() error {
	if err := os.MkdirAll(h.mountPoint, 0o750); err != nil {
		return err
	}
	if h.controllers != "" {
		return mount("cgroup", h.mountPoint, "cgroup", 0, h.controllers)
	}
	if err := mount("cgroup2", h.mountPoint, "cgroup2", 0, ""); err != nil {
		return err
	}
	return h.join(h.mountPoint, "init") // which lets runc hand the controllers down
}

// confineCgroups gives this thread, and what it starts, a /sys whose cgroups are a subtree of the lab's.
func confineCgroups(path ...string) error {
	all, err := hierarchies()
	if err != nil {
		return err
	}
	for _, h := range all {
		if err := h.join(h.parent, path...); err != nil {
			return err
		}
	}
	if err := errors.Join(unix.Unshare(unix.CLONE_NEWCGROUP), unix.Unmount("/sys", unix.MNT_DETACH)); err != nil {
		return err
	}
	if err := errors.Join(mount("sysfs", "/sys", "sysfs", unix.MS_RDONLY, ""), mount("tmpfs", cgroupRoot, "tmpfs", 0, "")); err != nil {
		return err
	}
	for _, h := range all {
		if err := h.mountAfresh(); err != nil {
			return err
		}
	}
	return nil
}

func removeCgroups(name string) error {
	all, err := hierarchies()
	for _, h := range all {
		if dir := filepath.Join(h.parent, name); exists(dir) {
			err = errors.Join(err, removeCgroup(dir))
		}
	}
	return err
}

// removeCgroup is os.RemoveAll for directories whose files cannot be removed.
func removeCgroup(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			err = errors.Join(err, removeCgroup(filepath.Join(dir, entry.Name())))
		}
	}
	return errors.Join(err, os.Remove(dir))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
