package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// openShift prefixes the annotations of OpenShift's Machine Config Operator.
const openShift = "machineconfiguration.openshift.io/"

// kuredMarkers are set only where kured runs with --annotate-nodes.
var kuredMarkers = []string{"weave.works/kured-reboot-in-progress", "kured.dev/kured-reboot-in-progress"}

// The tools that are known by name.
const (
	byNodedrain = "nodedrain"
	byKubectl   = "kubectl"
	byKured     = "kured"
	byOpenShift = "OpenShift"
)

// cordonedBy trusts a tool's own marker before the field manager, which is only the name of a binary.
func (e *explainer) cordonedBy() string {
	annotations, manager := e.object.Annotations, e.node.CordonedBy
	switch {
	case !e.node.Cordoned:
		return ""
	case nodestate.MarksOf(e.node).Cordoned:
		return byNodedrain
	case strings.HasPrefix(annotations[openShift+"desiredDrain"], "drain-"), strings.HasPrefix(manager, "machine-config-"):
		return byOpenShift
	case slices.ContainsFunc(kuredMarkers, func(key string) bool { return annotations[key] != "" }):
		return byKured
	case strings.HasPrefix(manager, byKubectl):
		return byKubectl
	default:
		return manager
	}
}

// nodeCauses are why the node takes no pods.
func (e *explainer) nodeCauses() []Cause {
	var causes []Cause
	if !e.node.Ready {
		causes = append(causes, e.notReady())
	}
	if e.node.Cordoned && (e.drain == nil || e.cordonedBy() != byNodedrain) {
		causes = append(causes, e.cordon())
	}
	if e.drain == nil {
		causes = append(causes, e.taints()...)
	}
	return slices.Concat(causes, e.retiringTaint(), e.regressedTaint())
}

func (e *explainer) notReady() Cause {
	cause := Cause{Reason: reasonNodeNotReady, Message: "its kubelet has never reported"}
	for _, condition := range e.object.Status.Conditions {
		if condition.Type != corev1.NodeReady {
			continue
		}
		cause.Message = "it is not Ready"
		if since := condition.LastTransitionTime; !since.IsZero() {
			cause.Message = "it has not been Ready for " + text.Duration(e.now.Sub(since.Time))
		}
		if why := cmp.Or(condition.Message, condition.Reason); why != "" {
			cause.Message += ": " + text.Line(why, mostQuoted)
		}
	}
	return cause
}

func (e *explainer) cordon() Cause {
	cause := Cause{Reason: reasonCordoned, Remedy: "to return it to service", Command: e.command("uncordon", "")}
	switch by := e.cordonedBy(); {
	case by == byOpenShift:
		return e.openShiftCordon()
	case by == byKured:
		cause.Message = "kured drains it for a reboot, and uncordons it afterwards"
		cause.Remedy = "if kured has given up or is gone, return it to service yourself"
	case e.drain != nil:
		return Cause{Reason: reasonCordoned, Message: "its cordon was set by " + cmp.Or(by, "someone else") + ", and stays when this drain ends"}
	case slices.ContainsFunc(e.failures(), func(failure Cause) bool { return failure.Reason == string(v1.ReasonUpdateFailed) }):
		return Cause{Reason: reasonCordoned, Message: "it stays cordoned, since its update has failed"}
	default:
		cause.Message = "it takes no new pods until someone uncordons it"
	}
	return cause
}

// openShiftCordon suggests no uncordon: that would fight the operator in mid-update.
func (e *explainer) openShiftCordon() Cause {
	of := func(key string) string { return text.Line(e.object.Annotations[openShift+key], mostQuoted) }
	cause := Cause{Reason: reasonCordoned, Remedy: "see how the update stands", Command: "kubectl get machineconfigpools"}
	switch desired := of("desiredDrain"); {
	case !strings.HasPrefix(desired, "drain-"):
		cause.Message = "the Machine Config Operator cordoned it, and no longer asks for a drain"
	case desired == of("lastAppliedDrain"):
		cause.Message = fmt.Sprintf("the Machine Config Operator has drained it (%s), and uncordons it after the update", desired)
	default:
		cause.Message = fmt.Sprintf("the Machine Config Operator is draining it (%s), and updates it once it is empty", desired)
	}
	if reason := of("reason"); reason != "" {
		cause.Because = []Cause{{Reason: reasonCordoned, Message: fmt.Sprintf("its state there is %s: %s", cmp.Or(of("state"), "unknown"), reason)}}
	}
	return cause
}

func (e *explainer) taints() []Cause {
	// These only mirror the cordon and readiness, or have a cause of their own.
	mirrors := []string{corev1.TaintNodeUnschedulable, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, v1.RegressedTaint}
	var taints []string
	for _, taint := range e.object.Spec.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !slices.Contains(mirrors, taint.Key) && !isRetiringTaint(taint) {
			taints = append(taints, taint.ToString())
		}
	}
	if len(taints) == 0 {
		return nil
	}
	message := "it takes only pods that tolerate " + strings.Join(taints, ", ")
	if e.node.Leaving {
		message = "it is being removed from the cluster, and " + message
	}
	return []Cause{{Reason: reasonTainted, Message: message}}
}
