package coordinator

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
)

// claims is which pods each node's drain is about to remove. Without it, two nodes that each have one of
// a workload's two pods would each count on the other's, and evict both.
type claims struct {
	mu     sync.Mutex
	nodeOf map[types.UID]string
	podsOf map[string][]types.UID
}

// plan makes a node's plan and stakes its claims in one move. Planning does no I/O.
func (c *claims) plan(in lifecycle.Input) lifecycle.Plan {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.nodeOf == nil {
		c.nodeOf, c.podsOf = map[types.UID]string{}, map[string][]types.UID{}
	}
	in.Leaving = c.nodeOf
	plan := lifecycle.PlanNode(in)

	// A pod that has been evicted stays claimed while another node's reconcile may have an older snapshot.
	earlier := c.podsOf[in.Node]
	delete(c.podsOf, in.Node)
	for _, pod := range earlier {
		delete(c.nodeOf, pod)
	}
	for _, step := range plan.Steps {
		for _, each := range step.Check.Pods {
			if step.Evict && (each.IsImminent() || each.Pod.Terminating) {
				c.nodeOf[each.Pod.UID], c.podsOf[in.Node] = in.Node, append(c.podsOf[in.Node], each.Pod.UID)
			}
		}
	}
	return plan
}
