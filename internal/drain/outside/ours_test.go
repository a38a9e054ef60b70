package outside_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
