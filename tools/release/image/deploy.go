package image

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

// Deploy builds an image, pushes it, and installs it by its digest in a kubeconfig's context, or with "" in the
// current one. It pushes nothing unless the cluster answers and knows every kind of object in the manifests.
func Deploy(ctx context.Context, spec Spec, tag name.Tag, installation Installation, kubeContext string, out io.Writer) error {
	if err := spec.Check(); err != nil {
		return err
	}
	trial, err := installation.Render(ctx, tag.String())
	if err != nil {
		return err
	}
	installation, target, err := installation.pinnedTo(ctx, kubeContext)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Installing into %s\n", target)
	// A server's dry run would fail on the namespace that it had not created.
	if _, err := installation.run(ctx, trial, "apply", "--dry-run=client", "--filename=-"); err != nil {
		return fmt.Errorf("nothing was pushed or installed: %w", err)
	}

	index, err := spec.Build(ctx)
	if err != nil {
		return err
	}
	pushed, err := Push(ctx, index, tag)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Pushed %s\n", pushed)
	objects, err := installation.Render(ctx, pushed)
	if err != nil {
		return err
	}
	if err := installation.Apply(ctx, objects, out); err != nil {
		return err
	}
	fmt.Fprintf(out, "Installed nodedrain %s into %s\nOnce its pods have started, check it with: kubectl nodedrain doctor\n", spec.Version, target)
	return nil
}

// pinnedTo fixes the context, and describes it. A build takes minutes, in which the current one may be switched.
func (i Installation) pinnedTo(ctx context.Context, kubeContext string) (pinned Installation, description string, err error) {
	answer, err := i.run(ctx, nil, "config", "view", "--minify", "--context="+kubeContext,
		`--output=jsonpath={.contexts[0].name}{"\n"}{.clusters[0].cluster.server}`)
	if err != nil {
		return i, "", fmt.Errorf("finding the cluster to install into: %w", err)
	}
	kubeContext, server, _ := strings.Cut(string(answer), "\n")
	pinned = i
	pinned.Kubectl = func(ctx context.Context, args ...string) *exec.Cmd {
		return i.Kubectl(ctx, append([]string{"--context=" + kubeContext}, args...)...)
	}
	return pinned, fmt.Sprintf("the context %q (%s)", kubeContext, server), nil
}
