package surge

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// These bound the wait of a pod that its PDB would let go. Nothing shows beforehand that a replacement needs the old pod's lock.
const (
	// schedulingLimit is for a replacement that finds no node, where no autoscaler could add one. One with an ephemeral volume finds
	// none until that is provisioned.
	schedulingLimit = 10 * time.Second
	// creationLimit is for one whose containers have yet to run. Images can take minutes to pull.
	creationLimit = 10 * time.Minute
	// A running one gets as long as the old pod took to start, and as long again within these margins.
	leastMargin, greatestMargin = 30 * time.Second, 5 * time.Minute
	// unknownStartup stands for that of a pod which has restarted since.
	unknownStartup = time.Minute
)

func (p *planner) continueSurge(plan precheck.Plan, m mark) {
	pod := plan.Pod
	deployment := p.snapshot.Workload(pod.Owner.UID)
	if deployment == nil {
		// The pod is about to be collected.
		p.Wanted.Insert(pod.UID)
		return
	}
	why := rolloutInProgress(p.snapshot, deployment, m.ReplicaSetUID)
	isReplaced := IsReplaced(p.snapshot, pod)
	if why == "" && !isReplaced && p.lacksPlacedPods(m.ReplicaSetUID) {
		if why = cmp.Or(p.noRoom(plan, m), creationFailure(p.snapshot, m.ReplicaSetUID)); why != "" {
			p.GaveUp[pod.UID] = why
		}
	}
	if why == "" {
		p.Wanted.Insert(pod.UID)
	}
	switch {
	case !pod.Serving():
		// To keep it would protect nothing.
	case m.ForSpeed && !plan.Is(v1.KindStrictBudget) && cluster.CountServing(p.snapshot.PodsOf(deployment.UID)) > 1:
		// A PDB that covers other workloads too may let a Deployment's only Ready pod go, so that one is held like any other. So is one
		// whose PDB seemed to open only because it counted another surge's extra pod.
	case why != "" && !isHeldByBudget(plan) && p.awaitsRollout(pod):
		p.hold(pod, "that the rollout of its Deployment has started")
	case why != "":
		p.fallBack(pod, why)
	case isReplaced:
		p.awaitAvailability(plan, m, deployment)
	default:
		p.awaitReplacement(plan, m, deployment)
	}
}

// lacksPlacedPods reports whether a ReplicaSet can take back one more pod without deleting any that has a node. If it deleted a
// Ready one just as the drain used the allowance which that had brought, the PDB would be a pod short.
func (p *planner) lacksPlacedPods(replicaSet types.UID) bool {
	lacking := p.snapshot.Workload(replicaSet).Replicas
	for _, pod := range p.snapshot.PodsOf(replicaSet) {
		if pod.Live() && !pod.Unschedulable {
			lacking--
		}
	}
	for _, pod := range SurgedPodsOf(p.snapshot, p.snapshot.Workload(replicaSet).Owner.UID) {
		if p.GaveUp[pod.UID] != "" {
			lacking--
		}
	}
	return lacking > 0
}

// noRoom says why a surge whose replacement finds no node is given up, or is empty.
func (p *planner) noRoom(plan precheck.Plan, m mark) string {
	for _, sibling := range p.snapshot.PodsOf(m.ReplicaSetUID) {
		if !sibling.Live() || !sibling.Unschedulable {
			continue
		}
		limit := p.policy.Timeout
		if m.ForSpeed {
			// An autoscaler that saw it would add a node.
			limit = 0
		} else if !isHeldByBudget(plan) && !p.snapshot.HasAutoscaler() {
			limit = min(limit, schedulingLimit)
		}
		if !p.waitUntil(m.Since.Add(limit)) {
			return "there is no room for its replacement: " + recovery.NotReadyMessage(sibling)
		}
	}
	return ""
}

// awaitAvailability is for a pod whose replacement is Ready.
func (p *planner) awaitAvailability(plan precheck.Plan, m mark, deployment *cluster.Workload) {
	others := slices.DeleteFunc(p.snapshot.PodsOf(deployment.UID), IsSurged)
	switch {
	case cluster.CountServing(others)-p.countUnproven(deployment, others) < min(m.Ready, deployment.Replicas):
		p.hold(plan.Pod, "that is Ready, and has to stay so for its Deployment's minReadySeconds")
	case plan.State == v1.PodWaitsForBudget && plan.Budgets[0].DesiredHealthy <= deployment.Replicas:
		// Until its status has counted the replacement, the budget would pass for one that never opens.
		p.hold(plan.Pod, "that is Ready, and PDB "+plan.Budgets[0].String()+" has yet to open")
	}
}

