package simulation

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// These hold of other programs' drains whatever goes wrong. What holds only while nothing does is in visits_test.go.

var (
	commonOutsideStates = []string{
		"another program finishes a node", "the webhook refuses an eviction", "outside: Draining Evicting", "outside: Completed Empty",
		"outside: Completed NodeDeleted",
	}
	rareOutsideStates = []string{
		"outside: Queued WaitingForSlot", "outside: Queued WaitingForDomain", "outside: Queued Paused", "outside: Queued GateClosed",
		"outside: Draining Blocked", "outside: Draining WaitingForCaller", "outside: Drained Recovering", "outside: Returning Recovering",
		"outside: Completed PartlyDrained", "outside: Cancelled CallerGaveUp", "outside: Cancelled Cancelled", "outside: Cancelled TakenOver",
		"outside: Cancelled Uncordoned", "a pod is surged for another program", "another program's drain is granted a slot",
		"another program's drain gets a Warning", "a drain starts beside another program's",
	}
)

func isOutside(object metav1.Object) bool {
	return object.GetLabels()[v1.SourceLabel] == v1.SourceOutside
}

func isOwn(drain *v1.NodeDrain) bool { return !isOutside(drain) }

// judgeOutsideRequest takes nil for before where the request is new.
func (p *reconcile) judgeOutsideRequest(before, after *v1.DrainRequest) {
	if after.Status.Phase == v1.RequestFailed {
		p.breach("22: another program's drain fails", after.Name+": "+after.Status.Message)
	}
	if before != nil {
		if after.Status.Phase == v1.RequestCancelled && len(p.leaders) > 1 && len(p.snapshot.DrainsOf(after)) == 0 {
			// A second leader, whose watch has yet to show the NodeDrain, takes that for deleted.
			p.occasions[after.Spec.Nodes[0]]++
		}
		return
	}
	node := after.Spec.Nodes[0]
	// A request that someone has deleted may be made again.
	deleted := 0
	for _, c := range p.requests.log {
		if request := c.object.(*v1.DrainRequest); c.gone && isOutside(request) && request.Spec.Nodes[0] == node {
			deleted++
		}
	}
	switch p.requested[node]++; {
	case p.occasions[node] == 0 && p.hasLostOwnDrain(node):
		p.occasions[node]++
	case p.occasions[node] == 0:
		p.breach("22: a drain is followed that no other program has begun", after.Name)
	case p.requested[node] > p.occasions[node]+deleted:
		p.breach("22: requests are made in a loop", after.Name)
	}
}

// hasLostOwnDrain reports whether nothing says that the evictions under someone else's cordon were ours: their drain is gone, or
// it is another leader's, and no watch has shown it yet.
func (p *reconcile) hasLostOwnDrain(name string) bool {
	node := p.nodeIn(p.snapshot, name)
	return node != nil && cordonedBy(node) == someone && len(holdsOn(node)) == 0 && slices.ContainsFunc(p.drains.log, func(c change) bool {
		drain := c.object.(*v1.NodeDrain)
		return (c.gone || len(p.leaders) > 1) && isOwn(drain) && drain.Spec.NodeName == name && drain.Status.StartedAt != nil
	})
}

func (p *reconcile) judgeOutsideDrain(before, after *v1.NodeDrain) {
	was, is, l := before.Status, after.Status, p.lifeOf(after.Name, after.Spec.NodeName)
	if was.Phase != is.Phase || was.Reason != is.Reason {
		p.tell("    leader %d writes %v: %s", p.id, describeDrain{after}, is.Message)
		p.reach(fmt.Sprint("outside: ", is.Phase, " ", is.Reason))
	}
	p.noteSettings(after, l)
	switch {
	case is.Phase == v1.PhaseFailed:
		p.breach("22: another program's drain fails", after.Name)
	case len(is.Hooks) > 0:
		p.breach("22: a hook runs for another program's drain", after.Name)
	case was.Phase.Finished() && is.Phase != was.Phase:
		p.breach("6: a finished drain goes on", after.Name)
	case is.Phase.Finished() && is.Slot != nil:
		p.breach("22: another program's drain keeps its slot after its end", after.Name)
	case isDegraded(after) && !isDegraded(before) && is.Error == nil && !p.skewed && p.clock.Before(after.CreationTimestamp.Add(shortestTimeout)):
		p.breach("4: a drain is Degraded before its timeout", after.Name)
	}
	if is.Phase == v1.PhaseDrained && was.Phase != is.Phase {
		if node := p.nodes.get(after.Spec.NodeName); node != nil && node.UID == after.Spec.NodeUID {
			p.judgeDrained(node, nil)
		}
	}
	// One that starts unasked is held to no limit. judgeBesideOutside counts it against the others.
	if entry, has := slotsIn(p.ledger.get(names.Ledger))[after.Name]; was.Slot == nil && is.Slot != nil && has && !entry.Copied && l.grant != nil {
		p.reach("another program's drain is granted a slot")
		l.out = true
	}
	l.out = l.out && is.Slot != nil
}

