package lifecycle

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/holds"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// runPrecheck makes the pre-check again, with all that only the coordinator knows. It leaves those notes in
// the status, so that the agent comes to the same result.
func (d *drainPlanner) runPrecheck() {
	if d.checked {
		return
	}
	policy := precheck.PolicyOf(d.Snapshot, d.node, d.Next)
	policy.Notes = nil
	var leaderNote []v1.PodNote
	peerIsReady := false
	if baseline := d.status.Baseline; baseline != nil {
		leaderNote, peerIsReady = d.leaderNote()
		policy.Notes = slices.Concat(leaderNote, d.Attempts[d.Drain.Name].Denials, recovery.Arrivals(d.Snapshot, d.node, baseline))
	}
	d.Check = precheck.Check(d.Snapshot, d.node, policy, d.Now)
	if remaining := d.Check.Remaining(); peerIsReady && (len(remaining) == 1 && remaining[0].State == v1.PodLeaderWaits || d.spec.CompleteBy != nil) {
		// On a node that is being lost the leader goes early, so that its peer is at work by the pods' last moments.
		policy.Notes = policy.Notes[len(leaderNote):]
		d.Check = precheck.Check(d.Snapshot, d.node, policy, d.Now)
	}
	// A hold can free the pods of a later wave, so each kind of hold sees the plans that the ones before it have left.
	for _, hold := range []func() []v1.PodNote{d.holdForOrder, d.planPrecautions, d.holdForOrder} {
		if notes := holds.Merge(policy.Notes, hold()); !slices.Equal(notes, policy.Notes) {
			policy.Notes = notes
			d.Check = precheck.Check(d.Snapshot, d.node, policy, d.Now)
		}
	}
	d.status.Notes, d.checked = slices.Concat(policy.Notes, d.Check.JobNotes()), true
	d.requeueAt(d.Check.ChangesAt)
}

// leaderNote holds back the pod in which this very code runs.
func (d *drainPlanner) leaderNote() (note []v1.PodNote, peerIsReady bool) {
	// An exception that Drained was reported with stays one, whoever leads now.
	for _, earlier := range d.Drain.Status.Notes {
		if earlier.State == v1.PodLeaderStays && d.status.DrainedAt != nil {
			return []v1.PodNote{earlier}, false
		}
	}
	leader := d.Snapshot.Pod(d.Leader.Pod.Namespace, d.Leader.Pod.Name)
	if leader == nil || leader.Node != d.node.Name {
		return nil, false
	}

	workload := d.Snapshot.WorkloadOf(leader)
	wanted, _ := d.Snapshot.Replicas(workload)
	possible := wanted > 1 && slices.ContainsFunc(d.Snapshot.Nodes(), func(node *cluster.Node) bool {
		return node.Name != d.node.Name && node.Ready && !node.Cordoned
	})
	for _, peer := range d.Snapshot.PodsOf(workload.UID) {
		peerIsReady = peerIsReady || peer.Serving() && peer.Node != d.node.Name
		possible = possible && (!peer.Live() || !peer.Unschedulable)
	}
	if peerIsReady || possible {
		return []v1.PodNote{{UID: leader.UID, State: v1.PodLeaderWaits}}, peerIsReady
	}
	return []v1.PodNote{{UID: leader.UID, State: v1.PodLeaderStays}}, false
}

// remaining returns the pods that keep the node from being drained.
func (d *drainPlanner) remaining() []precheck.Plan {
	return slices.DeleteFunc(d.Check.Remaining(), func(plan precheck.Plan) bool {
		return d.spec.AcceptUnconfirmed && plan.State == v1.PodUnconfirmed
	})
}
