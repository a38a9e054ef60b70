// Package cleanup works out what has to be undone before an uninstall. It is pure.
//
// It goes by what is stored, so it needs no coordinator. One that does run restores the same things, and
// each write of either fails if the other was quicker.
package cleanup

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Plan is everything of nodedrain's that is in a cluster.
type Plan struct {
	// Waiting goes before Running. The other way round, a freed slot would start a queued drain.
	Waiting, Running Requests

	Requests []*v1.DrainRequest
	Drains   []*v1.NodeDrain
	Surged   []*cluster.Pod
	Nodes    []Node
	// Updating names the nodes with an agent's update, a roll's command or a reboot in progress.
	Updating []string
	// Hooks names the nodes, also deleted ones, with a hook that runs or that their drain's end would start.
	Hooks []string
	// Unreturned names the nodes that stay cordoned when their requests go, so that their afterReturn would never run.
	Unreturned []string
}

// Requests are what asks for drains. While one stands, a coordinator would put back whatever is undone.
type Requests struct {
	// Annotated have a desired annotation, and Pools a revision, repeatEvery or triggers.
	Annotated []*cluster.Node
	Pools     []*cluster.Pool
	Requests  []*v1.DrainRequest
}

// IsEmpty reports whether nothing is asked for.
func (w Requests) IsEmpty() bool { return len(w.Annotated)+len(w.Pools)+len(w.Requests) == 0 }

// IsEmpty reports whether the cluster is clean.
func (p Plan) IsEmpty() bool {
	return p.Waiting.IsEmpty() && p.Running.IsEmpty() && len(p.Requests)+len(p.Drains)+len(p.Surged)+len(p.Nodes) == 0
}

// Survey returns what is left in a snapshot.
func Survey(snapshot cluster.Snapshot) Plan {
	plan := Plan{Requests: snapshot.Requests(), Drains: snapshot.Drains()}
	for _, pool := range snapshot.Pools() {
		if pool.AskedRevision() != "" || pool.RepeatEvery() > 0 || len(pool.Triggers) > 0 {
			plan.Running.Pools = append(plan.Running.Pools, pool)
		}
	}
	for _, request := range plan.Requests {
		if request.DeletionTimestamp == nil {
			requests := plan.requestsOf(snapshot.DrainsOf(request))
			requests.Requests = append(requests.Requests, request)
		}
	}
	for _, drain := range plan.Drains {
		status := &drain.Status
		switch staysCordoned := drain.Spec.Mode != v1.ModeMaintain && status.Phase == v1.PhaseDrained || status.Reason == v1.ReasonUpdateFailed; {
		case !status.HasHooksLeft():
		case staysCordoned && status.ActiveHook() == nil:
			plan.Unreturned = append(plan.Unreturned, drain.Spec.NodeName)
		default:
			plan.Hooks = append(plan.Hooks, drain.Spec.NodeName)
		}
	}
	for _, node := range snapshot.Nodes() {
		drains := snapshot.DrainsOn(node.Name)
		if nodestate.DesiredOf(node).State == nodestate.DesiredDrain {
			requests := plan.requestsOf(drains)
			requests.Annotated = append(requests.Annotated, node)
		}
		if slices.ContainsFunc(drains, hostwork.InProgress) {
			plan.Updating = append(plan.Updating, node.Name)
		}
		if restored := restore(node); len(restored.Undone) > 0 {
			plan.Nodes = append(plan.Nodes, restored)
		}
		plan.Surged = append(plan.Surged, slices.DeleteFunc(snapshot.PodsOn(node.Name), func(pod *cluster.Pod) bool { return !surge.IsSurged(pod) })...)
	}
	return plan
}

// requestsOf counts a revision's drains as running: their request comes back for as long as the revision stands.
func (p *Plan) requestsOf(drains []*v1.NodeDrain) *Requests {
	if slices.ContainsFunc(drains, func(drain *v1.NodeDrain) bool { return drain.Status.Slot != nil || rollout.IsRevisionDrain(drain) }) {
		return &p.Running
	}
	return &p.Waiting
}
