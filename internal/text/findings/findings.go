// Package findings words what a pre-check finds, with its remedy, wherever more than one package reports it.
package findings

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

var severityOrder = []v1.Severity{v1.SeverityBlocker, v1.SeverityQuestion, v1.SeverityRisk}

// Merge joins the findings that share a cause, and sorts them: blockers, then questions, then risks.
func Merge(findings []v1.Finding) []v1.Finding {
	order := func(a, b v1.Finding) int {
		return cmp.Or(
			slices.Index(severityOrder, a.Severity)-slices.Index(severityOrder, b.Severity),
			cmp.Compare(a.Reason, b.Reason),
			cmp.Compare(a.Subject, b.Subject))
	}
	var merged []v1.Finding
	for _, finding := range slices.SortedStableFunc(slices.Values(findings), order) {
		if last := len(merged) - 1; last >= 0 && order(merged[last], finding) == 0 {
			merged[last].Pods = append(merged[last].Pods, finding.Pods...)
			merged[last].PodCount += finding.PodCount
			continue
		}
		finding.Pods = slices.Clone(finding.Pods)
		merged = append(merged, finding)
	}
	return merged
}

// Stakes says why each kind of pod is worth a question.
var Stakes = map[v1.PodKind]string{
	v1.KindDaemonSet:    "DaemonSet pods are started again at once if they are evicted",
	v1.KindStrictBudget: "pods under a PDB that never opens can leave only by bypassing it",
	v1.KindLocalStorage: "pods with local storage lose their data, or leave it behind, if they are evicted",
	v1.KindUnmanaged:    "pods with no controller are not replaced if they are evicted",
	v1.KindJob:          "jobs lose their progress if they are evicted",
	v1.KindProtected:    "pods with a do-not-disturb marker would never finish by themselves",
	v1.KindOther:        "the action for these pods is Ask",
}

// WorkloadName names what a pod belongs to, or the pod itself where that is nothing.
func WorkloadName(pod *cluster.Pod) string {
	if owner := pod.Controller(); owner.Kind != "" {
		return owner.Kind + " " + pod.Namespace + "/" + owner.Name
	}
	return "pod " + pod.String()
}

// RaiseBackoffLimit returns the command that gives a pod's Job more attempts.
func RaiseBackoffLimit(pod *cluster.Pod, limit int32) string {
	return fmt.Sprintf(`kubectl patch job %s -n %s --type=merge -p '{"spec":{"backoffLimit":%d}}'`, pod.Owner.Name, pod.Namespace, limit)
}

// ClosingAddsNodes is the cost of closing this many nodes ahead, in a cluster with an autoscaler.
func ClosingAddsNodes(closed int) v1.Finding {
	return v1.Finding{
		Reason: v1.FindingClosingAddsNodes, Severity: v1.SeverityRisk,
		Message: text.Count(closed, "node") + " would be closed to new pods at once while jobs finish. An autoscaler may add a machine for each, " +
			"for the jobs that are waiting, and keep it until that node is back",
		Remedy: "accept that, or lower the pool's closeAhead; the roll then takes longer",
	}
}

// UnknownResource says that a request's podResource is on none of its nodes. It is empty if one has it, or if there is no podResource.
func UnknownResource(snapshot cluster.Snapshot, nodes []string, resource string) string {
	if resource == "" {
		return ""
	}
	switch shown, devices := snapshot.ShowsResource(nodes, corev1.ResourceName(resource)); {
	case shown:
		return ""
	case len(devices) > 0:
		return fmt.Sprintf("no chosen node has %s; they have %s", resource, text.List(devices, 5))
	default:
		return fmt.Sprintf("no chosen node lists %s or any device, and no pod there has a ResourceClaim for one", resource)
	}
}
