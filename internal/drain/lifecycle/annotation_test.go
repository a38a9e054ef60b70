package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestDesiredDrainAsksForOneRequest(t *testing.T) {
	w := annotated(t)
	w.drains = nil
	require.Len(t, w.settle().Requests, 1)
	request := w.settle().Requests[0]
	assert.Equal(t, v1.ModeMaintain, request.Spec.Mode)
	assert.Equal(t, []string{"n1"}, request.Spec.Nodes)
	assert.Equal(t, request.Name, w.settle().Requests[0].Name, "creating it twice creates it once")

	w.put(request)
	assert.Nil(t, w.settle().Requests)

	request.Status.Phase = v1.RequestSucceeded
	assert.NotEqual(t, request.Name, w.settle().Requests[0].Name)
}

func TestANewDrainValueKeepsCordonSlotAndDeadline(t *testing.T) {
	w := annotated(t).drained()
	before := w.status()
	w.wait(time.Minute)
	w.desire("Drain-B ")
	assert.Nil(t, w.settle().Requests)
	assert.Equal(t, before, w.status())
	assert.Equal(t, "Drain-B ", w.applied())
}

func TestACancelledValueIsNotTriedAgainUntilItChanges(t *testing.T) {
	w := annotated(t).started()
	w.request.DeletionTimestamp = new(testutil.Ago(0))
	w.settle()
	delete(w.others, "r")
	w.drains = nil
	assert.Nil(t, w.settle().Requests, "even once the request is gone")

	w.desire("drain-B")
	assert.NotNil(t, w.settle().Requests)
}

func TestRemovingDesiredReleasesTheNodeAndCleansUp(t *testing.T) {
	w := annotated(t).drained()
	delete(w.node.Annotations, v1.DesiredAnnotation)
	w.expect(v1.PhaseCompleted, v1.ReasonReturned)
	assert.Empty(t, w.node.Annotations)
}

func TestAMisspeltValueIsToldOnceAndReleasesNothing(t *testing.T) {
	w := annotated(t).drained()
	w.told = nil
	w.desire("uncordn")
	w.expect(v1.PhaseDrained, v1.ReasonAwaitingRelease)
	assert.Equal(t, []string{v1.EventInvalidDrainRequest}, w.told)
	assert.Empty(t, w.applied())
}

func TestDesiredUncordonDoesNotReleaseSomeoneElsesRequest(t *testing.T) {
	w := maintained(t).drained()
	w.desire("uncordon")
	w.expect(v1.PhaseDrained, v1.ReasonAwaitingRelease)
	assert.Empty(t, w.applied())
}

func TestAValueIsRefusedWhenItsRequestIsDeletedByForce(t *testing.T) {
	w := annotated(t).started()
	w.request.UID = "another request of the same name"
	w.request.Status.Phase = v1.RequestSucceeded
	plan := w.expect(v1.PhaseCancelled, v1.ReasonCancelled)
	assert.Nil(t, plan.Requests)
	assert.False(t, w.cordoned())
}
