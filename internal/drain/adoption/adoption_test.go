package adoption_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/adoption"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestANodeIsDoneOnlyIfItsCommandSucceeded(t *testing.T) {
	request := testutil.Request("r").Maintain().From(v1.SourceCLI).InPhase(v1.RequestInProgress)
	begun := map[string]string{hostwork.BootIDAnnotation: ""}
	succeeded := map[string]string{hostwork.BootIDAnnotation: "", hostwork.DoneAnnotation: "true"}
	nodes := []string{"drain-deleted"}
	var drains []*v1.NodeDrain
	add := func(node string, phase v1.Phase, reason v1.Reason, annotations map[string]string) testutil.DrainBuilder {
		drain := request.Drain(node).InPhase(phase)
		drain.Status.Reason, drain.Annotations = reason, annotations
		nodes, drains = append(nodes, node), append(drains, drain.NodeDrain)
		return drain
	}
	add("patched", v1.PhaseCompleted, v1.ReasonReturned, succeeded)
	add("cancelled-too-late", v1.PhaseCancelled, v1.ReasonCancelled, succeeded).Spec.Release = true
	add("replaced", v1.PhaseCompleted, v1.ReasonNodeDeleted, succeeded)
	add("scaled-down", v1.PhaseCompleted, v1.ReasonNodeDeleted, nil)
	add("handed-back", v1.PhaseCompleted, v1.ReasonReturned, nil)
	add("failed", v1.PhaseFailed, v1.ReasonUpdateFailed, begun)
	add("mended", v1.PhaseFailed, v1.ReasonUpdateFailed, begun).Status.Acknowledged = true
	add("rebooting", v1.PhaseDrained, v1.ReasonUpdating, succeeded).Holding(v1.Slot{})
	add("queued", v1.PhaseQueued, v1.ReasonHalted, nil)

	assert.Equal(t, adoption.Result{
		Done: []string{"patched", "cancelled-too-late"}, Deleted: []string{"replaced"}, Vanished: []string{"scaled-down"}, Acknowledged: []string{"mended"},
		Ended: []string{"drain-deleted", "handed-back", "failed"}, Pending: []string{"rebooting", "queued"}, Out: []string{"rebooting"},
	}, adoption.ResultOf(request.DrainRequest, drains, nodes))
}

func TestADrainOfOtherPodsIsNotTheSame(t *testing.T) {
	earlier := testutil.Request("r", "n1").From(v1.SourceCLI).With(func(spec *v1.DrainRequestSpec) { spec.PodResource = "nvidia.com/gpu" })
	for resource, same := range map[string]bool{"nvidia.com/gpu": true, "amd.com/gpu": false, "": false} {
		spec := earlier.Spec
		spec.PodResource = resource
		assert.Equal(t, same, adoption.SameDrain(testutil.Cluster(t, earlier), spec, testutil.Now) != nil, resource)
	}
}

func TestADrainForNowIsNotTheOneForNextWeek(t *testing.T) {
	nextWeek := func(spec *v1.DrainRequestSpec) { spec.NotBefore = new(testutil.Ago(-7 * 24 * time.Hour)) }
	scheduled := testutil.Request("r", "n1").From(v1.SourceCLI).With(nextWeek)
	snapshot, now, moved := testutil.Cluster(t, scheduled), testutil.Request("", "n1").Spec, scheduled.Spec
	moved.NotBefore = new(testutil.Ago(-time.Hour))
	assert.Nil(t, adoption.SameDrain(snapshot, now, testutil.Now))
	assert.NotNil(t, adoption.SameDrain(snapshot, now, scheduled.StartsAt()))
	assert.NotNil(t, adoption.SameDrain(snapshot, moved, testutil.Now))
	moved.Together = true
	assert.Nil(t, adoption.SameDrain(snapshot, moved, testutil.Now))
}
