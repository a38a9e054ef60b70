package image

import (
	"archive/tar"
	"encoding/pem"
	"path"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// rootsFile is the first place in which Go looks for root certificates on Linux.
const rootsFile = "etc/ssl/certs/ca-certificates.crt"

// addRoots adds Mozilla's root certificates. They come from a pinned module and not from the build machine,
// which keeps the image reproducible.
func addRoots(archive *tar.Writer) error {
	var roots []byte
	for root := range bundle.Roots() {
		// A PEM file cannot say that a root is distrusted after some date.
		if root.Constraint == nil {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	for _, dir := range []string{"etc", "etc/ssl", path.Dir(rootsFile)} {
		if err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dir + "/", Mode: 0o755, ModTime: epoch}); err != nil {
			return err
		}
	}
	return addFile(archive, rootsFile, 0o444, roots)
}
