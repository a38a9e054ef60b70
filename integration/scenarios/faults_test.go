package scenarios

import (
	"context"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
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

func TestAnEventsAPIThatHangsDelaysNoDrainAndLosesNoEvent(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Proxied: true})
	s.Given(fixture.Deployment("web", 2, fixture.On("n1")))
	hanging, answer := context.WithCancel(t.Context())
	defer answer()
	s.Proxy.Inject(proxy.Match(proxy.Any).To("create", "events"), func(*proxy.Exchange) { <-hanging.Done() })

	s.Desire("drain", "n1")
	s.AwaitApplied("n1", "drain")
	assert.Empty(t, s.Events("n1", v1.EventDrainQueued, v1.EventDrainStarted, v1.EventDrained))
	answer()
	s.AwaitEvent("n1", v1.EventDrained)
	assert.Len(t, s.Events("n1", v1.EventDrainQueued, v1.EventDrainStarted), 2)
}

// On a busy machine, an error may last the minute after which it is raised.
var refusedWrites = promises.Allowed{Degraded: true, Warnings: []string{v1.EventDrainError}, ErrorLogs: []string{"keep failing", "a drain changed"}}

func TestOnlyOneDrainOfARequestSaysThatTheLedgerFails(t *testing.T) {
	nodes := []string{"n1", "n2", "n3", "n4"}
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes(nodes...), Proxied: true, Allow: refusedWrites})
	lift := s.Proxy.Inject(proxy.From(sandbox.Coordinator).And(func(r proxy.Request) bool { return r.IsWrite() && r.Resource == "configmaps" }),
		func(x *proxy.Exchange) { x.Refuse(http.StatusForbidden) })
	request := fixture.Drain("patch", nodes...)
	s.Create(request)
	failing := func() int {
		return len(slices.DeleteFunc(s.Drains(), func(drain v1.NodeDrain) bool { return drain.Status.Error == nil }))
	}
	s.Await("the request to show the error", func() bool { return harness.Get(s, request).Status.Reason == v1.ReasonError })
	s.Keeps("the others are not written", func() bool { return failing() == 1 })
	lift()
	s.AwaitRequest(request, v1.RequestSucceeded)
}

func TestATriggersRefusedRequestHoldsUpNoDrainOfItsNode(t *testing.T) {
	pool := v1.DrainPoolSpec{Triggers: []v1.Trigger{{Name: "disk", Condition: &v1.TriggerCondition{Type: "DiskFailing"}, For: "0s"}}}
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Pool: pool, Proxied: true, Allow: refusedWrites})
	s.Given(fixture.Deployment("web", 1, fixture.On("n1"), fixture.Lingers()))
	s.Create(fixture.Drain("patch", "n1"))
	s.AwaitShutdown("web")

	var refused atomic.Bool
	lift := s.Proxy.Inject(proxy.From(sandbox.Coordinator).To("create", "drainrequests"), func(x *proxy.Exchange) {
		refused.Store(true)
		x.Refuse(http.StatusForbidden)
	})
	s.SetCondition("DiskFailing", corev1.ConditionTrue, "n1")
	s.Await("the trigger's request to be refused", refused.Load)
	s.LetStop("web")
	s.AwaitPhase("n1", v1.PhaseDrained)
	lift()
	s.Await("the trigger's request", func() bool { return len(s.Requests()) == 2 })
}
