package simulation

import (
	"slices"
	"time"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// judgeRemoval cannot ask that the node is still cordoned: nothing fences an eviction that is on its way.
func (p *reconcile) judgeRemoval(removal evict.Removal) {
	if removal.Pod.Owner.Kind == "Deployment" && !removal.Delete && removal.Budgets == nil {
		p.tell("    leader %d removes %s, which is surged", p.id, removal.Pod.Name)
		p.reach("a surge is ended early")
		p.unkept[removal.Pod.UID] = p.version
		return
	}
	drain := p.evictingDrain()
	if drain == nil {
		p.breach("3: a pod is removed before a cordon, or without a slot", removal.Pod.Name)
		return
	}
	p.tell("    leader %d removes %s for %s, delete: %v", p.id, removal.Pod.Name, drain.Name, removal.Delete)
	l := p.lifeOf(drain.Name, drain.Spec.NodeName)
	l.movedVolume = l.movedVolume || len(removal.Pod.Claims) > 0
	switch {
	case l.cordonedAt.IsZero() && !l.reborn || drain.Status.Slot == nil:
		p.breach("3: a pod is removed before a cordon, or without a slot", removal.Pod.Name)
	case removal.GracePeriodSeconds != nil && (*removal.GracePeriodSeconds < 1 || !p.isLastMoment(drain, removal.Pod)):
		p.breach("2: a grace period is cut", removal.Pod.Name)
	case p.isLastMoment(drain, removal.Pod):
		p.reach("a pod goes at its last moment")
		p.unkept[removal.Pod.UID] = p.version
	case removal.Pod.Owner.Kind == "Job" || removal.Pod.Owner.Kind == "":
		p.breach("2: a pod is removed that was to be waited for or asked about", removal.Pod.Name)
	case removal.Delete && (p.onTimeout(drain) != v1.OnTimeoutForce || !p.isOverdue(drain) || drain.Status.DrainedAt != nil):
		p.breach("2: a budget is bypassed", removal.Pod.Name)
	case removal.Delete:
		p.reach("a pod is deleted at the deadline")
	case removal.Pod.Labels["app"] == "api" && removal.Pod.Ready:
		p.judgeLastReady(drain, removal.Pod)
	}
}

// judgeLastReady holds one leader to keepOneReady across all of its drains. What others have done to the
// workload counts only as far as the reconcile had seen it.
func (p *reconcile) judgeLastReady(drain *v1.NodeDrain, pod *cluster.Pod) {
	if stored := p.pods.get(pod.Name); stored == nil || stored.DeletionTimestamp != nil {
		// Another leader has evicted it already.
		return
	}
	for _, moved := range drain.Status.Baseline.Workloads {
		if moved.Name == "api" && moved.KeptAt != nil && !p.clock.Before(moved.KeptAt.Add(2*time.Minute)) {
			p.reach("keepOneReady runs out")
			p.unkept[pod.UID] = p.version
			return
		}
	}
	for _, sibling := range p.snapshot.PodsIn(pod.Namespace) {
		// Nothing keeps a sibling that is replaced, or whose time runs out, after this reconcile has counted on it.
		stays := !p.removed[sibling.UID] || p.unkept[sibling.UID] >= p.began
		if sibling.Labels["app"] == "api" && sibling.UID != pod.UID && sibling.Ready && !sibling.Terminating && stays {
			return
		}
	}
	p.breach("2: a workload's last Ready pod is evicted at once", pod.Name)
}

// evictingDrain returns the drain for which the reconcile removes pods, or nil.
func (p *reconcile) evictingDrain() *v1.NodeDrain {
	drains := slices.DeleteFunc(p.drainsAsKnown(), func(drain *v1.NodeDrain) bool {
		return drain.Status.Phase != v1.PhaseDraining || drain.Status.Slot == nil || drain.Status.Reason == v1.ReasonNodeBusy
	})
	if len(drains) == 0 {
		return nil
	}
	// One with a deadline takes the node over, and an error can hide that the other is NodeBusy.
	if i := slices.IndexFunc(drains, func(drain *v1.NodeDrain) bool { return !p.lostAt(drain).IsZero() }); i >= 0 {
		return drains[i]
	}
	return slices.MinFunc(drains, func(a, b *v1.NodeDrain) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
}
