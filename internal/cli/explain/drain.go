package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/overview"
	"github.com/nodedrain/nodedrain/internal/cli/steps"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/hooks"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/drain/status/pools"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const doctor = "kubectl nodedrain doctor"

// WithoutCoordinator puts first that nothing moves the node's drain on, whatever its status says.
func (x Explanation) WithoutCoordinator() Explanation {
	x.Blocked = true
	x.Causes = slices.Insert(slices.Clone(x.Causes), 0, Cause{
		Reason: reasonNoCoordinator, Message: "no coordinator is running, so the drain stands still and its status may be old",
		Blocked: true, Remedy: "see why", Command: doctor,
	})
	return x
}

// drainCauses are what the drain itself waits for, apart from the node's pods.
func (e *explainer) drainCauses() []Cause {
	if e.drain == nil {
		return slices.Concat(e.unanswered(), e.failures())
	}
	causes := e.alarms()
	switch status := e.drain.Status; {
	case status.Phase == "":
		causes = append(causes, notPickedUp("NodeDrain "+e.drain.Name))
	case status.ActiveHook() != nil:
		causes = append(causes, runningHook(status.ActiveHook()))
	case status.Phase == v1.PhaseQueued && status.Reason != v1.ReasonNeedsDecision && status.Error == nil, status.Reason == v1.ReasonNodeBusy:
		causes = append(causes, e.queued())
	case status.Phase == v1.PhaseDraining:
		causes = append(causes, e.drainingCauses()...)
	case status.Phase == v1.PhaseDrained && e.outside() != nil:
		causes = append(causes, e.unrecovered()...)
	case status.Phase == v1.PhaseDrained:
		causes = slices.Concat(causes, e.unrecovered(), []Cause{e.drained()})
	case status.Phase == v1.PhaseReturning:
		if slices.Contains([]v1.Reason{v1.ReasonWaitingForNode, v1.ReasonSoaking, v1.ReasonUpdating}, status.Reason) {
			causes = append(causes, Cause{Reason: string(status.Reason), Message: status.Message})
		}
		causes = append(causes, e.unrecovered()...)
	}
	return causes
}

func notPickedUp(what string) Cause {
	return Cause{
		Reason: reasonNotPickedUp, Message: what + " asks for a drain, and no coordinator has picked that up",
		Remedy: "if that lasts, see whether one is running", Command: doctor,
	}
}

// unanswered finds the wishes for a drain that have not become one.
func (e *explainer) unanswered() []Cause {
	var causes []Cause
	for _, request := range e.Snapshot.Requests() {
		if request.Status.Phase != "" {
			continue
		}
		targets, _ := requests.Targets(e.Snapshot, request.Spec)
		if slices.ContainsFunc(targets, func(target v1.Target) bool { return target.UID == e.node.UID }) {
			causes = append(causes, notPickedUp("request "+request.Name))
		}
	}
	desired := nodestate.DesiredOf(e.node)
	annotation := fmt.Sprintf("the annotation %s=%s", v1.DesiredAnnotation, text.Line(desired.Value, 64))
	switch {
	case desired.State == nodestate.DesiredInvalid:
		return append(causes, Cause{
			Reason: reasonInvalidDesired, Message: annotation + " is ignored", Blocked: true,
			Remedy: "set it to drain, drain-<id>, uncordon or uncordon-<id>",
		})
	case desired.State != nodestate.DesiredDrain:
		return causes
	case nodestate.MarksOf(e.node).Refused == desired.Token():
		return append(causes, Cause{
			Reason: string(v1.ReasonCancelled), Message: annotation + " is not tried again, since its drain was cancelled or failed",
			Remedy:  "give it a new value",
			Command: fmt.Sprintf("kubectl annotate node %s --overwrite %s=drain-%d", e.node.Name, v1.DesiredAnnotation, e.now.Unix()),
		})
	default:
		return append(causes, notPickedUp(annotation))
	}
}

