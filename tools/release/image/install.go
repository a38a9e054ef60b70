package image

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// An Installation is the kustomize manifests, on their way into a cluster.
type Installation struct {
	// Manifests is the checkout's directory of that name. It is only read.
	Manifests  fs.FS
	Components []string
	// Kubectl prepares a kubectl with these arguments.
	Kubectl func(ctx context.Context, args ...string) *exec.Cmd
}

// Render returns the objects, with an image in the place of the one that the manifests name.
func (i Installation) Render(ctx context.Context, image string) ([]byte, error) {
	components, err := i.componentPaths()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "nodedrain-manifests-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(filepath.Join(dir, "base"), i.Manifests); err != nil {
		return nil, err
	}

	// An overlay would have to guess what the base calls the image, and people edit that.
	err = setFields(filepath.Join(dir, "base"), map[string]any{"images": []map[string]string{{"name": "nodedrain", "newName": image}}})
	if err != nil {
		return nil, err
	}
	if err := setFields(dir, map[string]any{"resources": []string{"base"}, "components": components}); err != nil {
		return nil, err
	}
	return i.run(ctx, nil, "kustomize", dir)
}

func (i Installation) componentPaths() (paths []string, err error) {
	entries, err := fs.ReadDir(i.Manifests, "components")
	if err != nil {
		return nil, fmt.Errorf("reading the manifests: %w", err)
	}
	var known []string
	for _, entry := range entries {
		known = append(known, entry.Name())
		if slices.Contains(i.Components, entry.Name()) {
			paths = append(paths, path.Join("base", "components", entry.Name()))
		}
	}
	for _, component := range i.Components {
		if !slices.Contains(known, component) {
			return nil, fmt.Errorf("there is no component %q: choose from %s", component, strings.Join(known, ", "))
		}
	}
	return paths, nil
}

// setFields edits the kustomization in a directory, or starts one.
func setFields(dir string, fields map[string]any) error {
	file := filepath.Join(dir, "kustomization.yaml")
	content, err := os.ReadFile(file)
	if err != nil && !os.IsNotExist(err) {
		return err
	}
	kustomization := map[string]any{}
	if len(content) > 0 {
		if err := yaml.Unmarshal(content, &kustomization); err != nil {
			return fmt.Errorf("reading kustomization.yaml: %w", err)
		}
	}
	maps.Copy(kustomization, fields)
	if content, err = yaml.Marshal(kustomization); err != nil {
		return err
	}
	return os.WriteFile(file, content, 0o600)
}

// Apply installs rendered objects, and writes kubectl's account of that to out, with its warnings and errors.
func (i Installation) Apply(ctx context.Context, objects []byte, out io.Writer) error {
	cmd := i.Kubectl(ctx, "apply", "--filename=-")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(objects), out, out
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("kubectl apply: %w", err)
	}
	return nil
}

func (i Installation) run(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := i.Kubectl(ctx, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("kubectl %s: %s", args[0], cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return out, nil
}
