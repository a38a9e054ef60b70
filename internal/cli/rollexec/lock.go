package rollexec

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/types"
)

var errLocked = errors.New("another command has the node's lock")

// nodeLock is a file that a node's command inherits, so it stays locked for as long as the command runs, even
// if the plugin is killed. To kill the command with the plugin would leave a host half patched.
type nodeLock struct{ file *os.File }

// lockPath is in the user's cache directory, which outlasts a reboot, or else in the temporary one.
func lockPath(node types.UID) string {
	name := "exec-" + url.PathEscape(string(node)) + ".lock"
	if cache, err := os.UserCacheDir(); err == nil {
		if dir := filepath.Join(cache, "kubectl-nodedrain"); os.MkdirAll(dir, 0o700) == nil {
			return filepath.Join(dir, name)
		}
	}
	return filepath.Join(os.TempDir(), "kubectl-nodedrain-"+name)
}

// lockNode returns errLocked while a command for the node runs on this machine.
func lockNode(node types.UID) (*nodeLock, error) {
	path := lockPath(node)
	file, err := openLocked(path)
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return &nodeLock{file: file}, nil
}

// release removes the file, since something that the command left in the background may have it open.
func (l *nodeLock) release() {
	// A file that stays behind is only locked again.
	_ = os.Remove(l.file.Name())
	_ = l.file.Close()
}

// BeganHere reports whether a plugin on this machine began a command for the node, and did not see it end.
// Only then can a Runner tell whether that command still runs.
func BeganHere(node types.UID) bool {
	_, err := os.Lstat(lockPath(node))
	return err == nil
}
