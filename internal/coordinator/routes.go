package coordinator

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Counts and summaries are for people, so a burst of changes can share one write.
const (
	poolsDelay   = 250 * time.Millisecond
	summaryDelay = 50 * time.Millisecond
)

// budgetDelay lets an eviction's changes to a pod and to its PDB share one scheduling cycle.
const budgetDelay = 20 * time.Millisecond

// route wakes the reconciles that a change matters to, and no others.
func (t *Term) route(change cluster.Change) {
	if !t.synced.Load() {
		return
	}
	snapshot := t.store.Snapshot()
	t.scheduler.changes.Note(snapshot, change)
	row := change.After
	if row == nil {
		row = change.Before
		if gone, is := row.(resource); is {
			t.unanswered.Delete(gone.GetUID())
			t.summaries.forget(gone.GetUID())
		}
	}
	t.routeToPolicies(snapshot, change, row)
	switch row := row.(type) {
	case *cluster.Pod:
		before, after := sides[cluster.Pod](change)
		t.podChanged(snapshot, row, before, after)
	case *cluster.Budget:
		before, after := sides[cluster.Budget](change)
		t.workloadsChanged(row.Namespace)
		t.budgetChanged(snapshot, row, before, after)
	case *cluster.Node:
		before, after := sides[cluster.Node](change)
		t.nodeChanged(snapshot, row, before, after)
	case *v1.NodeDrain:
		before, after := sides[v1.NodeDrain](change)
		t.drainChanged(row, before, after)
		t.judgeRolls(snapshot, false)
	case *v1.DrainRequest:
		before, after := sides[v1.DrainRequest](change)
		t.requestChanged(snapshot, row, before, after)
	case *cluster.Pool:
		before, after := sides[cluster.Pool](change)
		t.poolChanged(snapshot, before, after)
	case *cluster.Policy:
		if admission.IsPolicyEdit(change) {
			t.policyEdited(snapshot, row.Namespace)
		}
	case *cluster.Namespace:
		if before, after := sides[cluster.Namespace](change); before != nil && after != nil && !maps.Equal(before.Labels, after.Labels) {
			t.enqueueNodes(snapshot.Drains())
		}
	case *cluster.Workload:
		before, after := sides[cluster.Workload](change)
		if before == nil || after == nil || before.Replicas != after.Replicas || before.Failure != after.Failure ||
			before.Rollout != after.Rollout || before.UpdateRevision != after.UpdateRevision || before.Partition != after.Partition {
			t.workloadsChanged(row.Namespace)
			t.enqueueNodes(snapshot.DrainsUnderWay())
		}
	case *cluster.Attachment:
		t.enqueueNodes(snapshot.DrainsOn(row.Node))
	case *cluster.AgentEvent:
		t.enqueueNodes(snapshot.DrainsOn(row.Node))
	case *cluster.Job:
		t.jobChanged(snapshot, row)
	case *cluster.AutoscalerStatus:
		// It is rewritten every few seconds, and a pod that waits for room is tried again anyway.
	case *cluster.Quota:
		t.enqueueHolders(snapshot)
	case *cluster.Prerequisite:
		t.enqueueHolders(snapshot)
	default:
		// Refusals, volumes, Services and webhooks.
		t.enqueueNodes(snapshot.DrainsUnderWay())
	}
}

func sides[Row any](change cluster.Change) (before, after *Row) {
	before, _ = change.Before.(*Row)
	after, _ = change.After.(*Row)
	return before, after
}

func (t *Term) enqueueNodes(drains []*v1.NodeDrain) {
	for _, drain := range drains {
		if isLive(drain) {
			t.nodes.enqueue(drain.Spec.NodeName)
		}
	}
}

// enqueueHolders wakes the drains that hold pods back for something which may be anywhere in the cluster.
func (t *Term) enqueueHolders(snapshot cluster.Snapshot) {
	for _, drain := range snapshot.DrainsUnderWay() {
		if holdsForReplacement(drain) {
			t.nodes.enqueue(drain.Spec.NodeName)
		}
	}
}

func holdsForReplacement(drain *v1.NodeDrain) bool {
	return slices.ContainsFunc(drain.Status.Notes, func(note v1.PodNote) bool {
		return note.State == v1.PodNoReplacement || note.State == v1.PodMovesTogether
	})
}

