package recovery

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// FirstFailure says which moved workload's replacements will not come by waiting: a pod cannot start or keeps crashing, or the
// API server refuses to create one. It is empty if every workload that a drain has moved since it started may yet recover.
func FirstFailure(snapshot cluster.Snapshot, baseline *v1.Baseline, started time.Time) string {
	for _, moved := range baseline.Workloads {
		if failure := failureOf(snapshot, moved, started); failure != "" {
			return failure
		}
	}
	return ""
}

func failureOf(snapshot cluster.Snapshot, moved v1.MovedWorkload, started time.Time) string {
	var failing *cluster.Pod
	// hopeful are the pods that are Ready or may become so, and existing those that still count against a quota.
	var hopeful, existing int32
	for _, pod := range snapshot.PodsOf(moved.UID) {
		isMoved := slices.Contains(moved.Pods, pod.UID)
		isNew := !isMoved && (pod.Started.IsZero() || !pod.Started.Before(started))
		if !pod.Finished() {
			existing++
		}
		switch {
		case !pod.Live(), isMoved && pod.Owner.Kind == "Deployment":
			// A surged pod is Ready, and waits for its replacement all the same.
		case isNew && pod.Failing() && !awaitsAnotherDrain(snapshot, pod):
			failing = cmp.Or(failing, pod)
		case isNew || pod.Ready:
			hopeful++
		}
	}
	wanted := Wanted(snapshot, moved)
	switch {
	case hopeful >= min(moved.Ready, wanted):
		return ""
	case failing != nil:
		return "a replacement in " + nameOf(moved) + " fails: " + NotReadyMessage(failing)
	case existing >= wanted:
		return ""
	}
	if refusal := refusalOf(snapshot, moved, started); refusal != "" {
		return nameOf(moved) + " cannot create a replacement: " + text.Line(refusal, 350)
	}
	return ""
}

func refusalOf(snapshot cluster.Snapshot, moved v1.MovedWorkload, started time.Time) string {
	for _, controller := range append(snapshot.ReplicaSetsOf(moved.UID), snapshot.Workload(moved.UID)) {
		if controller != nil && controller.Failure != "" {
			return controller.Failure
		}
	}
	if refusal := snapshot.LastRefusalOf(moved.UID); refusal != nil && !refusal.At.Before(started) && !isOver(snapshot, refusal, moved) {
		return refusal.Message
	}
	return ""
}

// isOver is needed because an Event stays after its cause has gone. A StatefulSet that waits for an earlier pod is not even trying.
func isOver(snapshot cluster.Snapshot, refusal *cluster.Refusal, moved v1.MovedWorkload) bool {
	set := snapshot.Workload(moved.UID)
	return slices.ContainsFunc(snapshot.PodsOf(moved.UID), func(pod *cluster.Pod) bool {
		return pod.Live() && (pod.Started.After(refusal.At) || set != nil && set.Ordered && !pod.Ready)
	})
}
