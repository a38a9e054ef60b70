package holds

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/resource"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// LastReady returns one pod of each workload that has no PDB, and would have no Ready pod if all of going were evicted, along
// with those that other drains take down. A workload of one pod is left out: no sibling's replacement could take over from it.
// Where the pods form gangs, each gang counts as one pod.
func LastReady(in Input, going []precheck.Plan) []*cluster.Pod {
	snapshot, exposed := in.Snapshot, sets.New[types.UID]()
	for _, pod := range exposedElsewhere(in) {
		exposed.Insert(pod.UID)
	}
	isLost := func(pod *cluster.Pod) bool { return exposed.Has(pod.UID) || in.isTaken(pod) }
	goes := sets.New[types.UID]()
	for _, plan := range going {
		goes.Insert(plan.Pod.UID)
	}
	var last []*cluster.Pod
	seen := sets.New[types.UID]()
	for _, plan := range in.notInFlightFirst(going) {
		pod, owner := plan.Pod, snapshot.WorkloadOf(plan.Pod)
		isUnguarded := plan.IsService() && plan.Action == v1.ActionEvict && len(plan.Budgets) == 0 && !plan.OutOfTime
		if owner.UID == "" || !isUnguarded || !pod.Serving() || in.isTaken(pod) || seen.Has(owner.UID) {
			continue
		}
		seen.Insert(owner.UID)
		if pod.Gang() != "" {
			last = append(last, in.lastGang(pod, going, isLost)...)
			continue
		}
		// A virtual machine keeps the pods that it has migrated from, or failed to migrate to.
		siblings := slices.DeleteFunc(snapshot.PodsOf(owner.UID), (*cluster.Pod).Finished)
		size, known := snapshot.Replicas(owner)
		if !known {
			size = int32(len(siblings))
			if before := recovery.Find(snapshot, in.Policy.Moved, pod); before != nil {
				size = max(size, before.Ready)
			}
		}
		keepsServing := func(sibling *cluster.Pod) bool {
			return sibling.Serving() && !goes.Has(sibling.UID) && !isLost(sibling)
		}
		if size > 1 && !slices.ContainsFunc(siblings, keepsServing) && !in.isTiedToSibling(pod) && !slices.ContainsFunc(siblings, snapshot.MayNeverGetRoom) {
			// The first by name stays, as a StatefulSet may start no later pod while an earlier one is down.
			last = append(last, pod)
		}
	}
	return last
}

// keepOneReady holds each workload's last Ready pod. The pool's limit applies only to one that its siblings wait for.
func (c *checker) keepOneReady() (notes []v1.PodNote) {
	limit := c.Policy.Pool.KeepOneReady()
	if c.Stage != Evicting || limit == 0 {
		return nil
	}
	for _, pod := range LastReady(c.Input, c.going()) {
		note := v1.PodNote{UID: pod.UID, State: v1.PodKeptReady}
		if since, stranded := c.strandedSince(pod); stranded {
			// Its siblings cannot be replaced while they wait for the rate limit, so that time does not count.
			until := when.RoundUp(since.Add(limit + c.Throttled))
			if !c.Now.Before(until) {
				continue
			}
			c.requeueAt(until)
			note.Message = "for at most " + text.Duration(limit) + ", since a replacement can run only once this node is back"
		}
		notes = append(notes, note)
	}
	return notes
}

// notInFlightFirst makes a pod that was already about to go the last choice: its eviction may have landed, with the reply lost.
func (in Input) notInFlightFirst(plans []precheck.Plan) []precheck.Plan {
	plans = slices.Clone(plans)
	slices.SortStableFunc(plans, func(a, b precheck.Plan) int { return cmp.Compare(in.Leaving[a.Pod.UID], in.Leaving[b.Pod.UID]) })
	return plans
}

// standbyAfter is the least time that a pod has to run without being Ready before it is no longer taken to be starting.
const standbyAfter = 10 * time.Minute

// siblingsNeverReady finds a last Ready pod that would be kept in vain. Its siblings are either broken, or are standbys that
// become Ready only once it has gone. Only a person knows which. Nothing keeps the last Ready pod of a gang.
func siblingsNeverReady(r replacement) *obstacle {
	if r.controller == nil || r.controller.Replicas < 2 || r.plan.Action != v1.ActionEvict || len(r.plan.Budgets) > 0 || r.pod.Gang() != "" {
		return nil
	}
	siblings := slices.DeleteFunc(r.Snapshot.PodsOf(r.Snapshot.WorkloadOf(r.pod).UID), func(pod *cluster.Pod) bool { return pod == r.pod || !pod.Live() })
	startup, _ := r.pod.Startup()
	mayServe := func(pod *cluster.Pod) bool {
		return pod.Ready || pod.UnreadySince.IsZero() || r.Now.Before(pod.UnreadySince.Add(max(standbyAfter, 2*startup)))
	}
	if len(siblings) == 0 || slices.ContainsFunc(siblings, mayServe) || r.Policy.Pool.KeepOneReady() == 0 {
		return nil
	}
	return &obstacle{
		outcome: "would have no Ready pod",
		why:     "its other pods have not been Ready for over " + text.Duration(standbyAfter),
		remedy:  "get " + siblings[0].Name + " Ready; if it is a standby that takes over, give these pods the action Delete in a rule",
	}
}

// strandedSince reports whether a sibling of a kept pod cannot run until this node is back, and since when the pod has been
// kept for it. Only then does the kept pod have to go in the end: the node does not come back while it stays.
func (in Input) strandedSince(kept *cluster.Pod) (since time.Time, stranded bool) {
	siblings := in.Snapshot.PodsOf(in.Snapshot.WorkloadOf(kept).UID)
	i := slices.IndexFunc(siblings, in.needsNodeBack)
	if i < 0 {
		return since, false
	}
	since = in.Now.Truncate(time.Second)
	if workload := recovery.Find(in.Snapshot, in.Policy.Moved, kept); workload != nil && workload.KeptAt != nil {
		since = workload.KeptAt.Time
	}
	return when.Latest(since, siblings[i].UnschedulableSince()), true
}

// needsNodeBack is true of a pod that finds no node, and would run on this one. It is false if the pod could also
// use another node that is only out for maintenance, since that one comes back without anything going down.
func (in Input) needsNodeBack(pod *cluster.Pod) bool {
	if !pod.Live() || !pod.Unschedulable {
		return false
	}
	constraints, requests := in.Snapshot.NodeConstraintsOf(pod), resource.PodRequests(&corev1.Pod{Spec: pod.Needs.Spec()}, resource.PodResourcesOptions{})
	couldTake := func(node *cluster.Node) bool {
		for name, amount := range requests {
			if amount.Cmp(node.Allocatable[name]) > 0 {
				return false
			}
		}
		return constraints.Allow(node) && len(nodestate.MarksOf(node).Retiring) == 0
	}
	return couldTake(in.Node) && !slices.ContainsFunc(in.Snapshot.DrainsUnderWay(), func(drain *v1.NodeDrain) bool {
		other := in.Snapshot.Node(drain.Spec.NodeName)
		isOut := other != nil && other.Name != in.Node.Name && other.Cordoned && drain.Spec.Mode == v1.ModeMaintain && !drain.Status.Phase.Finished()
		return isOut && couldTake(other) && in.Snapshot.Suits(other, pod)
	})
}
