package harness

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// SetRevision sets a pool's revision, and waits until the coordinator has seen it.
func (s *Scenario) SetRevision(pool *v1.DrainPool, revision string) {
	s.t.Helper()
	s.Patch(pool, fmt.Sprintf(`{"spec": {"revision": %q}}`, revision))
	require.NoError(s.t, s.Cluster.Settle(s.ctx, pool))
}

// AwaitTurn waits until some node is drained for a revision that it does not run, and returns its name.
func (s *Scenario) AwaitTurn(revision string) (name string) {
	s.t.Helper()
	s.Await("a node to be drained for "+revision, func() bool {
		return slices.ContainsFunc(s.nodes(), func(node corev1.Node) bool {
			name = node.Name
			return node.Annotations[v1.DesiredRevisionAnnotation] == revision && node.Annotations[v1.RevisionAnnotation] != revision
		})
	})
	return name
}

// MarkUpdated writes the nodes' revision, as an outside updater does.
func (s *Scenario) MarkUpdated(revision string, nodes ...string) {
	s.t.Helper()
	for _, node := range nodes {
		s.Patch(fixture.Node(node), annotation(v1.RevisionAnnotation, revision))
	}
}

// AwaitPool waits until a pool's current status has a condition that is True, or one that is not.
func (s *Scenario) AwaitPool(pool *v1.DrainPool, condition string, holds bool) *v1.DrainPool {
	s.t.Helper()
	s.Await(fmt.Sprintf("pool %s to have %s=%t", pool.Name, condition, holds), func() bool {
		pool = Get(s, pool)
		return pool.Status.ObservedGeneration == pool.Generation && meta.IsStatusConditionTrue(pool.Status.Conditions, condition) == holds
	})
	return pool
}

// AwaitUpcoming waits until exactly these nodes, in order of name, have the soft taint.
func (s *Scenario) AwaitUpcoming(want ...string) {
	s.t.Helper()
	s.Await(fmt.Sprintf("the soft taint to be on exactly %v", want), func() bool {
		var tainted []string
		for _, node := range s.nodes() {
			if slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == v1.UpcomingTaint }) {
				tainted = append(tainted, node.Name)
			}
		}
		return slices.Equal(tainted, want)
	})
}

func (s *Scenario) nodes() []corev1.Node {
	s.t.Helper()
	return must(s.Cluster.Client.CoreV1().Nodes().List(s.ctx, metav1.ListOptions{}))(s).Items
}

// quietPools keeps the pools from asking again for the requests that windDown deletes.
func (s *Scenario) quietPools() {
	for _, pool := range must(s.Cluster.Client.Pools.List(s.ctx, metav1.ListOptions{}))(s).Items {
		if pool.Spec.Revision != "" || pool.Spec.RepeatEvery != "" || len(pool.Spec.Triggers) > 0 || pool.Spec.Hooks != (v1.Hooks{}) {
			s.Patch(&pool, `{"spec": {"revision": null, "repeatEvery": null, "triggers": null, "hooks": null}}`)
		}
	}
}
