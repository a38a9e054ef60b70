package programs

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/modfile"
)

const defaultKubernetesVersion = "1.34.3"

var (
	kubernetesPrograms = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"}
	kubernetesRelease  = regexp.MustCompile(`^1\.\d+\.\d+$`)
)

// Kubernetes returns a directory that holds kube-apiserver,
// kube-controller-manager, kube-scheduler and kubectl, at KUBERNETES_VERSION.
func Kubernetes(ctx context.Context) (string, error) {
	version := strings.TrimPrefix(cmp.Or(os.Getenv("KUBERNETES_VERSION"), defaultKubernetesVersion), "v")
	if !kubernetesRelease.MatchString(version) {
		return "", fmt.Errorf("KUBERNETES_VERSION is %q: want a release, such as %s", version, defaultKubernetesVersion)
	}
	return cached(ctx, "kubernetes-"+version, func(dir string) error {
		packages := []string{"kubernetes-server==" + version, "kubernetes-client==" + version}
		if fromConda(ctx, dir, packages, kubernetesPrograms) {
			return nil
		}
		say("Building Kubernetes %s, once: about 10 minutes on two cores (with micromamba on the PATH it is fetched in seconds)", version)
		return buildKubernetes(ctx, dir, version)
	})
}

func buildKubernetes(ctx context.Context, dir, version string) error {
	upstreamPath, err := run(ctx, dir, "go", "list", "-m", "-f", "{{.GoMod}}", "k8s.io/kubernetes@v"+version)
	if err != nil {
		return err
	}
	upstream, err := os.ReadFile(upstreamPath)
	if err != nil {
		return err
	}
	gomod, err := kubernetesModule(upstream, version)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte(gomod), 0o600); err != nil {
		return err
	}

	// The servers choose their feature gates by the version that is linked in.
	ldflags := fmt.Sprintf("-s -X %[1]s.gitVersion=v%[2]s -X %[1]s.gitMajor=1 -X %[1]s.gitMinor=%[3]s",
		"k8s.io/component-base/version", version, strings.Split(version, ".")[1])
	args := []string{"build", "-mod=mod", "-ldflags", ldflags, "-o", dir + string(filepath.Separator)}
	for _, program := range kubernetesPrograms {
		args = append(args, "k8s.io/kubernetes/cmd/"+program)
	}
	_, err = run(ctx, dir, "go", args...)
	return err
}

// kubernetesModule returns a go.mod that can build k8s.io/kubernetes, whose own
// go.mod finds its staging modules by paths that exist only in its repository.
// Each of those is also published, with v0 in place of v1.
func kubernetesModule(upstream []byte, version string) (string, error) {
	file, err := modfile.Parse("go.mod", upstream, nil)
	if err != nil {
		return "", err
	}
	var gomod strings.Builder
	fmt.Fprintf(&gomod, "module sandbox\n\ngo %s\n\nrequire k8s.io/kubernetes v%s\n\n", file.Go.Version, version)
	for _, replace := range file.Replace {
		if modfile.IsDirectoryPath(replace.New.Path) {
			fmt.Fprintf(&gomod, "replace %[1]s => %[1]s v0%[2]s\n", replace.Old.Path, strings.TrimPrefix(version, "1"))
		}
	}
	return gomod.String(), nil
}
