package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/nodedrain/nodedrain/tools/programs"
)

//go:embed goreleaser.yaml
var configuration []byte

// goReleaser builds the package main for each platform, and leaves the archives, their checksums and krew's
// manifest in the directory out.
func (r release) goReleaser(ctx context.Context, main, out string) error {
	path, err := programs.GoReleaser(ctx)
	if err != nil {
		return err
	}
	// These settings take no templates.
	build := fmt.Appendf(nil, "\ndist: %q\nbuilds:\n  - main: %q\n    targets:\n", out, main)
	for _, platform := range r.platforms {
		build = fmt.Appendf(build, "      - %s_%s\n", platform.OS, platform.Arch)
	}
	config := filepath.Join(filepath.Dir(out), "goreleaser.yaml")
	if err := os.WriteFile(config, bytes.Replace(configuration, []byte("\nbuilds:\n  - "), append(build, "    "...), 1), 0o600); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, path, "release", "--snapshot", "--timeout=2h", "--config="+config)
	cmd.Env = append(os.Environ(), "VERSION="+r.version, "RELEASE_URL="+r.url)
	if printed, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("goreleaser: %w\n%s", err, printed)
	}
	return nil
}
