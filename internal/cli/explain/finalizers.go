package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// isHeld reports whether a deleted pod has had its time to stop, and has a finalizer left.
func (e *explainer) isHeld(pod *cluster.Pod) bool {
	detail := e.Pods[pod.UID]
	// The Job controller lifts its own as soon as the pod has stopped.
	return (pod.Finished() || !pod.StopBy.After(e.now)) &&
		slices.ContainsFunc(detail.Finalizers, func(name string) bool { return name != batchv1.JobTrackingFinalizer })
}

// finalizers has one cause for each set of finalizers that holds pods on the node. It includes pods that
// have stopped, as most held ones have: those do not delay our drains, but they do delay kubectl's.
func (e *explainer) finalizers() []Cause {
	held := map[string][]precheck.Plan{}
	for _, plan := range e.plan.Pods {
		if e.isHeld(plan.Pod) && plan.State != v1.PodUnconfirmed {
			names := strings.Join(e.Pods[plan.Pod.UID].Finalizers, ", ")
			held[names] = append(held[names], plan)
		}
	}
	var causes []Cause
	for _, names := range slices.Sorted(maps.Keys(held)) {
		plans := held[names]
		cause := about(v1.PodShuttingDown, wording.PodNames(plans), text.Plural(len(plans), "is", "are")+" deleted, but not gone")
		if !slices.ContainsFunc(plans, precheck.Plan.Leaves) {
			cause.Message += "; kubectl drain waits for that, though nodedrain does not"
		}
		cause.Because = []Cause{e.heldBy(plans[0].Pod)}
		causes = append(causes, cause)
	}
	return causes
}

func (e *explainer) heldBy(pod *cluster.Pod) Cause {
	detail, when := e.Pods[pod.UID], "which has stopped"
	if !pod.Finished() {
		when = text.Duration(e.now.Sub(pod.StopBy)) + " after its grace period ended"
	}
	count := len(detail.Finalizers)
	return Cause{
		Reason: reasonFinalizer, Pods: []string{pod.String()},
		Message: fmt.Sprintf("the %s %s still %s pod %s, %s",
			text.Plural(count, "finalizer", "finalizers"), strings.Join(detail.Finalizers, ", "), text.Plural(count, "holds", "hold"), pod, when),
		Remedy:  "see why the controller that owns the finalizer has not removed it; only if that is gone for good, remove it yourself",
		Command: fmt.Sprintf("kubectl edit pod %s -n %s", pod.Name, pod.Namespace),
	}
}

// unreplaced finds the deleted pods whose replacements may be waiting for them, as a StatefulSet's do.
func (e *explainer) unreplaced(pods []*cluster.Pod) []Cause {
	var causes []Cause
	for _, pod := range pods {
		if !pod.Terminating || len(causes) == mostRoots {
			continue
		}
		cause := Cause{Reason: string(v1.PodShuttingDown), Message: "pod " + pod.String() + " is deleted but not gone, and has no replacement yet"}
		if node := e.Snapshot.Node(pod.Node); node != nil && !node.Ready {
			cause.Because = []Cause{{
				Reason: reasonNodeNotReady, Message: "node " + node.Name + " is not Ready, so nothing confirms that the pod has stopped",
				Remedy: "see what is wrong with that node", Command: "kubectl nodedrain explain " + node.Name,
			}}
		} else if e.isHeld(pod) {
			cause.Because = []Cause{e.heldBy(pod)}
		}
		causes = append(causes, cause)
	}
	return causes
}
