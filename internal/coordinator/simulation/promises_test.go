package simulation

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// The checks read stored objects as an outsider would, and call none of the code that decides. They take
// settings as the reconcile saw them, since no program can obey an edit that has not reached it, and all else as
// it really is.

const (
	ours     = "nodedrain.dev/"
	marksKey = ours + "marks"
	keepNode = "karpenter.sh/do-not-disrupt"
	// theirs labels and taints a node that came with the load balancers' label and keepNode.
	theirs = "example.com/theirs"
)

// life is what really happened to one NodeDrain.
type life struct {
	node string
	// cordonedAt is when the Node first had its hold, and holding whether it still has.
	cordonedAt time.Time
	holding    bool
	// wasDown means that the node was seen not to be Ready then.
	wasDown bool
	// lasting means that the hold is a result, which needs no slot once the drain is gone.
	lasting bool
	// erased means that someone has stripped the hold, and it has not been written again.
	erased bool
	// overruled means that someone has uncordoned the node under it, and wasOverruled that someone ever has.
	overruled, wasOverruled bool
	// reborn means that it had cordoned its node before it was deleted and made again. An eviction from then may be on its way.
	reborn bool
	// recorded means that its start is in its status.
	recorded bool
	// movedVolume means that it has removed the pod that has one.
	movedVolume bool
	// warned means that it has had a DrainTimedOut.
	warned bool
	// owesWarning is the leader that has stored its failure, until that has sent a DrainFailed.
	owesWarning *leader
	grant       *grant
	// repair means that the ledger has called its slot one.
	repair   bool
	outset   outset
	settings []settings
	// out means that it counts against the limits.
	out bool
}

func (w *world) lifeOf(drain, node string) *life {
	if w.lives[drain] == nil {
		w.lives[drain] = &life{node: node}
	}
	return w.lives[drain]
}

// noteCreated begins a life anew where a frozen leader has made a deleted drain again. That knows of the first
// only what the ledger and the Node still say.
func (w *world) noteCreated(drain *v1.NodeDrain) {
	l := w.lifeOf(drain.Name, drain.Spec.NodeName)
	if l.overruled, l.movedVolume = false, false; !l.holding || l.erased {
		*l = life{node: l.node, grant: l.grant, repair: l.repair, erased: l.erased, reborn: l.reborn || !l.cordonedAt.IsZero()}
	}
}

type hold struct {
	Drain            string
	Lasting, Drained bool
}

func holdsOn(node *corev1.Node) []hold {
	var marks struct{ Holds []hold }
	_ = json.Unmarshal([]byte(node.Annotations[marksKey]), &marks) // Rubbish holds nothing.
	return marks.Holds
}

func (w *world) noteUncordon(node *corev1.Node) {
	for _, l := range w.lives {
		l.overruled = l.overruled || l.node == node.Name && l.holding && node.Spec.Unschedulable
		l.wasOverruled = l.wasOverruled || l.overruled
	}
}

// noteCordon takes an uncordon back, if nodedrain has not acted on it.
func (w *world) noteCordon(node *corev1.Node) {
	for _, l := range w.lives {
		l.overruled = l.overruled && l.node != node.Name
	}
}

func (w *world) noteStripped(node *corev1.Node) {
	w.stripped[node.UID] = w.stripped[node.UID] || node.Annotations[marksKey] != ""
	for _, l := range w.lives {
		if l.node != node.Name || !l.holding {
			continue
		}
		l.erased = true
		if !l.recorded {
			// Nothing says any more that it ever started.
			l.holding, l.overruled, l.out = false, false, false
		}
	}
}

