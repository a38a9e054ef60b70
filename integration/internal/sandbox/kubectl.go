package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Command prepares a program whose only kubeconfig is this cluster's. It runs
// in the root of the repository, with Bin and the sandbox's kubectl first on its PATH.
func (c *Cluster) Command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = c.paths.checkout
	cmd.Env = []string{
		"HOME=" + c.Dir,
		"KUBECONFIG=" + c.Kubeconfig,
		"PATH=" + strings.Join([]string{c.Bin(), c.paths.kubernetes, os.Getenv("PATH")}, string(filepath.ListSeparator)),
	}
	return cmd
}

// Bin is a directory for programs of this cluster's own, such as kubectl plugins.
func (c *Cluster) Bin() string { return filepath.Join(c.Dir, "bin") }

// KubectlPath returns the path of a kubectl of the cluster's own version.
func (c *Cluster) KubectlPath() string { return filepath.Join(c.paths.kubernetes, "kubectl") }

// Kubectl runs kubectl as the administrator, and returns all that it printed.
func (c *Cluster) Kubectl(ctx context.Context, args ...string) (string, error) {
	out, err := c.Command(ctx, c.KubectlPath(), args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return string(out), err
}

func (c *Cluster) installManifests(ctx context.Context) error {
	// A pod that breaks its namespace's security level draws only a warning here.
	if _, err := c.Kubectl(ctx, "apply", "--warnings-as-errors", "-k", "manifests"); err != nil {
		return err
	}
	return c.await(ctx, "the custom resources", func() error {
		_, err := c.Client.Discovery().ServerResourcesForGroupVersion("nodedrain.dev/v1")
		return err
	})
}
