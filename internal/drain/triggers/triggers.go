// Package triggers turns a pool's triggers into requests, keeps their clocks, says which signals are notices, and when
// too many nodes match. It is pure.
//
// A trigger's for runs on the coordinator's clock. A taint may have no time, and a condition's time comes from the node's clock.
//
// An admission policy refuses triggers on healthy nodes. A condition's status may be a string or a boolean, and a schema's rules
// cannot read such a field.
package triggers

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Of names the trigger that brought a request or a drain about, or is empty.
func Of(object metav1.Object) string {
	if model.SourceOf(object) == model.FromTrigger {
		return object.GetLabels()[v1.TriggerLabel]
	}
	return ""
}

// Due returns when a trigger's "for" has passed. A mark's times are stored in whole seconds, so it allows one more.
func Due(trigger *cluster.Trigger, since metav1.Time) time.Time {
	if trigger == nil || trigger.For == 0 {
		return time.Time{}
	}
	return since.Add(trigger.For + time.Second)
}

// DrainDue returns when a marked signal has lasted long enough. A notice may be older than its mark, and counts from its own time,
// or else it could expire while it waits.
func DrainDue(trigger *cluster.Trigger, marks nodestate.Marks) time.Time {
	since := marks.Signals[trigger.Name].Since
	if notice := marks.Notices[trigger.Signal()]; trigger.CompleteWithin > 0 && notice.Doubt == "" && !notice.Since.IsZero() {
		since = notice.Since
	}
	return Due(trigger, since)
}

// requestFor returns the request that a signal's mark names. completeBy may be nil.
func requestFor(node *cluster.Node, trigger *cluster.Trigger, signal nodestate.Signal, completeBy *metav1.Time) *v1.DrainRequest {
	return &v1.DrainRequest{
		ObjectMeta: metav1.ObjectMeta{
			Name: signal.Request, Finalizers: []string{v1.Finalizer},
			Labels: map[string]string{v1.SourceLabel: v1.SourceTrigger, v1.TriggerLabel: trigger.Name},
		},
		Spec: v1.DrainRequestSpec{
			Nodes: []string{node.Name}, Mode: trigger.Mode, Priority: v1.TriggerPriority, CompleteBy: completeBy,
			Reason: "trigger " + trigger.Name + " matches " + trigger.Signal(),
		},
	}
}
