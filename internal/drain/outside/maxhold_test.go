package outside_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/outside"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestWithNoMaxHoldNotEvenAFirstEvictionIsDelayed(t *testing.T) {
	for maxHold, want := range map[v1.Duration]bool{"0s": false, "1s": true} {
		pool := testutil.Pool(v1.DefaultPool)
		pool.Spec.MaxHold = maxHold
		snapshot := testutil.Cluster(t, pool, testutil.Node("n1"), testutil.Pod("web-0"))
		assert.Equal(t, want, outside.MayDelay(snapshot, snapshot.Node("n1"), snapshot.PodsOn("n1")[0], testutil.Now), maxHold)
	}
}
