package simulation

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// The taints that triggers match.
const (
	sickTaint   = "sick"
	noticeTaint = "notice"
)

// plannedTrigger matches a condition that nodedrain also sets, and so must tell from its own.
var plannedTrigger = v1.Trigger{Name: "planned", Condition: &v1.TriggerCondition{Type: string(v1.NodeMaintenancePlanned)}, For: "0s"}

// unreachableTrigger also matches a node that is being rebooted on purpose.
var unreachableTrigger = v1.Trigger{
	Name: "unreachable", Condition: &v1.TriggerCondition{Type: string(corev1.NodeReady), Status: v1.ConditionStatus(corev1.ConditionUnknown)},
}

// hasSignal relies on any other trigger having the name of its taint, or of its condition.
func hasSignal(node *corev1.Node, trigger string) bool {
	switch trigger {
	case plannedTrigger.Name:
		return theirPlan(node) != nil
	case unreachableTrigger.Name:
		return node.Status.Conditions[0].Status == corev1.ConditionUnknown
	default:
		return hasTaint(node, trigger) || conditionOf(node, corev1.NodeConditionType(trigger)) != nil
	}
}

func onCondition(name string) v1.Trigger {
	return v1.Trigger{Name: name, Condition: &v1.TriggerCondition{Type: name}}
}

func raise(node *corev1.Node, condition string, since time.Time) {
	removeCondition(node, corev1.NodeConditionType(condition))
	node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{
		Type: corev1.NodeConditionType(condition), Status: corev1.ConditionTrue, Reason: someone, LastTransitionTime: metav1.NewTime(since.Truncate(time.Second)),
	})
}

func (w *world) configureTriggers(spec *v1.DrainPoolSpec) {
	spec.Triggers, spec.MaxTriggered = nil, new(intstr.FromInt(pick(w, []int{1, 2, 4})))
	if w.chance(60) {
		spec.Triggers = []v1.Trigger{
			{Name: sickTaint, Taint: sickTaint, For: pick(w, []v1.Duration{"0s", "0s", "2s"}), Mode: pick(w, []v1.Mode{v1.ModeDrain, v1.ModeMaintain})},
			{Name: noticeTaint, Taint: noticeTaint, CompleteWithin: pick(w, []v1.Duration{"10s", "50s", "50s", "30m"})},
		}
		if w.chance(25) {
			trigger := unreachableTrigger
			trigger.For = pick(w, []v1.Duration{"0s", "2s"})
			spec.Triggers = append(spec.Triggers, trigger)
		}
		if w.chance(25) {
			spec.Triggers = append(spec.Triggers, plannedTrigger)
		}
	}
}

func toggle(taint string) func(*world) {
	return onNode(func(w *world, node *corev1.Node) {
		had := hasTaint(node, taint)
		if untaint(node, taint); !had {
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: taint, Effect: corev1.TaintEffectNoSchedule})
		}
		w.tell("  it has the taint %s: %v", taint, !had)
	})
}

// misreport is a detector that puts a signal on every node, and may say that it has been there for days.
func (w *world) misreport() {
	taint := corev1.Taint{Key: pick(w, []string{sickTaint, noticeTaint}), Effect: corev1.TaintEffectNoSchedule}
	if w.chance(50) {
		taint.TimeAdded = new(metav1.NewTime(w.stamp().Add(-72 * time.Hour)))
	}
	w.tell("  it is %v", asJSON{taint})
	for _, node := range w.nodes.rows {
		if !hasTaint(node, taint.Key) {
			w.nodes.edit(node, func(node *corev1.Node) { node.Spec.Taints = append(node.Spec.Taints, taint) })
		}
	}
}

func untaint(node *corev1.Node, keys ...string) {
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return slices.Contains(keys, taint.Key) })
}

func (w *world) healNodes() {
	for _, node := range w.nodes.rows {
		if hasTaint(node, sickTaint) || hasTaint(node, noticeTaint) {
			w.nodes.edit(node, func(node *corev1.Node) { untaint(node, sickTaint, noticeTaint) })
		} else if theirPlan(node) != nil {
			w.nodes.edit(node, w.togglePlanned)
		}
	}
}

func isTriggered(object metav1.Object) bool { return object.GetLabels()[v1.TriggerLabel] != "" }

func matchesTrigger(snapshot cluster.Snapshot, node *corev1.Node) bool {
	return slices.ContainsFunc(poolFor(snapshot, node.Labels).Spec.Triggers, func(trigger v1.Trigger) bool { return hasSignal(node, trigger.Name) })
}

// hasTooManyTriggered relies on maxTriggered being a number.
func (w *world) hasTooManyTriggered(g *grant, pool *cluster.Pool) bool {
	unexplained := slices.DeleteFunc(g.snapshot.Nodes(), func(seen *cluster.Node) bool {
		node := w.nodeIn(g.snapshot, seen.Name)
		return g.poolOf(node.Name).Name != pool.Name || !matchesTrigger(g.snapshot, node) || mayHaveNotice(pool, node) ||
			slices.ContainsFunc(g.snapshot.DrainsOn(node.Name), isPlannedOutage)
	})
	return len(unexplained) > pool.Spec.MaxTriggered.IntValue()
}

// mayHaveNotice reports whether a node has the signal of a trigger with completeWithin, and its marks do not doubt that.
func mayHaveNotice(pool *cluster.Pool, node *corev1.Node) bool {
	var marks struct {
		Notices map[string]struct{ Doubt string }
	}
	_ = json.Unmarshal([]byte(node.Annotations[marksKey]), &marks) // Rubbish doubts nothing.
	return slices.ContainsFunc(pool.Spec.Triggers, func(trigger v1.Trigger) bool {
		doubt := marks.Notices["the taint "+trigger.Name].Doubt + marks.Notices[trigger.Name+"=True"].Doubt
		return trigger.CompleteWithin != "" && hasSignal(node, trigger.Name) && doubt == ""
	})
}

