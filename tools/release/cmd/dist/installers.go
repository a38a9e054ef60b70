package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/tools/programs"
	"github.com/nodedrain/nodedrain/tools/release/image"
)

// installers returns the packaged chart, and the install YAML that is rendered from it. A test holds that
// equal to what kustomize gives.
func (r release) installers(ctx context.Context, scratch string) ([]file, error) {
	source := filepath.Join(scratch, "chart")
	if err := r.copyChart(source); err != nil {
		return nil, err
	}
	chartVersion := strings.TrimPrefix(r.version, "v")
	if _, err := helm(ctx, scratch, "package", source, "--version="+chartVersion, "--app-version="+r.version); err != nil {
		return nil, err
	}
	chart := "nodedrain-" + chartVersion + ".tgz"

	// kubectl cannot apply a pool together with its CRD. The coordinator creates it.
	objects, renderErr := helm(ctx, scratch, "template", "nodedrain", chart, "--namespace="+names.DefaultNamespace, "--include-crds",
		"--set=pools.default=null", "--set-string=image="+cmp.Or(r.image, image.Placeholder))
	packaged, chartErr := os.ReadFile(filepath.Join(scratch, chart))
	namespace, namespaceErr := os.ReadFile("manifests/namespace.yaml")
	header := []byte("# nodedrain " + r.version + "\n")
	return []file{
		{name: chart, content: packaged},
		{name: installFile, content: slices.Concat(header, namespace, objects)},
	}, errors.Join(renderErr, chartErr, namespaceErr)
}

// copyChart makes the release's image the default, and keeps the values' comments.
func (r release) copyChart(dir string) error {
	if err := os.CopyFS(dir, os.DirFS("manifests/chart")); err != nil {
		return fmt.Errorf("copying manifests/chart, which takes the root of the repository as the working directory: %w", err)
	}
	path := filepath.Join(dir, "values.yaml")
	values, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, after, found := bytes.Cut(values, []byte("\nimage: \"\"\n"))
	if !found {
		return errors.New(`the chart's values.yaml has no line image: ""`)
	}
	return os.WriteFile(path, fmt.Appendf(nil, "%s\nimage: %q\n%s", before, r.image, after), 0o644)
}

func helm(ctx context.Context, dir string, args ...string) ([]byte, error) {
	path, err := programs.Helm(ctx)
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path, args...)
	// With no home of the user's, it finds no kubeconfig and no plugins.
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + dir}, &stderr
	printed, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("helm %s: %w\n%s", args[0], err, &stderr)
	}
	return printed, nil
}
