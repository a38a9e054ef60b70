package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

const (
	// mostRoots is how many causes one link has.
	mostRoots = 3
	// mostQuoted is how many bytes of someone else's message are quoted.
	mostQuoted = 400
)

var budgetFlaws = []v1.FindingReason{v1.FindingBudgetNeverAllows, v1.FindingBudgetBroken, v1.FindingBudgetsOverlap}

// evictions is the plan as far as budgets go. Another tool's drain evicts the pods that we would ask
// about or wait for, so their budgets count too.
func (e *explainer) evictions() precheck.Result {
	if e.drain != nil {
		return e.plan
	}
	request := &v1.DrainRequest{Spec: v1.DrainRequestSpec{PodActions: map[types.UID]v1.Action{}}}
	for _, plan := range e.plan.Remaining() {
		request.Spec.PodActions[plan.Pod.UID] = v1.ActionEvict
	}
	return e.check(precheck.Policy{Pool: e.policy.Pool, Request: request})
}

func (e *explainer) budgetCauses() []Cause {
	evictions := e.evictions()
	var causes []Cause
	blocked := sets.New[string]()
	for _, finding := range evictions.Findings {
		if !slices.Contains(budgetFlaws, finding.Reason) {
			continue
		}
		cause := about(v1.PodWaitsForBudget, finding.Pods, "cannot be evicted")
		cause.Blocked = true
		cause.Because = []Cause{{Reason: string(finding.Reason), Message: finding.Message, Remedy: finding.Remedy, Command: finding.Command}}
		e.offerSurge(&cause.Because[0], finding, evictions)
		causes = append(causes, cause)
		blocked.Insert(finding.Pods...)
	}

	waiting := map[*cluster.Budget][]precheck.Plan{}
	for _, plan := range evictions.In(v1.PodWaitsForBudget) {
		if !blocked.Has(plan.Pod.String()) {
			waiting[plan.Budgets[0]] = append(waiting[plan.Budgets[0]], plan)
		}
	}
	for _, budget := range slices.SortedFunc(maps.Keys(waiting), func(a, b *cluster.Budget) int { return strings.Compare(a.String(), b.String()) }) {
		cause := inState(v1.PodWaitsForBudget, wording.PodNames(waiting[budget]))
		cause.Message += " " + budget.String()
		cause.Because = []Cause{e.closed(budget, waiting[budget])}
		causes = append(causes, cause)
	}
	return causes
}

// closed says why a budget that could open has no room now.
func (e *explainer) closed(budget *cluster.Budget, waiting []precheck.Plan) Cause {
	if waiting[0].OperatorsBudget != nil {
		finding := findings.WaitForOperator(e.Snapshot, waiting[0].Pod, waiting[0].OperatorsBudget)
		return Cause{Reason: string(finding.Reason), Message: finding.Message, Remedy: finding.Remedy}
	}
	cause := Cause{Reason: string(v1.FindingBudgetClosed)}
	if slices.ContainsFunc(waiting, precheck.Plan.IsHeldWhileUnhealthy) {
		cause.Remedy, cause.Command = findings.AllowUnhealthyEvictions(budget)
	}
	if !budget.StatusIsCurrent {
		cause.Message = "it was edited, and allows nothing until the controller manager has counted its pods again"
		return cause
	}
	cause.Message = fmt.Sprintf("it has %s and must keep %d, so none may go", text.Count(budget.CurrentHealthy, "healthy pod"), budget.DesiredHealthy)
	covered := e.Snapshot.CoverageOf(budget).Pods
	roots := slices.Concat(e.unready(covered), e.missing(budget))
	if len(roots) == 0 {
		roots = e.unreplaced(covered)
	}
	cause.Because = roots[:min(mostRoots, len(roots))]
	return cause
}

// missing finds the workloads under a budget that have fewer pods than they want.
func (e *explainer) missing(budget *cluster.Budget) []Cause {
	var causes []Cause
	for _, workload := range e.Snapshot.CoverageOf(budget).Workloads {
		pods := slices.DeleteFunc(e.Snapshot.PodsOf(workload.UID), func(pod *cluster.Pod) bool { return pod.Finished() && !pod.Terminating })
		if len(pods) < int(workload.Replicas) {
			causes = append(causes, Cause{
				Reason:  reasonPodsMissing,
				Message: fmt.Sprintf("%s %s has created only %d of its %s", workload.Kind, workload, len(pods), text.Count(workload.Replicas, "pod")),
				Remedy:  "look for a full quota or a refusal by admission",
				Command: "kubectl get events -n " + workload.Namespace + " --field-selector reason=FailedCreate",
			})
		}
	}
	return causes
}

// unready gives the roots of most chains: why pods are not Ready, in the scheduler's or the kubelet's own
// words. Pods that say the same are one cause.
func (e *explainer) unready(pods []*cluster.Pod) []Cause {
	var causes []Cause
	at := map[string]int{}
	for _, pod := range pods {
		if pod.Ready || !pod.Live() {
			continue
		}
		cause, why := e.whyUnready(pod)
		if i, seen := at[why]; seen {
			causes[i].Pods = append(causes[i].Pods, pod.String())
		} else if len(causes) < mostRoots {
			at[why] = len(causes)
			cause.Pods, cause.Message = []string{pod.String()}, "pod "+pod.String()+" "+why
			causes = append(causes, cause)
		}
	}
	return causes
}

func (e *explainer) whyUnready(pod *cluster.Pod) (cause Cause, why string) {
	detail, trouble := e.Pods[pod.UID], strings.TrimSuffix(text.Line(pod.NotReadyReason, mostQuoted), ".")
	cause = Cause{Reason: reasonPodNotReady, Remedy: "see its Events", Command: describe(pod)}
	switch node := e.Snapshot.Node(pod.Node); {
	case pod.Unschedulable:
		cause = Cause{Reason: reasonPodPending, Remedy: "add a node that suits it, or make room on one; an autoscaler may do that by itself"}
		if pinned := e.Snapshot.PinnedTo(pod); pinned != nil && pinned.Cordoned {
			cause.Remedy, cause.Command = "it can run only on "+pinned.Name+", which is cordoned", "kubectl nodedrain uncordon "+pinned.Name
		}
		return cause, "is Pending, and the scheduler says: " + trouble
	case node != nil && !node.Ready:
		return Cause{Reason: reasonNodeNotReady, Remedy: "see what is wrong with that node", Command: "kubectl nodedrain explain " + node.Name},
			"is on node " + node.Name + ", which is not Ready"
	case detail.LastExit != "" || strings.Contains(trouble, "CrashLoopBackOff"):
		cause.Remedy = "see why it exits"
		cause.Command = fmt.Sprintf("kubectl logs %s -n %s -c %s --previous", pod.Name, pod.Namespace, detail.Unready)
	}
	why = "is not Ready"
	if pod.Phase == corev1.PodPending {
		cause.Reason, why = reasonPodPending, "is Pending"
	}
	switch {
	case trouble != "":
		why += ": " + trouble
	case detail.Unready != "" && pod.Phase == corev1.PodRunning:
		why += ": container " + detail.Unready + " has not passed its probes"
	}
	if detail.LastExit != "" {
		why += "; it last exited with " + detail.LastExit
	}
	return cause, why
}

func describe(pod *cluster.Pod) string {
	return fmt.Sprintf("kubectl describe pod %s -n %s", pod.Name, pod.Namespace)
}