func isPlannedOutage(drain *v1.NodeDrain) bool {
	isOut := drain.Status.Phase == v1.PhaseDrained || drain.Status.Phase == v1.PhaseReturning
	return isOut && drain.Spec.Mode == v1.ModeMaintain && !isTriggered(drain)
}

// judgeTriggeredStart holds a trigger's cordon to the Node as the reconcile saw it.
func (p *reconcile) judgeTriggeredStart(name string) {
	drain := p.snapshot.Drain(name)
	if drain == nil || !isTriggered(drain) {
		return
	}
	p.reach("a trigger cordons a node")
	signal := drain.Labels[v1.TriggerLabel]
	if signal == plannedTrigger.Name {
		p.reach("a trigger matches someone else's MaintenancePlanned")
	}
	if !hasSignal(p.nodeIn(p.snapshot, drain.Spec.NodeName), signal) {
		p.breach("3: a trigger cordons a healthy node", name)
	}
}

// lostAt is a drain's completeBy as the reconcile saw it, or zero.
func (p *reconcile) lostAt(drain *v1.NodeDrain) time.Time {
	if request := p.snapshot.RequestOf(drain); request != nil && request.Spec.CompleteBy != nil {
		return request.Spec.CompleteBy.Time
	}
	return time.Time{}
}

// isNear reports whether a deadline's reserve has begun: half of its time, at most the timeout, and at least 5 minutes.
func isNear(given, deadline time.Time, timeout time.Duration, now time.Time) bool {
	return deadline.Sub(now) <= max(min(deadline.Sub(given)/2, timeout), 5*time.Minute)
}

// isRushed reports whether a drain's completeBy is near enough to pass the limits.
func (p *reconcile) isRushed(drain *v1.NodeDrain) bool {
	request, node := p.snapshot.RequestOf(drain), p.snapshot.Node(drain.Spec.NodeName)
	if p.lostAt(drain).IsZero() || node == nil {
		return false
	}
	timeout, err := time.ParseDuration(string(cmp.Or(request.Spec.Timeout, poolFor(p.snapshot, node.Labels).Spec.Timeout, "1h")))
	must(err)
	return isNear(request.CreationTimestamp.Time, p.lostAt(drain), timeout, p.clock)
}

// isHeldByIllness reports whether some slot is kept for another sick node, or by a drain of a workload whose pod is broken on this one.
func (p *reconcile) isHeldByIllness(node string, slots map[string]slot) bool {
	broken := slices.DeleteFunc(p.storedPods(p.snapshot.PodsOn(node)), func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || isServing(pod) || ownerKind(pod) == "DaemonSet"
	})
	hasBroken := func(app string) bool {
		return slices.ContainsFunc(broken, func(pod *corev1.Pod) bool { return pod.Labels["app"] == app })
	}
	for name, slot := range slots {
		drain, other := p.snapshot.Drain(name), p.nodeIn(p.snapshot, slot.Node)
		if drain == nil || slot.Node == node {
			continue
		}
		isSick := other != nil && (matchesTrigger(p.snapshot, other) || strings.Contains(other.Annotations[marksKey], `"signals"`))
		awaitsStep := drain.Status.Reason == v1.ReasonWaitingForStep || drain.Status.Reason == v1.ReasonBaking
		if awaitsStep || isSick && !isTriggered(drain) && drain.Status.DrainedAt != nil ||
			slices.ContainsFunc(p.snapshot.PodsOn(slot.Node), func(pod *cluster.Pod) bool { return hasBroken(pod.Labels["app"]) }) ||
			slices.ContainsFunc(drain.Status.Baseline.Moved(), func(moved v1.MovedWorkload) bool { return hasBroken(moved.Name) }) {
			return true
		}
	}
	return false
}

const margin = 5 * time.Second

func (p *reconcile) isLastMoment(drain *v1.NodeDrain, pod *cluster.Pod) bool {
	lost := p.lostAt(drain)
	return !lost.IsZero() && !p.clock.Before(lost.Add(-pod.GracePeriod-margin))
}

// judgeSignalsAtRest looks for a signal that nobody has answered, and for a pod that has been left to die with its node.
func (w *world) judgeSignalsAtRest() {
	snapshot := w.leaders[0].store.Snapshot()
	for _, node := range w.nodes.rows {
		pool := poolFor(snapshot, node.Labels)
		if len(pool.Spec.Triggers) > 0 && hasTaint(node, noticeTaint) && !strings.Contains(node.Annotations[marksKey], node.Name+"-"+noticeTaint) {
			w.breach("6: a notice is not answered", node.Name)
		}
	}
	for _, drain := range w.drains.rows {
		request := snapshot.RequestOf(drain)
		if isOutside(drain) || request == nil || request.Spec.CompleteBy == nil || drain.Status.Phase != v1.PhaseDraining || drain.Status.Slot == nil || w.now.Before(request.Spec.CompleteBy.Add(-margin)) {
			continue
		}
		for _, pod := range w.podsOn(drain.Spec.NodeName) {
			isBack := slices.ContainsFunc(drain.Status.Notes, func(note v1.PodNote) bool { return note.UID == pod.UID && note.State == v1.PodKeepsReturning })
			if pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodSucceeded && hasToLeave(pod, request.Spec.PodSelector) && !isBack && !w.skewed {
				w.breach("2: a pod is still running when its node is lost", pod.Name)
			}
		}
	}
}
