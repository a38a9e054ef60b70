package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const rookAndNvidia = `
apiVersion: v1
kind: Namespace
metadata: {name: rook-ceph}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: nvidia}
handler: nvidia
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: cephclusters.ceph.rook.io}
spec:
  group: ceph.rook.io
  scope: Namespaced
  names: {kind: CephCluster, plural: cephclusters}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`

func applyText(t *testing.T, s *harness.Scenario, manifest string) {
	file := filepath.Join(t.TempDir(), "manifest.yaml")
	// kubectl 1.30 takes a file that begins with a brace for JSON.
	require.NoError(t, os.WriteFile(file, []byte("---\n"+manifest), 0o600))
	s.Kubectl("apply", "-f", file)
}

func TestTheExamplesForRookAndGPUsWork(t *testing.T) {
	ceph := fixture.Labelled("storage", "ceph")
	s := harness.Start(t, harness.Setup{Nodes: []*corev1.Node{fixture.Node("n1", ceph), fixture.Node("n2", ceph), fixture.Node("g1", fixture.Labelled("nvidia.com/gpu.present", "true"))}})
	s.GrantHookRights()
	applyText(t, s, rookAndNvidia)
	s.AwaitCRDs()
	s.Kubectl("apply", "-f", "examples/rook.yaml", "-f", "examples/gpu-burn-in.yaml")
	rookChecks := func() {
		applyText(t, s, fmt.Sprintf("{apiVersion: ceph.rook.io/v1, kind: CephCluster, metadata: {name: main, namespace: rook-ceph}, status: {ceph: {health: HEALTH_OK, lastChecked: %q}}}",
			time.Now().UTC().Format(time.RFC3339Nano)))
	}
	rookChecks()
	s.AwaitPool(s.Pool("gpu"), v1.ConditionUpdated, true)

	s.Create(fixture.Request("roll", v1.DrainRequestSpec{Nodes: []string{"n1", "n2"}, Mode: v1.ModeMaintain}))
	s.LetSucceed("n1", v1.HookBeforeDrain)
	s.Patch(s.AwaitPhase("n1", v1.PhaseDrained), `{"spec": {"release": true}}`)
	s.LetSucceed("n1", v1.HookAfterReturn)
	s.AwaitMessage("n2", "is false for CephCluster rook-ceph/main")

	s.Desire("drain", "g1")
	s.AwaitApplied("g1", "drain")
	s.Desire("uncordon", "g1")
	s.LetSucceed("g1", v1.HookBeforeReturn)
	s.AwaitApplied("g1", "uncordon")

	rookChecks()
	s.AwaitHook("n2", v1.HookBeforeDrain)
}

func TestTheExampleForAnOSUpdateWorks(t *testing.T) {
	s := harness.Start(t, harness.Setup{NoSystemNode: true, Nodes: []*corev1.Node{fixture.Node("a1"), fixture.Node("cp", fixture.Labelled("node-role.kubernetes.io/control-plane", ""))}})
	s.GrantHookRights()
	s.Kubectl("apply", "-f", "examples/os-update.yaml")

	s.LetBeKilled("cp", v1.HookUpdate)
	s.AwaitAfter(10*time.Second, "a second pod", func() bool { return s.HookJobs()[0].Status.Active == 1 && s.HookJobs()[0].Status.Failed == 1 })
	s.LetSucceed("cp", v1.HookUpdate)
	s.LetSucceed("a1", v1.HookUpdate)
	s.AwaitPool(s.Pool(v1.DefaultPool), v1.ConditionUpdated, true)
	assert.Equal(t, []string{"update cp", "update a1"}, s.HooksRun())
}