func (p *reconcile) judgeNode(before, after *corev1.Node) {
	p.tell("    leader %d writes %v", p.id, describeNode{after})
	p.judgeUntouched(after)
	p.noteClosing(before, after)
	if cordonedBy(before) == someone && !after.Spec.Unschedulable {
		p.breach("5: someone else's cordon is lifted", after.Name)
	}
	if _, marked := after.Labels[theirs]; marked && (after.Labels[corev1.LabelNodeExcludeBalancers] == "" || after.Annotations[keepNode] != "true" || !hasTaint(after, theirs)) {
		p.breach("5: someone else's label, annotation or taint is removed", after.Name)
	}
	if planned := theirPlan(before); planned != nil {
		p.reach("a Node is written that has someone else's condition")
		if !equality.Semantic.DeepEqual(planned, theirPlan(after)) {
			p.breach("5: someone else's condition is changed", after.Name)
		}
	}
	if before.Spec.Unschedulable && !after.Spec.Unschedulable {
		// This comes before judgeHolds, which forgets who held the node.
		p.judgeReturn(after)
	}
	if before.Annotations[marksKey] != after.Annotations[marksKey] || before.Spec.Unschedulable != after.Spec.Unschedulable {
		p.judgeHolds(after)
	}
	if before.Spec.Unschedulable && !after.Spec.Unschedulable {
		p.judgeUncordon(after)
		p.judgeWithdrawal(after)
	}
	if claimsDrained(after) && !claimsDrained(before) {
		p.judgeDrained(after, nil)
	}
	isNew := claimsDrained(after) && !claimsDrained(before) || saysDrained(after) && (before.Spec.Unschedulable || !saysDrained(before))
	if isNew && !after.Spec.Unschedulable {
		p.breach("1: an uncordoned node is called drained", after.Name)
	}
}

func (p *reconcile) judgeHolds(node *corev1.Node) {
	holds := holdsOn(node)
	for _, hold := range holds {
		l := p.lifeOf(hold.Drain, node.Name)
		if l.overruled && node.Spec.Unschedulable && p.drains.get(hold.Drain) != nil {
			p.breach("5: a drain goes on after someone's uncordon", hold.Drain)
		}
		if !l.holding && !l.recorded {
			l.cordonedAt, l.out = p.clock.Truncate(time.Second), true
			p.judgeTriggeredStart(hold.Drain)
			p.judgeCordon(hold.Drain, l)
			seen := p.snapshot.Node(node.Name)
			l.wasDown = seen != nil && !seen.Ready
			if cordonedBy(node) == someone {
				p.reach("a drain starts under someone else's cordon")
			}
		}
		l.holding, l.lasting, l.erased = true, hold.Lasting, false
	}
	for name, l := range p.lives {
		if l.node == node.Name && !slices.ContainsFunc(holds, func(hold hold) bool { return hold.Drain == name }) {
			l.holding = false
			if drain := p.drains.get(name); drain == nil || drain.Status.Slot == nil {
				l.out = false
			}
		}
	}
}

// isWithdrawal is true of a write that denies the Drained condition, and changes nothing else. It also comes where only the
// Node had called itself drained.
func isWithdrawal(was, is v1.NodeDrainStatus) bool {
	isDenied := !meta.IsStatusConditionTrue(is.Conditions, v1.ConditionDrained)
	isDrained := func(c metav1.Condition) bool { return c.Type == v1.ConditionDrained }
	was.Conditions, is.Conditions = slices.DeleteFunc(slices.Clone(was.Conditions), isDrained), slices.DeleteFunc(slices.Clone(is.Conditions), isDrained)
	return isDenied && equality.Semantic.DeepEqual(was, is)
}

// judgeWithdrawal is for a node that has just been uncordoned. Its leader may die before it writes anything more.
func (p *reconcile) judgeWithdrawal(node *corev1.Node) {
	for _, drain := range p.drains.rows {
		if isOwn(drain) && drain.Spec.NodeUID == node.UID && meta.IsStatusConditionTrue(drain.Status.Conditions, v1.ConditionDrained) {
			p.breach("1: a node is uncordoned while its drain is called drained", drain.Name)
		}
	}
}

func saysDrained(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == v1.NodeDrained && c.Status == corev1.ConditionTrue
	})
}

// claimsDrained is true of a Node on whose word someone would reboot it.
func claimsDrained(node *corev1.Node) bool {
	return saysDrained(node) || strings.HasPrefix(node.Annotations[v1.AppliedAnnotation], "drain") || node.Annotations[v1.DesiredRevisionAnnotation] != ""
}

