// Package history keeps the record of a drain: its phases, what moved, and where the time went. It is pure, and is asked
// only when a status is about to be written anyway.
package history

import (
	"cmp"
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

const (
	maxStretches = 32
	maxWaits     = 32
	maxMoved     = 256
	maxPods      = 16
)

// Input is a change to a drain's status that is about to be written.
type Input struct {
	Snapshot      cluster.Snapshot
	Before, After *v1.NodeDrain
	Check         precheck.Result
	// Deleted are the pods that have been deleted since the last write.
	Deleted []v1.PodEntry
	Now     time.Time
}

// Next returns the history to write with a change.
func Next(in Input) *v1.History {
	history, status := cmp.Or(in.Before.Status.History.DeepCopy(), &v1.History{}), &in.After.Status
	now := metav1.NewTime(in.Now.Truncate(time.Second))
	if history.Current != nil && now.Before(&history.Current.Since) {
		// The last leader's clock was ahead of ours.
		now = history.Current.Since
	}
	waitsFor := awaited(in.Snapshot, in.After, in.Check, in.Before.Status.Phase != status.Phase, in.Now)
	if history.Current == nil || !slices.Equal(history.Current.For, waitsFor) {
		history.Waits, history.Current = bounded(Totals(history, now.Time)), nil
		if len(waitsFor) > 0 {
			history.Current = &v1.CurrentWait{Since: now, For: waitsFor}
		}
	}
	history.Timeline = extend(history.Timeline, v1.Stretch{Since: now, Phase: status.Phase, Cause: mainCause(waitsFor)})
	history.Moved = moved(in, history.Moved)
	if exceptions := status.Exceptions; exceptions != nil {
		history.Exceptions = &v1.PodList{Count: exceptions.Count, Pods: exceptions.Pods[:min(len(exceptions.Pods), maxPods)]}
	}
	if len(in.Deleted) > 0 {
		deleted := cmp.Or(history.Deleted, &v1.PodList{})
		pods := slices.Concat(deleted.Pods, in.Deleted)
		history.Deleted = &v1.PodList{Count: deleted.Count + int32(len(in.Deleted)), Pods: pods[:min(len(pods), maxPods)]}
	}
	return history
}

// Shares divides a stretch of a wait among the things that it is for.
func Shares(wait *v1.CurrentWait, length time.Duration) (shares []v1.WaitTotal) {
	if wait == nil || length <= 0 {
		return nil
	}
	for _, each := range wait.For {
		shares = append(shares, v1.WaitTotal{Awaited: each, Milliseconds: length.Milliseconds() / int64(len(wait.For))})
	}
	return shares
}

// Totals returns where a drain's time has gone, its current wait included.
func Totals(history *v1.History, now time.Time) []v1.WaitTotal {
	if history.Current == nil {
		return history.Waits
	}
	return sum(slices.Concat(history.Waits, Shares(history.Current, now.Sub(history.Current.Since.Time))))
}

// sum adds up the times that were spent on the same thing, and puts the longest first.
func sum(waits []v1.WaitTotal) (sums []v1.WaitTotal) {
	totals := map[v1.Awaited]int64{}
	for _, wait := range waits {
		totals[wait.Awaited] += wait.Milliseconds
	}
	for each, total := range totals {
		sums = append(sums, v1.WaitTotal{Awaited: each, Milliseconds: total})
	}
	slices.SortFunc(sums, func(a, b v1.WaitTotal) int {
		return cmp.Or(cmp.Compare(b.Milliseconds, a.Milliseconds), compare(a.Awaited, b.Awaited))
	})
	return sums
}

// bounded keeps the list to maxWaits by dropping the subjects of the shortest waits. Those then merge by cause, so no time is lost.
func bounded(waits []v1.WaitTotal) []v1.WaitTotal {
	for len(waits) > maxWaits {
		last := len(waits) - 1
		for last >= 0 && waits[last].Kind == "" {
			last--
		}
		if last < 0 {
			break
		}
		waits[last].Subject, waits[last].Because = v1.Subject{}, ""
		waits = sum(waits)
	}
	return waits
}

func extend(timeline []v1.Stretch, next v1.Stretch) []v1.Stretch {
	if last := len(timeline) - 1; last >= 0 && timeline[last].Phase == next.Phase && timeline[last].Since.Equal(&next.Since) {
		timeline = timeline[:last]
	}
	if timeline = append(timeline, next); len(timeline) > maxStretches {
		drop := leastTelling(timeline)
		timeline = slices.Delete(timeline, drop, drop+1)
	}
	return slices.CompactFunc(timeline, func(a, b v1.Stretch) bool { return a.Phase == b.Phase && a.Cause == b.Cause })
}

// leastTelling picks the shortest stretch that begins no phase. Only a drain that keeps changing phase loses one that does.
func leastTelling(timeline []v1.Stretch) int {
	drop, shortest := len(timeline)/2, time.Duration(math.MaxInt64)
	for i := 1; i < len(timeline)-1; i++ {
		if length := timeline[i+1].Since.Sub(timeline[i].Since.Time); timeline[i].Phase == timeline[i-1].Phase && length < shortest {
			drop, shortest = i, length
		}
	}
	return drop
}

// moved counts the pods that have left by comparing the baseline with the node, so a crash loses no count. For the write that
// drops the baseline, it takes the one from before.
func moved(in Input, known []v1.MovedPods) []v1.MovedPods {
	baseline := cmp.Or(in.After.Status.Baseline, in.Before.Status.Baseline)
	if baseline == nil || in.Before.Status.Phase != v1.PhaseDraining {
		return known
	}
	staying := sets.New[types.UID]()
	for _, pod := range in.Snapshot.PodsOn(in.After.Spec.NodeName) {
		if !pod.Terminating {
			staying.Insert(pod.UID)
		}
	}
	for _, workload := range baseline.Workloads {
		left, subject := int32(sets.New(workload.Pods...).Difference(staying).Len()), subjectOf(workload)
		if i := slices.IndexFunc(known, func(each v1.MovedPods) bool { return each.Subject == subject }); i >= 0 {
			known[i].Pods = max(known[i].Pods, left)
		} else if left > 0 && len(known) < maxMoved {
			known = append(known, v1.MovedPods{Subject: subject, Pods: left})
		}
	}
	return known
}
