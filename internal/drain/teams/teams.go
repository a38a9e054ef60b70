// Package teams decides which Events PDBs and workloads get, in their own namespaces. It is pure. Such an Event
// names nothing of another namespace.
package teams

import (
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/evict"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

const (
	// closedFor is how long a PDB has to stay closed before it gets an Event. Most open again within moments.
	closedFor = 10 * time.Second
	repeat    = 10 * time.Minute
	// eventLifetime is how long an API server keeps an Event by default.
	eventLifetime = time.Hour
)

// Due returns the Events about a step of a drain, and when to ask again even if nothing changes.
func Due(snapshot cluster.Snapshot, step lifecycle.Step, progressInterval time.Duration, now time.Time) ([]events.Shared, time.Time) {
	due, requeueAt := waiting(snapshot, step, progressInterval, now)
	for _, pod := range step.Evicted {
		due = append(due, Removed(snapshot, step, evict.Removal{Pod: pod}))
	}
	return append(due, exposed(snapshot, step)...), requeueAt
}

// exposed has an Event for the workload of each skipped pod. It comes during the evictions, and so before the host is touched.
func exposed(snapshot cluster.Snapshot, step lifecycle.Step) (due []events.Shared) {
	for _, plan := range step.Check.Pods {
		if plan.Exposed && step.Evict {
			due = append(due, events.Shared{
				About: workloadOf(snapshot, plan.Pod),
				Event: events.ForDrain(step.Next, &step.Check, v1.EventStaysDuringUpdate, wording.StaysDuringUpdate(step.Next, step.Request, plan.Pod)),
				Topic: step.Drain.Name, Every: eventLifetime,
			})
		}
	}
	return due
}

func waiting(snapshot cluster.Snapshot, step lifecycle.Step, progressInterval time.Duration, now time.Time) ([]events.Shared, time.Time) {
	switch status := &step.Next.Status; {
	case status.Phase == v1.PhaseQueued && (status.Reason == v1.ReasonOutsideWindow || status.Reason == v1.ReasonScheduled):
		return planned(snapshot, step, now), when.Never
	case status.Phase == v1.PhaseCancelled && step.Drain.Status.Reason == v1.ReasonScheduled:
		return calledOff(snapshot, step, now), when.Never
	case status.Reason == v1.ReasonWaitingForTeam:
		return heldByPolicies(step), when.Never
	case status.Phase == v1.PhaseQueued && status.Reason == v1.ReasonGoesLast:
		return holding(step, false, now), when.Never
	case !step.Evict && (!step.Outside || !isEvicting(status)) || len(step.Check.In(v1.PodWaitsForBudget)) == 0:
		return nil, when.Never
	default:
		if due := status.StartedAt.Add(min(closedFor, progressInterval) + time.Second); now.Before(due) {
			return holding(step, false, now), due
		}
		return holding(step, true, now), when.Never
	}
}

func isEvicting(status *v1.NodeDrainStatus) bool {
	return status.Phase == v1.PhaseDraining && status.Reason != v1.ReasonRecovering
}

// holding has an Event for each PDB that can never open, and with evenIfPassing for those that are only closed for now.
func holding(step lifecycle.Step, evenIfPassing bool, now time.Time) (due []events.Shared) {
	seen := sets.New[types.UID]()
	for _, plan := range step.Check.In(v1.PodWaitsForBudget) {
		blocker := blockerOf(step.Check, plan)
		for _, budget := range plan.Budgets {
			if seen.Has(budget.UID) || blocker.Reason == "" && !evenIfPassing {
				continue
			}
			seen.Insert(budget.UID)
			due = append(due, events.Shared{
				About: corev1.ObjectReference{APIVersion: "policy/v1", Kind: v1.KindBudget, Namespace: budget.Namespace, Name: budget.Name, UID: budget.UID},
				Event: events.ForDrain(step.Next, &step.Check, v1.EventHoldingDrain, wording.HoldingDrain(step.Next, plan, blocker, now)),
				Topic: string(blocker.Reason), Every: repeat,
			})
		}
	}
	return due
}

// blockerOf is zero for a pod whose PDB will open.
func blockerOf(check precheck.Result, plan precheck.Plan) v1.Finding {
	for _, finding := range check.Findings {
		if finding.Severity == v1.SeverityBlocker && slices.Contains(finding.Pods, plan.Pod.String()) {
			return finding
		}
	}
	return v1.Finding{}
}

// Removed returns the Event about a pod that a drain has removed.
func Removed(snapshot cluster.Snapshot, step lifecycle.Step, removal evict.Removal) events.Shared {
	return events.Shared{
		About: workloadOf(snapshot, removal.Pod),
		Event: events.ForDrain(step.Next, &step.Check, v1.EventEvictedForDrain, wording.EvictedForDrain(step.Next, step.Request, removal.Pod, removal.Delete)),
		Topic: topicOf(step.Request, removal.Delete), Every: repeat,
	}
}

// topicOf leaves out the reason of a request that is made for each node. That may name the node, and then a workload would
// get an Event for every node instead of one in a while.
func topicOf(request *v1.DrainRequest, deleted bool) string {
	topic := request.Spec.Reason
	if source := model.SourceOf(request); source.IsPerNode() {
		topic = string(source)
	}
	return strconv.FormatBool(deleted) + topic
}

// workloadOf returns the object that a team would describe: a Deployment rather than its ReplicaSet, or a bare pod itself.
func workloadOf(snapshot cluster.Snapshot, pod *cluster.Pod) corev1.ObjectReference {
	owner := pod.Owner
	if set := snapshot.Workload(owner.UID); set != nil && set.Kind == "ReplicaSet" && set.Owner.UID != "" {
		owner = set.Owner
	}
	if owner.UID == "" {
		owner = cluster.Owner{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID}
	}
	return corev1.ObjectReference{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name, UID: owner.UID}
}
