package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/nodedrain/nodedrain/tools/release/build"
)

const plugin = "kubectl-nodedrain"

// modified is every member's time, so that the same source gives the same archive. Zip has no earlier one.
var modified = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)

// An archive holds the plugin for one platform, and its licence.
type archive struct {
	file

	platform build.Platform
}

func (r release) archive(ctx context.Context, platform build.Platform, scratch string) (archive, error) {
	dir, err := os.MkdirTemp(scratch, platform.OS)
	if err != nil {
		return archive{}, err
	}
	path, err := build.Program(ctx, plugin, platform, r.version, dir)
	if err != nil {
		return archive{}, err
	}
	program, programErr := os.ReadFile(path)
	license, licenseErr := os.ReadFile("LICENSE")
	if err := errors.Join(programErr, licenseErr); err != nil {
		return archive{}, err
	}
	return r.pack(platform, file{name: platform.Executable(plugin), content: program, executable: true}, file{name: "LICENSE", content: license})
}

func (r release) pack(platform build.Platform, members ...file) (archive, error) {
	compress, extension := tarGz, "tar.gz"
	if platform.OS == "windows" {
		compress, extension = zipped, "zip"
	}
	content, err := compress(members)
	name := fmt.Sprintf("%s_%s_%s_%s.%s", plugin, r.version, platform.OS, platform.Arch, extension)
	return archive{file{name: name, content: content}, platform}, err
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

func tarGz(members []file) ([]byte, error) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	writer := tar.NewWriter(compressor)
	for _, member := range members {
		header := &tar.Header{Name: member.name, Mode: int64(member.mode()), Size: int64(len(member.content)), ModTime: modified}
		if err := writer.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(member.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(writer.Close(), compressor.Close())
	return packed.Bytes(), err
}

func zipped(members []file) ([]byte, error) {
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for _, member := range members {
		header := &zip.FileHeader{Name: member.name, Method: zip.Deflate, Modified: modified}
		header.SetMode(member.mode())
		entry, err := writer.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(member.content); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return packed.Bytes(), err
}