// workloadsChanged wakes the scheduler if a drain waits for a PDB in the namespace.
func (t *Term) workloadsChanged(namespace string) {
	if t.scheduler.namespaces.has(namespace) {
		t.scheduling.enqueueAfter(clusterKey, budgetDelay)
	}
}

func isLive(drain *v1.NodeDrain) bool {
	return !drain.Status.Phase.Finished() || drain.Status.Slot != nil || drain.Status.ActiveHook() != nil
}

func (t *Term) poolChanged(snapshot cluster.Snapshot, before, after *cluster.Pool) {
	t.pools.enqueueAfter(clusterKey, poolsDelay)
	if before != nil && after != nil {
		t.rolloutsChanged(snapshot, before, after)
	}
	if before != nil && after != nil && before.HasSameSpec(after) {
		if rollout.IsUpdated(before) != rollout.IsUpdated(after) {
			// Another pool may come after it.
			t.scheduling.enqueue(clusterKey)
		}
		return
	}
	t.scheduling.enqueue(clusterKey)
	// Finished ones too: a change of revision acknowledges a failure.
	for _, drain := range snapshot.Drains() {
		t.nodes.enqueue(drain.Spec.NodeName)
	}
	for _, node := range snapshot.Nodes() {
		if node.Annotations[nodestate.Annotation] != "" || snapshot.HasSignal(node) || node.HasTaint(v1.RegressedTaint) {
			t.nodes.enqueue(node.Name)
		}
	}
}

func (t *Term) policyEdited(snapshot cluster.Snapshot, namespace string) {
	t.scheduling.enqueueAfter(clusterKey, budgetDelay)
	for _, pod := range snapshot.PodsIn(namespace) {
		t.enqueueNodes(snapshot.DrainsOn(pod.Node))
	}
}

func (t *Term) jobChanged(snapshot cluster.Snapshot, job *cluster.Job) {
	if job.Hook != nil {
		t.nodes.enqueue(job.Hook.Node)
		t.pools.enqueueAfter(clusterKey, poolsDelay)
	}
	// Its attempts decide about a pod that cannot start, or whose sidecar runs on. Its deadline is only told, with the next Event.
	for _, pod := range snapshot.PodsOf(job.UID) {
		if pod.Idle() || pod.Leftover != nil {
			t.enqueueNodes(snapshot.DrainsOn(pod.Node))
		}
	}
}

func (t *Term) podChanged(snapshot cluster.Snapshot, pod, before, after *cluster.Pod) {
	if before != nil && after != nil {
		unversioned := *before
		if unversioned.ResourceVersion = after.ResourceVersion; reflect.DeepEqual(&unversioned, after) {
			return
		}
		if before.UID == after.UID {
			t.noteEviction(snapshot, before, after)
		}
		// A new pod of the same name may be on another node.
		if before.Node != after.Node {
			t.enqueueNodes(snapshot.DrainsOn(before.Node))
		}
	}
	if pod.Placeholder {
		if drain := snapshot.Drain(pod.Owner.Name); drain != nil {
			t.nodes.enqueue(drain.Spec.NodeName)
		}
		return
	}
	if node := pod.HookOf(); node != "" {
		t.nodes.enqueue(node)
	}
	t.workloadsChanged(pod.Namespace)
	t.enqueueNodes(snapshot.DrainsOn(pod.Node))
	if surge.IsSurged(pod) {
		t.nodes.enqueue(pod.Node)
	}
	healthChanged := before == nil || after == nil || before.Ready != after.Ready || before.Phase != after.Phase
	if node := snapshot.Node(pod.Node); pod.Static && healthChanged && node != nil && node.ControlPlane {
		t.scheduling.enqueue(clusterKey)
	}
	t.nodeHealthChanged(pod.Node)
	t.closingsChanged(snapshot, pod)
	t.judgeRolls(snapshot, before != nil && before.IsTroubled() || after != nil && after.IsTroubled())
	t.enqueueAwaiting(snapshot, pod, healthChanged)
}

// enqueueAwaiting wakes the drains of other nodes that wait for a pod.
func (t *Term) enqueueAwaiting(snapshot cluster.Snapshot, pod *cluster.Pod, healthChanged bool) {
	workload := snapshot.WorkloadOf(pod).UID
	for _, drain := range snapshot.DrainsUnderWay() {
		isAwaited := healthChanged && holdsForReplacement(drain) || (pod.OfDaemonSet() || pod.Static) && snapshot.NodeOf(drain) == nil
		if isAwaited || hasMoved(drain, workload, pod.Owner.UID) || pod.Namespace == t.config.Namespace {
			t.nodes.enqueue(drain.Spec.NodeName)
		}
	}
}

