package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// maxAwaited bounds a CurrentWait.
const maxAwaited = 16

// awaited returns what a drain is waiting for, in a stable order. It is empty for a drain at rest.
func awaited(snapshot cluster.Snapshot, drain *v1.NodeDrain, check precheck.Result, isStarting bool, now time.Time) []v1.Awaited {
	status := &drain.Status
	if status.Slot == nil && (status.Phase == v1.PhaseDrained || status.Phase.Finished()) {
		return nil
	}
	var found []v1.Awaited
	switch status.Reason {
	case v1.ReasonWaitingForJobs:
		found = ofPods(check.In(v1.PodFinishing))
	case v1.ReasonEvicting, v1.ReasonBlocked, v1.ReasonUnconfirmed:
		found = ofPods(slowest(check.Remaining(), isStarting))
	case v1.ReasonNeedsDecision:
		found = ofPods(check.In(v1.PodNeedsDecision))
	case v1.ReasonWaitingForTeam:
		found = ofPolicies(snapshot, status.Teams, now)
	case v1.ReasonRecovering:
		leftAt := cmp.Or(status.DrainedAt, status.StartedAt, &drain.CreationTimestamp)
		for _, shortfall := range recovery.Shortfalls(snapshot, status.Baseline, now.Sub(leftAt.Time)) {
			found = append(found, v1.Awaited{Cause: v1.Cause(status.Reason), Subject: subjectOf(shortfall.Workload)})
		}
	default:
	}
	if len(found) == 0 {
		return []v1.Awaited{{Cause: v1.Cause(status.Reason)}}
	}
	slices.SortFunc(found, compare)
	found = slices.Compact(found)
	return found[:min(len(found), maxAwaited)]
}

// slowest leaves out the pods that only wait for other pods of the node, or for their turn. Those that are shutting down
// count only where nothing holds a pod: that is usually why a PDB is closed.
func slowest(plans []precheck.Plan, isStarting bool) []precheck.Plan {
	var held, stopping []precheck.Plan
	for _, plan := range plans {
		if isStarting && plan.State == v1.PodNext {
			// It is evicted in a moment, and the next write is some seconds away.
			plan.State = v1.PodShuttingDown
		}
		switch plan.State {
		case v1.PodNext, v1.PodWaitsForWave, v1.PodServesNode, v1.PodLeaderWaits, v1.PodMovesTogether:
		case v1.PodShuttingDown:
			stopping = append(stopping, plan)
		default:
			held = append(held, plan)
		}
	}
	if len(held) > 0 {
		return held
	}
	return stopping
}

func ofPods(plans []precheck.Plan) (found []v1.Awaited) {
	for _, plan := range plans {
		pod := plan.Pod
		subject := v1.Subject{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name}
		if owner := pod.Controller(); plan.State == v1.PodWaitsForBudget && len(plan.Budgets) > 0 {
			subject.Kind, subject.Name = v1.KindBudget, plan.Budgets[0].Name
		} else if owner.Name != "" {
			subject.Kind, subject.Name = owner.Kind, owner.Name
		}
		found = append(found, v1.Awaited{Cause: v1.Cause(plan.State), Subject: subject})
	}
	return found
}

func ofPolicies(snapshot cluster.Snapshot, wait *v1.TeamWait, now time.Time) (found []v1.Awaited) {
	for _, name := range cmp.Or(wait, &v1.TeamWait{}).Policies {
		if policy := snapshot.Policy(name); policy != nil {
			each := v1.Awaited{Cause: v1.Cause(v1.ReasonWaitingForTeam), Subject: v1.Subject{Kind: "DrainPolicy", Namespace: policy.Namespace, Name: policy.Name}}
			if freeze := calendar.OfPolicy(policy).At(now).Freeze; freeze != nil {
				each.Because = text.Plain(freeze.Reason)
			}
			found = append(found, each)
		}
	}
	return found
}

func subjectOf(moved v1.MovedWorkload) v1.Subject {
	return v1.Subject{Kind: moved.Kind, Namespace: moved.Namespace, Name: moved.Name}
}

func compare(a, b v1.Awaited) int {
	return cmp.Or(cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind),
		cmp.Compare(a.Because, b.Because))
}

// mainCause is the one with the most subjects.
func mainCause(all []v1.Awaited) (main v1.Cause) {
	counts := map[v1.Cause]int{}
	for _, each := range all {
		if counts[each.Cause]++; counts[each.Cause] > counts[main] {
			main = each.Cause
		}
	}
	return main
}
