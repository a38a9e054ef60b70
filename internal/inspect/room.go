package inspect

import (
	"context"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/placement"
)

// roomRounds is how often a few more nodes are searched for room, before all of them are.
const roomRounds = 3

// readRoom reads the pods of the nodes that the chosen nodes' pods would move to. A node seems emptier
// than it is until then, so a trial that uses such a node is made again.
func (r *reader) readRoom(ctx context.Context) error {
	for round := 0; !r.allPods && !r.Lacks("pods"); round++ {
		planner, pods := placement.NewPlanner(r.View, r.Inventory), r.chosenPods()
		unread := planner.Move(pods, r.chosen).Used.Union(planner.Surge(pods, r.chosen).Used).Difference(r.surveyed)
		switch {
		case unread.Len() == 0:
			return nil
		case round == roomRounds:
			return r.read(ctx, r.everyPod())
		case round > 0:
			unread = r.widen(planner, unread)
		}
		if err := r.read(ctx, r.podsOn(unread)); err != nil {
			return err
		}
	}
	return nil
}

// widen adds the nodes that would be tried next. Where the first was too full, most are likely to be.
func (r *reader) widen(planner *placement.Planner, nodes sets.Set[string]) sets.Set[string] {
	pods := r.chosenPods()
	for {
		next := planner.Move(pods, r.chosen.Union(r.surveyed).Union(nodes)).Used
		if next.Len() == 0 || nodes.Len()+next.Len() > fewNodes {
			return nodes
		}
		nodes = nodes.Union(next)
	}
}
