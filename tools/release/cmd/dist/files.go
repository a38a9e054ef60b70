package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	plugin        = "kubectl-nodedrain"
	checksumsFile = "checksums.txt"
	installFile   = "install.yaml"
	krewFile      = "nodedrain.yaml" // krew wants the plugin's name
)

// A file is one of a release's.
type file struct {
	name    string
	content []byte
}

// build returns every file before any is written, so that a failure leaves the last release whole.
// It works in the root of the repository. main is the plugin's package.
func (r release) build(ctx context.Context, main string) ([]file, error) {
	scratch, err := os.MkdirTemp("", "nodedrain-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	files, err := r.installers(ctx, scratch)
	if err != nil {
		return nil, err
	}
	out := filepath.Join(scratch, "out")
	if err := r.goReleaser(ctx, main, out); err != nil {
		return nil, err
	}
	krew, krewErr := os.ReadFile(filepath.Join(out, "krew", krewFile))
	sums, sumsErr := os.ReadFile(filepath.Join(out, checksumsFile))
	files = append(files, file{name: krewFile, content: krew})
	// GoReleaser's checksums cover only the archives.
	for _, f := range files {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(f.content), f.name)
	}
	archives, _ := fs.Glob(os.DirFS(out), plugin+"_"+r.version+"_*") // The pattern is valid.
	for _, name := range archives {
		content, err := os.ReadFile(filepath.Join(out, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: name, content: content})
	}
	return append(files, file{name: checksumsFile, content: sums}), errors.Join(krewErr, sumsErr)
}

// write puts the files in place of an earlier release's. It removes nothing that the earlier checksums do not list.
func write(dir string, files []file, out io.Writer) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	earlier, err := os.ReadFile(filepath.Join(dir, checksumsFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range strings.Lines(string(earlier)) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if !strings.HasPrefix(name, plugin+"_") && !strings.HasPrefix(name, "nodedrain-") {
			continue // it has no version in its name, or is not ours
		}
		if err := os.Remove(filepath.Join(dir, filepath.Base(name))); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		if err := os.WriteFile(path, f.content, 0o644); err != nil {
			return err
		}
		fmt.Fprintln(out, "Wrote", path)
	}
	return nil
}
