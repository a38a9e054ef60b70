package lifecycle

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// ErrorGracePeriod is how long an error has to last to be more than a passing one.
const ErrorGracePeriod = time.Minute

// lastError leaves out the error of a hook that is no longer asked for.
func (d *drainPlanner) lastError() error {
	attempt := d.Attempts[d.Name]
	if d.step.StartHook != nil && attempt.HookErr != nil {
		return attempt.HookErr
	}
	return cmp.Or(attempt.Err, d.clusterError())
}

func (d *drainPlanner) noteError(err error) {
	stored := d.Status.Error
	switch {
	case d.Status.Phase.Finished():
		d.Status.Error = nil
	case err != nil:
		d.Status.Error = &v1.DrainError{Message: text.Line(err.Error(), v1.MaxMessageLength/2), Since: d.timestamp()}
		_, d.Status.Error.InCluster = errors.AsType[clusterError](err)
		if stored != nil {
			d.Status.Error.Since = stored.Since
		}
	case stored != nil && !stored.InCluster && d.step.Evict && d.isCatchingUp():
		// A new leader has not tried yet, so it does not know that the error has ended.
	default:
		d.Status.Error = nil
	}
	if d.Status.Error != nil {
		d.setReason(v1.ReasonError, "%s", text.Sentence(d.Status.Error.Message))
	}
}

// PlanAfterWriteError is the plan for when the Node cannot be written. Each drain stays in its phase, and says why.
func PlanAfterWriteError(in Input, err error) Plan {
	n := newNodePlanner(in)
	for _, drain := range in.Snapshot.DrainsOn(in.NodeName) {
		if drain.Status.Phase.Finished() {
			continue
		}
		d := n.newDrainPlanner(drain)
		d.Status.Phase = cmp.Or(d.Status.Phase, v1.PhaseQueued)
		d.noteError(err)
		d.setDegraded()
		d.setTimers()
		d.step.KeepFinalizer = true
		n.plan.Steps = append(n.plan.Steps, d.step)
	}
	return n.plan
}

// clusterError is a workload or a node that a drain has left broken, and that waiting will not mend. It is reported as
// nodedrain's own errors are, and not as an hour of quiet waiting.
type clusterError string

func (e clusterError) Error() string { return string(e) }

func (d *drainPlanner) clusterError() error {
	status := &d.Status
	if status.Slot == nil || status.StartedAt == nil || status.Baseline == nil {
		return nil
	}
	if d.Source == model.FromOutside && d.OutsideDrains() != v1.OutsideQueue {
		// The harm is not our doing, and holds up no other program.
		return nil
	}
	if node, problem := d.returnedNode(); problem.Kind == recovery.Broken {
		return clusterError(fmt.Sprintf("node %s has come up broken, so no other drain gets its slot: %s", node, problem.Message))
	}
	if failure := recovery.FirstFailure(d.Snapshot, status.Baseline, status.StartedAt.Time); failure != "" && !d.Asked.AcceptUnrecovered {
		return clusterError(failure)
	}
	return nil
}

// returnedNode names the node that is to take pods again after a maintenance, or its replacement, with its problem.
func (d *drainPlanner) returnedNode() (string, recovery.Problem) {
	switch {
	case d.Status.Phase != v1.PhaseReturning || !d.IsMaintenance() || d.Status.ActiveHook() != nil:
	case d.Node == nil:
		vacancy := d.recovery().Vacancy()
		return vacancy.Newcomer, vacancy.Problem
	case !d.isTakenOver():
		return d.NodeName, d.recovery().NodeProblem()
	}
	return "", recovery.Problem{}
}