// closingDelay lets the pods that end or arrive in a busy pool share one scheduling cycle.
const closingDelay = 250 * time.Millisecond

// closingsChanged wakes what a pod's change means to the nodes that are closed ahead or could be, and to those that its team holds.
func (t *Term) closingsChanged(snapshot cluster.Snapshot, pod *cluster.Pod) {
	isQueued := slices.ContainsFunc(snapshot.DrainsOn(pod.Node), admission.IsQueued)
	if hasClosed := t.scheduler.hasClosed.Load(); isQueued && (hasClosed || pod.RunsToCompletion || len(snapshot.PoliciesOf(pod)) > 0) || hasClosed && pod.Unschedulable && !pod.RunsToCompletion {
		t.scheduling.enqueueAfter(clusterKey, closingDelay)
	}
	if pod.Gang() != "" && t.scheduler.hasClosed.Load() {
		for _, member := range snapshot.PodsOfGang(pod.Gang()) {
			t.enqueueNodes(snapshot.DrainsOn(member.Node))
		}
	}
}

// nodeHealthChanged wakes the scheduler if the node's drain may have become a repair.
func (t *Term) nodeHealthChanged(node string) {
	if t.scheduler.nodes.has(node) {
		t.scheduling.enqueueAfter(clusterKey, budgetDelay)
	}
}

func hasMoved(drain *v1.NodeDrain, owners ...types.UID) bool {
	return slices.ContainsFunc(drain.Status.Baseline.Moved(), func(moved v1.MovedWorkload) bool { return slices.Contains(owners, moved.UID) })
}

func (t *Term) budgetChanged(snapshot cluster.Snapshot, budget, before, after *cluster.Budget) {
	// A budget that merely opens or closes means nothing to a queued node.
	if before != nil && after != nil && before.StatusIsCurrent == after.StatusIsCurrent && before.DesiredHealthy == after.DesiredHealthy &&
		before.ExpectedPods == after.ExpectedPods && before.Failure == after.Failure && before.Manager == after.Manager {
		for _, drain := range snapshot.DrainsUnderWay() {
			if slices.ContainsFunc(snapshot.PodsOn(drain.Spec.NodeName), budget.Selects) {
				t.nodes.enqueue(drain.Spec.NodeName)
			}
		}
		return
	}
	for _, pod := range snapshot.PodsIn(budget.Namespace) {
		if budget.Selects(pod) || before != nil && before.Selects(pod) {
			t.enqueueNodes(snapshot.DrainsOn(pod.Node))
		}
	}
}

// isMarked reports whether a Node has anything on it that may be ours to answer or take away.
func isMarked(node *cluster.Node) bool {
	return len(node.Annotations) > 0 || len(node.Conditions) > 0 || node.HasTaint(v1.UpcomingTaint, v1.RegressedTaint, v1.ClosedTaint)
}

func (t *Term) nodeChanged(snapshot cluster.Snapshot, node, before, after *cluster.Node) {
	if isMarked(node) || node.IsClosed() || snapshot.HasSignal(node) || len(snapshot.DrainsOn(node.Name)) > 0 {
		t.nodes.enqueue(node.Name)
	}
	t.nodeHealthChanged(node.Name)
	for _, drain := range snapshot.DrainsUnderWay() {
		// Where a drain's node has been deleted, any node may be the replacement that it waits for.
		if snapshot.NodeOf(drain) == nil {
			t.nodes.enqueue(drain.Spec.NodeName)
		}
	}
	// A vanished drain keeps its slot for as long as the Node names it.
	if before != nil && before.Annotations[v1.DrainAnnotation] != "" && snapshot.Drain(before.Annotations[v1.DrainAnnotation]) == nil {
		t.scheduling.enqueue(clusterKey)
	}
	switch {
	case before == nil || after == nil || before.UID != after.UID || before.Cordoned != after.Cordoned || before.Ready != after.Ready ||
		before.Leaving != after.Leaving || !maps.Equal(before.Labels, after.Labels) || snapshot.IsTriggered(before) != snapshot.IsTriggered(after):
		t.scheduling.enqueue(clusterKey)
		t.pools.enqueueAfter(clusterKey, poolsDelay)
		// It may be the node that a pod is pinned to or stuck on, or the one that the leader's peer could go to.
		t.enqueueNodes(snapshot.DrainsUnderWay())
		for _, request := range snapshot.Requests() {
			if requests.TakesJoiners(request) {
				t.requests.enqueue(request.Name)
			}
		}
	case before.Annotations[nodestate.Annotation] != after.Annotations[nodestate.Annotation]:
		t.scheduling.enqueue(clusterKey)
		t.pools.enqueueAfter(clusterKey, poolsDelay)
	case before.Annotations[v1.RevisionAnnotation] != after.Annotations[v1.RevisionAnnotation] || !before.FreshAt().Equal(after.FreshAt()):
		t.pools.enqueueAfter(clusterKey, poolsDelay)
	}
}

