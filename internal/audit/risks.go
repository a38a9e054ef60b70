package audit

import (
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/recovery"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// risks are looked for in every check. Each calls warn for what it finds.
var risks = []func(*trial){
	closedBudgets, allReplicasLeave, lastAttempts, longGracePeriods, nowhereToGo, lastWebhookBackends, unreachableNodes,
}

// trial is some nodes that are out of service at the same time.
type trial struct {
	*auditor
	nodes []target
	// leaving are the pods that have to go. removed leaves out those that go by themselves, and includes
	// those that await an answer: their risks bear on it.
	leaving, removed []precheck.Plan
	// exposed are the removed pods that may be gone before their replacements are Ready.
	exposed []precheck.Plan
}

func (a *auditor) assess(nodes []target) {
	t := &trial{auditor: a, nodes: nodes}
	for _, node := range nodes {
		for _, plan := range node.Remaining() {
			t.leaving = append(t.leaving, plan)
			if plan.Pod.Live() && plan.Action != v1.ActionWait {
				t.removed = append(t.removed, plan)
			}
		}
	}
	t.exposed = slices.DeleteFunc(slices.Clone(t.removed), func(plan precheck.Plan) bool { return a.targetOf(plan.Pod.Node).Surging.Has(plan.Pod.UID) })
	for _, find := range risks {
		find(t)
	}
}

// warn records a risk to some pods. Risks with one reason and subject are merged, under the first's words.
func (t *trial) warn(risk v1.Finding, plans ...precheck.Plan) {
	for _, plan := range plans {
		risk.Severity, risk.Pods, risk.PodCount = v1.SeverityRisk, []string{plan.Pod.String()}, 1
		t.record(risk, plan.Pod.Node)
	}
}

// workloadOf names what a pod belongs to, or the pod itself where that is nothing.
func (t *trial) workloadOf(pod *cluster.Pod) string {
	if owner := t.View.WorkloadOf(pod); owner.UID != "" {
		return owner.Kind + " " + pod.Namespace + "/" + owner.Name
	}
	return "pod " + pod.String()
}

func (t *trial) byWorkload(plans []precheck.Plan) map[cluster.Owner][]precheck.Plan {
	groups := map[cluster.Owner][]precheck.Plan{}
	for _, plan := range plans {
		if owner := t.View.WorkloadOf(plan.Pod); owner.UID != "" {
			groups[owner] = append(groups[owner], plan)
		}
	}
	return groups
}

func isStrict(plan precheck.Plan) bool {
	return slices.ContainsFunc(plan.Answers, func(answer precheck.Answer) bool { return answer.Kind == v1.KindStrictBudget })
}

// isGuarded reports whether a budget lets the pod go only while another is Ready.
func (t *trial) isGuarded(plan precheck.Plan) bool {
	return plan.Action != v1.ActionDelete && !t.request.Spec.DisableEviction &&
		slices.ContainsFunc(plan.Budgets, func(budget *cluster.Budget) bool { return budget.Needed > 0 })
}

func closedBudgets(t *trial) {
	for _, plan := range t.exposed {
		if plan.Action == v1.ActionDelete || len(plan.Budgets) != 1 || plan.Budgets[0].Room() > 0 || isStrict(plan) {
			continue
		}
		budget := plan.Budgets[0]
		if t.closed[budget] == "" {
			t.closed[budget] = whyClosed(t.View, budget)
		}
		t.warn(v1.Finding{
			Reason: v1.FindingBudgetClosed, Subject: budget.String(), Message: t.closed[budget],
			Remedy:  "the drain waits until the budget has room; to see why it has none",
			Command: "kubectl nodedrain explain " + plan.Pod.Node,
		}, plan)
	}
}

func whyClosed(view cluster.Snapshot, budget *cluster.Budget) string {
	message := fmt.Sprintf("budget %s allows no eviction now (%d healthy, needs %d)", budget, budget.Healthy, budget.Needed)
	for _, pod := range view.PodsIn(budget.Namespace) {
		if pod.Live() && !pod.Ready && budget.Selects(pod) {
			return message + ", and " + recovery.Trouble(pod)
		}
	}
	return message
}

func allReplicasLeave(t *trial) {
	serving := slices.DeleteFunc(slices.Clone(t.exposed), func(plan precheck.Plan) bool {
		return !plan.Pod.Serving() || plan.Pod.RunsToCompletion || plan.Pod.OfDaemonSet() || t.isGuarded(plan)
	})
	for owner, plans := range t.byWorkload(serving) {
		if _, counted := t.ready[owner.UID]; !counted {
			t.ready[owner.UID] = len(slices.DeleteFunc(t.View.PodsOf(owner.UID), func(pod *cluster.Pod) bool { return !pod.Serving() }))
		}
		if len(plans) < t.ready[owner.UID] {
			continue
		}
		pod := plans[0].Pod
		risk := v1.Finding{Reason: v1.FindingAllReplicasLeave, Subject: t.workloadOf(pod)}
		risk.Message = fmt.Sprintf("%s has all %d of its Ready replicas here and no budget keeps one, so it may be down while they move", risk.Subject, len(plans))
		risk.Remedy = "give it a PodDisruptionBudget, or spread it over more nodes"
		if kept := t.keptReady(plans); kept > 0 {
			risk.Message = fmt.Sprintf("%s has all %d of its Ready replicas here and no budget. One stays for up to %s, so it is down if no replacement is Ready by then",
				risk.Subject, len(plans), text.Duration(kept))
		}
		if len(plans) == 1 {
			risk.Message = risk.Subject + " has its only Ready replica here, so it is down while that moves"
			risk.Remedy = "add a replica on another node first, if it can run two"
			if wanted, _ := t.View.Wanted(owner); owner.Kind == "Deployment" {
				risk.Command = fmt.Sprintf("kubectl scale deployment %s -n %s --replicas=%d", owner.Name, pod.Namespace, wanted+1)
			}
		}
		t.warn(risk, plans...)
	}
}

// keptReady returns how long keepOneReady would hold back the last of a workload's pods, or zero.
func (t *trial) keptReady(plans []precheck.Plan) time.Duration {
	last := recovery.LastReady(t.View, plans, nil, func(types.UID) bool { return false })
	if len(last) == 0 {
		return 0
	}
	return t.targetOf(last[0].Node).pool.KeepOneReady()
}

func lastAttempts(t *trial) {
	// To let jobs finish is what a Retire is for, so that is no news there.
	running := slices.DeleteFunc(slices.Clone(t.leaving), func(plan precheck.Plan) bool {
		return !plan.Pod.Live() || t.request.Spec.Mode == v1.ModeRetire && plan.Action == v1.ActionWait
	})
	for owner, plans := range t.byWorkload(running) {
		job, isJob := t.Jobs[owner.UID]
		if !isJob {
			continue
		}
		for _, plan := range plans {
			// Only an eviction gives a pod the condition that the policy looks for.
			evicted := plan.Action != v1.ActionDelete
			risk := v1.Finding{Reason: v1.FindingLastAttempt, Subject: t.workloadOf(plan.Pod)}
			var because string
			switch {
			case evicted && job.OnEviction == batchv1.PodFailurePolicyActionIgnore:
				continue
			case evicted && job.OnEviction != "" && job.OnEviction != batchv1.PodFailurePolicyActionCount:
				because = "its podFailurePolicy says " + string(job.OnEviction)
			case job.LimitPerIndex != nil && t.Pods[plan.Pod.UID].IndexFailures >= *job.LimitPerIndex:
				because = fmt.Sprintf("backoffLimitPerIndex %d", *job.LimitPerIndex)
			case int(job.Failed)+len(plans) > int(job.BackoffLimit):
				because = fmt.Sprintf("%d failed, backoffLimit %d", job.Failed, job.BackoffLimit)
				risk.Command = fmt.Sprintf(`kubectl patch job %s -n %s --type=merge -p '{"spec":{"backoffLimit":%d}}'`,
					owner.Name, plan.Pod.Namespace, int(job.Failed)+len(plans))
			default:
				continue
			}
			risk.Message = fmt.Sprintf("%s is on its last attempt (%s), so it fails if it is evicted", risk.Subject, because)
			risk.Remedy = "let it finish with --action job=Wait"
			if plan.Action == v1.ActionWait {
				risk.Remedy = "keep its action at Wait, which lets it finish"
			}
			if risk.Command != "" {
				risk.Remedy += ", or allow another attempt"
			}
			t.warn(risk, plan)
		}
	}
}

func longGracePeriods(t *trial) {
	for _, node := range t.nodes {
		timeout := node.pool.Timeout(&t.request.Spec)
		for _, plan := range node.Remaining() {
			grace := t.Pods[plan.Pod.UID].GracePeriod
			if override := t.request.Spec.GracePeriodSeconds; override != nil {
				grace = time.Duration(*override) * time.Second
			}
			if timeout == 0 || grace <= timeout || plan.Action == v1.ActionWait {
				continue
			}
			subject := t.workloadOf(plan.Pod)
			t.warn(v1.Finding{
				Reason: v1.FindingLongGracePeriod, Subject: subject,
				Message: fmt.Sprintf("%s has a grace period of %s, which is longer than the timeout of %s", subject, text.Duration(grace), text.Duration(timeout)),
				Remedy:  fmt.Sprintf("raise the timeout of pool %s, or give a shorter --grace-period", node.pool.Name),
			}, plan)
		}
	}
}

func unreachableNodes(t *trial) {
	for _, node := range t.nodes {
		if node.Unreachable {
			t.warn(v1.Finding{
				Reason:  v1.FindingNodeUnreachable,
				Message: "pods on an unreachable node cannot be confirmed to have stopped, so the drain waits",
				Remedy:  "bring the node back; or make sure that it is off, and use resolve --accept-unconfirmed",
			}, node.Remaining()...)
		}
	}
}
