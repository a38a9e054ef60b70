package programs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var runtimePrograms = []string{"containerd", "containerd-shim-runc-v2", "ctr", "runc"}

// Kubelet returns the path of the kubelet that goes with Kubernetes, and a directory of CNI plugins.
func Kubelet(ctx context.Context) (kubelet, plugins string, err error) {
	servers, err := Kubernetes(ctx)
	if err != nil {
		return "", "", err
	}
	version := strings.TrimPrefix(filepath.Base(servers), "kubernetes-")
	dir, err := cached(ctx, "kubelet-"+version, func(dir string) error {
		if isMissing("micromamba") {
			return errors.New("it comes from conda-forge, so micromamba must be on the PATH")
		}
		say("Fetching kubelet %s and the CNI plugins from conda-forge", version)
		_, err := run(ctx, dir, "micromamba", "create", "--yes", "--quiet", "--prefix", filepath.Join(dir, "conda"),
			"--override-channels", "--channel", "conda-forge", "kubernetes-node=="+version, "cni-plugins==1.3.0")
		return err
	})
	return filepath.Join(dir, "conda", "bin", "kubelet"), filepath.Join(dir, "conda", "lib", "cni"), err
}

// ContainerRuntime returns a list of directories, in the form of a PATH, that holds containerd, its shim,
// ctr and runc. Where the machine lacks them, its distribution's packages are unpacked into the cache:
// installing those would start a system service.
func ContainerRuntime(ctx context.Context) (string, error) {
	if !slices.ContainsFunc(runtimePrograms, isMissing) {
		return os.Getenv("PATH"), nil
	}
	if isMissing("apt-get") {
		return "", fmt.Errorf("install containerd and runc: the PATH must have %q", runtimePrograms)
	}
	dir, err := cached(ctx, "containerd", func(dir string) error { return unpackDebian(ctx, dir, "containerd", "runc") })
	return filepath.Join(dir, "usr", "bin") + string(filepath.ListSeparator) + filepath.Join(dir, "usr", "sbin"), err
}

func isMissing(program string) bool {
	_, err := exec.LookPath(program)
	return err != nil
}

func unpackDebian(ctx context.Context, dir string, packages ...string) error {
	say("Unpacking the distribution's packages %q, without installing them", packages)
	// Package lists of its own work on a machine that has none, and leave the machine's alone.
	scratch := filepath.Join(dir, "apt")
	defer os.RemoveAll(scratch)
	if err := os.MkdirAll(filepath.Join(scratch, "lists", "partial"), 0o750); err != nil {
		return err
	}
	options := []string{"-o", "Dir::State::Lists=" + filepath.Join(scratch, "lists"), "-o", "Dir::Cache=" + scratch}
	for _, command := range [][]string{{"update"}, append([]string{"download"}, packages...)} {
		if _, err := run(ctx, scratch, "apt-get", slices.Concat(options, command)...); err != nil {
			return err
		}
	}
	archives, err := filepath.Glob(filepath.Join(scratch, "*.deb"))
	if err != nil {
		return err
	}
	for _, archive := range archives {
		if _, err := run(ctx, scratch, "dpkg-deb", "--extract", archive, dir); err != nil {
			return err
		}
	}
	return nil
}
