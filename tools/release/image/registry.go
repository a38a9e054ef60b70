package image

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// Placeholder is the image that the manifests name as they are shipped. No registry can ever serve it.
const Placeholder = "registry.invalid/nodedrain:dev"

// ParseName reads REGISTRY/REPOSITORY[:TAG]. The tag is the version unless one is given. The registry has no
// default, so that a slip cannot publish an image on Docker Hub.
func ParseName(image, version string) (name.Tag, error) {
	if strings.Contains(image, "@") {
		return name.Tag{}, fmt.Errorf("the image %q has a digest, which only the build can give it: use a tag, or none", image)
	}
	tag, err := name.NewTag(image, name.WithDefaultRegistry(""), name.WithDefaultTag(version))
	if err != nil {
		return tag, fmt.Errorf("the image %q is not of the form registry.example.com/nodedrain[:TAG]: %w", image, err)
	}
	if tag.RegistryStr() == "" {
		return tag, fmt.Errorf("the image %q names no registry, as in registry.example.com/%[1]s", image)
	}
	// Its String is then the full name, in the user's spelling.
	return name.NewTag(strings.TrimSuffix(image, ":"+tag.TagStr()) + ":" + tag.TagStr())
}

// Push uploads an index with the credentials of docker login or podman login, and returns its name with its digest.
func Push(ctx context.Context, index v1.ImageIndex, tag name.Tag) (string, error) {
	digest, err := index.Digest()
	if err != nil {
		return "", err
	}
	err = remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	if err != nil {
		return "", fmt.Errorf("pushing %s: %w", tag, err)
	}
	return tag.String() + "@" + digest.String(), nil
}
