package promises

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func (r *replay) checkQuiet(_ runtime.Object, change Change) {
	switch object := change.Object.(type) {
	case *corev1.Event:
		// Kubernetes itself warns about pods, but in a sandbox never about a Node.
		if object.Type != corev1.EventTypeWarning || object.InvolvedObject.Kind != "Node" && object.InvolvedObject.Kind != "DrainPool" {
			return
		}
		node := object.InvolvedObject.Name
		if !slices.Contains(r.allowed.Warnings, object.Reason) {
			r.breach(Quiet, "%s got a Warning, %s", node, object.Reason)
		}
		if object.Reason == v1.EventDrainTimedOut {
			r.checkTimeIsUp(node)
		}
	case *v1.NodeDrain:
		if r.checkDegraded("the drain of "+object.Spec.NodeName, object.Status.Conditions) == v1.ReasonTimedOut {
			r.checkTimeIsUp(object.Spec.NodeName)
		}
	case *v1.DrainRequest:
		r.checkDegraded("request "+object.Name, object.Status.Conditions)
	case *v1.DrainPool:
		r.checkDegraded("pool "+object.Name, object.Status.Conditions)
	}
}

// checkDegraded returns the reason for which something is Degraded, if it is.
func (r *replay) checkDegraded(what string, conditions []metav1.Condition) v1.Reason {
	degraded := meta.FindStatusCondition(conditions, v1.ConditionDegraded)
	if degraded == nil || degraded.Status != metav1.ConditionTrue {
		return ""
	}
	if !r.allowed.Degraded {
		r.breach(Quiet, "%s was Degraded, for the reason %s", what, degraded.Reason)
	}
	return v1.Reason(degraded.Reason)
}

// checkTimeIsUp applies even where a scenario expects the timeout: it must not come early.
func (r *replay) checkTimeIsUp(node string) {
	if deadline, known := r.facts.deadlines[node]; !known || r.now.Before(deadline) {
		r.breach(Quiet, "%s timed out before any deadline", node)
	}
}

func (r *replay) checkLogs() {
	for _, line := range r.record.Logs {
		var entry struct{ Level string }
		// What is not JSON is a panic, or a library that logs past our logger.
		if json.Unmarshal([]byte(line), &entry) == nil && entry.Level != "ERROR" {
			continue
		}
		if !slices.ContainsFunc(r.allowed.ErrorLogs, func(text string) bool { return strings.Contains(line, text) }) {
			r.breach(Quiet, "a daemon logged %s", strings.TrimSpace(line))
		}
	}
}
