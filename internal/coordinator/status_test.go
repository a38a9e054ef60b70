package coordinator

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAFailureIsToldIfItsUnansweredWriteWasStored(t *testing.T) {
	for since, test := range map[string]struct {
		edit func(*v1.NodeDrainStatus)
		told bool
	}{
		"it is as it was sent":     {func(*v1.NodeDrainStatus) {}, true},
		"it has been acknowledged": {func(status *v1.NodeDrainStatus) { status.Acknowledged, status.Conditions = true, nil }, true},
		"another write has won":    {func(status *v1.NodeDrainStatus) { status.Conditions = nil }, false},
	} {
		sent := testutil.Request("r").Drain("n1").InPhase(v1.PhaseFailed).NodeDrain
		sent.Status.Conditions = []metav1.Condition{{Type: v1.ConditionDegraded, Status: metav1.ConditionTrue}}
		seen := sent.DeepCopy()
		seen.ResourceVersion += "1"
		test.edit(&seen.Status)

		term, told := &Term{}, false
		term.unanswered.Store(sent.UID, unansweredWrite{sent: sent, announce: func(context.Context) { told = true }})
		term.settleUnanswered(t.Context(), seen)
		assert.Equal(t, test.told, told, since)
	}
}
