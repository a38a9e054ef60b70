//go:build chaos

package chaos

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Each of these meddles with n1 in mid-drain. n2 has to go on waiting, and both have to finish.
func TestLimitsHoldThroughMeddling(t *testing.T) {
	t.Parallel()
	for name, meddle := range map[string]func(*harness.Scenario){
		"the ledger is deleted":    func(s *harness.Scenario) { s.Delete(ledger("")) },
		"the ledger is emptied":    func(s *harness.Scenario) { s.Patch(ledger(""), `{"data": {"ledger.json": "{}"}}`) },
		"the ledger holds rubbish": func(s *harness.Scenario) { s.Patch(ledger(""), `{"data": {"ledger.json": "{\"slots\": [["}}`) },
		"the pool is deleted":      func(s *harness.Scenario) { s.Delete(fixture.Workers(v1.DrainPoolSpec{})) },
		"the node changes its zone and its pool": func(s *harness.Scenario) {
			s.Kubectl("label", "node", "n1", "--overwrite", corev1.LabelTopologyZone+"=elsewhere", "node-role.kubernetes.io/worker-")
		},
		"our annotations are stripped": func(s *harness.Scenario) { s.Patch(fixture.Node("n1"), `{"metadata": {"annotations": null}}`) },
		"our annotations hold rubbish": func(s *harness.Scenario) {
			s.Kubectl("annotate", "node", "n1", "--overwrite", "nodedrain.dev/marks={[", v1.DrainAnnotation+"=../x", v1.StateAnnotation+"=?", v1.MessageAnnotation+"=%!s")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3")})
			s.Given(fixture.Workers(v1.DrainPoolSpec{}))
			first := midDrain(s, "n1")
			meddle(s)
			second := fixture.Drain("second", "n2")
			s.Create(second)
			awaitQueuedBehind(s, "n2")

			// The next leader has only what is stored to go by.
			s.Runner.Hold(runner.Coordinators())
			s.Runner.Release()
			s.AwaitDaemons()
			awaitQueuedBehind(s, "n2")
			assert.Equal(t, s.Drain("n1").Name, s.Node("n1").Annotations[v1.DrainAnnotation])
			assert.Contains(t, storedLedger(s), `"n1"`)

			s.Patch(first, cancel)
			awaitSuccess(s, second)
			assert.False(t, s.Cordoned("n1"), "the cordon is still known to be ours")
		})
	}
}

// awaitSuccess allows for the replacement of n1's pod, which may have landed on the other node, and lingers too.
func awaitSuccess(s *harness.Scenario, request *v1.DrainRequest) {
	s.Await("request "+request.Name+" to succeed", func() bool {
		if s.Cordoned("n2") {
			s.LetStop("n1")
		}
		return harness.Get(s, request).Status.Phase == v1.RequestSucceeded
	})
}

func awaitQueuedBehind(s *harness.Scenario, node string) {
	waits := func() bool {
		reason := s.Drain(node).Status.Reason
		return (reason == v1.ReasonWaitingForSlot || reason == v1.ReasonWaitingForDomain) && !s.Cordoned(node)
	}
	s.Await(node+" to wait for the other drain", waits)
	s.Keeps(node+" waits for the other drain", waits)
}

func TestALedgerLostBetweenAGrantAndItsCordon(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3"), Proxied: true})
	s.Given(fixture.Deployment("web", 2, fixture.On("n1"), fixture.Lingers()), fixture.Deployment("db", 1, fixture.On("n2"), fixture.Lingers()))
	cordon := s.Proxy.HoldRequest(t.Context(), cordons)
	s.Create(fixture.Drain("first", "n1"))
	s.Await("the cordon to be on its way", cordon.Caught)

	s.Delete(ledger(""))
	// Any change makes the leader find out.
	s.Create(fixture.Request("other", v1.DrainRequestSpec{Nodes: []string{"n3"}, Urgent: true}))
	s.Create(fixture.Request("second", v1.DrainRequestSpec{Nodes: []string{"n2"}, Priority: 10}))
	s.AwaitPhase("n3", v1.PhaseDrained)
	awaitQueuedBehind(s, "n2")
	s.Release(cordon)
	s.AwaitShutdown("web")
}

func TestADeletedNodeDrainRestoresItsNode(t *testing.T) {
	t.Parallel()
	for name, stripFinalizer := range map[string]bool{"with its finalizer": false, "without, while no coordinator runs": true} {
		t.Run(name, func(t *testing.T) {
			s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3")})
			first := midDrain(s, "n1")
			second := fixture.Drain("second", "n2")
			s.Create(second)
			s.AwaitReason("n2", v1.PhaseQueued, v1.ReasonWaitingForSlot)

			drain := s.Drain("n1")
			if stripFinalizer {
				s.Runner.Hold(runner.Coordinators())
				s.Patch(drain, `{"metadata": {"finalizers": null}}`)
			}
			s.Delete(drain)
			s.Runner.Release()
			awaitSuccess(s, second)
			assert.False(t, s.Cordoned("n1"))
			s.AwaitRequest(first, v1.RequestCancelled)
		})
	}
}

func TestAForgedAnswerIsPutRight(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2")})
	request := midDrain(s, "n1")
	s.Kubectl("annotate", "node", "n1", "--overwrite", v1.StateAnnotation+"="+string(v1.PhaseDrained))
	s.Await("the state to be put right", func() bool { return s.Node("n1").Annotations[v1.StateAnnotation] == string(v1.PhaseDraining) })
	s.Keeps("the deadline still applies", func() bool { return s.Drain("n1").Status.DrainedAt == nil })

	s.Patch(request, cancel)
	s.AwaitRequest(request, v1.RequestCancelled)
	assert.False(t, s.Cordoned("n1"))
}
