package simulation

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// judgeRemoval cannot ask that the node is still cordoned: nothing fences an eviction that is on its way.
func (p *reconcile) judgeRemoval(removal evict.Removal) {
	if removal.Pod.Owner.Kind == "Deployment" && !removal.Delete && removal.Budgets == nil {
		p.tell("    leader %d removes %s, which is surged", p.id, removal.Pod.Name)
		p.reach("a surge is ended early")
		p.judgeEndedSurge(p.pods.at(removal.Pod.ResourceVersion))
		p.unkept[removal.Pod.UID] = p.version
		return
	}
	drain := p.evictingDrain()
	if drain == nil {
		p.breach("3: a pod is removed before a cordon, or without a slot", removal.Pod.Name)
		return
	}
	p.tell("    leader %d removes %s for %s at %s, delete: %v, grace: %v",
		p.id, removal.Pod.Name, drain.Name, p.now.Sub(testutil.Now), removal.Delete, asJSON{removal.GracePeriodSeconds})
	l, pod := p.lifeOf(drain.Name, drain.Spec.NodeName), p.pods.at(removal.Pod.ResourceVersion)
	if !isServing(pod) {
		p.unkept[pod.UID] = p.version
	}
	l.movedVolume = l.movedVolume || len(removal.Pod.Claims) > 0
	switch {
	case l.cordonedAt.IsZero() && !l.reborn || drain.Status.Slot == nil:
		p.breach("3: a pod is removed before a cordon, or without a slot", removal.Pod.Name)
	case !hasToLeave(pod, p.podSelectorOf(drain)):
		p.breach("2: a pod is removed that was to stay", pod.Name)
	case removal.GracePeriodSeconds != nil && (*removal.GracePeriodSeconds < 1 || !p.isLastMoment(drain, removal.Pod)):
		p.breach("2: a grace period is cut", removal.Pod.Name)
	case p.isLastMoment(drain, removal.Pod):
		p.reach("a pod goes at its last moment")
		p.unkept[removal.Pod.UID] = p.version
	case removal.Pod.Owner.Kind == "Job" || removal.Pod.Owner.Kind == "":
		p.breach("2: a pod is removed that was to be waited for or asked about", removal.Pod.Name)
	case removal.Delete && p.onTimeout(drain) == v1.OnTimeoutForce && p.isOverdue(drain) && drain.Status.DrainedAt == nil:
		p.reach("a pod is deleted at the deadline")
	case removal.Delete && !isServing(pod) && (l.repair || p.undoesRevision(drain, drain.Status.Revision)):
		p.reach("a repair deletes a broken pod")
	case removal.Delete:
		p.breach("2: a budget is bypassed", removal.Pod.Name)
	case pod.Labels["app"] == "api" && isServing(pod):
		p.judgeLastReady(drain, removal.Pod)
	case pod.Labels["app"] == "db" && isServing(pod):
		p.judgeSharedVolume(drain, pod)
	}
}

func hasVolume(pod *corev1.Pod) bool { return len(pod.Spec.Volumes) > 0 }

// judgeSharedVolume looks for a backup that would keep db's volume from following it to another node.
func (p *reconcile) judgeSharedVolume(drain *v1.NodeDrain, db *corev1.Pod) {
	// On a node that is dead or about to be lost, db is not kept up by staying.
	if !isReady(p.nodeIn(p.snapshot, db.Spec.NodeName)) || !p.lostAt(drain).IsZero() {
		return
	}
	for _, pod := range p.storedPods(p.snapshot.PodsOn(db.Spec.NodeName)) {
		if pod.UID != db.UID && hasVolume(pod) && pod.DeletionTimestamp == nil && pod.Status.Phase == corev1.PodRunning {
			p.breach("12: a pod is evicted whose volume has to stay", db.Name+" beside "+pod.Name)
		}
	}
}

// judgeSkipped is for a node that has just been drained. A Maintain may take down the pod that stays, as an eviction would.
func (p *reconcile) judgeSkipped(drain *v1.NodeDrain) {
	isAtRisk := func(pod *corev1.Pod) bool { return isSkipped(pod) && isServing(pod) }
	// The budget counts when the node is first called drained, which the Node does before the status.
	isFirst := !slices.ContainsFunc(holdsOn(p.nodeIn(p.snapshot, drain.Spec.NodeName)), func(hold hold) bool { return hold.Drain == drain.Name && hold.Drained })
	if drain.Spec.Mode != v1.ModeMaintain || !isFirst || drain.Status.DrainedAt.Time.Before(p.clock.Truncate(time.Second)) || !p.lostAt(drain).IsZero() ||
		!slices.ContainsFunc(p.storedPods(p.snapshot.PodsOn(drain.Spec.NodeName)), isAtRisk) {
		return
	}
	p.reach("a skipped pod stays for a maintenance")
	isForced := p.onTimeout(drain) == v1.OnTimeoutForce && p.isOverdue(drain)
	if budget := p.budgets.at(p.snapshot.Budgets()[0].ResourceVersion); budget.Status.DisruptionsAllowed == 0 && !isForced {
		p.breach("2: a node is drained whose skipped pod its budget cannot spare", drain.Name)
	}
}

// judgeLastReady holds one leader to keepOneReady across all of its drains. What others have done to the
// workload counts only as far as the reconcile had seen it.
func (p *reconcile) judgeLastReady(drain *v1.NodeDrain, pod *cluster.Pod) {
	if stored := p.pods.get(pod.Name); stored == nil || stored.DeletionTimestamp != nil {
		// Another leader has evicted it already.
		return
	}
	// The limit is only for a sibling that has nowhere to run until this node is back.
	awaitsNode := slices.ContainsFunc(p.storedPods(p.snapshot.PodsIn(pod.Namespace)), func(sibling *corev1.Pod) bool {
		return sibling.Labels["app"] == "api" && sibling.Spec.NodeName == ""
	})
	for _, moved := range drain.Status.Baseline.Workloads {
		if moved.Name == "api" && awaitsNode && moved.KeptAt != nil && !p.clock.Before(moved.KeptAt.Add(2*time.Minute)) {
			p.reach("keepOneReady runs out")
			p.unkept[pod.UID] = p.version
			return
		}
	}
	for _, sibling := range p.snapshot.PodsIn(pod.Namespace) {
		// Nothing keeps a sibling that breaks, is replaced, or whose time runs out, after this reconcile has counted on it.
		stays := !p.removed[sibling.UID] || p.unkept[sibling.UID] >= p.began
		if sibling.Labels["app"] == "api" && sibling.UID != pod.UID && sibling.Ready && !sibling.Terminating && stays {
			return
		}
	}
	p.breach("12: a workload's last Ready pod is evicted", pod.Name)
}

// evictingDrain returns the drain for which the reconcile removes pods, or nil.
func (p *reconcile) evictingDrain() *v1.NodeDrain {
	drains := slices.DeleteFunc(p.drainsAsKnown(), func(drain *v1.NodeDrain) bool {
		return isOutside(drain) || drain.Status.Phase != v1.PhaseDraining || drain.Status.Slot == nil || drain.Status.Reason == v1.ReasonNodeBusy
	})
	if len(drains) == 0 {
		return nil
	}
	// One whose deadline is near takes the node over, and an error can hide that the other is NodeBusy.
	if i := slices.IndexFunc(drains, p.isRushed); i >= 0 {
		return drains[i]
	}
	return slices.MinFunc(drains, func(a, b *v1.NodeDrain) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
}
