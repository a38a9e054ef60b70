package pools_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/given"
	"github.com/nodedrain/nodedrain/internal/pools"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAPoolCountsNodesNotDrains(t *testing.T) {
	r, s, slot := given.Request("r"), given.Request("s"), v1.Slot{Pool: v1.DefaultPool}
	pool := given.Pool(v1.DefaultPool)
	late := r.Drain("n1").InPhase(v1.PhaseDraining).Holding(slot)
	late.Status.Conditions = []metav1.Condition{{Type: v1.ConditionDegraded, Status: metav1.ConditionTrue, Reason: "TimedOut"}}
	objects := given.Objects{
		pool, given.Node("n1").Cordoned(), given.Node("n2"), given.Node("n3").NotReady(),
		late, s.Drain("n1").InPhase(v1.PhaseDrained).Holding(slot),
		r.Drain("n2").Queued(v1.OutlookClear), s.Drain("n2").Queued(v1.OutlookClear), r.Drain("n3").InPhase(v1.PhaseCompleted),
	}
	status := pools.Statuses(given.Cluster(t, objects...), nil, given.Now)[v1.DefaultPool]
	assert.Equal(t, []int32{3, 1, 1, 1, 1}, []int32{status.Nodes, status.Ready, status.Queued, status.Draining, status.Degraded})
	assert.Equal(t, "Degraded: n1.", status.Message)
	assert.Equal(t, "TimedOut", meta.FindStatusCondition(status.Conditions, v1.ConditionDegraded).Reason)

	pool.Status = status
	assert.Equal(t, status, pools.Statuses(given.Cluster(t, objects...), nil, given.Now.Add(time.Hour))[v1.DefaultPool], "time alone is no change")
}

func TestAPoolNamesTheOldestRequestThatHaltsIt(t *testing.T) {
	statuses := pools.Statuses(given.Cluster(t, given.Pool(v1.DefaultPool), given.Pool("web"),
		given.Request("a").Aged(0).InPhase(v1.RequestFailed), given.Request("b").InPhase(v1.RequestFailed)), nil, given.Now)
	assert.Equal(t, "b", statuses[v1.DefaultPool].HaltedBy)
	assert.True(t, meta.IsStatusConditionTrue(statuses[v1.DefaultPool].Conditions, v1.ConditionHalted))
	assert.Empty(t, statuses["web"].HaltedBy)
}

func TestThePoolThatLosesANodeSaysSo(t *testing.T) {
	second := given.Pool("zz").With(func(spec *v1.DrainPoolSpec) { spec.NodeSelector = given.Selector("pool", "web") })
	statuses := pools.Statuses(given.Cluster(t, given.Pool("web"), second, given.Node("n1").Label("pool", "web")), nil, given.Now)
	assert.Empty(t, statuses["web"].Message)
	assert.Zero(t, statuses["zz"].Nodes)
	assert.Contains(t, statuses["zz"].Message, "n1 (pool web)")
}
