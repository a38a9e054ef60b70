// Package triggers turns a pool's triggers into requests, keeps their clocks, and says when too many nodes match. It is pure.
package triggers

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Of names the trigger that brought a request or a drain about, or is empty.
func Of(object metav1.Object) string {
	if model.SourceOf(object) == model.FromTrigger {
		return object.GetLabels()[v1.TriggerLabel]
	}
	return ""
}

// Due returns when a trigger's "for" has passed. A mark's times are stored in whole seconds, so it allows one more.
func Due(trigger *cluster.Trigger, since metav1.Time) time.Time {
	if trigger == nil || trigger.For == 0 {
		return time.Time{}
	}
	return since.Add(trigger.For + time.Second)
}

// requestFor returns the request that a signal's mark names.
func requestFor(node *cluster.Node, trigger *cluster.Trigger, signal nodestate.Signal, now time.Time) *v1.DrainRequest {
	request := &v1.DrainRequest{
		ObjectMeta: metav1.ObjectMeta{
			Name: signal.Request, Finalizers: []string{v1.Finalizer},
			Labels: map[string]string{v1.SourceLabel: v1.SourceTrigger, v1.TriggerLabel: trigger.Name},
		},
		Spec: v1.DrainRequestSpec{
			Nodes: []string{node.Name}, Mode: trigger.Mode, Priority: v1.TriggerPriority,
			Reason: "trigger " + trigger.Name + " matches " + trigger.Signal(),
		},
	}
	if trigger.CompleteWithin > 0 {
		request.Spec.CompleteBy = new(metav1.NewTime(deadline(node, trigger, signal, now).Truncate(time.Second)))
	}
	return request
}

// deadline counts from the signal's own time where that is earlier, since no coordinator may have been looking. A
// node that has outlived its notice shows that time to be wrong.
func deadline(node *cluster.Node, trigger *cluster.Trigger, signal nodestate.Signal, now time.Time) time.Time {
	stated, _ := trigger.Find(node)
	for _, since := range []time.Time{stated, signal.Since.Time} {
		if at := since.Add(trigger.CompleteWithin); at.After(now) && !since.After(signal.Since.Time) {
			return at
		}
	}
	return now.Add(trigger.CompleteWithin)
}

// Tally is the nodes of one pool that match a trigger.
type Tally struct {
	// Nodes are in order of name. Limit is the pool's maxTriggered, in nodes.
	Nodes []string
	Limit int
}

// IsTooMany reports whether the signal is more likely wrong than the nodes. No triggered drain starts then.
func (t Tally) IsTooMany() bool { return len(t.Nodes) > t.Limit }

// Count returns the Tally of each pool that has triggers.
func Count(snapshot cluster.Snapshot) map[string]Tally {
	pools, tallies, sizes := snapshot.Pools(), map[string]Tally{}, map[string]int{}
	for _, pool := range pools {
		if len(pool.Triggers) > 0 {
			tallies[pool.Name] = Tally{Limit: 1}
		}
	}
	if len(tallies) == 0 {
		return nil
	}
	for _, node := range snapshot.Nodes() {
		pool := pools.Of(node)
		tally, counted := tallies[pool.Name]
		if !counted || node.Parked {
			continue
		}
		if sizes[pool.Name]++; pool.Matching(node) != nil {
			tally.Nodes = append(tally.Nodes, node.Name)
			tallies[pool.Name] = tally
		}
	}
	for name, tally := range tallies {
		tallies[name] = Tally{Nodes: tally.Nodes, Limit: pools.Named(name).MaxTriggered(sizes[name])}
	}
	return tallies
}
