package lifecycle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestACrashBetweenTheNodeAndTheStatusLosesNothing(t *testing.T) {
	for step, test := range map[string]struct {
		before   func(*world)
		phase    v1.Phase
		reason   v1.Reason
		cordoned bool
	}{
		"the cordon":         {func(w *world) { w.pass() }, v1.PhaseDraining, v1.ReasonEvicting, true},
		"Drained":            {func(w *world) { w.started().put(testutil.Pod("web-0").On("n2")) }, v1.PhaseDrained, v1.ReasonAwaitingRelease, true},
		"its withdrawal":     {func(w *world) { w.drained().put(testutil.Pod("late")) }, v1.PhaseDraining, v1.ReasonEvicting, true},
		"a cancel":           {func(w *world) { w.started().request.Spec.Cancel = true }, v1.PhaseCancelled, v1.ReasonCancelled, false},
		"an early release":   {func(w *world) { w.started().desire("uncordon") }, v1.PhaseCancelled, v1.ReasonCancelled, false},
		"a release":          {func(w *world) { w.drained().desire("uncordon") }, v1.PhaseCompleted, v1.ReasonReturned, false},
		"someone's uncordon": {func(w *world) { w.started().node.Spec.Unschedulable = false }, v1.PhaseCancelled, v1.ReasonUncordoned, false},
	} {
		t.Run(step, func(t *testing.T) {
			w := annotated(t)
			test.before(w)
			w.crash()
			assert.Nil(t, w.expect(test.phase, test.reason).Requests)
			assert.Equal(t, test.cordoned, w.cordoned())
			assert.Equal(t, testutil.Now, w.status().StartedAt.UTC(), "the cordon started the clock")
		})
	}
}

func TestAFailureIsStillOneAfterItsStatusWriteConflicted(t *testing.T) {
	w := overdue(t, v1.OnTimeoutFail)
	w.writeNode()
	w.expect(v1.PhaseFailed, v1.ReasonTimedOut)
}

func TestStrippedMarksAreWrittenAgain(t *testing.T) {
	w := maintained(t).started()
	w.node.CordonedBy(names.FieldManager).Annotations = nil
	w.started().request.Spec.Cancel = true
	w.settle()
	assert.False(t, w.cordoned())
}
