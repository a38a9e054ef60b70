package rollout

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// unknownStartup is how long a pod is taken to need to become Ready, where no sibling shows that.
const unknownStartup = time.Minute

// Diagnosis is what is known of a node that is to get a revision.
type Diagnosis struct {
	// Suspect means that the node runs a revision which has been withdrawn, so that a change to it or its pods may make it Broken.
	Suspect bool
	// Broken means that the node has also been in trouble since it got that revision. Its drain is then a repair.
	Broken bool
	// Pods are its pods that are in trouble.
	Pods []*cluster.Pod
	// RequeueAt is when time alone may change that, or zero.
	RequeueAt time.Time
}

// Diagnoser tells repairs from routine drains, in one snapshot.
type Diagnoser struct {
	Snapshot cluster.Snapshot
	Now      time.Time
	siblings map[siblingsKey]siblings
}

// Diagnose calls a node Broken only if it runs a withdrawn revision and is unhealthy too, because a repair passes most limits.
// Either alone is common: any large pool has some pod that crashes, and any revision is followed by another in the end.
//
// A rollback says that the withdrawn revision was bad, so any new trouble on the node counts. A new revision in mid-roll may
// be routine, so then there has to be evidence that this node is the cause, such as a sibling that is Ready elsewhere.
func (d *Diagnoser) Diagnose(drain *v1.NodeDrain, node *cluster.Node, pool *cluster.Pool) Diagnosis {
	update := withdrawnUpdate(d.Snapshot, drain, pool)
	if update == nil {
		return Diagnosis{}
	}
	status := &update.Status
	diagnosis, isRollback := Diagnosis{Suspect: true}, status.PreviousRevision == pool.Spec.Revision
	for _, pod := range d.Snapshot.PodsOn(node.Name) {
		if !pod.Live() || pod.Ready || pod.RunsToCompletion || pod.UnreadySince.IsZero() || pod.UnreadySince.Before(status.StartedAt.Time) {
			continue
		}
		others := d.siblingsOf(pod, status.Revision)
		switch due := pod.UnreadySince.Add(others.startAllowance()); {
		case !others.readyElsewhere && (others.failElsewhere || !isRollback && !others.wereReady):
			// Nothing shows that it would do better on another revision, so the node is not to blame.
		case pod.Failing() || !d.Now.Before(due):
			diagnosis.Pods = append(diagnosis.Pods, pod)
		default:
			diagnosis.RequeueAt = when.Earliest(diagnosis.RequeueAt, due)
		}
	}
	problem := recovery.ProblemOf(d.Snapshot, node, status.Baseline, node.Name).Kind
	// People taint nodes for reasons of their own, long after an update.
	hasProblem := problem > recovery.Changed || problem == recovery.Changed && (isRollback || status.Slot != nil)
	hasFailed := status.Reason == v1.ReasonUpdateFailed && status.Slot != nil
	diagnosis.Broken = hasFailed || hasProblem || len(diagnosis.Pods) > 0
	return diagnosis
}

// withdrawnUpdate returns the drain that last updated a node, if the pool has since been set back to the revision before that, or
// was given another while that one was still being rolled out. Otherwise it returns nil. A new round withdraws nothing.
func withdrawnUpdate(snapshot cluster.Snapshot, drain *v1.NodeDrain, pool *cluster.Pool) *v1.NodeDrain {
	last := lastUpdateBefore(snapshot, drain)
	if last == nil || v1.WithoutRound(last.Status.Revision) == v1.WithoutRound(pool.Spec.Revision) {
		return nil
	}
	request := snapshot.RequestOf(last)
	wasRolling := request != nil && (request.Status.FinishedAt == nil || !request.Status.FinishedAt.Before(&drain.CreationTimestamp))
	if wasRolling || last.Status.Slot != nil || last.Status.PreviousRevision == pool.Spec.Revision {
		return last
	}
	return nil
}

// lastUpdateBefore returns the other drain that last put a revision on the node of a revision's drain, or nil.
func lastUpdateBefore(snapshot cluster.Snapshot, drain *v1.NodeDrain) (last *v1.NodeDrain) {
	if !IsRevisionDrain(drain) {
		return nil
	}
	for _, other := range snapshot.DrainsOn(drain.Spec.NodeName) {
		status := &other.Status
		hasTouchedHost := status.DrainedAt != nil && status.StartedAt != nil && (status.Updated || status.Reason == v1.ReasonUpdateFailed)
		isRelevant := hasTouchedHost && other.Name != drain.Name && IsRevisionDrain(other) && other.Spec.NodeUID == drain.Spec.NodeUID
		if isRelevant && (last == nil || last.Status.StartedAt.Before(status.StartedAt)) {
			last = other
		}
	}
	return last
}

// GoesBack reports whether a revision is the one that a drain's node had before its last update, and so is known to work there.
func GoesBack(snapshot cluster.Snapshot, drain *v1.NodeDrain, revision string) bool {
	last := lastUpdateBefore(snapshot, drain)
	return last != nil && last.Status.PreviousRevision == revision
}

// siblings is how the pods that were made from one template are doing.
type siblings struct {
	// readyElsewhere and failElsewhere are about the nodes in service that do not run the withdrawn revision.
	readyElsewhere, failElsewhere bool
	// wereReady means that a drain is still waiting for them to be as Ready as before it moved them.
	wereReady bool
	// startup is the least time that a Ready one took to start, or nil if none shows that. The others may have been restarted.
	startup *time.Duration
}

type siblingsKey struct {
	owner               types.UID
	template, withdrawn string
}

func (d *Diagnoser) siblingsOf(pod *cluster.Pod, withdrawn string) siblings {
	keyOf := func(pod *cluster.Pod) siblingsKey {
		return siblingsKey{pod.Owner.UID, pod.Labels[appsv1.ControllerRevisionHashLabelKey], withdrawn}
	}
	key := keyOf(pod)
	if found, known := d.siblings[key]; known {
		return found
	}
	workload := d.Snapshot.WorkloadOf(pod).UID
	found := siblings{wereReady: isAwaited(d.Snapshot, workload)}
	for _, sibling := range d.Snapshot.PodsOf(workload) {
		if startup, known := sibling.Startup(); known && sibling.Ready && (found.startup == nil || startup < *found.startup) {
			found.startup = new(startup)
		}
		node := d.Snapshot.Node(sibling.Node)
		if keyOf(sibling) == key && node != nil && node.Ready && !node.Cordoned && node.Annotations[v1.RevisionAnnotation] != withdrawn {
			found.readyElsewhere = found.readyElsewhere || sibling.Ready
			found.failElsewhere = found.failElsewhere || sibling.Failing()
		}
	}
	if d.siblings == nil {
		d.siblings = map[siblingsKey]siblings{}
	}
	d.siblings[key] = found
	return found
}

func isAwaited(snapshot cluster.Snapshot, workload types.UID) bool {
	isMoved := func(moved v1.MovedWorkload) bool { return moved.UID == workload && moved.Ready > 0 }
	return slices.ContainsFunc(snapshot.DrainsUnderWay(), func(drain *v1.NodeDrain) bool {
		return slices.ContainsFunc(drain.Status.Baseline.Moved(), isMoved)
	})
}

// startAllowance is how long one of them may take to become Ready. It has whole seconds, as the scheduler's clock does.
func (s siblings) startAllowance() time.Duration {
	return (precheck.UnreadyGrace + 2*ptr.Deref(s.startup, unknownStartup)).Truncate(time.Second)
}
