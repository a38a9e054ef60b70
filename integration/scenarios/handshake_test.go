package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const openShiftDesired, openShiftApplied = "machineconfiguration.openshift.io/desiredDrain", "machineconfiguration.openshift.io/lastAppliedDrain"

func TestOpenShiftsHandshakeTakesThePlaceOfOurs(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Nodes("n1", "n2"),
		Flags: map[string][]string{sandbox.Coordinator: {"--handshake=openshift"}},
	})
	s.Given(fixture.Deployment("web", 1, fixture.On("n1")))
	s.Desire("drain", "n2")
	shakeHands := func(value string) {
		s.Kubectl("annotate", "--overwrite", "node", "n1", openShiftDesired+"="+value)
		s.Await(value+" to be applied", func() bool { return s.Node("n1").Annotations[openShiftApplied] == value })
	}

	shakeHands("drain-rendered-worker-1")
	assert.Empty(t, s.PodsOn("n1"))
	assert.NotContains(t, s.Node("n1").Annotations, v1.AppliedAnnotation)
	shakeHands("uncordon-rendered-worker-1")
	assert.False(t, s.Cordoned("n1"))
	s.AwaitReason("n1", v1.PhaseCompleted, v1.ReasonReturned)
	assert.Len(t, s.Requests(), 1, "nodedrain's own annotation is not answered")
	s.Kubectl("annotate", "node", "n1", openShiftDesired+"-")
}

func TestOpenShiftsHandshakeAsksNothingAndOutlastsAnUncordon(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Nodes("n1", "n2"),
		Flags: map[string][]string{sandbox.Coordinator: {"--handshake=openshift"}},
	})
	s.Given(fixture.Deployment("cache", 1, fixture.On("n1"), fixture.WithEmptyDir(), fixture.Lingers()), fixture.Pod("debug", fixture.On("n1")))
	s.Kubectl("annotate", "node", "n1", openShiftDesired+"=drain-rendered-worker-1")
	s.Await("both evictions", func() bool { return len(s.Evicted()) == 2 })

	s.Uncordon("n1")
	s.Await("a second cordon", func() bool { return len(s.Cordons()) == 2 })
	s.LetStop("cache")
	s.Await("the same value to be applied", func() bool { return s.Node("n1").Annotations[openShiftApplied] == "drain-rendered-worker-1" })
	assert.Empty(t, s.PodsOn("n1"))
	s.Kubectl("annotate", "node", "n1", openShiftDesired+"-")
}
