package canary

import (
	"maps"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Census is how far a roll has come among its nodes.
type Census struct {
	// Updated has the nodes that have had the update, and those that replace such nodes.
	Updated map[string]*cluster.Node
	// Size counts the roll's nodes, and Done those that count towards a step. Left are yet to be updated, unless someone intervenes.
	Size, Done, Left int
	// Returning counts the updated nodes whose drains have not ended.
	Returning int
	// Pending are the drains of the other nodes that are still to update them.
	Pending []*v1.NodeDrain

	drainedAt map[string]time.Time
	// started are the drains that have moved pods for this roll, and longestUpdate the most that one took from Drained to its end.
	started       []*v1.NodeDrain
	longestUpdate time.Duration
}

// Census reads every node of the roll, so it is for a roll that has steps left, or that is being judged.
func (r *Roll) Census() *Census {
	if r.census == nil {
		r.census = &Census{Updated: map[string]*cluster.Node{}, drainedAt: map[string]time.Time{}}
		r.count(r.census)
	}
	return r.census
}

func (c *Census) isOver() bool {
	return c.Done > 0 && c.Done >= c.Size && c.Returning+len(c.Pending) == 0
}

func (r *Roll) count(c *Census) {
	drains, replaced := r.drains(), 0
	if r.request == nil {
		r.countPool(c)
	} else {
		r.countRequest(c, drains)
	}
	for _, drain := range drains {
		status, node := &drain.Status, r.snapshot.NodeOf(drain)
		r.noteStarted(c, drain)
		if node != nil && r.hasUpdated(drain) {
			c.Updated[node.Name] = node
		}
		wasReplaced := node == nil && status.DrainedAt != nil && r.includes(drain) && (status.Reason == v1.ReasonNodeDeleted || !status.Phase.Finished())
		if wasReplaced {
			replaced++
		}
		isUpdated := node != nil && c.Updated[node.Name] != nil
		if isUpdated && status.DrainedAt != nil {
			c.drainedAt[node.Name] = when.Latest(c.drainedAt[node.Name], status.DrainedAt.Time)
		}
		switch {
		case status.Phase.Finished():
		case (isUpdated || wasReplaced) && status.StartedAt != nil:
			c.Returning++
		case !isUpdated && node != nil && status.Phase != v1.PhaseReturning:
			c.Pending = append(c.Pending, drain)
		}
	}
	// A node that was deleted for its update counts at once, since its replacement may come only when pods need it.
	c.Done = len(c.Updated)
	if replaced > 0 {
		c.Done += replaced - r.countReplacements(c, replaced)
	}
	c.Size = max(c.Size, c.Done+len(c.Pending))
}

func (r *Roll) noteStarted(c *Census, drain *v1.NodeDrain) {
	status := &drain.Status
	if status.StartedAt == nil || !r.includes(drain) {
		return
	}
	if c.started = append(c.started, drain); status.DrainedAt != nil && status.FinishedAt != nil {
		c.longestUpdate = max(c.longestUpdate, status.FinishedAt.Sub(status.DrainedAt.Time))
	}
}

func (r *Roll) drains() (drains []*v1.NodeDrain) {
	all, pools := r.snapshot.Drains, r.snapshot.Pools()
	if r.request != nil {
		all = func() []*v1.NodeDrain { return r.snapshot.DrainsOf(r.request) }
	}
	for _, drain := range all() {
		if (r.request != nil || rollout.IsRevisionDrain(drain)) && PoolOf(pools, drain, r.snapshot.NodeOf(drain)).Name == r.Pool.Name {
			drains = append(drains, drain)
		}
	}
	return drains
}

func (r *Roll) countPool(c *Census) {
	pools := r.snapshot.Pools()
	for _, node := range r.snapshot.Nodes() {
		if pools.Of(node).Name != r.Pool.Name || node.Leaving || node.Parked || node.HasTaint(v1.RetiringTaint) || rollout.IsSpared(node, r.Pool) {
			continue
		}
		if c.Size++; nodestate.RunsRevision(node, r.Revision) {
			c.Updated[node.Name] = node
		} else if !slices.ContainsFunc(r.snapshot.DrainsOn(node.Name), rollout.IsSetAside) {
			c.Left++
		}
	}
}

func (r *Roll) countRequest(c *Census, drains []*v1.NodeDrain) {
	for _, drain := range drains {
		if r.hasUpdated(drain) {
			c.Size++
		} else if !drain.Status.Phase.Finished() {
			c.Size, c.Left = c.Size+1, c.Left+1
		}
	}
	pools := r.snapshot.Pools()
	for _, target := range r.request.Status.Targets {
		isCreated := slices.ContainsFunc(r.snapshot.DrainsOn(target.Name), func(drain *v1.NodeDrain) bool { return drain.Spec.Request == r.Request })
		if node := r.snapshot.Node(target.Name); node != nil && !isCreated && pools.Of(node).Name == r.Pool.Name {
			c.Size, c.Left = c.Size+1, c.Left+1
		}
	}
}

// hasUpdated goes by a drain that has not ended, because the cache may show its status before its Node's annotation.
func (r *Roll) hasUpdated(drain *v1.NodeDrain) bool {
	if r.request != nil {
		return hostwork.CommandIsDone(drain) || hostwork.CompletedItsCommand(drain)
	}
	return drain.Status.Updated && r.includes(drain)
}

// includes leaves out a drain for another revision, and one that ended before the roll began.
func (r *Roll) includes(drain *v1.NodeDrain) bool {
	status := &drain.Status
	return status.Revision == r.Revision && (status.FinishedAt == nil || !status.FinishedAt.Before(&r.StartedAt))
}

// countReplacements takes the pool's machines that are younger than the roll as updated. It returns how many of the deleted
// nodes are counted already, through replacements that say that they run the revision.
func (r *Roll) countReplacements(c *Census, deleted int) (counted int) {
	pools := r.snapshot.Pools()
	for _, node := range r.snapshot.Nodes() {
		switch {
		case node.Created.Before(r.StartedAt.Time) || pools.Of(node).Name != r.Pool.Name:
		case c.Updated[node.Name] != nil:
			counted++
		case r.request != nil && !slices.ContainsFunc(c.Pending, func(drain *v1.NodeDrain) bool { return drain.Spec.NodeUID == node.UID }):
			c.Updated[node.Name] = node
		}
	}
	return min(counted, deleted)
}

// inService returns the updated nodes that are up and not sick, in order of name. One that someone else keeps cordoned can still be
// judged by its DaemonSets.
func (r *Roll) inService() (nodes []*cluster.Node) {
	for _, name := range slices.Sorted(maps.Keys(r.Census().Updated)) {
		if node := r.Census().Updated[name]; node.Ready && r.Pool.Matching(node) == nil {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// upSince returns when an updated node came up with its update, as nearly as that is known.
func (r *Roll) upSince(node *cluster.Node) time.Time {
	return when.Latest(when.Latest(r.StartedAt.Time, node.ReadySince), r.Census().drainedAt[node.Name])
}
