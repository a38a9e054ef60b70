package admission_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Each verdict that changes is a write to a drain and to its Node.
func TestAStepForwardChangesNoMoreVerdictsInALongerQueue(t *testing.T) {
	changes := func(nodes int, gates map[string]admission.Gate) (changed int) {
		request := testutil.Request("all")
		objects, drains := testutil.Objects{request}, []testutil.DrainBuilder{}
		for i := range nodes {
			name := fmt.Sprintf("n%03d", i)
			drains = append(drains, request.Drain(name).Queued(v1.OutlookClear))
			objects = append(objects, testutil.Node(name).Zone("rack-"+name), drains[i])
		}
		before := admission.Admit(admission.Input{Snapshot: testutil.Cluster(t, objects...), Now: testutil.Now})
		for _, drain := range drains {
			drain.Status.Reason, drain.Status.Message = before.Verdicts[drain.Name].Reason, before.Verdicts[drain.Name].Message
		}
		drains[0].InPhase(v1.PhaseCompleted)
		for name, verdict := range admission.Admit(admission.Input{Snapshot: testutil.Cluster(t, objects...), Ledger: before.Ledger, Gates: gates, Now: testutil.Now}).Verdicts {
			if verdict != before.Verdicts[name] {
				changed++
			}
		}
		return changed
	}

	assert.Equal(t, changes(30, nil), changes(300, nil), "the next domain's turn")
	closed := map[string]admission.Gate{v1.DefaultPool: {Answered: true, Reason: v1.ReasonGateClosed, Why: "it returns 1 series"}}
	assert.Equal(t, changes(30, closed), changes(300, closed), "a gate that closes")
}

// longQueue has 30 queued drains in a paused pool.
func longQueue(outlook v1.Outlook) (objects testutil.Objects, last *v1.NodeDrain) {
	request := testutil.Request("all")
	objects = testutil.Objects{request, testutil.Pool(v1.DefaultPool).With(func(spec *v1.DrainPoolSpec) { spec.Paused = true })}
	for i := range 30 {
		drain := request.Drain(fmt.Sprintf("n%03d", i)).Queued(outlook)
		objects, last = append(objects, testutil.Node(drain.Spec.NodeName), drain), drain.NodeDrain
	}
	return objects, last
}

func TestAQuestionFarBackInAPausedPoolHasNoClock(t *testing.T) {
	objects, last := longQueue(v1.OutlookHeld)
	decision := admission.Admit(admission.Input{Snapshot: testutil.Cluster(t, objects...), Now: testutil.Now})
	assert.Equal(t, v1.ReasonPaused, decision.Verdicts[last.Name].Reason)
}

func TestExplainFindsThePauseBehindWhatADrainFarBackSays(t *testing.T) {
	for _, shown := range []v1.Reason{v1.ReasonWaitingForSlot, v1.ReasonOutsideWindow, v1.ReasonGoesLast} {
		objects, last := longQueue(v1.OutlookClear)
		last.Status.Reason = shown
		hold, _ := admission.Explain(testutil.Cluster(t, objects...), last, nil, testutil.Now)
		assert.Equal(t, v1.ReasonPaused, hold.Reason, shown)
	}
}
