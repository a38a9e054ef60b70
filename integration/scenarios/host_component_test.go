package scenarios

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/tools/programs"
)

func TestTheHostComponentInstallsAndConfinesItsAgents(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), NoDaemons: true})
	// Only ever as a dry run: its reboot command is real.
	accepted := s.Kubectl("apply", "--dry-run=server", "--output=yaml", "-k", hostOverlay(t))
	for _, phrase := range []string{"- --host-root=/host", "privileged: true", "enforce: privileged", "name: nodedrain-host"} {
		assert.Contains(t, accepted, phrase)
	}

	s.GrantHostRights()
	s.Cordon("n1")
	s.Kubectl("annotate", "node", "n1", "owner=ops")
	nodes := agentClient(t, s, "n1").CoreV1().Nodes()
	patch := func(node, body string) error {
		_, err := nodes.Patch(t.Context(), node, types.MergePatchType, []byte(body), metav1.PatchOptions{FieldManager: "agent"})
		return err
	}
	apply := func(metadata, rest string) error {
		body := `{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1"` + metadata + `}` + rest + `}`
		_, err := nodes.Patch(t.Context(), "n1", types.ApplyPatchType, []byte(body), metav1.PatchOptions{FieldManager: "agent"})
		return err
	}
	const own = `{"metadata": {"annotations": {"nodedrain.dev/desired": "drain", "nodedrain.dev/revision": "v2"}}}`

	// The API server takes a moment to load a new policy.
	s.Await("the policy to refuse a write to another node", func() bool { return apierrors.IsInvalid(patch("n2", own)) })
	require.NoError(t, patch("n1", own))
	s.Desire("uncordon", "n1")
	require.NoError(t, patch("n1", own), "it may take an annotation back from someone else")
	require.NoError(t, patch("n1", `{"metadata": {"annotations": {"nodedrain.dev/desired": null}}}`))

	for what, err := range map[string]error{
		"uncordon":                 patch("n1", `{"spec": {"unschedulable": null}}`),
		"taint":                    patch("n1", `{"spec": {"taints": [{"key": "a", "effect": "NoExecute"}]}}`),
		"label":                    patch("n1", `{"metadata": {"labels": {"pool": "other"}}}`),
		"add a finalizer":          patch("n1", `{"metadata": {"finalizers": ["example.com/stay"]}}`),
		"answer its own request":   patch("n1", `{"metadata": {"annotations": {"nodedrain.dev/applied": "drain"}}}`),
		"remove an annotation":     patch("n1", `{"metadata": {"annotations": {"owner": null}}}`),
		"erase the field managers": patch("n1", `{"metadata": {"managedFields": [{}]}}`),
		"co-own the cordon":        apply("", `, "spec": {"unschedulable": true}`),
		"co-own a label":           apply(`, "labels": {"kubernetes.io/os": "linux"}`, ""),
		"co-own an annotation":     apply(`, "annotations": {"owner": "ops"}`, ""),
	} {
		assert.ErrorContains(t, err, "an agent may", "the policy must not let an agent %s", what)
	}
}

// hostOverlay returns a kustomization of the base and the component, as a user would write it.
func hostOverlay(t *testing.T) string {
	t.Helper()
	checkout, err := programs.Checkout(t.Context())
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "manifests"), os.DirFS(filepath.Join(checkout, "manifests"))))
	overlay := "resources: [manifests]\ncomponents: [manifests/components/host]\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(overlay), 0o600))
	return dir
}
