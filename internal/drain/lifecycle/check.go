package lifecycle

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// check makes the pre-check afresh, with all that only the coordinator knows. It leaves those notes in
// the status, so that the agent comes to the same result.
func (s *stepper) check() {
	if s.checked {
		return
	}
	policy := precheck.Policy{Pool: s.pool, Request: s.Request}
	if s.status.StartedAt != nil {
		policy.CordonedAt = s.status.StartedAt.Time
	}
	var leaderNote []v1.PodNote
	peerIsReady := false
	if baseline := s.status.Baseline; baseline != nil {
		leaderNote, peerIsReady = s.leaderNote()
		policy.Moved = baseline.Workloads
		policy.Notes = slices.Concat(leaderNote, s.Attempts[s.Drain.Name].Denials, recovery.Arrivals(s.View, s.node, baseline))
	}
	s.Check = precheck.Check(s.View, s.node, policy, s.Now)
	if remaining := s.Check.Remaining(); peerIsReady && len(remaining) == 1 && remaining[0].State == v1.PodLeaderWaits {
		policy.Notes = policy.Notes[len(leaderNote):]
		s.Check = precheck.Check(s.View, s.node, policy, s.Now)
	}
	if notes := s.precautions(); len(notes) > 0 {
		policy.Notes = append(policy.Notes, notes...)
		s.Check = precheck.Check(s.View, s.node, policy, s.Now)
	}
	s.status.Notes, s.checked = slices.Concat(policy.Notes, s.Check.JobNotes()), true
	s.wakeAt(s.Check.ChangesAt)
}

// leaderNote holds back the pod in which this very code runs.
func (s *stepper) leaderNote() (note []v1.PodNote, peerIsReady bool) {
	// An exception that Drained was reported with stays one, whoever leads now.
	for _, earlier := range s.Drain.Status.Notes {
		if earlier.State == v1.PodLeaderStays && s.status.DrainedAt != nil {
			return []v1.PodNote{earlier}, false
		}
	}
	leader := s.View.Pod(s.Leader.Pod.Namespace, s.Leader.Pod.Name)
	if leader == nil || leader.Node != s.node.Name {
		return nil, false
	}

	workload := s.View.WorkloadOf(leader)
	wanted, _ := s.View.Wanted(workload)
	possible := wanted > 1 && slices.ContainsFunc(s.View.Nodes(), func(node *cluster.Node) bool {
		return node.Name != s.node.Name && node.Ready && !node.Cordoned
	})
	for _, peer := range s.View.PodsOf(workload.UID) {
		peerIsReady = peerIsReady || peer.Serving() && peer.Node != s.node.Name
		possible = possible && (!peer.Live() || !peer.Unschedulable)
	}
	if peerIsReady || possible {
		return []v1.PodNote{{UID: leader.UID, State: v1.PodLeaderWaits}}, peerIsReady
	}
	return []v1.PodNote{{UID: leader.UID, State: v1.PodLeaderStays}}, false
}

// remaining returns the pods that keep the node from being drained.
func (s *stepper) remaining() []precheck.Plan {
	return slices.DeleteFunc(s.Check.Remaining(), func(plan precheck.Plan) bool {
		return s.spec.AcceptUnconfirmed && plan.State == v1.PodUnconfirmed
	})
}
