// Package evict chooses which pods go now, and removes them. Choosing is pure. It follows each budget's
// status instead of polling the Eviction API, so a pod goes as soon as its budget allows, and is seldom
// refused.
//
// Evictions follow each PDB's status, not a retry timer. They carry the pod's UID, and client-go's own retries are off.
package evict

import (
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Removal is one pod to remove.
type Removal struct {
	Pod *cluster.Pod
	// Delete bypasses the pod's budget. Otherwise the pod is evicted.
	Delete bool
	// Forced marks a Delete of a pod that would have been evicted: at the timeout, or past its budget at its last moment.
	Forced bool
	// OutOfTime marks a pod at its last moment, which no rate limit may hold up.
	OutOfTime bool
	// Late marks a pod whose wait would come off its grace period.
	Late bool
	// Shortens marks a Delete of a pod that is terminating already. It only cuts the grace period, and passes no budget.
	Shortens bool
	// Budgets are those that an eviction has to pass.
	Budgets []*cluster.Budget
	// GracePeriodSeconds replaces the pod's own, unless it is nil.
	GracePeriodSeconds *int64
}

// Batch is what to remove now.
type Batch struct {
	// Removals begin with the pods that were asked longest ago, so that a caller may take just the first few. A rate limit
	// should not hold up those that are Late.
	Removals []Removal
	// OutOfTime are the pods at their last moment, and those whose shutdown would outlast their node. They are not among Removals.
	OutOfTime []Removal
	// Advances means that some removal is expected to be accepted. The others repeat a refusal, or ask a closed budget.
	Advances bool
	// RequeueAt is when to choose again even if nothing changes, or zero.
	RequeueAt time.Time
}

// Select chooses from the plans. force is for a caller that keeps a timeout of its own, and says that it has passed.
func Select(plans []precheck.Plan, history *History, force bool, now time.Time) Batch {
	s := selection{history: history, now: now, taken: map[*cluster.Budget]int32{}}
	var budgets []*cluster.Budget
	waiting := map[*cluster.Budget][]precheck.Plan{}
	for _, plan := range plans {
		if plan.NeedsSecondDelete() {
			s.shorten(plan)
			continue
		}
		if plan.OutOfTime {
			s.atLastMoment(plan)
			continue
		}
		if force {
			plan = plan.PastTimeout()
		}
		if !isDue(plan) || !s.reached(history.retryAt(plan.Pod, plan.Forced)) {
			continue
		}
		if plan.Action == v1.ActionDelete || len(plan.Budgets) == 0 {
			s.batch.Removals = append(s.batch.Removals, Removal{
				Pod: plan.Pod, Delete: plan.Action == v1.ActionDelete, Forced: plan.Forced, Late: plan.Late,
				GracePeriodSeconds: plan.GracePeriodSeconds,
			})
			continue
		}
		budget := plan.Budgets[0]
		if waiting[budget] == nil {
			budgets = append(budgets, budget)
		}
		waiting[budget] = append(waiting[budget], plan)
	}
	for _, budget := range budgets {
		s.under(budget, waiting[budget])
	}
	slices.SortStableFunc(s.batch.Removals, func(a, b Removal) int { return history.askedAt(a.Pod).Compare(history.askedAt(b.Pod)) })
	s.batch.Advances = slices.ContainsFunc(s.batch.Removals, func(removal Removal) bool { return history.expectsSuccess(removal, now) })
	return s.batch
}

func isDue(plan precheck.Plan) bool { return plan.IsImminent() || plan.State == v1.PodWaitsForBudget }

type selection struct {
	history *History
	now     time.Time
	batch   Batch
	// taken counts, by budget, the evictions of pods at their last moment.
	taken map[*cluster.Budget]int32
}

// reached reports whether the time has come, and otherwise asks to be called again then.
func (s *selection) reached(at time.Time) bool {
	if !at.After(s.now) {
		return true
	}
	s.batch.RequeueAt = when.Earliest(s.batch.RequeueAt, at)
	return false
}

// atLastMoment deletes a pod. One whose budget allows it gets a single eviction first, so that a Warning means that a
// budget was really passed.
func (s *selection) atLastMoment(plan precheck.Plan) {
	if plan.State != v1.PodNext || !s.reached(s.history.lastChanceAt(plan.Pod)) {
		return
	}
	removal := Removal{Pod: plan.Pod, Delete: true, OutOfTime: true, GracePeriodSeconds: plan.GracePeriodSeconds}
	if plan.Action == v1.ActionEvict && len(plan.Budgets) > 0 {
		budget := plan.Budgets[0]
		allowed, _ := s.history.disruptionsAllowed(budget, s.now)
		if removal.Forced = len(plan.Budgets) > 1 || allowed <= s.taken[budget] || s.history.pods[plan.Pod.UID].OutOfTime; !removal.Forced {
			removal.Delete, removal.Budgets = false, plan.Budgets
			s.taken[budget]++
		}
	}
	// Only an eviction marks a pod as a DisruptionTarget, which its Job may need in order to try again.
	if plan.Action == v1.ActionEvict && len(plan.Budgets) == 0 && plan.Pod.RunsToCompletion {
		removal.Delete = s.history.pods[plan.Pod.UID].OutOfTime
	}
	s.batch.OutOfTime = append(s.batch.OutOfTime, removal)
}

// shorten deletes a terminating pod again, with less grace.
func (s *selection) shorten(plan precheck.Plan) {
	if s.reached(s.history.shortenAt(plan)) {
		s.batch.OutOfTime = append(s.batch.OutOfTime, Removal{
			Pod: plan.Pod, Delete: true, Shortens: true, OutOfTime: true, GracePeriodSeconds: plan.GracePeriodSeconds,
		})
	}
}

// under chooses among the pods of one budget.
func (s *selection) under(budget *cluster.Budget, plans []precheck.Plan) {
	// Pods take turns, so that one which is always refused does not stand in front of the others.
	slices.SortStableFunc(plans, func(a, b precheck.Plan) int {
		return s.history.askedAt(a.Pod).Compare(s.history.askedAt(b.Pod))
	})
	allowed, trustStatusAt := s.history.disruptionsAllowed(budget, s.now)
	s.reached(trustStatusAt)

	asked := false
	for _, plan := range plans {
		// A pod that ran into an error does not wait for its budget or its turn, or the error would seem to last.
		if allowed > 0 && len(plan.Budgets) == 1 || s.history.hasFailed(plan.Pod) {
			s.evict(plan)
			allowed--
			asked = true
		}
	}
	// Some operators move a pod only when they see a request to evict it, so a closed budget is still
	// asked now and then.
	if !asked && s.reached(s.history.probeAt(budget, s.now)) {
		s.evict(plans[0])
	}
}

func (s *selection) evict(plan precheck.Plan) {
	s.batch.Removals = append(s.batch.Removals, Removal{
		Pod: plan.Pod, Budgets: plan.Budgets, Late: plan.Late, GracePeriodSeconds: plan.GracePeriodSeconds,
	})
}
