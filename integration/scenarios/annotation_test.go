package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAnAnnotationDrainsANodeAndReturnsIt(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2")})
	s.Given(fixture.Deployment("web", 3, fixture.On("n1")), fixture.MaxUnavailable("web", 1))

	s.Kubectl("annotate", "node", "n1", v1.DesiredAnnotation+"=drain")
	s.AwaitApplied("n1", "drain")
	s.Kubectl("wait", "--for=condition=Drained", "node/n1")
	assert.Len(t, s.Evicted(), 3)
	assert.Equal(t, v1.ModeMaintain, s.Drain("n1").Spec.Mode)
	s.AwaitEvent("n1", v1.EventDrained)
	assert.Contains(t, s.Kubectl("describe", "node", "n1"), v1.EventDrainStarted)

	s.Desire("uncordon", "n1")
	s.AwaitApplied("n1", "uncordon")
	assert.False(t, s.Cordoned("n1"))
	s.AwaitReason("n1", v1.PhaseCompleted, v1.ReasonReturned)
	s.AwaitEvent("n1", v1.EventNodeReturned)
}

func TestANewDrainValueKeepsCordonSlotAndDeadline(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3")})
	s.Given(fixture.Deployment("web", 1, fixture.On("n1"), fixture.Lingers()))
	s.Desire("drain-A", "n1")
	first := s.AwaitPhase("n1", v1.PhaseDraining)
	s.AwaitShutdown("web")
	s.Desire("drain", "n2")
	s.AwaitQueued("n2", v1.ReasonWaitingForSlot) // long enough for a new deadline to differ

	s.Desire("drain-B", "n1")
	s.Keeps("the deadline stands", func() bool { return first.Status.Deadline.Equal(s.Drain("n1").Status.Deadline) })
	s.LetStop("web")
	s.AwaitApplied("n1", "drain-B")

	s.Desire("drain-C", "n1")
	s.AwaitApplied("n1", "drain-C")
	assert.Equal(t, []string{"n1"}, s.Cordons())
}

func TestACancelledValueIsNotTriedAgain(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2")})
	s.Given(fixture.Deployment("web", 1, fixture.On("n1"), fixture.Lingers()))
	s.Desire("drain-1", "n1")
	s.AwaitShutdown("web")
	s.Uncordon("n1")
	s.AwaitPhase("n1", v1.PhaseCancelled)
	s.LetStop("web")

	// The refusal has to outlive both the request and the leader.
	s.Delete(&s.Requests()[0])
	s.Await("the request to go", func() bool { return len(s.Requests()) == 0 })
	s.Runner.Hold(runner.Coordinators())
	s.Runner.Release()
	s.AwaitDaemons()
	s.Keeps("nothing is requested", func() bool { return len(s.Requests()) == 0 })

	s.Desire("drain-2", "n1")
	s.AwaitApplied("n1", "drain-2")
}

func TestAMisspeltValueGetsOneWarning(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Nodes("n1"),
		Allow: promises.Allowed{Warnings: []string{v1.EventInvalidDrainRequest}},
	})
	s.Desire("drian", "n1")

	event := s.AwaitEvent("n1", v1.EventInvalidDrainRequest)
	assert.Equal(t, corev1.EventTypeWarning, event.Type)
	for _, word := range []string{"drian", "drain", "uncordon"} {
		assert.Contains(t, event.Message, word)
	}
	s.Kubectl("label", "node", "n1", "looked-at=again")
	s.Keeps("there is one Event and no request", func() bool {
		return len(s.Events("n1", v1.EventInvalidDrainRequest)) == 1 && len(s.Requests()) == 0
	})
}

func TestDrainedIsWithdrawnWhenAPodLands(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1")})
	s.Desire("drain", "n1")
	s.AwaitApplied("n1", "drain")

	debug := fixture.Pod("debug", fixture.ToleratesCordon())
	s.Given(debug)
	s.AwaitApplied("n1", "")
	s.AwaitReason("n1", v1.PhaseDraining, v1.ReasonNeedsDecision)
	assert.False(t, s.Is("n1", v1.ConditionDrained))
	assert.True(t, s.Cordoned("n1"), "a late question keeps the cordon")

	s.Delete(debug)
	s.AwaitApplied("n1", "drain")
}
