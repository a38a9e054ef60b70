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
	checksumsFile = "checksums.txt"
	installFile   = "install.yaml"
	krewFile      = "nodedrain.yaml" // krew wants the plugin's name
)

// A file is one of a release's, or an archive's member.
type file struct {
	name       string
	content    []byte
	executable bool
}

func (f file) sha256() string { return fmt.Sprintf("%x", sha256.Sum256(f.content)) }

// build returns every file before any is written, so that a failure leaves the last release whole.
// It works in the root of the repository.
func (r release) build(ctx context.Context, progress io.Writer) ([]file, error) {
	scratch, err := os.MkdirTemp("", "nodedrain-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	files, err := r.installers(ctx, scratch)
	if err != nil {
		return nil, err
	}
	var archives []archive
	for _, platform := range r.platforms {
		fmt.Fprintf(progress, "Building %s %s for %s\n", plugin, r.version, platform)
		archive, err := r.archive(ctx, platform, scratch)
		if err != nil {
			return nil, err
		}
		archives, files = append(archives, archive), append(files, archive.file)
	}
	krew, err := r.krewManifest(archives)
	if err != nil {
		return nil, err
	}
	files = append(files, krew)
	return append(files, checksums(files)), nil
}

// checksums is in the format of sha256sum.
func checksums(files []file) file {
	sums := file{name: checksumsFile}
	for _, f := range files {
		sums.content = fmt.Appendf(sums.content, "%s  %s\n", f.sha256(), f.name)
	}
	return sums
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
