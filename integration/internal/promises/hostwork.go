package promises

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// UpdatesAreAwaited is that a host has one update at a time, that its node stays out until that has an
// outcome, and that a failure counts.
const UpdatesAreAwaited Promise = "an update is awaited, and its failure counts"

// What roll --exec notes on a NodeDrain, as the architecture page lists it.
const (
	commandBegan     = "nodedrain.dev/exec-boot-id"
	commandSucceeded = "nodedrain.dev/exec-done"
)

// hostWork follows the hooks, commands and reboots in a record.
type hostWork struct {
	*replay
	// withdrawn holds the requests that were cancelled or deleted.
	withdrawn sets.Set[string]
	// working holds the drains whose host is being worked on, and failed those whose work has failed.
	working, failed sets.Set[string]
}

func (r *replay) checkHostWork() rule {
	h := &hostWork{replay: r, withdrawn: sets.New[string](), working: sets.New[string](), failed: sets.New[string]()}
	return func(before runtime.Object, change Change) {
		switch object := change.Object.(type) {
		case *v1.DrainRequest:
			if h.withdrawn.Delete(object.Name); change.Deleted || object.Spec.Cancel || object.DeletionTimestamp != nil {
				h.withdrawn.Insert(object.Name)
			}
		case *corev1.Node:
			old, _ := before.(*corev1.Node)
			h.nodeChanged(old, object, change.Deleted)
		case *v1.NodeDrain:
			if change.Deleted {
				h.working.Delete(object.Name)
				h.failed.Delete(object.Name)
				return
			}
			old, _ := before.(*v1.NodeDrain)
			h.drainChanged(old, object)
		}
	}
}

func (h *hostWork) nodeChanged(old, node *corev1.Node, deleted bool) {
	uncordoned := old != nil && old.Spec.Unschedulable && !node.Spec.Unschedulable
	for _, drain := range h.drainsOf(node.Name) {
		boot, isCommand := drain.Annotations[commandBegan]
		switch {
		case !h.working.Has(drain.Name):
		case drain.Annotations[commandSucceeded] != "" && (deleted || node.Status.NodeInfo.BootID != boot):
			// The reboot was all that was left.
			h.working.Delete(drain.Name)
		case uncordoned && h.byCoordinator(node):
			h.breach(UpdatesAreAwaited, "%s was uncordoned in the middle of the update under %s", node.Name, drain.Name)
		case (uncordoned || deleted) && !isCommand:
			// Someone else has taken the node away from its agent.
			h.working.Delete(drain.Name)
		}
	}
}

func (h *hostWork) drainChanged(old, drain *v1.NodeDrain) {
	name, phase := drain.Name, drain.Status.Phase
	switch {
	case h.working.Has(name) && hasFailed(drain):
		h.working.Delete(name)
		h.failed.Insert(name)
	case !saysItWorks(drain) || phase == v1.PhaseFailed:
		h.working.Delete(name)
	case h.working.Has(name) && (phase.Finished() || drain.Status.Slot == nil):
		h.breach(UpdatesAreAwaited, "%s gave up its slot before its update had an outcome", name)
	case (old == nil || !saysItWorks(old)) && h.isWanted(drain):
		for _, other := range h.drainsOf(drain.Spec.NodeName) {
			if h.working.Has(other.Name) {
				h.breach(UpdatesAreAwaited, "%s began an update beside that of %s", name, other.Name)
			}
		}
		h.working.Insert(name)
	}
	if h.failed.Has(name) && phase.Finished() && phase != v1.PhaseFailed {
		h.breach(UpdatesAreAwaited, "the update under %s failed, and the drain ended as %s", name, phase)
	}
}

// isWanted is false where an updater writes down its start just after the node was asked back. It reads again
// before it touches the host, and then stands down.
func (h *hostWork) isWanted(drain *v1.NodeDrain) bool {
	return drain.Status.Phase == v1.PhaseDrained && h.cordoned(drain.Spec.NodeName) && !h.withdrawn.Has(drain.Spec.Request) &&
		!drain.Spec.Cancel && !drain.Spec.Release && drain.DeletionTimestamp == nil
}

func saysItWorks(drain *v1.NodeDrain) bool {
	if _, began := drain.Annotations[commandBegan]; began {
		return !hasFailed(drain) && (drain.Annotations[commandSucceeded] == "" || !drain.Spec.Release)
	}
	state := drain.Status.UpdateState()
	return !hasFailed(drain) && (state == v1.UpdateApplying || state == v1.UpdateRebooting)
}

func hasFailed(drain *v1.NodeDrain) bool {
	return drain.Spec.Fail != "" || drain.Status.UpdateState() == v1.UpdateFailed
}