// judgeBesideOutside holds a grant to the limits that other programs' drains have used up, as far as the scheduler had seen them start.
func (p *reconcile) judgeBesideOutside(drain *v1.NodeDrain, g *grant, slots map[string]slot) {
	var out []string
	for name, slot := range slots {
		if name != drain.Name && slot.Node == drain.Spec.NodeName {
			// It takes nothing more away.
			g.joins = g.joins || p.lifeOf(name, slot.Node).grant == nil || p.lives[name].grant.joins || p.isOutsideDrain(name)
			return
		}
	}
	for _, other := range p.snapshot.Drains() {
		if isOutside(other) && other.Status.Slot != nil && p.snapshot.NodeOf(other) != nil && !slices.Contains(out, other.Spec.NodeName) {
			out = append(out, other.Spec.NodeName)
		}
	}
	if len(out) == 0 {
		return
	}
	p.reach("a drain starts beside another program's")
	if excess := g.excess(drain.Spec.NodeName, out); excess != "" {
		p.breach("3: beside another program's drain, "+excess, fmt.Sprint(drain.Name, " is let start beside ", out))
	}
}

func (w *world) isOutsideDrain(name string) bool {
	return slices.ContainsFunc(w.drains.log, func(c change) bool { return c.name == name && isOutside(c.object.(*v1.NodeDrain)) })
}

// judgeUntouched looks for a trace of another program's drain on a Node that has been written.
func (p *reconcile) judgeUntouched(node *corev1.Node) {
	for _, drain := range p.snapshot.DrainsOn(node.Name) {
		if isOutside(drain) && strings.Contains(fmt.Sprint(node.Annotations, node.Status.Conditions), drain.Spec.Request) {
			p.breach("22: a Node is written for another program's drain", describeNode{node}.String())
		}
	}
}

// judgeSurgesCause is for a pod that has just been surged.
func (p *reconcile) judgeSurgesCause(pod *corev1.Pod) {
	if p.evictingDrain() != nil {
		return
	}
	p.reach("a pod is surged for another program")
	if !slices.ContainsFunc(p.drainsAsKnown(), func(drain *v1.NodeDrain) bool { return drain.Status.Slot != nil && p.mayHold(drain) }) {
		p.breach("22: a pod is surged for a drain that is only observed", pod.Name)
	}
}

func (p *reconcile) mayHold(drain *v1.NodeDrain) bool {
	own, _ := p.settingsOf(drain)
	return isOutside(drain) && p.hasWebhook && own.OutsideDrains != v1.OutsideObserve
}

// judgeEndedSurge is for a surged pod that is evicted on a node which another program was draining.
func (p *reconcile) judgeEndedSurge(pod *corev1.Pod) {
	isReplacement := func(other *corev1.Pod) bool {
		return other.Labels["app"] == pod.Labels["app"] && ownerKind(other) == "ReplicaSet" && isServing(other)
	}
	if p.occasions[pod.Spec.NodeName] > 0 && p.evictingDrain() == nil && !slices.ContainsFunc(p.storedPods(p.snapshot.PodsIn(pod.Namespace)), isReplacement) {
		p.breach("22: a surged pod is evicted before its replacement is Ready", pod.Name)
	}
}

// judgeOutsideWarning looks for something that could hold a pod. A drain that queues may also wait for its turn, or for what it has moved.
func (p *reconcile) judgeOutsideWarning(drain *v1.NodeDrain, event *corev1.Event) {
	p.reach("another program's drain gets a Warning")
	own, _ := p.settingsOf(drain)
	isHeld := func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || ownerKind(pod) != "DaemonSet" && (p.budgets.get(pod.Labels["app"]) != nil || p.mayHold(drain) && isServing(pod))
	}
	isQueued := p.hasWebhook && own.OutsideDrains == v1.OutsideQueue
	if !isQueued && drain.Status.Error == nil && !slices.ContainsFunc(p.storedPods(p.snapshot.PodsOn(drain.Spec.NodeName)), isHeld) {
		p.breach("22: a Warning comes though nothing holds a pod", drain.Name+": "+event.Message)
	}
}
