package programs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
)

// Etcd returns the path of etcd.
func Etcd(ctx context.Context) (string, error) {
	return tool{name: "etcd", takes: "about 2 minutes"}.path(ctx)
}

// Kwok returns the path of kwok, which stands in for the kubelet.
func Kwok(ctx context.Context) (string, error) {
	return tool{name: "kwok", takes: "about 3 minutes"}.path(ctx)
}

// Linter returns the path of golangci-lint.
func Linter(ctx context.Context) (string, error) {
	return tool{name: "golangci-lint", takes: "a few minutes", onConda: true}.path(ctx)
}

// Prometheus returns the path of prometheus. conda-forge has no release that is also a Go module.
func Prometheus(ctx context.Context) (string, error) {
	return tool{name: "prometheus", takes: "several minutes", onConda: true, condaVersion: "2.34.0"}.path(ctx)
}

// A tool is a program pinned by the one tool directive in tools/<name>/go.mod.
type tool struct {
	name    string
	takes   string // a first build, on two cores
	onConda bool   // conda-forge has the pinned version, under the same name

	condaVersion string // what to take from there instead
}

func (t tool) path(ctx context.Context) (string, error) {
	root, err := Checkout(ctx)
	if err != nil {
		return "", err
	}
	module := filepath.Join(root, "tools", t.name)
	gomod, err := os.ReadFile(filepath.Join(module, "go.mod"))
	if err != nil {
		return "", err
	}
	pkg, version, err := pinnedTool(gomod)
	if err != nil {
		return "", fmt.Errorf("%s: %w", module, err)
	}

	// The digest makes a new entry when only a dependency's pin moves.
	digest := sha256.Sum256(gomod)
	entry, err := cached(ctx, fmt.Sprintf("%s-%s-%x", t.name, version, digest[:4]), func(dir string) error {
		if t.onConda && fromConda(ctx, dir, []string{t.name + "==" + cmp.Or(t.condaVersion, version)}, []string{t.name}) {
			return nil
		}
		say("Building %s %s, once: %s on two cores", t.name, version, t.takes)
		_, err := run(ctx, module, "go", "build", "-o", filepath.Join(dir, t.name), pkg)
		return err
	})
	return filepath.Join(entry, t.name), err
}

func pinnedTool(gomod []byte) (pkg, version string, err error) {
	file, err := modfile.Parse("go.mod", gomod, nil)
	if err != nil {
		return "", "", err
	}
	if len(file.Tool) != 1 {
		return "", "", fmt.Errorf("want one tool directive, found %d", len(file.Tool))
	}
	pkg = file.Tool[0].Path
	for _, required := range file.Require {
		if strings.HasPrefix(pkg+"/", required.Mod.Path+"/") {
			return pkg, strings.TrimPrefix(required.Mod.Version, "v"), nil
		}
	}
	return "", "", fmt.Errorf("no required module provides %s", pkg)
}
