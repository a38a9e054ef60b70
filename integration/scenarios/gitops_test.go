package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// verdicts returns what kstatus and the shipped check for Argo CD make of an object.
func verdicts(t *testing.T, encoded string) string {
	var object unstructured.Unstructured
	require.NoError(t, object.UnmarshalJSON([]byte(encoded)))
	computed, err := kstatus.Compute(&object)
	require.NoError(t, err)

	var shipped corev1.ConfigMap
	content, err := os.ReadFile("../../examples/argocd-health.yaml")
	require.NoError(t, err)
	require.NoError(t, yaml.UnmarshalStrict(content, &shipped))
	// Argo CD opens no more than this by default.
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", toLua(state, object.Object))
	require.NoError(t, state.DoString(shipped.Data["resource.customizations.health.nodedrain.dev_"+object.GetKind()]))
	return computed.Status.String() + " " + state.GetField(state.Get(-1), "status").String()
}

func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case map[string]any:
		for key, each := range value {
			table.RawSetString(key, toLua(state, each))
		}
	case []any:
		for _, each := range value {
			table.Append(toLua(state, each))
		}
	case int64:
		return lua.LNumber(value)
	default:
		return lua.LString(fmt.Sprint(value))
	}
	return table
}

func TestFluxAndArgoCDReadPoolsAndRequestsRightly(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Allow: promises.Allowed{Degraded: true, Warnings: []string{v1.EventDrainFailed}}})
	await := func(object, want string) {
		s.Await(object+" to be "+want, func() bool { return verdicts(t, s.Kubectl("get", object, "-o", "json")) == want })
	}
	const pool, progressing, current, failed = "drainpool/default", "InProgress Progressing", "Current Healthy", "Failed Degraded"
	await(pool, current)
	s.MarkUpdated("v2", "system")

	t.Log("Nothing is Current before the coordinator has seen it.")
	for _, manifest := range []string{"kind: DrainPool, spec: {nodeSelector: {matchLabels: {a: b}}}", "kind: DrainRequest, spec: {nodes: [n1]}"} {
		file := filepath.Join(t.TempDir(), "new.yaml")
		require.NoError(t, os.WriteFile(file, []byte("---\n{apiVersion: nodedrain.dev/v1, metadata: {name: new}, "+manifest+"}"), 0o600))
		assert.Equal(t, progressing, verdicts(t, s.Kubectl("create", "-f", file, "--dry-run=server", "-o", "json")))
	}
	assert.Equal(t, progressing, verdicts(t, s.Kubectl("patch", pool, "--type=merge", "-p", `{"spec": {"revision": "v2", "paused": true}}`, "-o", "json")))
	await(pool, "InProgress Suspended")
	s.Given(fixture.Deployment("cache", 2, fixture.OnePerNode(), fixture.WithEmptyDir()))
	s.Succeeds("resume")
	await(pool, failed)
	s.PatchPool(`{"spec": {"actions": {"localStorage": "Skip"}}}`)
	drain := s.Drain(s.AwaitTurn("v2"))
	await(pool, progressing)
	await("drainrequest/"+drain.Spec.Request, progressing)

	s.Patch(drain, `{"spec": {"fail": "it does not boot"}}`)
	await(pool, failed)
	await("drainrequest/"+drain.Spec.Request, failed)
	expectExit(t, 0, s.Plugin("status"), "Pool default is halted by request "+drain.Spec.Request, "kubectl nodedrain resume default")

	s.MarkUpdated("v3", slices.DeleteFunc([]string{"n1", "n2", "system"}, func(node string) bool { return node == drain.Spec.NodeName })...)
	s.SetRevision(s.Pool(v1.DefaultPool), "v3")
	s.MarkUpdated("v3", s.AwaitTurn("v3"))
	await(pool, current)
	for _, each := range harness.History[*v1.DrainPool](s) {
		if each.Spec.Revision == "v2" && each.Status.ObservedGeneration == each.Generation {
			assert.False(t, meta.IsStatusConditionTrue(each.Status.Conditions, v1.ConditionReady), each.Status.Message)
		}
	}

	s.Create(fixture.Drain("done", "n1"), fixture.Request("cancelled", v1.DrainRequestSpec{Nodes: []string{"n2"}, Cancel: true}))
	await("drainrequest/done", current)
	await("drainrequest/cancelled", current)
}
