package requests_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestARollsMessageSaysWhatItsNodesGot(t *testing.T) {
	type step func(*v1.NodeDrainStatus)
	moved := func(from, to string) step {
		return func(status *v1.NodeDrainStatus) {
			status.StartedAt, status.PreviousRevision, status.Revision, status.Updated = status.FinishedAt, from, to, true
		}
	}
	untouched := func(revision string) step {
		return func(status *v1.NodeDrainStatus) {
			status.Revision, status.Updated, status.Reason = revision, true, v1.ReasonUpToDate
		}
	}
	queued := func(revision string) step {
		return func(status *v1.NodeDrainStatus) {
			status.Revision, status.Phase, status.FinishedAt = revision, v1.PhaseQueued, nil
		}
	}
	but := func(first, then step) step { return func(status *v1.NodeDrainStatus) { first(status); then(status) } }
	endsLast := func(status *v1.NodeDrainStatus) { status.FinishedAt = new(testutil.Ago(0)) }
	fails := func(status *v1.NodeDrainStatus) {
		status.Phase, status.Reason, status.Updated = v1.PhaseFailed, v1.ReasonUpdateFailed, false
	}
	bad := moved("v1", "v2")

	// The drains are a minute apart, in this order.
	for rule, test := range map[string]struct {
		drains []step
		want   string
	}{
		"a plain roll": {[]step{bad, bad}, "2 of 2 nodes done."},
		"a rollback": {
			[]step{bad, bad, moved("v1", "v1"), untouched("v1"), untouched("v1")},
			"Revision v2 was rolled back to v1. 2 nodes got v2, 1 node was drained and not updated, 2 nodes were not touched.",
		},
		"one whose bad node returns last": {
			[]step{but(bad, endsLast), untouched("v1")}, "Revision v2 was rolled back to v1. 1 node got v2, 1 node was not touched.",
		},
		"one after a failure": {
			[]step{but(but(bad, fails), endsLast), untouched("v1")},
			"Revision v2 was rolled back to v1. 1 node had an update that did not finish, 1 node was not touched. n0: Said.",
		},
		"one that an earlier release stored": {
			[]step{moved("", "v2"), untouched("v1")}, "Revision v2 was rolled back to v1. 1 node got v2, 1 node was not touched.",
		},
		"one before any node was updated": {[]step{moved("v1", "v1"), untouched("v1")}, "1 node was drained and not updated, 1 node was not touched."},
		"one of a single node":            {[]step{moved("v1", "v1")}, "1 node was drained and not updated."},
		"a fix in mid-roll":               {[]step{bad, moved("v1", "v3")}, "Revision v2 was withdrawn for v3. 1 node got v2, 1 node got v3."},
		"one that is under way":           {[]step{bad, queued("v3")}, "Revision v2 was withdrawn for v3. 1 node got v2, 1 node is still to do. n1: Said."},
		"a rollback, and then a fix": {
			[]step{bad, untouched("v1"), moved("v1", "v3")}, "Revisions v1, v2 were withdrawn for v3. 1 node got v2, 1 node got v3, 1 node was not touched.",
		},
		"a node that has moved to another pool": {
			[]step{bad, but(moved("v1", "x7"), func(status *v1.NodeDrainStatus) { status.Pool = "other" })}, "2 of 2 nodes done.",
		},
	} {
		var nodes []string
		for i := range test.drains {
			nodes = append(nodes, fmt.Sprint("n", i))
		}
		request := testutil.Request("r", nodes...).Maintain().From(v1.SourceRevision).InPhase(v1.RequestInProgress)
		var drains []runtime.Object
		for i, step := range test.drains {
			drain := request.Drain(nodes[i]).InPhase(v1.PhaseCompleted)
			drain.Status.FinishedAt, drain.Status.Message = new(testutil.Ago(time.Hour-time.Duration(i)*time.Minute)), "Said."
			drains = append(drains, drain.With(step))
		}
		assert.Equal(t, test.want, next(t, request, drains...).Status.Message, rule)
	}
}
