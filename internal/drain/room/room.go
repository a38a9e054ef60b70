// Package room keeps a pod that fits on no other node where it is, while a placeholder asks an autoscaler for room.
// It is pure.
//
// A placeholder is an idle pod that needs what the pod's replacement will. While it is Pending, an autoscaler adds a
// node for it. Once it is bound, the pod is evicted, and its replacement preempts the placeholder.
//
// A trial decides when a pod has room, and a placeholder only asks for it. A bound placeholder proves nothing by itself: another
// replacement may be about to take its place. The trial reads the snapshot, where pods that need the same share one encoded record.
package room

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// recheckInterval is how often waiting pods are tried again, whatever their placeholders say. A placeholder may
// ask for more than its pod needs.
const recheckInterval = 30 * time.Second

// Input is all that a plan depends on.
type Input struct {
	Snapshot cluster.Snapshot
	// Drain is as it is stored. Its notes say which pods are waiting.
	Drain  *v1.NodeDrain
	Policy precheck.Policy
	// Pods are from a pre-check that was made without regard to room or surging. Surges tells which of them would surge.
	Pods   []precheck.Plan
	Surges func(precheck.Plan) bool
	// Surged are the pods whose replacements have been started, whether or not they wait for them.
	Surged sets.Set[types.UID]
	// Leaving maps each pod that a drain is about to remove to its node.
	Leaving map[types.UID]string
	// TriedAt is the Now of the last Outcome that was Tried.
	TriedAt time.Time
	Now     time.Time
}

// Outcome is what to do about room on one node.
type Outcome struct {
	// Notes hold back the pods that wait.
	Notes []v1.PodNote
	// Fits says, by workload, whether all of its pods that were tried found a node.
	Fits map[types.UID]bool
	// Create are the placeholders that are missing. Keep names those that are still needed: any other is to be deleted.
	Create []*corev1.Pod
	Keep   sets.Set[string]
	// Tried means that the pods' moves were tried out afresh.
	Tried     bool
	RequeueAt time.Time
}

// Holds reports whether a pod waits for room.
func (o Outcome) Holds(pod types.UID) bool {
	return slices.ContainsFunc(o.Notes, func(note v1.PodNote) bool { return note.UID == pod })
}

// Plan decides which pods wait, and which placeholders there are to be.
func Plan(in Input) Outcome {
	if in.Policy.Request == nil || !mayWait(in.Snapshot, in.Policy, in.Drain) {
		return Outcome{}
	}
	p := newPlanner(in)
	// A trial takes time in a large cluster, and while a placeholder is Pending the scheduler gives the same answer.
	if len(p.movers) > 0 && (p.isDue() || slices.ContainsFunc(p.movers, p.couldGoNow)) {
		p.try()
	} else {
		for _, plan := range p.movers {
			p.goOnWaiting(plan)
		}
	}
	p.keepPlaceholders()
	if len(p.Notes) > 0 {
		if p.Tried {
			in.TriedAt = in.Now
		}
		p.RequeueAt = when.Earliest(p.RequeueAt, in.TriedAt.Add(recheckInterval))
	}
	return p.Outcome
}

type planner struct {
	Input
	Outcome
	// movers are the pods that the drain has yet to remove, and that get a replacement.
	movers []precheck.Plan
	// waited has the stored note, and placeholders the usable placeholder, of each pod that has one.
	waited       map[types.UID]v1.PodNote
	placeholders map[types.UID]*cluster.Pod
	// isOverdue means that pods have waited for a whole recheckInterval. Other drains' pods that have not taken
	// their room by then may never do so, and no longer count.
	isOverdue bool
}

func (p *planner) isDue() bool { return !p.Now.Before(p.TriedAt.Add(recheckInterval)) }

func newPlanner(in Input) *planner {
	p := &planner{
		Input: in, Outcome: Outcome{Fits: map[types.UID]bool{}, Keep: sets.New[string]()},
		waited: map[types.UID]v1.PodNote{}, placeholders: map[types.UID]*cluster.Pod{},
	}
	for _, note := range in.Drain.Status.Notes {
		if note.State == v1.PodWaitsForRoom {
			p.waited[note.UID] = note
		}
	}
	p.isOverdue = len(p.waited) > 0 && p.isDue()
	existing := map[string]*cluster.Pod{}
	for _, placeholder := range Placeholders(in.Snapshot, in.Drain) {
		existing[placeholder.Name] = placeholder
	}
	for _, plan := range in.Pods {
		// One that is of no use is replaced only now and then, as the next may fare no better.
		if placeholder := existing[nameFor(in.Drain, plan.Pod)]; placeholder != nil && (isUsable(in.Snapshot, placeholder) || !p.isDue()) {
			p.placeholders[plan.Pod.UID] = placeholder
		}
		if p.waits(plan) && !plan.Pod.Ready {
			// A pod that is not Ready has no service to lose, and would be evicted. One failed probe must not end its wait so.
			plan.Pod = new(*plan.Pod)
			plan.Pod.Ready = true
		}
		if p.moves(plan) {
			p.movers = append(p.movers, plan)
		}
	}
	return p
}

