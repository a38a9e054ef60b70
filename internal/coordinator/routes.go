package coordinator

import (
	"maps"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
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

// route wakes the passes that a change matters to, and no others.
func (t *Term) route(change cluster.Change) {
	if !t.synced.Load() {
		return
	}
	view := t.store.Snapshot()
	row := change.After
	if row == nil {
		row = change.Before
	}
	switch row := row.(type) {
	case *cluster.Pod:
		before, after := sides[cluster.Pod](change)
		t.podChanged(view, row, before, after)
	case *cluster.Budget:
		before, after := sides[cluster.Budget](change)
		t.budgetChanged(view, row, before, after)
	case *cluster.Node:
		before, after := sides[cluster.Node](change)
		t.nodeChanged(view, row, before, after)
	case *v1.NodeDrain:
		before, after := sides[v1.NodeDrain](change)
		t.drainChanged(row, before, after)
	case *v1.DrainRequest:
		before, after := sides[v1.DrainRequest](change)
		t.requestChanged(view, row, before, after)
	case *cluster.Pool:
		t.pools.addSoon(whole, poolsDelay)
		if before, after := sides[cluster.Pool](change); before == nil || after == nil || before.Generation != after.Generation {
			t.scheduling.add(whole)
			// Finished ones too: a change of revision acknowledges a failure.
			for _, drain := range view.Drains() {
				t.nodes.add(drain.Spec.NodeName)
			}
		}
	case *cluster.Namespace:
		if before, after := sides[cluster.Namespace](change); before != nil && after != nil && !maps.Equal(before.Labels, after.Labels) {
			t.wakeNodes(view.Drains())
		}
	case *cluster.Workload:
		if before, after := sides[cluster.Workload](change); before == nil || after == nil || before.Wanted != after.Wanted || before.Failure != after.Failure || before.MaxSurge != after.MaxSurge {
			t.wakeNodes(view.DrainsUnderWay())
		}
	case *cluster.Attachment:
		t.wakeNodes(view.DrainsOn(row.Node))
	case *cluster.Job:
		// Its attempts decide about a pod that cannot start. Its deadline is only told, with the next Event.
		for _, pod := range view.PodsOf(row.UID) {
			if pod.Idle() {
				t.wakeNodes(view.DrainsOn(pod.Node))
			}
		}
	default:
		// Volumes, Services and webhooks.
		t.wakeNodes(view.DrainsUnderWay())
	}
}

func sides[Row any](change cluster.Change) (before, after *Row) {
	before, _ = change.Before.(*Row)
	after, _ = change.After.(*Row)
	return before, after
}

func (t *Term) wakeNodes(drains []*v1.NodeDrain) {
	for _, drain := range drains {
		if isLive(drain) {
			t.nodes.add(drain.Spec.NodeName)
		}
	}
}

func isLive(drain *v1.NodeDrain) bool {
	return !drain.Status.Phase.Finished() || drain.Status.Slot != nil
}

func (t *Term) podChanged(view cluster.Snapshot, pod, before, after *cluster.Pod) {
	if before != nil && after != nil {
		unversioned := *before
		if unversioned.ResourceVersion = after.ResourceVersion; reflect.DeepEqual(&unversioned, after) {
			return
		}
		// A new pod of the same name may be on another node.
		if before.Node != after.Node {
			t.wakeNodes(view.DrainsOn(before.Node))
		}
	}
	t.wakeNodes(view.DrainsOn(pod.Node))
	if surge.IsSurged(pod) {
		t.nodes.add(pod.Node)
	}
	healthChanged := before == nil || after == nil || before.Ready != after.Ready || before.Phase != after.Phase
	if node := view.Node(pod.Node); pod.Static && healthChanged && node != nil && node.ControlPlane {
		t.scheduling.add(whole)
	}

	workload := view.WorkloadOf(pod).UID
	for _, drain := range view.DrainsUnderWay() {
		if hasMoved(drain, workload, pod.Owner.UID) || pod.Namespace == t.config.Namespace {
			t.nodes.add(drain.Spec.NodeName)
		}
	}
}

func hasMoved(drain *v1.NodeDrain, owners ...types.UID) bool {
	baseline := drain.Status.Baseline
	return baseline != nil && slices.ContainsFunc(baseline.Workloads, func(moved v1.MovedWorkload) bool { return slices.Contains(owners, moved.UID) })
}

func (t *Term) budgetChanged(view cluster.Snapshot, budget, before, after *cluster.Budget) {
	// A budget that merely opens or closes means nothing to a queued node.
	if before != nil && after != nil && before.Current == after.Current && before.Needed == after.Needed &&
		before.Expected == after.Expected && before.Failure == after.Failure && before.Manager == after.Manager {
		for _, drain := range view.DrainsUnderWay() {
			if slices.ContainsFunc(view.PodsOn(drain.Spec.NodeName), budget.Selects) {
				t.nodes.add(drain.Spec.NodeName)
			}
		}
		return
	}
	for _, pod := range view.PodsIn(budget.Namespace) {
		if budget.Selects(pod) || before != nil && before.Selects(pod) {
			t.wakeNodes(view.DrainsOn(pod.Node))
		}
	}
}

// isMarked reports whether a Node has anything on it that may be ours to answer or take away.
func isMarked(node *cluster.Node) bool {
	return len(node.Annotations) > 0 || node.HasOurConditions ||
		slices.ContainsFunc(node.Taints, func(taint corev1.Taint) bool { return taint.Key == v1.UpcomingTaint })
}

func (t *Term) nodeChanged(view cluster.Snapshot, node, before, after *cluster.Node) {
	if isMarked(node) || len(view.DrainsOn(node.Name)) > 0 {
		t.nodes.add(node.Name)
	}
	// A vanished drain keeps its slot for as long as the Node names it.
	if before != nil && before.Annotations[v1.DrainAnnotation] != "" && view.Drain(before.Annotations[v1.DrainAnnotation]) == nil {
		t.scheduling.add(whole)
	}
	switch {
	case before == nil || after == nil || before.UID != after.UID || before.Cordoned != after.Cordoned || before.Ready != after.Ready ||
		before.Leaving != after.Leaving || !maps.Equal(before.Labels, after.Labels):
		t.scheduling.add(whole)
		t.pools.addSoon(whole, poolsDelay)
		// It may be the node that a pod is pinned to, or the one that the leader's peer could go to.
		t.wakeNodes(view.DrainsUnderWay())
		for _, request := range view.Requests() {
			if requests.TakesJoiners(request) {
				t.requests.add(request.Name)
			}
		}
	case before.Annotations[nodestate.Annotation] != after.Annotations[nodestate.Annotation]:
		t.scheduling.add(whole)
		t.pools.addSoon(whole, poolsDelay)
	case before.Annotations[v1.RevisionAnnotation] != after.Annotations[v1.RevisionAnnotation]:
		t.pools.addSoon(whole, poolsDelay)
	}
}

func (t *Term) drainChanged(drain, before, after *v1.NodeDrain) {
	t.nodes.add(drain.Spec.NodeName)
	if before != nil && after != nil && before.UID == after.UID && reportState(before) == reportState(after) {
		a, b := before.Status, after.Status
		if a.Report, b.Report = nil, nil; equality.Semantic.DeepEqual(a, b) {
			return
		}
		if a.Phase == b.Phase && a.Outlook == b.Outlook && a.Acknowledged == b.Acknowledged && (a.Slot == nil) == (b.Slot == nil) {
			delay := summaryDelay
			if a.Reason == b.Reason && requests.IsDegraded(before) == requests.IsDegraded(after) {
				delay = chatterGap
			}
			t.summarize(drain, delay)
			return
		}
	}
	t.scheduling.add(whole)
	t.summarize(drain, summaryDelay)
}

// reportState is the part of a report that admission depends on.
func reportState(drain *v1.NodeDrain) string {
	if drain.Status.Report == nil {
		return ""
	}
	return string(drain.Status.Report.Reporter) + string(drain.Status.UpdateState())
}

func (t *Term) summarize(drain *v1.NodeDrain, delay time.Duration) {
	t.requests.addSoon(drain.Spec.Request, delay)
	t.pools.addSoon(whole, max(delay, poolsDelay))
}

func (t *Term) requestChanged(view cluster.Snapshot, request, before, after *v1.DrainRequest) {
	t.requests.add(request.Name)
	if before != nil && after != nil && before.UID == after.UID && before.Generation == after.Generation &&
		before.Status.Phase.Finished() == after.Status.Phase.Finished() && len(before.Status.Targets) == len(after.Status.Targets) &&
		!hostwork.LeaseChanged(before, after, t.clock.Now()) {
		return
	}
	t.scheduling.add(whole)
	t.pools.addSoon(whole, poolsDelay)
	for _, drain := range view.DrainsOf(request) {
		t.nodes.add(drain.Spec.NodeName)
	}
	if request.Labels[v1.SourceLabel] == v1.SourceAnnotation && len(request.Spec.Nodes) == 1 {
		t.nodes.add(request.Spec.Nodes[0])
	}
}
