package lifecycle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestACrashAfterAnUncordonLeavesNoDrainCalledDrained(t *testing.T) {
	for way, test := range map[string]struct {
		end   func(*world)
		phase v1.Phase
	}{
		"a release":         {func(w *world) { w.drains[0].Spec.Release = true }, v1.PhaseCompleted},
		"an annotation":     {func(w *world) { w.desire("uncordon-A") }, v1.PhaseCompleted},
		"a cancel":          {func(w *world) { w.request.Spec.Cancel = true }, v1.PhaseCancelled},
		"a deleted request": {func(w *world) { delete(w.others, "r") }, v1.PhaseCancelled},
		"a deleted drain":   {func(w *world) { w.drains[0].DeletionTimestamp = &metav1.Time{Time: w.now} }, v1.PhaseCancelled},
	} {
		t.Run(way, func(t *testing.T) {
			w := annotated(t).drained()
			test.end(w)
			w.crash()
			require.False(t, w.cordoned())
			assert.False(t, w.is(v1.ConditionDrained))
			assert.NotNil(t, w.status().Slot, "the slot is freed after the Node is written")
			w.settle()
			assert.Equal(t, test.phase, w.status().Phase)
		})
	}
}

func TestAWithdrawalThatIsTakenBackIsConfirmedFirst(t *testing.T) {
	w := annotated(t).drained()
	w.desire("uncordon-A")
	w.withdraw()
	require.False(t, w.is(v1.ConditionDrained))

	w.desire("drain-A")
	assert.Equal(t, lifecycle.Confirm{Objects: true, Pods: true}, w.pass().Confirm, "another leader may be about to uncordon")
	assert.True(t, w.is(v1.ConditionDrained))
}

func TestADrainThatTheNodeCallsDrainedIsWrittenBeforeItsUncordon(t *testing.T) {
	w := maintained(t).started()
	w.put(testutil.Pod("web-0").On("n2"))
	w.crash()
	w.request.Spec.Cancel = true
	stored, withdrawn := w.drains[0], w.pass().Steps[0].Withdrawn
	require.NotNil(t, withdrawn, "the snapshot may lack a write whose reply was lost")
	assert.NotEqual(t, stored.Status, withdrawn.Status, "only a change makes a former leader's write fail")
	assert.False(t, w.cordoned())
}
