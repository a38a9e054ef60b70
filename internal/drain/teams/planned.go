package teams

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// planned gives the earliest time of a drain that waits for its notBefore or its pool's window. The owners of jobs hear only of the former:
// the node is closed ahead of it, and someone is counting on that time.
func planned(snapshot cluster.Snapshot, step lifecycle.Step, now time.Time) []events.Shared {
	if step.Request == nil {
		return nil
	}
	pool, earliest := snapshot.Pools().NamedOrDefault(step.Next.Status.Pool), when.Latest(now, step.Request.StartsAt())
	isScheduled := earliest.After(now)
	if state := calendar.OfPool(pool).At(earliest); state.Closed && !pool.StartsAtOnce(step.Request, earliest) {
		earliest = when.Earliest(state.Until, pool.RushAt(step.Request, now))
	}
	// A drain far back in its queue names the window even while its pool is paused or halted.
	if !earliest.After(now) || !isScheduled && (pool.Spec.Paused || pool.Status.HaltedBy != "") {
		return nil
	}
	topic := earliest.UTC().String()
	if isScheduled {
		// It may have been moved back to a time that was announced before.
		topic += fmt.Sprint(step.Request.UID, step.Request.Generation)
	}
	plans := slices.DeleteFunc(step.Check.Remaining(), func(plan precheck.Plan) bool { return plan.Action == v1.ActionWait && !isScheduled })
	return forOwners(snapshot, plans, topic, func(plan precheck.Plan) events.Event {
		return events.ForDrain(step.Next, &step.Check, v1.EventMaintenancePlanned, wording.MaintenancePlanned(step.Next, step.Request, plan, earliest))
	})
}

// calledOff is for a drain that has just been cancelled before its notBefore.
func calledOff(snapshot cluster.Snapshot, step lifecycle.Step, now time.Time) []events.Shared {
	node := snapshot.NodeOf(step.Drain)
	if node == nil {
		return nil
	}
	check, topic := precheck.Check(snapshot, node, precheck.PolicyOf(snapshot, node, step.Drain), now), step.Drain.Name
	isWhole := step.Request == nil || step.Request.Spec.Cancel || step.Request.DeletionTimestamp != nil
	if isWhole {
		topic = step.Drain.Spec.Request
	}
	return forOwners(snapshot, check.Remaining(), topic, func(precheck.Plan) events.Event {
		return events.ForDrain(step.Next, nil, v1.EventMaintenanceCancelled, wording.MaintenanceCancelled(step.Next, isWhole))
	})
}

// forOwners has one Event for each workload of some pods.
func forOwners(snapshot cluster.Snapshot, plans []precheck.Plan, topic string, eventOf func(precheck.Plan) events.Event) (due []events.Shared) {
	seen := sets.New[types.UID]()
	for _, plan := range plans {
		if workload := workloadOf(snapshot, plan.Pod); plan.Pod.Live() && !seen.Has(workload.UID) {
			seen.Insert(workload.UID)
			due = append(due, events.Shared{About: workload, Event: eventOf(plan), Topic: topic, Every: eventLifetime})
		}
	}
	return due
}

// heldByPolicies tells each policy that holds a drain when it will no longer do so.
func heldByPolicies(step lifecycle.Step) (due []events.Shared) {
	for _, closed := range step.Teams.Closed {
		due = append(due, events.Shared{
			About: corev1.ObjectReference{APIVersion: v1.GroupVersion.String(), Kind: "DrainPolicy", Namespace: closed.Namespace, Name: closed.Name, UID: closed.UID},
			Event: events.ForDrain(step.Next, nil, v1.EventHoldingDrain, wording.PolicyHoldsDrain(step.Next, step.Request, step.Teams.EndsAt)),
			// The nodes of one roll are first held within moments of each other.
			Topic: step.Teams.EndsAt.Truncate(time.Minute).String(), Every: eventLifetime,
		})
	}
	return due
}
