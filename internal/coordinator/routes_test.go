package coordinator

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/clock"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAPodWakesOnlyTheReconcilesThatItMattersTo(t *testing.T) {
	etcd := func() testutil.PodBuilder { return testutil.Pod("etcd").Static().On("master") }
	for rule, each := range map[string]struct {
		pod               runtime.Object
		nodes, scheduling int
	}{
		"a pod on a node with no drain":       {pod: testutil.Pod("web-0").On("idle").Unready()},
		"a pod on a queued node":              {pod: testutil.Pod("web-1").Unready(), nodes: 1},
		"a change that the view does not see": {pod: testutil.Pod("web-1").Annotate("example.com/note", "x")},
		"a control-plane pod's label":         {pod: etcd().Label("tier", "control-plane")},
		"a control-plane pod's health":        {pod: etcd().Unready(), scheduling: 1},
	} {
		term := NewTerm(Config{}, API{}, clock.RealClock{}, newQueue)
		require.NoError(t, term.store.Put(testutil.Plain(
			testutil.Node("n1"), testutil.Node("idle"), testutil.Node("master").ControlPlane(), testutil.Request("all").Drain("n1").Queued(v1.OutlookClear),
			testutil.Pod("web-0").On("idle"), testutil.Pod("web-1"), etcd(),
		)...))
		term.synced.Store(true)

		require.NoError(t, term.store.Put(testutil.Plain(each.pod)...))
		assert.Equal(t, []int{each.nodes, each.scheduling}, []int{term.nodes.queue.Len(), term.scheduling.queue.Len()}, rule)
	}
}
