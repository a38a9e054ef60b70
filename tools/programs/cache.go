// Package programs provides the programs that tests and tasks run: pinned
// third-party ones, cached outside the checkout, and nodedrain's own.
//
// Every function returns at once when its program is cached. Otherwise it
// installs it, and reports progress on standard error.
package programs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// cached returns the cache entry of that name, calling install to fill it if
// it is missing. An entry appears by one rename, so an interrupted install
// leaves nothing that looks finished.
func cached(ctx context.Context, name string, install func(dir string) error) (string, error) {
	root, err := cacheDir()
	if err != nil {
		return "", err
	}
	entry := filepath.Join(root, name)
	if exists(entry) {
		return entry, nil
	}

	lock := flock.New(entry + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", fmt.Errorf("waiting for another install of %s: %w", name, err)
	}
	defer lock.Close()
	if exists(entry) {
		return entry, nil
	}

	// The name is new each time, since a killed install's compiler may still be writing.
	abandoned, _ := filepath.Glob(entry + ".partial-*") // at worst, they stay
	for _, dir := range abandoned {
		_ = os.RemoveAll(dir)
	}
	partial, err := os.MkdirTemp(root, name+".partial-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)

	defer showProgress(name)()
	if err := install(partial); err != nil {
		return "", fmt.Errorf("installing %s: %w", name, err)
	}
	return entry, os.Rename(partial, entry)
}

func cacheDir() (string, error) {
	dir := os.Getenv("NODEDRAIN_CACHE")
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("set NODEDRAIN_CACHE: %w", err)
		}
		dir = filepath.Join(user, "nodedrain")
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// showProgress prints a line now and then until stopped, so that a silent
// compiler does not look like a hang.
func showProgress(name string) (stop func()) {
	start, done := time.Now(), make(chan struct{})
	go func() {
		ticker := time.NewTicker(20 * time.Second)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				say("  %s: still working after %s", name, time.Since(start).Round(time.Second))
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}

func say(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
}