func (t *Term) drainChanged(drain, before, after *v1.NodeDrain) {
	t.nodes.enqueue(drain.Spec.NodeName)
	if before != nil && after != nil && before.UID == after.UID && reportState(before) == reportState(after) {
		a, b := before.Status, after.Status
		if a.Report, b.Report = nil, nil; equality.Semantic.DeepEqual(a, b) {
			return
		}
		if a.Phase == b.Phase && a.Outlook == b.Outlook && a.YieldedTo == b.YieldedTo && slices.Equal(a.Notes, b.Notes) &&
			a.Acknowledged == b.Acknowledged && (a.Slot == nil) == (b.Slot == nil) && a.HasHooksLeft() == b.HasHooksLeft() &&
			a.LongestJobSeconds == b.LongestJobSeconds && (a.Teams == nil) == (b.Teams == nil) &&
			a.Closing.IsClosed() == b.Closing.IsClosed() && (a.ActiveHook() == nil) == (b.ActiveHook() == nil) && (a.Exceptions == nil) == (b.Exceptions == nil) {
			delay := summaryDelay
			if a.Reason == b.Reason && requests.IsDegraded(before) == requests.IsDegraded(after) {
				delay = statusDebounce
			}
			t.summarize(drain, delay)
			return
		}
	}
	t.scheduling.enqueue(clusterKey)
	t.summarize(drain, summaryDelay)
	// Another drain may keep a pod because of this one: its sibling may go down with this host, or be waiting for this node.
	if drain.Status.Slot != nil || before != nil && before.Status.Slot != nil {
		t.enqueueKeepers()
	}
}

func (t *Term) enqueueKeepers() {
	for _, drain := range t.store.Snapshot().DrainsUnderWay() {
		keepsPod := slices.ContainsFunc(drain.Status.Notes, func(note v1.PodNote) bool { return note.State == v1.PodKeptReady })
		if keepsPod || model.AwaitsStep(drain) {
			t.nodes.enqueue(drain.Spec.NodeName)
		}
	}
}

// reportState is the part of a report that admission depends on.
func reportState(drain *v1.NodeDrain) string {
	if drain.Status.Report == nil {
		return ""
	}
	return string(drain.Status.Report.Reporter) + string(drain.Status.UpdateState())
}

func (t *Term) summarize(drain *v1.NodeDrain, delay time.Duration) {
	t.requests.enqueueAfter(drain.Spec.Request, delay)
	t.pools.enqueueAfter(clusterKey, max(delay, poolsDelay))
}

func (t *Term) requestChanged(snapshot cluster.Snapshot, request, before, after *v1.DrainRequest) {
	t.requests.enqueue(request.Name)
	if before != nil && after != nil && before.UID == after.UID && before.Generation == after.Generation &&
		before.Status.Phase.Finished() == after.Status.Phase.Finished() && len(before.Status.Targets) == len(after.Status.Targets) &&
		!hostwork.LeaseChanged(before, after, t.clock.Now()) {
		return
	}
	t.scheduling.enqueue(clusterKey)
	t.pools.enqueueAfter(clusterKey, poolsDelay)
	for _, drain := range snapshot.DrainsOf(request) {
		t.nodes.enqueue(drain.Spec.NodeName)
	}
	if model.SourceOf(request).IsPerNode() && len(request.Spec.Nodes) == 1 {
		t.nodes.enqueue(request.Spec.Nodes[0])
	}
}
