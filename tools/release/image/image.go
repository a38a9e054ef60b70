// Package image makes nodedrain's container image with no container engine, delivers it to a file or a
// registry, and installs the manifests with it. The same programs and version always give the same digest.
package image

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/nodedrain/nodedrain/tools/release/build"
)

// user is a number because a kubelet cannot tell whether a name is root.
const user = "65532:65532"

// epoch stands for every time in the image, to keep it reproducible.
var epoch = time.Unix(0, 0).UTC()

// Daemons are the programs that the manifests expect at the image's root.
var Daemons = []string{"agent", "coordinator"}

// A Compiler writes one program into dir, and returns its path. build.Program is one.
type Compiler func(ctx context.Context, name string, platform build.Platform, version, dir string) (string, error)

// Spec says what goes in an image. Besides that it has only root certificates, and no shell.
type Spec struct {
	Programs  []string
	Platforms []build.Platform
	Version   string
	Compile   Compiler
}

// Check returns what is wrong with a Spec, if anything.
func (s Spec) Check() error {
	for _, platform := range s.Platforms {
		if platform.OS != "linux" {
			return fmt.Errorf("the daemons run on Linux only, so there is no image for %s", platform)
		}
	}
	return build.CheckVersion(s.Version)
}

// Build returns an index with an image for each platform.
func (s Spec) Build(ctx context.Context) (v1.ImageIndex, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	var index v1.ImageIndex = empty.Index
	for _, platform := range s.Platforms {
		image, err := s.image(ctx, platform)
		if err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add:        image,
			Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: platform.OS, Architecture: platform.Arch}},
		})
	}
	return mutate.Annotations(index, s.labels()).(v1.ImageIndex), nil
}

func (s Spec) labels() map[string]string {
	return map[string]string{
		"org.opencontainers.image.title":       "nodedrain",
		"org.opencontainers.image.description": "Drains Kubernetes nodes safely, one failure domain at a time",
		"org.opencontainers.image.licenses":    "Apache-2.0",
		"org.opencontainers.image.version":     s.Version,
	}
}

func (s Spec) image(ctx context.Context, platform build.Platform) (v1.Image, error) {
	layer, err := s.layer(ctx, platform)
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err = mutate.ConfigFile(base, &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Arch, Created: v1.Time{Time: epoch},
		RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{User: user, Labels: s.labels()},
	})
	if err != nil {
		return nil, err
	}
	return mutate.Append(base, mutate.Addendum{Layer: layer, History: v1.History{Created: v1.Time{Time: epoch}}})
}

func (s Spec) layer(ctx context.Context, platform build.Platform) (v1.Layer, error) {
	dir, err := os.MkdirTemp("", "nodedrain-image-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	for _, program := range s.Programs {
		path, err := s.Compile(ctx, program, platform, s.Version, dir)
		if err != nil {
			return nil, err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if err := addFile(archive, program, 0o555, content); err != nil {
			return nil, err
		}
	}
	if err := addRoots(archive); err != nil {
		return nil, err
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}

// addFile adds a file that root owns.
func addFile(archive *tar.Writer, name string, mode int64, content []byte) error {
	if err := archive.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(content)), ModTime: epoch}); err != nil {
		return err
	}
	_, err := archive.Write(content)
	return err
}