// judgeDrained excuses what came about while the reconcile was under way. That has to be withdrawn instead.
func (p *reconcile) judgeDrained(node *corev1.Node, only *v1.Selector) {
	if pod := p.straggler(node, only); pod != "" {
		p.breach("1: a node with a pod is called drained", node.Name+" has "+pod)
	}
}

// stragglers returns the pods that have to leave a node.
func (w *world) stragglers(node *corev1.Node, only *v1.Selector) []*corev1.Pod {
	return slices.DeleteFunc(w.podsOn(node.Name), func(pod *corev1.Pod) bool {
		// Whether it has stopped is for whoever sets acceptUnconfirmed to know.
		accepted := pod.DeletionTimestamp != nil && w.accepting
		return pod.Status.Phase == corev1.PodSucceeded || accepted || !hasToLeave(pod, only)
	})
}

// straggler names one that has been there as it is since the reconcile began. A pod's annotation is a setting like any other.
func (p *reconcile) straggler(node *corev1.Node, only *v1.Selector) string {
	for _, pod := range p.stragglers(node, only) {
		seen := p.snapshot.Pod(pod.Namespace, pod.Name)
		if versionOf(pod) <= p.began && (seen == nil || !isSkipped(p.pods.at(seen.ResourceVersion))) {
			return pod.Name
		}
	}
	return ""
}

// hasToLeave relies on a podSelector naming one app.
func hasToLeave(pod *corev1.Pod, only *v1.Selector) bool {
	return ownerKind(pod) != "DaemonSet" && !isSkipped(pod) && (only == nil || string(only.MatchLabels["app"]) == pod.Labels["app"])
}

// podSelectorOf also finds that of a request which is gone.
func (w *world) podSelectorOf(drain *v1.NodeDrain) *v1.Selector {
	for _, c := range w.requests.log {
		if request := c.object.(*v1.DrainRequest); metav1.IsControlledBy(drain, request) {
			return request.Spec.PodSelector
		}
	}
	return nil
}

// judgeNewlyDrained is for a drain that has just entered the phase Drained.
func (p *reconcile) judgeNewlyDrained(drain *v1.NodeDrain, l *life) {
	node := p.nodes.get(drain.Spec.NodeName)
	if node == nil || node.UID != drain.Spec.NodeUID {
		return
	}
	only := p.podSelectorOf(drain)
	p.judgeDrained(node, only)
	if only != nil && p.straggler(node, nil) != "" {
		p.reach("a podSelector leaves a pod")
	}
	p.judgeSkipped(drain)
	// Attachments are not confirmed, since they cannot be listed by node. A pod that stays keeps its volume.
	isUsed := only != nil && slices.ContainsFunc(p.storedPods(p.snapshot.PodsOn(node.Name)), hasVolume)
	if l.movedVolume && len(p.snapshot.AttachmentsOn(node.Name)) > 0 && !p.accepting && !isUsed {
		p.breach("1: a node with a volume is called drained", node.Name)
	}
}

// noteStates counts the states that a drain enters.
func (p *reconcile) noteStates(before, after *v1.NodeDrain) {
	was, is := before.Status, after.Status
	if was.Phase != is.Phase || was.Reason != is.Reason || (was.Slot == nil) != (is.Slot == nil) {
		p.tell("    leader %d writes %v", p.id, describeDrain{after})
		p.reach(string(is.Phase) + " " + string(is.Reason))
	}
	p.noteClosingStates(was, is)
	for _, note := range is.Notes {
		if note.State == v1.PodKeptReady || note.State == v1.PodMovesTogether {
			p.reach("a pod is " + string(note.State))
		}
	}
	if is.Slot != nil && is.StartedAt == nil && (is.Reason == v1.ReasonPaused || is.Reason == v1.ReasonHalted) {
		p.reach("a drain keeps its slot after beforeDrain, " + string(is.Reason))
	}
	if was.Phase == v1.PhaseDrained && (is.Phase == v1.PhaseDraining || is.Phase == v1.PhaseQueued) {
		p.reach("Drained is withdrawn")
	}
}

