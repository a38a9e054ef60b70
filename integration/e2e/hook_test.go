//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/e2e/internal/lab"
	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// updatesFromAnImage runs while the agents have an updater of their own, which has to stand down.
func updatesFromAnImage(t *testing.T, c *cluster) {
	c.kubectl(t, "apply", "-k", "manifests/components/hooks")
	cronJob := fixture.Hook("patch", func(pod *corev1.PodTemplateSpec) {
		pod.Spec.Volumes = []corev1.Volume{{Name: "host", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: lab.HostRoot}}}}
		main := &pod.Spec.Containers[0]
		main.Image, main.Args, main.WorkingDir = standinImage, []string{"update"}, "/host"
		main.VolumeMounts = []corev1.VolumeMount{{Name: "host", MountPath: "/host"}}
		main.SecurityContext = &corev1.SecurityContext{RunAsUser: new(int64(0))}
	})
	cronJob.Spec.JobTemplate.Spec.BackoffLimit = new(int32(1))
	require.NoError(t, c.Create(t.Context(), cronJob))
	node, earlier := c.nodes[0], actions(c.nodes[0])
	pool := fixture.Pool("first", v1.DrainPoolSpec{NodeSelector: fixture.Matching(corev1.LabelHostname, node.Name()), Revision: "v3", Hooks: v1.Hooks{Update: "patch"}})
	require.NoError(t, c.Create(t.Context(), pool))

	staged := filepath.Join(node.Root(), "staged")
	c.await(t, "the hook to stage its update", func() bool {
		content, _ := os.ReadFile(staged) // missing until then
		return string(content) == "v3"
	})
	assert.True(t, isDrained(c.node(t, node.Name())))
	node.PowerOff()
	require.NoError(t, os.Rename(staged, filepath.Join(node.Root(), "running")))
	require.NoError(t, node.Boot())
	c.await(t, "the node to return", func() bool {
		current := c.node(t, node.Name())
		return current.Annotations[v1.RevisionAnnotation] == "v3" && !current.Spec.Unschedulable
	})
	assert.Equal(t, earlier, actions(node))

	require.NoError(t, c.Patch(t.Context(), pool, `{"spec": {"revision": "broken"}}`))
	c.await(t, "the hook's output", func() bool {
		return strings.Contains(c.kubectl(t, "get", "nodedrains", "-o", `jsonpath={..status.hooks[?(@.state=="Failed")].output}`), "there is no revision broken for "+node.Name())
	})
	c.kubectl(t, "wait", "--for=condition=Halted", "drainpool/"+pool.Name)
}
