// Package closing is about nodes that wait for their jobs without a slot. It is pure.
//
// A drain that holds its slot while a job runs makes the waits of all nodes add up, since the others take new jobs meanwhile. So where
// nodes compete for slots, those with jobs are closed to new pods in the queue, and each gets a slot once it is free. This package
// measures a node. admission/closing.go chooses the nodes, and lifecycle/closing.go closes them.
//
// A node is closed by a taint, and takes no slot for it. A cordon would count as an outage, here and for other tools. The ledger
// does not bound closed nodes, because a closing can be taken back at no cost to any pod.
package closing

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Work is what closing a node ahead depends on. The zero Work is that of a node with no job and no gang.
type Work struct {
	// HasJobs means that some pod is left to finish. With OnlyJobs, the drain has nothing else to do.
	HasJobs, OnlyJobs bool
	// EndsBy is when the last job will have ended, or zero if that is not known.
	EndsBy time.Time
	// LongAt is when the wait counts as a long one, for which no other domain waits.
	LongAt time.Time
	// Gangs are those that have a pod here and another elsewhere. StopsGang means that the drain evicts such a pod.
	Gangs     []string
	StopsGang bool
}

// patience is how long a job is given before its node lets other domains close theirs. The pool's timeout applies if that is shorter.
const patience = time.Hour

// WorkOf reads a pre-check. A node with a blocker or a question has none, since it would be idle for as long as that lasts.
func WorkOf(snapshot cluster.Snapshot, result precheck.Result, policy precheck.Policy, now time.Time) (work Work) {
	if len(result.Obstacles()) > 0 {
		return work
	}
	limit, isKnown := min(patience, cmp.Or(policy.Pool.WaitTimeout(&cmp.Or(policy.Request, &v1.DrainRequest{}).Spec), patience)), true
	for _, plan := range result.In(v1.PodFinishing) {
		// One that has run for long is likely to go on for as long again.
		longAt := cmp.Or(plan.Pod.Started, now).Add(limit)
		if plan.Until.Sub(now) > limit {
			longAt = cmp.Or(plan.Pod.Started, now)
		}
		isKnown = isKnown && !plan.Until.IsZero()
		work.HasJobs, work.EndsBy, work.LongAt = true, when.Latest(work.EndsBy, plan.Until), when.Earliest(work.LongAt, longAt)
	}
	if !isKnown {
		work.EndsBy = when.Never
	}
	work.OnlyJobs = work.HasJobs && !slices.ContainsFunc(result.Pods, precheck.Plan.NeedsSlot)
	for _, plan := range result.Pods {
		if gang := GangOf(snapshot, plan); gang != "" {
			work.Gangs, work.StopsGang = sets.List(sets.New(work.Gangs...).Insert(gang)), work.StopsGang || plan.Moves()
		}
	}
	return work
}

// GangOf returns the gang of a pod that has yet to leave, if that has a pod on another node too. Otherwise it is empty.
func GangOf(snapshot cluster.Snapshot, plan precheck.Plan) string {
	pod := plan.Pod
	isElsewhere := func(other *cluster.Pod) bool { return other.Live() && other.Node != "" && other.Node != pod.Node }
	if pod.Gang() == "" || !pod.Live() || !plan.Leaves() || !slices.ContainsFunc(snapshot.PodsOfGang(pod.Gang()), isElsewhere) {
		return ""
	}
	return pod.Gang()
}

// Overlap reports whether two lists have a gang in common.
func Overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(gang string) bool { return slices.Contains(b, gang) })
}

// StandsAside is true of a drain that has cordoned its node, and has given up its slot while jobs finish. That lasts until it has one again.
func StandsAside(drain *v1.NodeDrain) bool {
	status := &drain.Status
	return drain.Spec.Mode != v1.ModeRetire && model.NeedsCordon(drain) && status.Slot == nil && status.DrainedAt == nil
}

// AwaitsJobs is true of a queued drain whose node is closed, and has jobs left.
func AwaitsJobs(drain *v1.NodeDrain) bool {
	return drain.Status.Phase == v1.PhaseQueued && drain.Status.Closing.IsClosed() && len(drain.Status.Closing.Jobs) > 0
}

// shortestJob is the least that RoundLength returns.
const shortestJob = 10 * time.Second

// RoundLength returns the next of a few lengths above a job's, each a quarter longer than the last. That leaves a margin, and bounds
// the writes for a job that goes on.
func RoundLength(ran time.Duration) time.Duration {
	length := shortestJob
	for length <= min(ran, 365*24*time.Hour) {
		length += (length / 4).Truncate(time.Second)
	}
	return length
}
