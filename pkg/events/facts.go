package events

import (
	"maps"
	"strconv"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// about returns an Event about a drain. It counts pods by the last report, for want of a fresh pre-check.
func about(drain *v1.NodeDrain, reason string, sentences ...string) Event {
	e := event(reason, sentences...)
	e.Annotations = map[string]string{
		v1.PoolAnnotation:    drain.Status.Pool,
		v1.DomainAnnotation:  drain.Status.Domain,
		v1.RequestAnnotation: drain.Spec.Request,
		v1.DrainAnnotation:   drain.Name,
		v1.ModeAnnotation:    string(drain.Spec.Mode),
	}
	maps.DeleteFunc(e.Annotations, func(_, value string) bool { return value == "" })
	if report := drain.Status.Report; report != nil && isEmptying(drain) {
		return e.remaining(int(report.Remaining.Count))
	}
	return e
}

// isEmptying is false once a drained node is released: the pods on it then have no need to leave.
func isEmptying(drain *v1.NodeDrain) bool {
	status := drain.Status
	return status.Phase != v1.PhaseReturning && (!status.Phase.Finished() || status.DrainedAt == nil)
}

func (e Event) remaining(pods int) Event {
	e.Annotations[v1.PodsRemainingAnnotation] = strconv.Itoa(pods)
	return e
}
