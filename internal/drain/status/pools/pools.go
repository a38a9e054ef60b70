// Package pools works out each DrainPool's status. It is pure.
package pools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	"github.com/nodedrain/nodedrain/internal/drain/canary"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/drain/repeat"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// census is one pool's nodes, by name.
type census struct {
	nodes, ready               int32
	queued, draining, degraded sets.Set[string]
	// degradedReason is that of the first degraded drain.
	degradedReason string
	// telling is the drain that best says what the pool is waiting for.
	telling *v1.NodeDrain
	// failedUpdates are the nodes whose update for a revision failed, until that is acknowledged.
	failedUpdates []string
	// heldByBreaker means that a queued drain says that too many nodes match a trigger.
	heldByBreaker bool
	// isUpdating means that a drain for a revision holds a slot.
	isUpdating bool
}

// Statuses returns the status of each pool that exists. gates holds their gates' last answers. It also returns when
// time alone may change a roll's part in one, or zero.
func Statuses(snapshot cluster.Snapshot, gates map[string]admission.Gate, now time.Time) (_ map[string]v1.DrainPoolStatus, requeueAt time.Time) {
	pools := snapshot.Pools()
	counts := map[string]*census{}
	of := func(pool *cluster.Pool) *census {
		if counts[pool.Name] == nil {
			counts[pool.Name] = &census{queued: sets.New[string](), draining: sets.New[string](), degraded: sets.New[string]()}
		}
		return counts[pool.Name]
	}
	for _, node := range snapshot.Nodes() {
		count := of(pools.Of(node))
		count.nodes++
		if node.Ready && !node.Cordoned {
			count.ready++
		}
	}
	for _, drain := range snapshot.Drains() {
		of(pools.InChargeOf(drain, snapshot.Node(drain.Spec.NodeName))).add(drain)
	}

	halts, overlaps, rolls := admission.Halts(snapshot), Overlaps(snapshot), rollout.Survey(snapshot)
	statuses, mistakes, tallies := map[string]v1.DrainPoolStatus{}, mistakesInSnapshot(snapshot), triggers.Count(snapshot, now)
	rounds := repeat.Planner{Snapshot: snapshot, Now: now}
	for _, pool := range pools {
		gate, judgement := gateCondition(pool, gates[pool.Name]), canary.Judge(snapshot, pool, now)
		lasting, settlesAt := settled(mistakes[pool.Name], pool, now)
		f := facts{
			Judgement: judgement, count: of(pool), roll: rolls[pool.Name], halt: halts[pool.Name], overlap: overlaps[pool.Name],
			triggered: tallies[pool.Name], gate: gate, mistakes: append(lasting, gateMistake(gate)...),
		}
		var roundAt time.Time
		f.repeat, roundAt = rounds.Next(pool, f.presentRoll())
		statuses[pool.Name], requeueAt = statusOf(pool, f, now), when.Earliest(requeueAt, judgement.RequeueAt, roundAt, settlesAt)
	}
	return statuses, requeueAt
}

func (c *census) add(drain *v1.NodeDrain) {
	node := drain.Spec.NodeName
	isLive := !drain.Status.Phase.Finished() || drain.Status.Slot != nil
	if interest := requests.Interest(drain); isLive && interest > 0 && (c.telling == nil || interest > requests.Interest(c.telling)) {
		c.telling = drain
	}
	if rollout.IsRevisionDrain(drain) && drain.Status.Reason == v1.ReasonUpdateFailed && !drain.Status.Acknowledged {
		c.failedUpdates = append(c.failedUpdates, node)
	}
	if drain.Status.Slot != nil {
		c.draining.Insert(node)
		c.isUpdating = c.isUpdating || rollout.IsRevisionDrain(drain) && !drain.Status.Phase.Finished()
	} else if drain.Status.Phase == v1.PhaseQueued {
		c.queued.Insert(node)
		c.heldByBreaker = c.heldByBreaker || drain.Status.Reason == v1.ReasonTooManyTriggered
	}
	// Another program's drain has its own alarm. It must not stall the pool, which would fail a GitOps tool's run.
	if requests.IsDegraded(drain) && !model.IsOutside(drain) {
		degraded := meta.FindStatusCondition(drain.Status.Conditions, v1.ConditionDegraded)
		c.degraded.Insert(node)
		c.degradedReason = cmp.Or(c.degradedReason, degraded.Reason)
	}
}

// Overlaps says, for each pool that selects nodes which another takes, which those are.
func Overlaps(snapshot cluster.Snapshot) map[string]string {
	pools := snapshot.Pools()
	lost := map[string][]string{}
	for _, node := range snapshot.Nodes() {
		selecting := slices.DeleteFunc(slices.Clone(pools), func(pool *cluster.Pool) bool { return !pool.Selects(node) })
		for i := 1; i < len(selecting); i++ {
			lost[selecting[i].Name] = append(lost[selecting[i].Name], node.Name+" (pool "+selecting[0].Name+")")
		}
	}
	overlaps := map[string]string{}
	for pool, nodes := range lost {
		overlaps[pool] = fmt.Sprintf("It also selects %s that a pool earlier by name takes: %s.", text.Count(len(nodes), "node"), text.List(nodes, 3))
	}
	return overlaps
}