// failures are the node's failed drains that nobody has acknowledged.
func (e *explainer) failures() []Cause {
	var causes []Cause
	for _, drain := range e.Snapshot.DrainsOn(e.node.Name) {
		request := e.Snapshot.RequestOf(drain)
		if drain.Status.Phase != v1.PhaseFailed || drain.Status.Acknowledged || request == nil || request.Spec.Acknowledged {
			continue
		}
		if drain.Status.Reason == v1.ReasonUpdateFailed {
			causes = append(causes, failedUpdate(drain, e.node.Cordoned))
			continue
		}
		causes = append(causes, Cause{
			Reason: string(drain.Status.Reason), Blocked: true,
			Message: fmt.Sprintf("request %s failed to drain it. %s", request.Name, drain.Status.Message),
			Remedy:  "fix what held it up, and acknowledge the failure", Command: "kubectl nodedrain resolve " + request.Name + " --acknowledge",
		})
	}
	return causes
}

func failedUpdate(drain *v1.NodeDrain, isCordoned bool) Cause {
	cause := Cause{Reason: string(v1.ReasonUpdateFailed), Blocked: true, Message: drain.Status.Message}
	if hook := drain.Status.FailedHook(); hook != nil {
		cause.Output = lastLines(hook.Output)
	} else if report := drain.Status.Report; report != nil && report.Update != nil {
		cause.Output = lastLines(report.Update.Output)
	}
	return cause.withWays(steps.AfterFailure(drain, isCordoned))
}

// lastLines has several, since a script's last line mostly says only that the command before it failed.
func lastLines(output string) []string {
	const most = 10
	lines := strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })
	return lines[max(0, len(lines)-most):]
}

func runningHook(run *v1.HookRun) Cause {
	return Cause{
		Reason: string(v1.ReasonRunningHook), Message: hooks.Describe(run), Output: lastLines(run.Output),
		Remedy: "see how far it is; deleting its Job fails it", Command: hooks.LogsCommand(run),
	}
}

func (e *explainer) alarms() []Cause {
	status := e.drain.Status
	if status.Error != nil && status.Error.InCluster {
		cause := Cause{Reason: string(v1.ReasonError), Blocked: true, Message: status.Error.Message, Remedy: "fix that, and the drain goes on by itself"}
		if status.Revision != "" {
			cause.Remedy += "; if revision " + status.Revision + " is to blame, set the pool back, and the broken nodes go first"
			if status.PreviousRevision != "" && status.PreviousRevision != v1.WithoutRound(status.Revision) && status.Updated {
				cause.Command = "kubectl nodedrain roll --pool " + status.Pool + " --to " + shellescape.Quote(status.PreviousRevision)
			}
		}
		return []Cause{cause}
	}
	if status.Error != nil {
		return []Cause{{
			Reason: string(v1.ReasonError), Blocked: true,
			Message: fmt.Sprintf("the coordinator has met an error for %s: %s", text.Duration(e.now.Sub(status.Error.Since.Time)), status.Error.Message),
			Remedy:  "check the installation", Command: doctor,
		}}
	}
	degraded := meta.FindStatusCondition(status.Conditions, v1.ConditionDegraded)
	if degraded == nil || degraded.Status != metav1.ConditionTrue || reasons.Of(status.Reason).Degrades {
		return nil
	}
	return []Cause{{
		Reason:  degraded.Reason,
		Message: fmt.Sprintf("the timeout passed %s ago, so the drain is Degraded; it keeps trying", text.Duration(e.now.Sub(degraded.LastTransitionTime.Time))),
	}}
}

func (e *explainer) queued() Cause {
	return e.heldByRoll(queued(e.Snapshot, e.drain, e.policy.Pool, e.now))
}

