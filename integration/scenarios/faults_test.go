package scenarios

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/proxy"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Package chaos has many more of these.

func TestAFrozenLeadersLateCordonFails(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes:   fixture.Nodes("n1", "n2", "n3"),
		Proxied: true,
		Flags:   map[string][]string{sandbox.Coordinator: {"--lease-duration=5s"}},
	})
	s.Given(fixture.Deployment("web", 1, fixture.On("n2"), fixture.Lingers()))
	cordon := s.Proxy.HoldRequest(t.Context(), proxy.From(sandbox.Coordinator).To("patch", "nodes").Saying(`"unschedulable":true`))
	first := fixture.Drain("first", "n1")
	s.Create(first)
	s.Await("the cordon to be on its way", cordon.Caught)
	wake := s.FreezeLeader()

	s.Patch(first, `{"spec": {"cancel": true}}`)
	s.Create(fixture.Drain("second", "n2"))
	s.AwaitShutdown("web")

	assert.Equal(t, http.StatusConflict, s.Release(cordon), "the late cordon")
	wake()
	assert.False(t, s.Cordoned("n1"))
}

func TestRubbishInTheLedgerAndOnNodesStallsNothing(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2")})
	s.Create(&corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.Namespace, Name: "nodedrain-slots"},
		Data:       map[string]string{"ledger.json": `{"slots": {"": {}, "a/b": {"node": "n2"}, "nobody": {"node": "n2"}}}`},
	})
	s.Kubectl("annotate", "node", "n1", `nodedrain.dev/marks={"holds": [{}, {"drain": ".."}], "retiring": [{"drain": "50%"}]}`)
	s.Kubectl("annotate", "node", "n2", v1.DrainAnnotation+"=a/b,c=d", v1.StateAnnotation+"=\x1b[2J")

	request := fixture.Drain("patch", "n1", "n2")
	s.Create(request)
	s.AwaitRequest(request, v1.RequestSucceeded)
	assert.True(t, slices.ContainsFunc(harness.History[*v1.NodeDrain](s), func(drain *v1.NodeDrain) bool {
		return drain.Spec.NodeName == "n2" && drain.Status.Report != nil && drain.Status.Report.Reporter == v1.ReporterAgent
	}), "the agent of n2 has reported")
}
