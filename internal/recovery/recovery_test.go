package recovery_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/given"
	"github.com/nodedrain/nodedrain/internal/recovery"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// before returns the baseline of a drain of n1 that starts in this cluster.
func before(t *testing.T, objects ...runtime.Object) *v1.Baseline {
	view := given.Cluster(t, append(objects, given.Node("n1"))...)
	node := view.Node("n1")
	baseline := recovery.NewBaseline(view, node)
	recovery.Record(view, baseline, precheck.Check(view, node, precheck.Policy{Pool: view.Pools().Of(node)}, given.Now).Pods)
	return baseline
}

func TestWhenAWorkloadHasRecovered(t *testing.T) {
	set, peer := given.StatefulSet("web", 3), given.Pod("web-1").On("n2")
	baseline := before(t, set, given.Pod("web-0"), peer, given.Pod("web-2").On("n2").Unready())
	pinned := given.Pod("web-0").Unschedulable("no room")
	pinned.Spec.NodeSelector = map[string]string{"disk": "local"}
	home := func() given.NodeBuilder { return given.Node("n1").Label("disk", "local") }
	for rule, test := range map[string]struct {
		after     given.Objects
		recovered bool
	}{
		"with as many Ready as before":            {given.Objects{set, peer, given.Pod("web-0").On("n2")}, true},
		"with as many as it now wants":            {given.Objects{given.StatefulSet("web", 1), peer}, true},
		"once it is deleted":                      {nil, true},
		"without a pod pinned to a cordoned node": {given.Objects{given.StatefulSet("web", 2), peer, pinned, home().Cordoned()}, true},
		"not once that node is back":              {given.Objects{given.StatefulSet("web", 2), peer, pinned, home()}, false},
		"not while the new pod starts":            {given.Objects{set, peer, given.Pod("web-0").On("n2").Unready()}, false},
		"not by a pod whose node is deleted":      {given.Objects{set, peer, given.Pod("web-0")}, false},
		"not by a pod that is shutting down":      {given.Objects{set, peer, given.Pod("web-0").Terminating()}, false},
	} {
		assert.Equal(t, test.recovered, len(recovery.Lagging(given.Cluster(t, append(test.after, given.Node("n2"))...), baseline, 0)) == 0, rule)
	}
}

func TestNobodyWaitsForAJob(t *testing.T) {
	baseline := before(t, given.Pod("p").OfJob("j").Annotate(v1.ActionAnnotation, "Evict"))
	assert.Empty(t, recovery.Lagging(given.Cluster(t), baseline, 0))
}

func TestAnOperatorWithoutPodsIsPresumedGone(t *testing.T) {
	baseline := before(t, given.Pod("p").OfOperator("db"))
	assert.Equal(t, []string{"Database shop/db has 0 of 1 pod Ready"}, recovery.Lagging(given.Cluster(t), baseline, 0))
	assert.Empty(t, recovery.Lagging(given.Cluster(t), baseline, recovery.Presumption))
	assert.NotEmpty(t, recovery.Lagging(given.Cluster(t, given.Pod("q").OfOperator("db").Unready()), baseline, time.Hour))
}

func TestWhenANodeIsHealthy(t *testing.T) {
	daemon := func() given.PodBuilder { return given.Pod("logs-1").Of("DaemonSet", "logs") }
	static, broken := given.Pod("etcd").Static(), given.Pod("gpu-1").Of("DaemonSet", "gpu").Unready()
	baseline := before(t, daemon(), static, broken)
	for _, test := range []struct {
		after given.Objects
		want  string
	}{
		{given.Objects{daemon(), static, broken}, ""},
		{given.Objects{static}, ""},
		{given.Objects{daemon(), static, given.Node("n1").NotReady()}, "the node is not Ready"},
		{given.Objects{daemon()}, "static pod shop/etcd is not Ready"},
		{given.Objects{daemon().Unready(), static}, "DaemonSet pod shop/logs-1 is not Ready"},
		{given.Objects{given.DaemonSet("logs", 1), static}, "DaemonSet shop/logs has no pod on the node"},
	} {
		view := given.Cluster(t, append(given.Objects{given.Node("n1")}, test.after...)...)
		assert.Equal(t, test.want, recovery.Illness(view, view.Node("n1"), baseline))
	}
}
