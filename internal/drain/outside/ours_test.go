package outside_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/outside"
	"github.com/nodedrain/nodedrain/internal/testutil"
)

func TestAnEvictionUnderOurOwnHoldIsNoOtherProgramsDrain(t *testing.T) {
	for _, isResult := range []bool{false, true} {
		node := testutil.Node("n1").Cordoned().HeldBy(nodestate.Hold{Drain: "unseen", OutlivesDrain: isResult})
		snapshot := testutil.Cluster(t, node, testutil.Pod("web-0"))
		request := outside.Observed(snapshot, snapshot.Node("n1"), snapshot.PodsOn("n1"))
		assert.Equal(t, isResult, request != nil, "the cordon is a finished drain's result: %v", isResult)
	}
}

func TestAPodThatOutlastsOurDeletedDrainIsNoOtherProgramsDrain(t *testing.T) {
	pod := testutil.Pod("web-0").Terminating().Edit(func(pod *corev1.Pod) {
		evicted := corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "EvictionByEvictionAPI"}
		pod.Status.Conditions = append(pod.Status.Conditions, evicted)
	})
	isFollowed := func(node testutil.NodeBuilder) bool {
		snapshot := testutil.Cluster(t, node, pod)
		return outside.Observed(snapshot, snapshot.Node("n1"), nil) != nil
	}
	assert.True(t, isFollowed(testutil.Node("n1").Cordoned()))
	assert.False(t, isFollowed(testutil.Node("n1").HeldBy(nodestate.Hold{Drain: "deleted", OutlivesDrain: true})))
}