func (p *reconcile) judgeDrain(before, after *v1.NodeDrain) {
	was, is, l := before.Status, after.Status, p.lifeOf(after.Name, after.Spec.NodeName)
	p.noteStates(before, after)
	p.judgeUpdate(before, after)
	if is.Phase == v1.PhaseFailed && was.Phase != is.Phase {
		l.owesWarning = p.leader
	}
	if was.Phase.Finished() && is.Phase != was.Phase && !isHooksDoing(before, after) {
		p.breach("6: a finished drain goes on", after.Name)
	}
	if is.Phase == v1.PhaseDrained && was.Phase != is.Phase {
		p.judgeNewlyDrained(after, l)
	}
	if is.Phase == v1.PhaseDrained && was.DrainedAt == nil {
		p.judgeStep(after)
	}
	if is.StartedAt != nil && was.StartedAt == nil {
		p.noteOutset(after, l)
	}
	p.judgeSettings(before, after)
	p.noteSettings(after, l)
	if is.StartedAt != nil && !is.Phase.Finished() && is.Reason != v1.ReasonError && !isWithdrawal(was, is) {
		p.judgeDeadline(after, l)
	}
	l.recorded = is.StartedAt != nil
	if was.Slot != nil && is.Slot == nil {
		p.judgeRelease(after)
	}
	if was.Slot != nil && is.Phase == v1.PhaseCompleted && was.Phase != is.Phase {
		p.judgeHealth(after, l)
	}
	// A start that only the Node recorded is forgotten with that Node, however the drain then ends.
	node := p.nodes.get(after.Spec.NodeName)
	endsWithoutNode := is.Phase.Finished() && (node == nil || node.UID != after.Spec.NodeUID)
	if is.Slot != nil || was.Slot != nil || endsWithoutNode {
		l.out = is.Slot != nil
	}
	p.judgeAlarm(before, after)
}

// timeout is a drain's, by the settings that the reconcile saw. Zero means none.
func (p *reconcile) timeout(drain *v1.NodeDrain) time.Duration {
	own, _ := p.settingsOf(drain)
	timeout := cmp.Or(own.Timeout, "1h")
	if drain.Spec.Mode == v1.ModeRetire {
		timeout = "0s"
	}
	if request := p.snapshot.RequestOf(drain); request != nil {
		timeout = cmp.Or(request.Spec.Timeout, timeout)
	}
	length, err := time.ParseDuration(string(timeout))
	must(err)
	return length
}

func (p *reconcile) isOverdue(drain *v1.NodeDrain) bool {
	timeout := p.timeout(drain)
	return timeout > 0 && !p.clock.Before(p.lives[drain.Name].cordonedAt.Add(timeout)) && !p.clock.Before(p.lostAt(drain))
}

// holdsUpItsRequest is true of a drain that has used up its timeout under a far deadline, which other nodes have to meet too.
func (p *reconcile) holdsUpItsRequest(drain *v1.NodeDrain) bool {
	request, timeout := p.snapshot.RequestOf(drain), p.timeout(drain)
	return !p.lostAt(drain).IsZero() && request.Status.Nodes > 1 && timeout > 0 && !p.clock.Before(p.lives[drain.Name].cordonedAt.Add(timeout))
}

func (p *reconcile) judgeDeadline(drain *v1.NodeDrain, l *life) {
	var want *metav1.Time
	if timeout := p.timeout(drain); timeout > 0 && !hasAwaitedStep(drain) && p.snapshot.RequestOf(drain) != nil {
		if given := drain.Status.Baseline.WarmUpsSoFar(); given != nil {
			timeout += time.Duration(given.Seconds) * time.Second
		}
		want = new(metav1.NewTime(l.cordonedAt.Add(timeout)))
		if lost := p.lostAt(drain); lost.After(want.Time) {
			want.Time = lost
		}
	} else if p.snapshot.RequestOf(drain) == nil {
		return
	}
	if !drain.Status.Deadline.Equal(want) {
		p.breach("4: the deadline is not the cordon's time plus the timeout", fmt.Sprint(drain.Name, " has ", drain.Status.Deadline, ", not ", want))
	}
}

