//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	"github.com/nodedrain/nodedrain/tools/release/image"
)

func deploys(t *testing.T, c *cluster) {
	c.await(t, "both nodes to take pods", func() bool {
		nodes := must(c.Client.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{}))(t).Items
		return len(slices.DeleteFunc(nodes, func(node corev1.Node) bool { return len(node.Spec.Taints) > 0 })) == len(c.nodes)
	})
	tag := must(image.ParseName(c.registry+"/nodedrain", version))(t)
	require.NoError(t, image.Deploy(t.Context(), c.imageOf(image.Daemons...), tag, c.installation("webhook"), "", t.Output()))
	c.awaitDaemons(t)
	c.awaitWebhook(t)
	c.recorder = must(promises.StartRecorder(c.ctx, c.Cluster))(t)

	for _, pod := range c.pods(t, sandbox.Namespace) {
		assert.Contains(t, pod.Spec.Containers[0].Image, tag.String()+"@sha256:")
		assert.Zero(t, pod.Status.ContainerStatuses[0].RestartCount, pod.Name)
		for _, path := range []string{"healthz", "metrics"} {
			assert.True(t, answers(t, "GET", &pod, path), "%s on %s", path, pod.Name)
		}
	}
	assert.Contains(t, strings.Join(c.daemonLogs(t), "\n"), `"version":"`+version+`"`)

	daemons := slices.DeleteFunc(must(procfs.AllProcs())(t), func(process procfs.Proc) bool {
		name, _ := process.Comm() // fails for one that has just ended
		return !slices.Contains(image.Daemons, name)
	})
	require.Len(t, daemons, 4)
	for _, daemon := range daemons {
		assertConfined(t, daemon)
	}
	t.Log(c.kubectl(t, "nodedrain", "doctor"))
}

// assertConfined asks the kernel what the security contexts have come to.
func assertConfined(t *testing.T, daemon procfs.Proc) {
	status := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", daemon.PID)))(t))
	for _, line := range []string{"Uid:\t65532\t", "Gid:\t65532\t", "CapBnd:\t0000000000000000\n", "NoNewPrivs:\t1\n", "Seccomp:\t2\n"} {
		assert.Contains(t, status, line)
	}
	root := must(daemon.MountInfo())(t)[0]
	assert.Equal(t, "/", root.MountPoint)
	assert.Contains(t, root.Options, "ro")
}

func (c *cluster) installation(components ...string) image.Installation {
	return image.Installation{
		Manifests: os.DirFS("../../manifests"), Components: components,
		Kubectl: func(ctx context.Context, args ...string) *exec.Cmd { return c.Command(ctx, c.KubectlPath(), args...) },
	}
}

// awaitDaemons waits for the kubelets' word that every daemon of the current edition has passed its readiness probe.
func (c *cluster) awaitDaemons(t *testing.T) {
	t.Helper()
	for _, workload := range []string{"deployment/" + sandbox.Coordinator, "daemonset/" + sandbox.Agent} {
		c.kubectl(t, "rollout", "status", "--namespace="+sandbox.Namespace, "--timeout="+patience.String(), workload)
	}
}
