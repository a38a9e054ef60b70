package coordinator

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAnEvictedPodStaysClaimedUntilTheWatchShowsIt(t *testing.T) {
	request, evicted, spared := testutil.Request("r", "n1"), testutil.Pod("a"), testutil.Pod("b")
	drain := request.Drain("n1").InPhase(v1.PhaseDraining).Holding(v1.Slot{Pool: v1.DefaultPool})
	var c claims
	plan := func() {
		c.plan(lifecycle.Input{Snapshot: testutil.Cluster(t, testutil.Node("n1").Cordoned(), request, drain, evicted, spared), Node: "n1", Now: testutil.Now})
	}
	plan()
	assert.Len(t, c.nodeOf, 2)
	c.noteRemoved(evicted.UID)

	request.Spec.Cancel = true
	plan()
	assert.Equal(t, "n1", c.nodeOf[evicted.UID])
	assert.Len(t, c.nodeOf, 1)
	evicted.Terminating()
	plan()
	assert.Empty(t, c.nodeOf)
	assert.Empty(t, c.removed)
}
