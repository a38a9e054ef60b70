package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// toldToYield has stored that it is about to.
func toldToYield(t *testing.T) *world {
	w := maintained(t).started()
	w.verdict = admission.Verdict{YieldTo: "r-n2"}
	w.pass()
	assert.True(t, w.cordoned(), "the status says so first")
	w.verdict = admission.Verdict{}
	return w
}

func TestADrainThatYieldsIsQueuedAgainAndStartsAfresh(t *testing.T) {
	for _, crashes := range []bool{false, true} {
		w := toldToYield(t)
		if crashes {
			w.crash()
		}
		w.expect(v1.PhaseQueued, v1.ReasonYielded)
		assert.False(t, w.cordoned())
		assert.NotContains(t, w.told, v1.EventDrainCancelled)

		w.wait(3 * time.Hour)
		w.verdict = granted
		w.started()
		assert.True(t, w.cordoned())
		assert.Empty(t, w.status().YieldedTo)
		assert.Equal(t, w.now, w.status().StartedAt.UTC())
		assert.False(t, w.is(v1.ConditionDegraded))
	}
}

func TestADrainThatYieldsCanBeCancelled(t *testing.T) {
	for _, queued := range []bool{false, true} {
		w := toldToYield(t)
		if queued {
			w.settle()
		}
		w.request.Spec.Cancel = true
		w.expect(v1.PhaseCancelled, v1.ReasonCancelled)
		assert.False(t, w.cordoned())
	}
}

func TestADrainedNodeNeverYields(t *testing.T) {
	w := maintained(t).drained()
	w.put(testutil.Pod("late"))
	w.verdict = admission.Verdict{YieldTo: "r-n2"}
	w.started()
	assert.True(t, w.cordoned())
}
