package programs

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// fromConda puts statically linked programs from conda-forge packages into
// dir, and reports whether it could. Every caller can build them with Go instead.
func fromConda(ctx context.Context, dir string, packages, programs []string) bool {
	if _, err := exec.LookPath("micromamba"); err != nil {
		return false
	}
	say("Fetching %s from conda-forge", strings.Join(packages, " and "))
	if err := unpackConda(ctx, dir, packages, programs); err != nil {
		say("%v", err)
		return false
	}
	return true
}

func unpackConda(ctx context.Context, dir string, packages, programs []string) error {
	prefix := filepath.Join(dir, "conda")
	defer os.RemoveAll(prefix)

	args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	if _, err := run(ctx, dir, "micromamba", append(args, packages...)...); err != nil {
		return err
	}
	for _, program := range programs {
		if err := os.Rename(filepath.Join(prefix, "bin", program), filepath.Join(dir, program)); err != nil {
			return err
		}
	}
	return nil
}

// fromDebian is fromConda for the machine's own APT sources. It unpacks the package, which needs no root.
func fromDebian(ctx context.Context, dir, pkg, program string) bool {
	if _, err := exec.LookPath("apt-get"); err != nil {
		return false
	}
	say("Fetching %s with apt-get", pkg)
	const script = `mkdir deb && cd deb && apt-get download "$1" && dpkg-deb --extract ./*.deb . && mv "usr/bin/$2" ..`
	defer os.RemoveAll(filepath.Join(dir, "deb"))
	if _, err := run(ctx, dir, "sh", "-c", script, "sh", pkg, program); err != nil {
		say("%v", err)
		return false
	}
	return true
}
