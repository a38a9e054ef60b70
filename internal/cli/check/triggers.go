package check

import (
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Trigger is what one of a pool's triggers matches now, among all of the pool's nodes.
type Trigger struct {
	Pool   string   `json:"pool"`
	Name   string   `json:"name"`
	Signal string   `json:"signal"`
	Nodes  []string `json:"nodes"`
	// Unknown means that none of the pool's nodes has the trigger's condition, with any status.
	Unknown bool `json:"unknown,omitempty"`
	// Held means that the pool's maxTriggered keeps these nodes from being drained.
	Held bool `json:"held,omitempty"`
}

func (c *checker) triggers() []Trigger {
	var found []Trigger
	pools, tallies := c.Snapshot.Pools(), triggers.Count(c.Snapshot)
	members := map[string][]*cluster.Node{}
	for _, node := range c.Snapshot.Nodes() {
		if pool := pools.Of(node); len(pool.Triggers) > 0 && !node.Parked {
			members[pool.Name] = append(members[pool.Name], node)
		}
	}
	for _, pool := range pools {
		for _, trigger := range pool.Triggers {
			each := Trigger{Pool: pool.Name, Name: trigger.Name, Signal: trigger.Signal(), Nodes: []string{}, Unknown: trigger.Condition != ""}
			for _, node := range members[pool.Name] {
				if trigger.Matches(node) {
					each.Nodes = append(each.Nodes, node.Name)
				}
				each.Unknown = each.Unknown && !slices.ContainsFunc(node.Signals, func(signal cluster.Signal) bool { return strings.EqualFold(signal.Type, trigger.Condition) })
			}
			each.Held = len(each.Nodes) > 0 && trigger.CompleteWithin == 0 && tallies[pool.Name].IsTooMany()
			found = append(found, each)
		}
	}
	return found
}