// shortestTimeout is the least that any pool or request has.
const shortestTimeout = 2 * time.Minute

func (p *reconcile) judgeAlarm(before, after *v1.NodeDrain) {
	is := after.Status
	timedOut := is.Phase == v1.PhaseFailed && is.Reason == v1.ReasonTimedOut
	if timedOut && before.Status.Phase != is.Phase && (!p.isOverdue(after) || p.onTimeout(after) != v1.OnTimeoutFail) {
		p.breach("4: a drain fails before its deadline", after.Name)
	}
	degraded := meta.FindStatusCondition(is.Conditions, v1.ConditionDegraded)
	if !isDegraded(after) || isDegraded(before) {
		return
	}
	p.reach("Degraded " + degraded.Reason)
	if degraded.Reason != string(v1.ReasonTimedOut) || p.skewed {
		return
	}
	began := after.CreationTimestamp.Time
	if cordoned := p.lives[after.Name].cordonedAt; !cordoned.IsZero() && cordoned.Before(began) {
		// A frozen leader has made a deleted drain again, and it goes on from its hold.
		began = cordoned
	}
	early := p.clock.Before(began.Add(shortestTimeout))
	if is.Phase == v1.PhaseDraining && is.DrainedAt == nil && after.Spec.Mode != v1.ModeRetire {
		// A reconcile that cannot write the Node goes by the stored deadline.
		early = !p.isOverdue(after) && !p.holdsUpItsRequest(after) && (is.Reason != v1.ReasonError || is.Deadline == nil || p.clock.Before(is.Deadline.Time))
	}
	isBehindOthers := (is.Reason == v1.ReasonWaitingForSlot || is.Reason == v1.ReasonWaitingForDomain) && !isTriggered(after)
	if early || is.Phase == v1.PhaseQueued && (isBehindOthers || is.Reason == v1.ReasonPaused) {
		p.breach("4: a drain is Degraded before its timeout", after.Name)
	}
}

// judgeEvent holds a Warning about a drain to what the reconcile knew of that.
func (p *reconcile) judgeEvent(event *corev1.Event) {
	if event.Type == corev1.EventTypeWarning {
		p.tell("    leader %d warns of %s: %s: %s", p.id, event.InvolvedObject.Name, event.Reason, event.Message)
		p.warnings = append(p.warnings, event)
	}
	name := event.Annotations[ours+"drain"]
	if event.Type != corev1.EventTypeWarning || name == "" || event.Reason == v1.EventPodForceDeleted {
		return
	}
	p.reach("Warning " + event.Reason)
	if event.Reason == v1.EventDrainFailed {
		p.lifeOf(name, event.InvolvedObject.Name).owesWarning = nil
	}
	if event.Reason == v1.EventDrainTimedOut {
		p.lifeOf(name, event.InvolvedObject.Name).warned = true
	}
	for _, drain := range p.drainsAsKnown() {
		if drain.Name == name && isOutside(drain) {
			p.judgeOutsideWarning(drain, event)
		}
	}
	if !slices.ContainsFunc(p.drainsAsKnown(), func(drain *v1.NodeDrain) bool {
		return drain.Name == name && (isDegraded(drain) || drain.Status.Phase == v1.PhaseFailed || drain.Status.Wait.IsOverdue(p.clock))
	}) {
		p.breach("4: a Warning comes with nothing wrong", name+": "+event.Message)
	}
}

func isDegraded(drain *v1.NodeDrain) bool {
	return meta.IsStatusConditionTrue(drain.Status.Conditions, v1.ConditionDegraded)
}

// onTimeout is never Force for a drain whose pool is gone: nobody could take that back any more.
func (p *reconcile) onTimeout(drain *v1.NodeDrain) v1.TimeoutPolicy {
	own, orphaned := p.settingsOf(drain)
	if orphaned && own.OnTimeout == v1.OnTimeoutForce {
		return v1.OnTimeoutAlert
	}
	return own.OnTimeout
}
