package coordinator

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
)

// claims is which pods each node's drain is about to remove. Without it, two nodes that each have one of
// a workload's two pods would each count on the other's, and evict both.
type claims struct {
	mu     sync.Mutex
	nodeOf map[types.UID]string
	podsOf map[string][]types.UID
	// removed are those of the pods whose removal has been accepted.
	removed sets.Set[types.UID]
}

// plan makes a node's plan and stakes its claims in one move. Planning does no I/O.
func (c *claims) plan(in lifecycle.Input) lifecycle.Plan {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.nodeOf == nil {
		c.nodeOf, c.podsOf, c.removed = map[types.UID]string{}, map[string][]types.UID{}, sets.New[types.UID]()
	}
	in.Leaving, in.Removed = c.nodeOf, c.removed
	plan := lifecycle.PlanNode(in)

	claimed := sets.New[types.UID]()
	for _, step := range plan.Steps {
		for _, each := range step.Check.Pods {
			// A pod that has been evicted stays claimed while another node's reconcile may have an older snapshot.
			if step.Evict && (each.IsImminent() || each.Pod.Terminating) {
				claimed.Insert(each.Pod.UID)
			}
		}
	}
	for _, pod := range in.Snapshot.PodsOn(in.Node) {
		// Its drain may have been stopped before the watch shows the eviction.
		if c.removed.Has(pod.UID) && !pod.Terminating {
			claimed.Insert(pod.UID)
		}
	}
	c.replace(in.Node, claimed)
	return plan
}

func (c *claims) replace(node string, pods sets.Set[types.UID]) {
	for _, pod := range c.podsOf[node] {
		if !pods.Has(pod) {
			delete(c.nodeOf, pod)
			c.removed.Delete(pod)
		}
	}
	delete(c.podsOf, node)
	for pod := range pods {
		c.nodeOf[pod], c.podsOf[node] = node, append(c.podsOf[node], pod)
	}
}

func (c *claims) noteRemoved(pod types.UID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.nodeOf[pod] != "" {
		c.removed.Insert(pod)
	}
}