// facts is all that one pool's status tells of.
type facts struct {
	canary.Judgement
	count     *census
	roll      rollout.Roll
	halt      *v1.DrainRequest
	overlap   string
	triggered triggers.Tally
	// gate is nil if the pool has none.
	gate     *metav1.Condition
	mistakes []Mistake
	// repeat is nil without repeatEvery.
	repeat *v1.RepeatStatus
}

func statusOf(pool *cluster.Pool, f facts, now time.Time) v1.DrainPoolStatus {
	count, roll, halt, overlap := f.count, f.roll, f.halt, f.overlap
	status := v1.DrainPoolStatus{
		ObservedGeneration: pool.Generation,
		Nodes:              count.nodes,
		Updated:            count.nodes - int32(len(roll.Outdated)+len(roll.Parked)),
		Ready:              count.ready,
		Queued:             int32(count.queued.Len()),
		Draining:           int32(count.draining.Len()),
		Degraded:           int32(count.degraded.Len()),
		Triggered:          int32(len(f.triggered.Nodes)),
		Conditions:         slices.Clone(pool.Status.Conditions),
		Rollouts:           f.Rollouts,
		PreviousRevision:   f.PreviousRevision,
		Repeat:             f.repeat,
	}
	var halted, degraded, paused, draining string
	if halt != nil {
		status.HaltedBy = halt.Name
		halted = fmt.Sprintf("Halted by request %s: set its spec.acknowledged, or delete it.", halt.Name)
		if halt.DeletionTimestamp != nil {
			halted = fmt.Sprintf("Halted by request %s, which failed while it was being deleted: set its spec.acknowledged.", halt.Name)
		}
	}
	haltReason := v1.ReasonHalted
	if regressed := f.rolloutIn(v1.RolloutRegressed); regressed != nil {
		halted, haltReason = regressed.Message, v1.ReasonRevisionRegressed
	}
	if status.Degraded > 0 {
		degraded = "Degraded: " + text.List(sets.List(count.degraded), 3) + "."
	}
	if pool.Spec.Paused {
		paused = "Paused" + actors.Pauser(pool.DrainPool).By() + "."
	}
	if status.Draining > 0 {
		draining = "Draining " + text.List(sets.List(count.draining), 3) + "."
	}
	window := calendar.OfPool(pool).At(now)
	if window.Closed && !window.Until.IsZero() {
		status.NextWindow = new(metav1.NewTime(window.Until))
	}
	updating, outdated := describeRoll(pool, f)
	updated := updatedCondition(pool, f, updating, outdated)
	mistaken, mistakeReason := describeMistakes(f.mistakes)
	trouble, routine := cmp.Or(halted, f.rolledBack(), degraded), ""
	if trouble == "" {
		routine = cmp.Or(text.Plain(draining+" "+f.commandSteps()), window.Describe(), closedGate(f.gate))
	}
	status.Message = text.Line(strings.Join([]string{
		paused, mistaken, describeTriggered(pool, f), trouble, cmp.Or(updating, outdated, failedUpdates(count), routine),
		f.describeRepeat(), parked(roll), overlap,
	}, " "), v1.MaxMessageLength)

	put := func(condition metav1.Condition) {
		condition.ObservedGeneration, condition.LastTransitionTime = pool.Generation, metav1.NewTime(now.Truncate(time.Second))
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	// A condition is True where there is something to say.
	set := func(conditionType, reason, message string) {
		condition := metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: reason, Message: message}
		if message == "" {
			condition.Status, condition.Reason = metav1.ConditionFalse, string(v1.ReasonAsExpected)
		}
		put(condition)
	}
	set(v1.ConditionUpdating, string(v1.ReasonUpdating), updating)
	set(v1.ConditionDegraded, count.degradedReason, degraded)
	set(v1.ConditionHalted, string(haltReason), halted)
	set(v1.ConditionOverlapping, string(v1.ReasonSelectedTwice), overlap)
	set(v1.ConditionMisconfigured, string(mistakeReason), mistaken)
	set(v1.ConditionPaused, string(v1.ReasonPaused), paused)
	put(updated)
	switch {
	case f.breakerHoldsDrain():
		set(v1.ConditionTooManyTriggered, string(v1.ReasonTooManyTriggered), describeTriggered(pool, f))
	case len(pool.Triggers) > 0:
		set(v1.ConditionTooManyTriggered, "", "")
	default:
		meta.RemoveStatusCondition(&status.Conditions, v1.ConditionTooManyTriggered)
	}
	if f.gate != nil {
		put(*f.gate)
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1.ConditionGateClosed)
	}
	for _, condition := range readinessOf(&status, count.telling, f.onlyRepeats(pool)).Conditions() {
		put(condition)
	}
	return status
}

