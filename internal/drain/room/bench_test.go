package room_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// BenchmarkTrial is what an autoscaler adds to the reconcile of a node that is about to evict.
func BenchmarkTrial(b *testing.B) {
	for _, cluster := range []struct {
		name, cpus string
		waiting    int
	}{{"roomy", "16", 0}, {"full", "7500m", 27}} {
		for _, size := range []int{500, 5000} {
			b.Run(fmt.Sprintf("%s/nodes=%d", cluster.name, size), func(b *testing.B) {
				var objects testutil.Objects
				for object := range testutil.Fleet(size) {
					if node, is := object.(*corev1.Node); is {
						node.Labels[names.KarpenterPoolLabel], node.Status.Allocatable[corev1.ResourceCPU] = "general", resource.MustParse(cluster.cpus)
					}
					objects = append(objects, object)
				}
				snapshot, request := testutil.Cluster(b, objects...), testutil.Request("r")
				node := snapshot.Node(testutil.FleetNode(0))
				policy := precheck.Policy{Pool: snapshot.Pools().Of(node), Request: request.DrainRequest}
				in := room.Input{
					Snapshot: snapshot, Drain: request.Drain(node.Name).NodeDrain, Policy: policy, Now: testutil.Now,
					Pods: precheck.Check(snapshot, node, policy, testutil.Now).Pods, Surges: func(precheck.Plan) bool { return false },
				}
				for b.Loop() {
					require.Len(b, room.Plan(in).Notes, cluster.waiting)
				}
			})
		}
	}
}