// moves leaves out a pod that its PDB will never let go, for which a new node would be wasted, one that has
// its replacement already, and one that is expendable.
func (p *planner) moves(plan precheck.Plan) bool {
	isDue := plan.IsImminent() || plan.State == v1.PodWaitsForBudget || plan.State == v1.PodWaitsForWave
	isBlocked := plan.Action == v1.ActionEvict && plan.Is(v1.KindStrictBudget) && !p.Surges(plan)
	isReplaced := surge.IsSurged(plan.Pod) && (p.Surges(plan) || p.Surged.Has(plan.Pod.UID) || surge.IsReplaced(p.Snapshot, plan.Pod))
	return isDue && !isBlocked && !isReplaced && plan.Pod.Owner.UID != "" && !plan.Pod.OfDaemonSet() && !plan.Pod.BoundToNode &&
		!p.Snapshot.IsExpendable(plan.Pod)
}

func (p *planner) isNext(plan precheck.Plan) bool {
	return plan.IsImminent() || p.Surges(plan) && plan.State != v1.PodWaitsForWave
}

func (p *planner) isBound(plan precheck.Plan) bool {
	placeholder := p.placeholders[plan.Pod.UID]
	return placeholder != nil && placeholder.Node != ""
}

func (p *planner) waits(plan precheck.Plan) bool { return p.waited[plan.Pod.UID].State != "" }

func (p *planner) couldGoNow(plan precheck.Plan) bool {
	if p.waits(plan) {
		return p.placeholders[plan.Pod.UID] == nil || p.isBound(plan)
	}
	return p.isNext(plan) && hasServiceToLose(plan)
}

// goOnWaiting holds a pod for the stored reason, if there is one.
func (p *planner) goOnWaiting(plan precheck.Plan) bool {
	return p.waits(plan) && p.hold(plan, p.waited[plan.Pod.UID].Message)
}

// hold returns false for a pod whose time is up.
func (p *planner) hold(plan precheck.Plan, why string) bool {
	if limit, unlimited := p.Policy.Pool.WaitForRoom(&p.Policy.Request.Spec); !unlimited {
		until := p.Now.Truncate(time.Second).Add(limit)
		if moved := recovery.Find(p.Snapshot, p.Policy.Moved, plan.Pod); moved != nil && moved.RoomAskedAt != nil {
			until = moved.RoomAskedAt.Add(limit)
		}
		if !p.Now.Before(until) {
			return false
		}
		p.RequeueAt = when.Earliest(p.RequeueAt, until)
	}
	p.Notes = append(p.Notes, v1.PodNote{UID: plan.Pod.UID, State: v1.PodWaitsForRoom, Message: why})
	return true
}

// keepPlaceholders keeps a bound one for as long as its pod is there. A StatefulSet's replacement comes only after
// that, and an autoscaler would take an empty node away again.
func (p *planner) keepPlaceholders() {
	for _, plan := range p.Pods {
		placeholder := p.placeholders[plan.Pod.UID]
		switch {
		case placeholder == nil || !plan.Moves():
		case p.Holds(plan.Pod.UID), len(p.Notes) > 0 && p.moves(plan) && !p.isNext(plan),
			p.isBound(plan) && (preempts(plan.Pod) || !plan.Pod.Terminating && !p.isNext(plan)):
			p.Keep.Insert(placeholder.Name)
		}
	}
}

// Placeholders returns a drain's.
func Placeholders(snapshot cluster.Snapshot, drain *v1.NodeDrain) []*cluster.Pod {
	return slices.DeleteFunc(snapshot.PodsOf(drain.UID), func(pod *cluster.Pod) bool { return !pod.Placeholder || pod.Terminating })
}

// isUsable is false of a placeholder that holds no room, and asks for none.
func isUsable(snapshot cluster.Snapshot, placeholder *cluster.Pod) bool {
	node := snapshot.Node(placeholder.Node)
	isInService := node != nil && node.Ready && !node.Cordoned && !node.Leaving && !node.HasTaint(v1.RetiringTaint, v1.ClosedTaint)
	return placeholder.Live() && (placeholder.Node == "" || isInService)
}
