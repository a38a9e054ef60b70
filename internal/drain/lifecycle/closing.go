package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

const (
	// excessDelay lets a few jobs end together, or a step settle, without a node being opened for it.
	excessDelay = time.Minute
	// landingTime allows for a pod that was bound just before the closing, and for its node's clock.
	landingTime = 15 * time.Second
	// jobsNamed is how many jobs a status names.
	jobsNamed = 3
)

// isClosed reports whether the node is to have the taint. From the start on, the cordon does its work.
func (d *drainPlanner) isClosed() bool {
	return d.Status.Phase == v1.PhaseQueued && d.Status.StartedAt == nil && d.Status.Closing.IsClosed()
}

// followClosing closes or opens a queued node as the scheduler says. A drain that has its slot stays as it is.
func (d *drainPlanner) followClosing() result {
	verdict, judged := d.Verdicts[d.Name]
	switch {
	case !judged || verdict.Granted || d.hasStarted():
	case verdict.Closed && !d.isClosed():
		d.closeNode()
	case !verdict.Closed && d.isClosed():
		d.openNode(verdict.Excess)
	case d.isClosed():
		d.trackExcess(verdict.Excess)
	}
	if d.isClosed() {
		d.noteWork()
	}
	return proceed
}

func (d *drainPlanner) closeNode() {
	earlier := cmp.Or(d.Status.Closing, &v1.Closing{})
	// The verdict may be older than our own opening of the node.
	isStale := earlier.Futile || earlier.ExcessSince != nil && d.Verdicts[d.Name].Excess
	if work := closing.WorkOf(d.Snapshot, d.check.Result, precheck.PolicyOf(d.Snapshot, d.Node, d.NodeDrain), d.Now); !isStale && (work.HasJobs || work.StopsGang || d.isEarly()) {
		d.Status.Closing = &v1.Closing{Since: new(d.timestamp()), Reopened: earlier.Reopened}
		d.checked = false
		d.runPrecheck()
	}
}

func (d *drainPlanner) openNode(forCapacity bool) {
	earlier := d.Status.Closing
	d.Status.Closing = &v1.Closing{Reopened: earlier.Reopened || forCapacity, ExcessSince: earlier.ExcessSince}
	if d.Status.Closing.ExcessSince == nil && !d.Status.Closing.Reopened {
		d.Status.Closing = nil
	}
}

func (d *drainPlanner) trackExcess(isExcess bool) {
	state := d.Status.Closing
	if !isExcess {
		state.ExcessSince = nil
		return
	}
	state.ExcessSince = cmp.Or(state.ExcessSince, new(d.timestamp()))
	until := state.ExcessSince.Add(excessDelay)
	if d.requeueAt(until); !d.Now.Before(until) {
		d.openNode(true)
	}
}

// noteWork records the jobs and gangs of a closed node. A job that has landed since tolerates the taint, or the taint was refused, and
// more would follow for ever.
func (d *drainPlanner) noteWork() {
	state := d.Status.Closing
	jobs, gangs := sets.New[string](), sets.New(state.Gangs...)
	for _, plan := range d.check.Remaining() {
		if gang := closing.GangOf(d.Snapshot, plan); gang != "" {
			gangs.Insert(gang)
		}
		if plan.State != v1.PodFinishing {
			continue
		}
		if jobs.Insert(findings.WorkloadName(plan.Pod)); plan.Pod.Started.After(state.Since.Add(landingTime)) {
			d.Status.Closing = &v1.Closing{Futile: true}
			return
		}
	}
	state.Jobs, state.Gangs = sets.List(jobs)[:min(jobs.Len(), jobsNamed)], sets.List(gangs)
}

// stopGangs evicts a closed node's part of each gang that another node's drain has just stopped. Those pods can do no more work, and
// while they stay the gang cannot start again.
func (d *drainPlanner) stopGangs() result {
	if !d.isClosed() || !d.stored.Status.Closing.IsClosed() {
		return proceed
	}
	for _, plan := range d.check.Pods {
		if plan.Pod.Gang() != "" && plan.Moves() && plan.Pod.Live() && d.hasStoppedGang(plan.Pod) {
			d.step.Members = append(d.step.Members, plan)
		}
	}
	return proceed
}

// hasStoppedGang is false for a pod of the gang's next run.
func (d *drainPlanner) hasStoppedGang(pod *cluster.Pod) bool {
	return slices.ContainsFunc(d.Snapshot.DrainsUnderWay(), func(other *v1.NodeDrain) bool {
		status := &other.Status
		isStillThere := func(member *cluster.Pod) bool { return member.Node == other.Spec.NodeName && member.Live() }
		return status.StartedAt != nil && status.Closing != nil && slices.Contains(status.Closing.Gangs, pod.Gang()) &&
			!pod.Started.After(status.StartedAt.Time) && !slices.ContainsFunc(d.Snapshot.PodsOfGang(pod.Gang()), isStillThere)
	})
}

// awaitJobsClosed is the wait of a closed node. It has progress Events, and it is its request that times out.
func (d *drainPlanner) awaitJobsClosed() {
	d.setReason(v1.ReasonWaitingForJobs, "Closed to new pods, and holds no slot. %s", wording.Waiting(precheck.Result{Pods: d.check.In(v1.PodFinishing)}))
	d.Status.Wait = &v1.Wait{Since: *d.Status.Closing.Since}
}

// mayGoWithoutSlot reports whether a cordoned node is to wait for its jobs without a slot.
func (d *drainPlanner) mayGoWithoutSlot() bool {
	isAsked := d.Verdicts[d.Name].StandAside || closing.StandsAside(d.NodeDrain)
	return d.Spec.Mode == v1.ModeRetire || isAsked && len(d.check.In(v1.PodFinishing)) > 0
}

// queueAfterJobs is for a drain that stood aside. No work on a host begins without a slot.
func (d *drainPlanner) queueAfterJobs() result {
	if !closing.StandsAside(d.NodeDrain) || !d.IsMaintenance() {
		return proceed
	}
	if d.runPrecheck(); len(d.check.In(v1.PodFinishing))+len(d.check.In(v1.PodWaitsForTeam)) > 0 {
		return proceed
	}
	d.keepCordon()
	d.enter(v1.PhaseQueued)
	d.Status.Baseline.AwaitedStep = true
	d.setReason(v1.ReasonPreChecking, "Its wait is over, so it is next for a slot.")
	return stop
}
