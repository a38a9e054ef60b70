package requests

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// summarize sums up the drains. A finished request keeps its phase and counts, but its message goes on
// telling about a drain that still holds a slot.
func summarize(status *v1.DrainRequestStatus, request *v1.DrainRequest, drains []*v1.NodeDrain) {
	if !status.Phase.Finished() {
		count(status, request, drains)
	} else if len(drains) == 0 {
		// Deleting its NodeDrains does not change why it ended.
		return
	}
	status.Reason = v1.ReasonPreChecking
	status.Message = fmt.Sprintf("%d of %s done.", status.Succeeded, text.Count(status.Nodes, "node"))
	roll := RollOf(drains)
	if !roll.IsPlain() {
		if len(status.Targets) > 0 {
			// Some of its NodeDrains have yet to be created.
			roll.Pending += max(0, int(status.Nodes)-len(drains))
		}
		status.Message = text.Line(roll.String(), v1.MaxMessageLength)
	}
	if len(drains) == 0 {
		if status.Phase.Finished() {
			status.Reason = v1.ReasonCancelled
		}
		return
	}
	telling := slices.MinFunc(drains, func(a, b *v1.NodeDrain) int { return Interest(b) - Interest(a) })
	if telling.Status.Phase == "" {
		return
	}
	status.Reason = telling.Status.Reason
	switch {
	case status.Nodes == 1 && roll.NotUpdated == 0:
		status.Message = telling.Status.Message
	case Interest(telling) > 0:
		status.Message = text.Line(status.Message+" "+telling.Spec.NodeName+": "+telling.Status.Message, v1.MaxMessageLength)
	}
}

func count(status *v1.DrainRequestStatus, request *v1.DrainRequest, drains []*v1.NodeDrain) {
	status.Succeeded, status.Cancelled, status.Failed = 0, 0, 0
	// These were never created, or have been deleted.
	status.Cancelled = max(0, status.Nodes-int32(len(drains)+len(status.Targets)))
	started := status.Phase == v1.RequestInProgress
	for _, drain := range drains {
		started = started || drain.Status.StartedAt != nil || drain.Status.Slot != nil
		switch phase := drain.Status.Phase; {
		case phase == v1.PhaseFailed:
			status.Failed++
		case phase.Finished() && drain.Status.HasHooksLeft():
			// That may yet fail.
		case phase == v1.PhaseCancelled:
			status.Cancelled++
		case phase == v1.PhaseCompleted:
			status.Succeeded++
		case request.Spec.Mode != v1.ModeMaintain && !isCancelled(request) && (phase == v1.PhaseDrained || phase == v1.PhaseReturning):
			status.Succeeded++
		}
	}

	switch {
	case status.Succeeded+status.Cancelled+status.Failed >= status.Nodes:
		status.Phase, status.Targets = ending(status), nil
	case started:
		status.Phase = v1.RequestInProgress
	default:
		status.Phase = v1.RequestPending
	}
}

func ending(status *v1.DrainRequestStatus) v1.RequestPhase {
	switch {
	case status.Failed > 0:
		return v1.RequestFailed
	case status.Cancelled > 0:
		return v1.RequestCancelled
	default:
		return v1.RequestSucceeded
	}
}

// Interest is how well a drain explains where its request or its pool stands. At 0 it explains nothing.
func Interest(drain *v1.NodeDrain) int {
	switch status := drain.Status; {
	case status.Phase == v1.PhaseFailed && !status.Acknowledged:
		return 8
	case IsDegraded(drain):
		return 7
	case status.Slot != nil:
		return 6
	case status.Phase == v1.PhaseQueued && status.Wait != nil:
		return 5
	case status.Phase == v1.PhaseQueued && (reasons.Of(status.Reason).StopsQueue || reasons.Of(status.Reason).NeedsPerson):
		// Only the front of a long queue gives such a reason.
		return 4
	case status.Phase == v1.PhaseQueued, status.Phase == v1.PhaseDraining:
		return 3
	case status.Phase == v1.PhaseFailed:
		return 2
	case status.Phase == v1.PhaseCancelled:
		return 1
	default:
		return 0
	}
}

// IsDegraded reports whether a drain's Degraded condition is True.
func IsDegraded(drain *v1.NodeDrain) bool {
	return meta.IsStatusConditionTrue(drain.Status.Conditions, v1.ConditionDegraded)
}

func setConditions(status *v1.DrainRequestStatus, request *v1.DrainRequest, drains []*v1.NodeDrain, trouble error, overdueJobs string, now metav1.Time) {
	progressing := metav1.Condition{Type: v1.ConditionProgressing, Status: metav1.ConditionTrue, Reason: string(status.Phase)}
	if status.Phase.Finished() {
		progressing.Status = metav1.ConditionFalse
	}
	degraded := metav1.Condition{Type: v1.ConditionDegraded, Status: metav1.ConditionFalse, Reason: string(v1.ReasonAsExpected)}
	if i := slices.IndexFunc(drains, IsDegraded); i >= 0 {
		degraded = *meta.FindStatusCondition(drains[i].Status.Conditions, v1.ConditionDegraded)
		degraded.Message = drains[i].Spec.NodeName + ": " + degraded.Message
	} else if overdueJobs != "" {
		degraded.Status, degraded.Reason, degraded.Message = metav1.ConditionTrue, string(v1.ReasonWaitingForJobs), overdueJobs
	} else if trouble != nil {
		status.Reason, status.Message = v1.ReasonError, text.Sentence(text.Line(trouble.Error(), v1.MaxMessageLength))
		degraded.Status, degraded.Reason, degraded.Message = metav1.ConditionTrue, string(v1.ReasonError), status.Message
	}
	for _, condition := range append([]metav1.Condition{progressing, degraded, drainedCondition(status, drains)}, readinessOf(status, request, degraded).Conditions()...) {
		condition.ObservedGeneration, condition.LastTransitionTime = status.ObservedGeneration, now
		meta.SetStatusCondition(&status.Conditions, condition)
	}
}

// drainedCondition is what to wait for before a rack's power is cut. A node that was cancelled or has returned makes it False.
func drainedCondition(status *v1.DrainRequestStatus, drains []*v1.NodeDrain) metav1.Condition {
	isInService := func(drain *v1.NodeDrain) bool {
		return !meta.IsStatusConditionTrue(drain.Status.Conditions, v1.ConditionDrained)
	}
	if len(drains) == 0 || len(drains) < int(status.Nodes) || slices.ContainsFunc(drains, isInService) {
		return metav1.Condition{Type: v1.ConditionDrained, Status: metav1.ConditionFalse, Reason: string(status.Phase)}
	}
	return metav1.Condition{Type: v1.ConditionDrained, Status: metav1.ConditionTrue, Reason: string(v1.PhaseDrained)}
}
