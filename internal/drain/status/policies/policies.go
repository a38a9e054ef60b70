// Package policies works out each DrainPolicy's status. It is pure.
package policies

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Status is a policy with the status that it should have.
type Status struct {
	v1.DrainPolicyStatus
	Policy   *cluster.Policy
	InEffect bool
	// ChangesAt is when time alone may change the status, or zero.
	ChangesAt time.Time
}

// In returns the statuses of a namespace's policies, in order of name.
func In(snapshot cluster.Snapshot, namespace string, now time.Time) (statuses []Status) {
	all := snapshot.AllPoliciesIn(namespace)
	if len(all) == 0 {
		return nil
	}
	inEffect, pods := snapshot.PoliciesIn(namespace), slices.DeleteFunc(snapshot.PodsIn(namespace), func(pod *cluster.Pod) bool { return !pod.Live() })
	for _, policy := range all {
		status := Status{Policy: policy, InEffect: slices.Contains(inEffect, policy)}
		status.ObservedGeneration = policy.Generation
		if status.InEffect {
			status.describe(pods, now)
		} else {
			status.Message = fmt.Sprintf("Not in effect: only the first %d DrainPolicies of a namespace are, by name.", v1.MaxPolicies)
		}
		statuses = append(statuses, status)
	}
	return statuses
}

func (s *Status) describe(pods []*cluster.Pod, now time.Time) {
	for _, pod := range pods {
		if s.Policy.Selects(pod) {
			s.Pods++
		}
	}
	state := calendar.OfPolicy(s.Policy).At(now)
	s.ChangesAt, s.Message = state.Until, "Its pods may move now."
	if state.Closed {
		s.Message = "Its pods stay for now. " + state.Describe()
		// The API server would refuse a time with a longer year, and with it the whole status.
		if next := when.RoundUp(state.Until).UTC(); !state.Until.IsZero() && next.Year() <= 9999 {
			s.NextWindow = new(metav1.NewTime(next))
		}
	}
	if warmUp := s.Policy.WarmUp(); warmUp > 0 {
		s.Message += " A replacement counts once it has been Ready for " + text.Duration(warmUp) + "."
	}
	if s.Pods == 0 {
		s.Message = "It covers no pod."
	}
}
