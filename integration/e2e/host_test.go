//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/integration/e2e/internal/lab"
	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	// hook exists only in the stand-ins for the hosts' roots, and is the only program there.
	hook     = "/node-update"
	sentinel = "/var/run/reboot-required"
)

// onHost is what actions lists for those that ran as a program on the host would.
func onHost(node *lab.Node, done ...string) (lines []string) {
	for _, action := range done {
		lines = append(lines, action+" (on "+node.Name()+", uid 0, hostPID true, host's loopback true)")
	}
	return lines
}

func updatesHosts(t *testing.T, c *cluster) {
	for _, node := range c.nodes {
		require.NoError(t, os.Link(filepath.Join(binDir(c.lab), "standin"), filepath.Join(node.Root(), hook)))
		// As on a real host, the way to the sentinel is a link that means something else in the agent's container.
		require.NoError(t, os.Mkdir(filepath.Join(node.Root(), "var"), 0o750))
		require.NoError(t, os.Mkdir(filepath.Join(node.Root(), "run"), 0o750))
		require.NoError(t, os.Symlink("/run", filepath.Join(node.Root(), "var", "run")))
	}
	installation := c.installation("host", "webhook")
	deployed := c.pods(t, sandbox.Namespace)[0].Spec.Containers[0].Image
	var account strings.Builder
	err := installation.Apply(t.Context(), defused(t, must(installation.Render(t.Context(), deployed))(t)), &account)
	require.NoError(t, err, account.String())
	c.awaitDaemons(t)

	pool := fixture.Pool(v1.DefaultPool, v1.DrainPoolSpec{})
	require.NoError(t, c.Patch(t.Context(), pool, `{"spec": {"revision": "v2"}}`))
	want := []string{"apply v2", "reboot"}
	for waiting := slices.Clone(c.nodes); len(waiting) > 0; {
		var next int
		c.await(t, "an agent to reboot its host", func() bool {
			next = slices.IndexFunc(waiting, func(node *lab.Node) bool { return len(actions(node)) >= len(want) })
			return next >= 0
		})
		node := waiting[next]
		waiting = slices.Delete(waiting, next, next+1)
		assert.True(t, isDrained(c.node(t, node.Name())))
		assert.NotContains(t, c.node(t, node.Name()).Annotations, v1.RevisionAnnotation, "before the reboot")

		node.PowerOff()
		require.NoError(t, os.Rename(filepath.Join(node.Root(), "staged"), filepath.Join(node.Root(), "running")))
		require.NoError(t, node.Boot())
	}

	c.kubectl(t, "wait", "--for=condition=Updated", "--timeout="+patience.String(), "drainpool/"+pool.Name)
	c.awaitDaemons(t)
	for _, node := range c.nodes {
		assert.Equal(t, onHost(node, want...), actions(node), node.Name())
		assert.Equal(t, "v2", c.node(t, node.Name()).Annotations[v1.RevisionAnnotation])
		assert.False(t, c.node(t, node.Name()).Spec.Unschedulable)
	}
	t.Log("\n" + c.kubectl(t, "get", "drainpools,nodedrains"))
}

func rebootsOnRequest(t *testing.T, c *cluster) {
	node := c.nodes[0]
	file := filepath.Join(node.Root(), "run", filepath.Base(sentinel))
	require.NoError(t, os.WriteFile(file, nil, 0o600))

	c.await(t, "the agent to reboot its host", func() bool { return len(actions(node)) > 2 })
	assert.True(t, isDrained(c.node(t, node.Name())))
	node.PowerOff()
	require.NoError(t, os.Remove(file))
	require.NoError(t, node.Boot())

	c.await(t, "the node to return", func() bool { return !c.node(t, node.Name()).Spec.Unschedulable })
	c.awaitDaemons(t)
	assert.Equal(t, onHost(node, "apply v2", "reboot", "reboot"), actions(node))
}

// defused returns the manifests with stand-ins for the host's root and the reboot command, and with the hook and sentinel added.
// It ends the test rather than let through a path of the machine's, or the real command.
func defused(t *testing.T, manifests []byte) []byte {
	const separator, rebootFlag = "\n---\n", "--reboot-command="
	objects := strings.Split(string(manifests), separator)
	i := slices.IndexFunc(objects, func(object string) bool { return strings.Contains(object, "\nkind: DaemonSet\n") })
	require.GreaterOrEqual(t, i, 0)
	var agents appsv1.DaemonSet
	require.NoError(t, yaml.UnmarshalStrict([]byte(objects[i]), &agents))

	pod := &agents.Spec.Template.Spec
	require.Len(t, pod.Volumes, 1)
	require.Equal(t, "/", pod.Volumes[0].HostPath.Path)
	pod.Volumes[0].HostPath.Path = lab.HostRoot
	agent := &pod.Containers[0]
	agent.Args = slices.DeleteFunc(agent.Args, func(arg string) bool { return strings.HasPrefix(arg, rebootFlag) })
	agent.Args = append(agent.Args, rebootFlag+hook+" reboot", "--update-hook="+hook, "--reboot-sentinel="+sentinel)
	objects[i] = string(must(yaml.Marshal(agents))(t))

	all := strings.Join(objects, separator)
	require.Equal(t, 1, strings.Count(all, "hostPath:"))
	require.Equal(t, 1, strings.Count(all, rebootFlag))
	require.NotContains(t, all, "systemctl")
	return []byte(all)
}

// actions lists what the agent has done to a node's host.
func actions(node *lab.Node) []string {
	done, _ := os.ReadFile(filepath.Join(node.Root(), "actions")) // missing until the first
	return strings.FieldsFunc(string(done), func(r rune) bool { return r == '\n' })
}
