package lifecycle

import (
	"cmp"
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/policies"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func (d *drainPlanner) forTeams() policies.Drain {
	return policies.Drain{Node: d.Node, Pool: d.Pool, Request: d.Request, Wait: d.Status.Teams}
}

func (d *drainPlanner) judgeTeams() policies.Stance {
	stance := policies.Judge(policies.CoverOf(d.Snapshot, d.check.Pods), d.forTeams(), d.Now)
	d.requeueAt(stance.ChangesAt)
	return stance
}

// awaitTeams starts the clock of maxTeamDelay. Nothing stops it again, so no edit of a policy or its pods can prolong the wait.
func (d *drainPlanner) awaitTeams(verdict admission.Verdict) {
	if d.Request == nil {
		return
	}
	stance := d.judgeTeams()
	if len(stance.Closed) == 0 {
		// The scheduler has yet to see that they are open.
		if d.Status.Reason == "" {
			d.wait(admission.Verdict{Reason: v1.ReasonWaitingForSlot, Message: "Waiting for a slot."})
		}
		return
	}
	d.Status.Teams = cmp.Or(d.Status.Teams, &v1.TeamWait{Since: d.timestamp()})
	if stance = d.judgeTeams(); !d.Status.Teams.InParts {
		d.Status.Teams.Policies = stance.Names()
	}
	if d.step.Teams = stance; stance.Holds {
		verdict.Message = stance.Message()
	}
	d.wait(verdict)
}

// choosePart fixes, as a drain starts, which policies' pods stay for later. The others go even if their windows end meanwhile.
func (d *drainPlanner) choosePart() {
	if stance := d.judgeTeams(); stance.InParts && !d.Verdicts[d.Name].Slot.Repair && !d.retriesUpdate() {
		wait := cmp.Or(d.Status.Teams, &v1.TeamWait{Since: d.timestamp()})
		d.Status.Teams = &v1.TeamWait{Since: wait.Since, Policies: stance.Names(), InParts: true}
	} else if d.Status.Teams != nil {
		d.Status.Teams.InParts = false
	}
}

// followsOthers has the states of the pods that wait for other pods of their node, or for nothing that a slot would help with.
var followsOthers = []v1.PodState{
	v1.PodWaitsForTeam, v1.PodFinishing, v1.PodServesNode, v1.PodWaitsForWave, v1.PodWaitsForDetach, v1.PodMovesTogether, v1.PodLeaderWaits,
}

// restBetweenParts gives up the slot once this part has gone and recovered. The node stays cordoned, or the pods would come back.
func (d *drainPlanner) restBetweenParts() result {
	isMoving := slices.ContainsFunc(d.remaining(), func(plan precheck.Plan) bool { return !slices.Contains(followsOthers, plan.State) })
	if len(d.check.In(v1.PodWaitsForTeam)) == 0 || isMoving {
		return proceed
	}
	// The timeout is for moving pods, and would have passed long before the next part.
	d.Status.Baseline.AwaitedStep = true
	if d.awaitMovedServices() == stop {
		return stop
	}
	d.step.Teams = d.judgeTeams()
	d.Status.Slot, d.Status.Wait = nil, nil
	d.setReason(v1.ReasonWaitingForTeam, "The other pods have left, and the node holds no slot. %s", d.step.Teams.Message())
	return stop
}
