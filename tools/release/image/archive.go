package image

import (
	"archive/tar"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// Save writes an index to a tarball, under a name. The tarball is an OCI layout with every platform. Programs
// that know only Docker's format, which has room for one platform, find the first.
func Save(index v1.ImageIndex, tag name.Tag, file string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
		return err
	}
	// Beside the file, so that it appears by a rename, and whole.
	scratch, err := os.MkdirTemp(filepath.Dir(file), ".image-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	dir, partial := filepath.Join(scratch, "layout"), filepath.Join(scratch, "partial")
	if err := writeLayout(index, tag, dir); err != nil {
		return err
	}
	if err := pack(os.DirFS(dir), partial); err != nil {
		return err
	}
	return os.Rename(partial, file)
}

func writeLayout(index v1.ImageIndex, tag name.Tag, dir string) error {
	root, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	err = root.AppendIndex(index, layout.WithAnnotations(map[string]string{
		"io.containerd.image.name":          tag.String(),
		"org.opencontainers.image.ref.name": tag.TagStr(),
	}))
	if err != nil {
		return err
	}
	manifest, err := dockerManifest(index, tag)
	if err != nil {
		return err
	}
	return root.WriteFile("manifest.json", manifest, 0o600)
}

func dockerManifest(index v1.ImageIndex, tag name.Tag) ([]byte, error) {
	platforms, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	first, err := index.Image(platforms.Manifests[0].Digest)
	if err != nil {
		return nil, err
	}
	manifest, err := first.Manifest()
	if err != nil {
		return nil, err
	}
	blob := func(of v1.Descriptor) string { return path.Join("blobs", of.Digest.Algorithm, of.Digest.Hex) }
	entry := tarball.Descriptor{Config: blob(manifest.Config), RepoTags: []string{tag.String()}}
	for _, layer := range manifest.Layers {
		entry.Layers = append(entry.Layers, blob(layer))
	}
	return json.Marshal(tarball.Manifest{entry})
}

// pack leaves out the files' times and owners, which tar.Writer.AddFS would keep.
func pack(files fs.FS, file string) error {
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(out)
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return addFile(archive, name, 0o644, content)
	})
	return errors.Join(err, archive.Close(), out.Close())
}
