package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const defaultTriggerDelay = 5 * time.Minute

// Signal is a Node condition that someone else writes.
type Signal struct {
	Type   string
	Status corev1.ConditionStatus
	// Since is by its writer's clock, and may be zero.
	Since time.Time
}

// Trigger is a pool's trigger with every default filled in.
type Trigger struct {
	Name string
	Mode v1.Mode
	// Exactly one of Condition and Taint is set.
	Condition string
	Status    corev1.ConditionStatus
	Taint     string
	For       time.Duration
	// CompleteWithin is zero unless the signal is a notice that the node will be lost.
	CompleteWithin time.Duration
}

func triggerFrom(spec v1.Trigger) Trigger {
	trigger := Trigger{
		Name: spec.Name, Mode: cmp.Or(spec.Mode, v1.ModeDrain), Taint: string(spec.Taint),
		For: lengthOf(spec.For, defaultTriggerDelay), CompleteWithin: lengthOf(spec.CompleteWithin, 0),
	}
	if spec.Condition != nil {
		trigger.Condition, trigger.Status = spec.Condition.Type, cmp.Or(corev1.ConditionStatus(spec.Condition.Status), corev1.ConditionTrue)
	}
	if trigger.CompleteWithin > 0 {
		trigger.For = min(lengthOf(spec.For, 0), trigger.CompleteWithin/2)
	}
	return trigger
}

// Signal names what the trigger matches, such as "KernelDeadlock=True".
func (t Trigger) Signal() string {
	if t.Taint != "" {
		return "the taint " + t.Taint
	}
	return t.Condition + "=" + string(t.Status)
}

// Find reports whether a node has the trigger's signal, and since when its writer says so. That may be zero.
func (t Trigger) Find(node *Node) (since time.Time, found bool) {
	for _, taint := range node.Taints {
		if taint.Key == t.Taint {
			if taint.TimeAdded != nil {
				since = taint.TimeAdded.Time
			}
			return since, true
		}
	}
	for _, signal := range node.Signals {
		if signal.Status == t.Status && strings.EqualFold(signal.Type, t.Condition) {
			return signal.Since, true
		}
	}
	return since, false
}

// Matches reports whether a node has the trigger's signal.
func (t Trigger) Matches(node *Node) bool {
	_, found := t.Find(node)
	return found
}

// Trigger returns the pool's trigger of this name, or nil.
func (p *Pool) Trigger(name string) *Trigger {
	if i := slices.IndexFunc(p.Triggers, func(trigger Trigger) bool { return trigger.Name == name }); i >= 0 {
		return &p.Triggers[i]
	}
	return nil
}

// Matching returns the first of the pool's triggers that a node matches, or nil. A parked node matches none.
func (p *Pool) Matching(node *Node) *Trigger {
	if i := slices.IndexFunc(p.Triggers, func(trigger Trigger) bool { return trigger.Matches(node) }); i >= 0 && !node.Parked {
		return &p.Triggers[i]
	}
	return nil
}

// IsTriggered reports whether a node matches one of its pool's triggers.
func (s Snapshot) IsTriggered(node *Node) bool { return s.Pools().Of(node).Matching(node) != nil }

// MaxTriggered returns how many nodes may match a trigger when the pool has this many.
func (p *Pool) MaxTriggered(size int) int { return shareOf(p.Spec.MaxTriggered, size) }