func queued(snapshot cluster.Snapshot, drain *v1.NodeDrain, pool *cluster.Pool, now time.Time) Cause {
	status := drain.Status
	gate, gates := pools.Gate(pool), map[string]admission.Gate{}
	isClosed := gate != nil && gate.Status == metav1.ConditionTrue
	if isClosed {
		gates[pool.Name] = admission.Gate{Answered: true, Reason: v1.Reason(gate.Reason)}
	}
	hold, holders := admission.Explain(snapshot, drain, gates, now)
	cause := Cause{Reason: string(hold.Reason), Message: hold.Message}
	cause.Remedy, cause.Command = reasons.Of(hold.Reason).Fix, reasons.Of(hold.Reason).Command(status.Pool)
	if hold.Reason == v1.ReasonWaitingForPool {
		return behindPool(snapshot, cause, pool, now)
	}
	if hold.Reason == v1.ReasonGateClosed && isClosed {
		cause.Message, cause.Remedy = gate.Message, pools.GateRemedy(gate)
	}
	if hold.Reason == v1.ReasonRepairHeld && status.Reason == hold.Reason {
		cause.Message = status.Message
	}
	cause.Blocked = cause.Remedy != "" && !reasons.Of(hold.Reason).IsPlanned
	if halt := admission.Halts(snapshot)[status.Pool]; halt != nil && hold.Reason == v1.ReasonHalted {
		cause.Because = []Cause{{Reason: string(halt.Status.Reason), Message: "request " + halt.Name + " failed. " + halt.Status.Message}}
		if ways := overview.NeedOfHalt(snapshot, pool, halt).Ways; len(ways) > 0 {
			cause = cause.withWays(ways)
		}
	}
	for _, other := range holders[:min(len(holders), mostRoots)] {
		ahead := Cause{
			Reason:  reasonOtherDrain,
			Message: fmt.Sprintf("node %s holds a slot for request %s (%s). %s", other.Spec.NodeName, other.Spec.Request, other.Status.Phase, other.Status.Message),
		}
		if other.Spec.NodeName != drain.Spec.NodeName && snapshot.Node(other.Spec.NodeName) != nil {
			ahead.Remedy, ahead.Command = "see what that one waits for", "kubectl nodedrain explain "+other.Spec.NodeName
		}
		cause.Because = append(cause.Because, ahead)
	}
	return cause
}

func (e *explainer) drained() Cause {
	if e.isRetiring() {
		return Cause{Reason: reasonCordoned, Message: "it stays cordoned until you or an autoscaler remove it"}
	}
	if e.drain.Status.Reason == v1.ReasonUnattended {
		return e.queued()
	}
	if status := e.drain.Status; status.Reason == v1.ReasonUpdating {
		cause := Cause{Reason: string(status.Reason), Message: status.Message}
		if status.UpdateState() == "" && status.Revision != "" && e.policy.Pool.Spec.Hooks.Update == "" {
			cause.Remedy = `if nothing updates this pool's nodes, give the pool hooks.update, or the agent the component "host" and --update-hook`
		}
		return cause
	}
	if triggers.Of(e.drain) != "" {
		return Cause{
			Reason: reasonCordoned, Message: "it stays cordoned until it is healthy again, and then returns by itself",
			Remedy: "repair or replace it; or, to return it as it is", Command: e.command("uncordon", ""),
		}
	}
	if e.drain.Spec.Mode != v1.ModeMaintain {
		return Cause{
			Reason: reasonCordoned, Message: "it stays cordoned until someone uncordons it",
			Remedy: "to return it to service", Command: e.command("uncordon", ""),
		}
	}
	return Cause{
		Reason: string(v1.ReasonAwaitingRelease), Message: "it stays cordoned, and keeps its slot, until it is released",
		Remedy: "once the maintenance is done", Command: e.command("resolve", "--release"),
	}
}

func (e *explainer) unrecovered() []Cause {
	status := e.drain.Status
	if status.Slot == nil || status.Baseline == nil || model.Resolve(e.Snapshot, e.drain).Asked.AcceptUnrecovered {
		return nil
	}
	waited := e.now.Sub(cmp.Or(status.DrainedAt, status.StartedAt, &metav1.Time{Time: e.now}).Time)
	var lagging []Cause
	for _, shortfall := range recovery.Shortfalls(e.Snapshot, status.Baseline, waited) {
		pods := e.Snapshot.PodsOf(shortfall.Workload.UID)
		roots := e.unready(pods)
		if len(roots) == 0 {
			roots = e.unreplaced(pods)
		}
		lagging = append(lagging, Cause{Reason: string(v1.ReasonRecovering), Message: shortfall.Summary(), Because: roots})
	}
	progress := recovery.Progress{Drain: model.Resolve(e.Snapshot, e.drain), Snapshot: e.Snapshot, Now: e.now}
	if waits := progress.WarmUps(); len(waits) > 0 {
		lagging = append(lagging, Cause{Reason: string(v1.ReasonRecovering), Message: waits.Last().String()})
	}
	if len(lagging) == 0 {
		return nil
	}
	return []Cause{{
		Reason: string(v1.ReasonRecovering), Message: "it keeps its slot until the workloads that it moved have recovered", Because: lagging,
		Remedy: "to let other nodes start without that", Command: e.command("resolve", "--accept-unrecovered"),
	}}
}