// readinessOf goes by the other conditions. A drain that is no part of the revision does not make a pool Reconciling.
func readinessOf(status *v1.DrainPoolStatus, telling *v1.NodeDrain, onlyRepeats bool) requests.Readiness {
	as := func(is string, because *metav1.Condition) requests.Readiness {
		return requests.Readiness{Is: is, Reason: v1.Reason(because.Reason), Message: status.Message}
	}
	for _, trouble := range []string{v1.ConditionHalted, v1.ConditionMisconfigured, v1.ConditionDegraded} {
		if condition := meta.FindStatusCondition(status.Conditions, trouble); condition.Status == metav1.ConditionTrue {
			return as(v1.ConditionStalled, condition)
		}
	}
	updated, updating := meta.FindStatusCondition(status.Conditions, v1.ConditionUpdated), meta.FindStatusCondition(status.Conditions, v1.ConditionUpdating)
	switch {
	case updated.Reason == string(v1.ReasonRolledBack):
		return as(v1.ConditionStalled, updated)
	case updated.Status == metav1.ConditionTrue:
		return requests.Readiness{Is: v1.ConditionReady, Reason: v1.ReasonUpToDate}
	case telling != nil && reasons.Of(telling.Status.Reason).Stalls && rollout.IsRevisionDrain(telling):
		return requests.Readiness{Is: v1.ConditionStalled, Reason: telling.Status.Reason, Message: status.Message}
	case updating.Status == metav1.ConditionTrue && onlyRepeats:
		return requests.Readiness{Is: v1.ConditionReady, Reason: v1.ReasonUpToDate}
	case updating.Status == metav1.ConditionTrue:
		return as(v1.ConditionReconciling, updating)
	default:
		// Nodes are behind, and only resume takes them up again.
		return as(v1.ConditionStalled, updated)
	}
}

func updatedCondition(pool *cluster.Pool, f facts, updating, outdated string) metav1.Condition {
	condition := func(status metav1.ConditionStatus, reason v1.Reason, message string) metav1.Condition {
		return metav1.Condition{Type: v1.ConditionUpdated, Status: status, Reason: string(reason), Message: message}
	}
	switch failed := failedUpdates(f.count); {
	case f.rolledBack() != "":
		return condition(metav1.ConditionFalse, v1.ReasonRolledBack, f.rolledBack())
	case f.rolloutIn(v1.RolloutRegressed) != nil:
		return condition(metav1.ConditionFalse, v1.ReasonRevisionRegressed, f.rolloutIn(v1.RolloutRegressed).Message)
	case updating+outdated != "":
		return condition(metav1.ConditionFalse, v1.ReasonOutdated, outdated)
	case failed != "":
		return condition(metav1.ConditionFalse, v1.ReasonUpdateFailed, failed)
	case pool.Spec.Revision != "" && f.count.nodes == 0:
		return condition(metav1.ConditionFalse, v1.ReasonNoNodesMatched, NoNodes(pool).Message)
	default:
		return condition(metav1.ConditionTrue, v1.ReasonUpToDate, parked(f.roll))
	}
}

// breakerHoldsDrain is what is worth an alarm. Many signals that pass before their "for", or whose nodes are all drained, hold nothing up.
func (f facts) breakerHoldsDrain() bool { return f.count.heldByBreaker && f.triggered.IsTooMany() }

// describeTriggered names the nodes that match a pool's triggers, or is empty.
func describeTriggered(pool *cluster.Pool, f facts) string {
	switch tally := f.triggered; {
	case f.breakerHoldsDrain():
		return fmt.Sprintf("%d nodes of pool %s match a trigger, and its maxTriggered is %d, "+
			"so no triggered drain starts unless its deadline is near: %s.",
			len(tally.Unexplained), pool.Name, tally.Limit, text.List(tally.Unexplained, 3))
	case len(tally.Nodes) > 0:
		return "A trigger matches " + text.List(tally.Nodes, 3) + "."
	default:
		return ""
	}
}

func failedUpdates(count *census) string {
	if len(count.failedUpdates) == 0 {
		return ""
	}
	return "The update of " + text.List(count.failedUpdates, 3) + " failed, and that has not been acknowledged."
}

func parked(roll rollout.Roll) string {
	if len(roll.Parked) == 0 {
		return ""
	}
	return "Parked, and not updated: " + text.List(roll.Parked, 3) + "."
}

// describeRoll says what a roll is waiting for, and which nodes it has left out. Either may be nothing.
func describeRoll(pool *cluster.Pool, f facts) (updating, outdated string) {
	roll, telling, steps := f.roll, f.count.telling, f.revisionSteps()
	if len(roll.Outdated) > 0 {
		outdated = fmt.Sprintf("%s not at revision %s: %s.",
			text.Count(len(roll.Outdated), "node")+text.Plural(len(roll.Outdated), " is", " are"), pool.Spec.Revision, text.List(roll.Outdated, 3))
	}
	if len(roll.SetAside) > 0 {
		outdated += " To try " + text.List(roll.SetAside, 3) + " again, resume the pool."
	}
	if f.isRolling() {
		updating = fmt.Sprintf("Updating to %s, with %s to go. %s", pool.Spec.Revision, text.Count(len(roll.Outdated), "node"), steps)
		if telling != nil && !f.isProving() {
			updating += " " + telling.Spec.NodeName + ": " + telling.Status.Message
		}
	}
	return text.Line(updating, v1.MaxMessageLength), outdated
}