// countUnproven counts the Ready pods that their Deployment does not call available yet.
func (p *planner) countUnproven(deployment *cluster.Workload, pods []*cluster.Pod) (count int32) {
	for _, pod := range pods {
		if deployment.MinReady > 0 && pod.Serving() && p.waitUntil(pod.ReadySince.Add(deployment.MinReady)) {
			count++
		}
	}
	return count
}

// awaitReplacement lets a pod go whose replacement is overdue. It stays surged, since its ReplicaSet would otherwise delete the
// replacement, which may be Ready as soon as the pod has gone.
func (p *planner) awaitReplacement(plan precheck.Plan, m mark, deployment *cluster.Workload) {
	pod, trouble := plan.Pod, ""
	starting := slices.DeleteFunc(p.snapshot.PodsOf(m.ReplicaSetUID), func(sibling *cluster.Pod) bool { return !sibling.Live() || sibling.Ready })
	for _, sibling := range starting {
		if sibling.NotReadyReason != "" {
			trouble = recovery.NotReadyMessage(sibling)
		}
	}
	isWorthWaiting := func(sibling *cluster.Pod) bool {
		// An eviction would cure neither, and take the service down for good. But a pod may crash for want of the old one's
		// lock, if its Deployment's own rollouts stop the old one first.
		isBroken := sibling.CannotStart || sibling.Crashing && !deployment.StopsFirst
		return isBroken || sibling.Unschedulable || !sibling.Crashing && p.waitUntil(dueAt(sibling, pod, m.Since.Time))
	}
	isAwaited := slices.ContainsFunc(starting, isWorthWaiting) || len(starting) == 0 && p.waitUntil(m.Since.Add(creationLimit))
	// A replacement that was Ready beside the pod does not need it to stop. It has restarted during its warm-up.
	moved := recovery.Find(p.snapshot, p.policy.Moved, pod)
	if isAwaited || isHeldByBudget(plan) || moved != nil && moved.AwaitedWarmUp {
		p.hold(pod, trouble)
		return
	}
	p.fallBack(pod, "its replacement is not Ready after "+text.Duration(patienceFor(pod))+" or keeps crashing, and may be waiting for this pod to stop")
}

// awaitsRollout reports whether a Deployment's only Ready pod is about to be replaced by a rollout, which is as good as a surge.
func (p *planner) awaitsRollout(pod *cluster.Pod) bool {
	deployment, replicaSet := deploymentOf(p.snapshot, pod), pod.Owner.UID
	if m, surged := markOf(pod); surged {
		replicaSet = m.ReplicaSetUID
	}
	if deployment == nil || deployment.Recreates {
		return false
	}
	siblings := p.snapshot.PodsOf(deployment.UID)
	isComing := func(next *cluster.Pod) bool {
		isStarting := next.Live() && !next.Ready && !next.Failing() && !next.Unschedulable && next.Node != pod.Node
		return isStarting && next.Owner.UID != replicaSet && (next.Started.IsZero() || p.waitUntil(dueAt(next, pod, next.Started)))
	}
	// The new ReplicaSet shows a moment before its first pod does.
	isAboutToCreate := func(set *cluster.Workload) bool {
		return set.UID != replicaSet && set.Replicas > 0 && set.Failure == "" && len(p.snapshot.PodsOf(set.UID)) == 0
	}
	return cluster.CountServing(siblings) == 1 &&
		(slices.ContainsFunc(siblings, isComing) || slices.ContainsFunc(p.snapshot.ReplicaSetsOf(deployment.UID), isAboutToCreate))
}

// dueAt is when a replacement that was asked for at some time should be Ready.
func dueAt(replacement, old *cluster.Pod, asked time.Time) time.Time {
	if running := replacement.RunningSince(); !running.IsZero() {
		// Its node's clock may be wrong, and each restart of a container moves that time.
		return asked.Add(min(max(0, running.Sub(asked)), creationLimit) + patienceFor(old))
	}
	return asked.Add(creationLimit + patienceFor(old))
}

func patienceFor(old *cluster.Pod) time.Duration {
	startup, known := old.Startup()
	if !known {
		startup = unknownStartup
	}
	return startup + min(max(startup, leastMargin), greatestMargin)
}
