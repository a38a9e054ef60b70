package coordinator

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func TestEvictionsAreForgottenOnceTheirDrainHasEnded(t *testing.T) {
	ended := testutil.Request("r", "n1").From(v1.SourceOutside).Drain("n1").InPhase(v1.PhaseCancelled).
		With(func(status *v1.NodeDrainStatus) { status.FinishedAt = new(testutil.Ago(5 * time.Second)) })
	earlier, later := &cluster.Pod{Node: "n1"}, &cluster.Pod{Node: "n1", Ready: true}
	var evicted evictedPods
	evicted.add(earlier, testutil.Now.Add(-10*time.Second))
	evicted.add(later, testutil.Now)

	assert.Equal(t, []*cluster.Pod{later}, evicted.on(testutil.Cluster(t, ended), "n1", testutil.Now))
	assert.Equal(t, []*cluster.Pod{later}, evicted.on(testutil.Cluster(t), "n1", testutil.Now), "also once that drain is deleted")
}
