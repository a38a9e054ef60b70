package progress

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Standing is whether a request is worth waiting for.
type Standing int

// The standings.
const (
	// Going means that time will move the request on.
	Going Standing = iota
	// Finished means that its phase is final.
	Finished
	// Stuck means that none of its nodes can go on until a person acts.
	Stuck
	// Degraded means that a node is past its timeout or keeps failing.
	Degraded
)

// StandingOf judges a request.
func StandingOf(request *v1.DrainRequest, drains []*v1.NodeDrain) Standing {
	switch {
	case request.Status.Phase.Finished():
		return Finished
	case request.Spec.Cancel:
		return Going
	case slices.ContainsFunc(drains, IsDegraded):
		return Degraded
	case len(request.Status.Targets) == 0 && slices.ContainsFunc(drains, needsPerson) && !slices.ContainsFunc(drains, goesOn):
		return Stuck
	default:
		return Going
	}
}

// IsDegraded reports whether a drain's Degraded condition is True.
func IsDegraded(drain *v1.NodeDrain) bool {
	return meta.IsStatusConditionTrue(drain.Status.Conditions, v1.ConditionDegraded)
}

func needsPerson(drain *v1.NodeDrain) bool {
	return drain.Status.Reason == v1.ReasonNeedsDecision || drain.Status.Reason == v1.ReasonHalted
}

func goesOn(drain *v1.NodeDrain) bool {
	atItsEnd := drain.Status.Phase.Finished() || drain.Spec.Mode != v1.ModeMaintain && drain.Status.Phase == v1.PhaseDrained
	return !atItsEnd && !needsPerson(drain)
}
