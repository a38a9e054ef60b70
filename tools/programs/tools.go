package programs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Etcd returns the path of etcd. Debian and conda-forge have only 3.4 releases, which lack the progress notifications that Kubernetes uses.
func Etcd(ctx context.Context) (string, error) {
	return tool{name: "etcd", takes: "under a minute"}.path(ctx)
}

// Kwok returns the path of kwok, which stands in for the kubelet.
func Kwok(ctx context.Context) (string, error) {
	return tool{name: "kwok", takes: "under a minute"}.path(ctx)
}

// Karpenter returns the path of Karpenter's controller for kwok's nodes, and the directory of its source.
func Karpenter(ctx context.Context) (program, source string, err error) {
	if program, err = (tool{name: "karpenter", takes: "about 4 minutes"}).path(ctx); err != nil {
		return "", "", err
	}
	root, err := Checkout(ctx)
	if err != nil {
		return "", "", err
	}
	// Listing a package downloads its module, if the module cache has lost it.
	source, err = run(ctx, filepath.Join(root, "tools", "pins", "karpenter"), "go", "list", "-find", "-f", "{{.Dir}}", "sigs.k8s.io/karpenter/kwok")
	return program, source, err
}

// Linter returns the path of golangci-lint.
func Linter(ctx context.Context) (string, error) {
	return tool{name: "golangci-lint", takes: "a few minutes", conda: "golangci-lint"}.path(ctx)
}

// Actionlint returns the path of actionlint, which checks GitHub workflows.
func Actionlint(ctx context.Context) (string, error) {
	return tool{name: "actionlint", takes: "under a minute", conda: "actionlint"}.path(ctx)
}

// Helm returns the path of helm.
func Helm(ctx context.Context) (string, error) {
	return tool{name: "helm", takes: "about 3 minutes", conda: "kubernetes-helm", condaVersion: "4.2.0"}.path(ctx)
}

// Prometheus returns the path of prometheus. conda-forge has no release that is also a Go module.
func Prometheus(ctx context.Context) (string, error) {
	return tool{name: "prometheus", takes: "several minutes", conda: "prometheus", condaVersion: "2.34.0"}.path(ctx)
}

// Promtool returns the path of promtool, which conda-forge's package of Prometheus leaves out.
func Promtool(ctx context.Context) (string, error) {
	return tool{name: "promtool", module: "prometheus", takes: "several minutes", debian: "prometheus"}.path(ctx)
}

// Alertmanager returns the path of alertmanager. Debian's runs only where it is installed.
func Alertmanager(ctx context.Context) (string, error) {
	return tool{name: "alertmanager", takes: "about 2 minutes"}.path(ctx)
}

// GoReleaser returns the path of goreleaser.
func GoReleaser(ctx context.Context) (string, error) {
	return tool{name: "goreleaser", takes: "about 10 minutes", conda: "goreleaser", condaVersion: "2.11.2"}.path(ctx)
}

// A tool is a program pinned by a tool directive in tools/pins/<module>/go.mod.
type tool struct {
	name   string
	module string // if it is not the name
	takes  string // a first build, on two cores

	conda        string // the conda-forge package that has it, if one does
	condaVersion string // what to take from there, if not the pinned version
	debian       string // the Debian package that has it, if one does
}

func (t tool) path(ctx context.Context) (string, error) {
	root, err := Checkout(ctx)
	if err != nil {
		return "", err
	}
	module := filepath.Join(root, "tools", "pins", cmp.Or(t.module, t.name))
	gomod, err := os.ReadFile(filepath.Join(module, "go.mod"))
	if err != nil {
		return "", err
	}
	pkg, version, err := pinnedTool(gomod, t.name)
	if err != nil {
		return "", fmt.Errorf("%s: %w", module, err)
	}

	// The digest makes a new entry when only a dependency's pin moves.
	digest := sha256.Sum256(gomod)
	entry, err := cached(ctx, fmt.Sprintf("%s-%s-%x", t.name, version, digest[:4]), func(dir string) error {
		if t.conda != "" && fromConda(ctx, dir, []string{t.conda + "==" + cmp.Or(t.condaVersion, version)}, []string{t.name}) {
			return nil
		}
		if t.debian != "" && fromDebian(ctx, dir, t.debian, t.name) {
			return nil
		}
		say("Building %s %s, once: %s on two cores", t.name, version, t.takes)
		_, err := run(ctx, module, "go", "build", "-o", filepath.Join(dir, t.name), pkg)
		return err
	})
	return filepath.Join(entry, t.name), err
}

// pinnedTool finds a module's only tool, or else the one of this name.
func pinnedTool(gomod []byte, name string) (pkg, version string, err error) {
	file, err := modfile.Parse("go.mod", gomod, nil)
	if err != nil {
		return "", "", err
	}
	i := slices.IndexFunc(file.Tool, func(tool *modfile.Tool) bool { return len(file.Tool) == 1 || path.Base(tool.Path) == name })
	if i < 0 {
		return "", "", fmt.Errorf("no tool directive for %s", name)
	}
	pkg = file.Tool[i].Path
	for _, required := range file.Require {
		if strings.HasPrefix(pkg+"/", required.Mod.Path+"/") {
			return pkg, strings.TrimPrefix(required.Mod.Version, "v"), nil
		}
	}
	return "", "", fmt.Errorf("no required module provides %s", pkg)
}
