package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/holds"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// risks are looked for in every check of nodes. Each calls warn for what it finds.
var risks = []func(*nodeCheck){
	closedBudgets, allReplicasLeave, lastAttempts, stoppedGangs, endlessWaits, longGracePeriods, cutGracePeriods, nowhereToGo,
	lastWebhookBackends, unreachableNodes, lostQuorum, toleratesCordon, waitsToMove,
}

// nodeCheck is some nodes that are out of service at the same time.
type nodeCheck struct {
	*checker
	nodes []target
	// leaving are the pods that have to go. removed leaves out those that go by themselves, and includes
	// those that await an answer: their risks bear on it.
	leaving, removed []precheck.Plan
	// exposed are the removed pods that may be gone before their replacements are Ready.
	exposed []precheck.Plan
}

func (c *checker) assess(nodes []target) {
	t := &nodeCheck{checker: c, nodes: nodes}
	for _, node := range nodes {
		t.leaving = append(t.leaving, node.Pods...)
	}
	t.leaving = slices.DeleteFunc(t.leaving, func(plan precheck.Plan) bool { return !plan.Leaves() })
	t.removed = without(t.leaving, func(plan precheck.Plan) bool { return !plan.Pod.Live() || plan.Action == v1.ActionWait })
	t.exposed = without(t.removed, func(plan precheck.Plan) bool {
		return plan.State == v1.PodNoReplacement || c.targetOf(plan.Pod.Node).Surging.Has(plan.Pod.UID)
	})
	for _, find := range c.risks {
		find(t)
	}
}

// without is slices.DeleteFunc for a list that is shared. Plans are large, so it copies only if it keeps some and not all.
func without(plans []precheck.Plan, drops func(precheck.Plan) bool) (kept []precheck.Plan) {
	if !slices.ContainsFunc(plans, drops) {
		return plans
	}
	for _, plan := range plans {
		if !drops(plan) {
			kept = append(kept, plan)
		}
	}
	return kept
}

// warn records a risk to some pods. Risks with one reason and subject are merged, under the first's words.
func (t *nodeCheck) warn(risk v1.Finding, plans ...precheck.Plan) {
	for _, plan := range plans {
		risk.Severity, risk.Pods, risk.PodCount = v1.SeverityRisk, []string{plan.Pod.String()}, 1
		t.record(risk, plan.Pod.Node)
	}
}

// workloadOf names what a pod belongs to, or the pod itself where that is nothing.
func (c *checker) workloadOf(pod *cluster.Pod) string {
	if owner := c.Snapshot.WorkloadOf(pod); owner.UID != "" {
		return owner.Kind + " " + pod.Namespace + "/" + owner.Name
	}
	return "pod " + pod.String()
}

func (t *nodeCheck) byWorkload(plans []precheck.Plan) map[cluster.Owner][]precheck.Plan {
	groups := map[cluster.Owner][]precheck.Plan{}
	for _, plan := range plans {
		if owner := t.Snapshot.WorkloadOf(plan.Pod); owner.UID != "" {
			groups[owner] = append(groups[owner], plan)
		}
	}
	return groups
}

// isGuarded reports whether a budget lets the pod go only while another is Ready.
func (t *nodeCheck) isGuarded(plan precheck.Plan) bool {
	return plan.Action != v1.ActionDelete && !t.request.Spec.DisableEviction &&
		slices.ContainsFunc(plan.Budgets, func(budget *cluster.Budget) bool { return budget.DesiredHealthy > 0 })
}

func allReplicasLeave(t *nodeCheck) {
	serving := without(t.exposed, func(plan precheck.Plan) bool {
		return !plan.Pod.Serving() || !plan.IsService() || t.isGuarded(plan)
	})
	for owner, plans := range t.byWorkload(serving) {
		if len(plans) < t.readySiblingsOf(plans[0].Pod) {
			continue
		}
		pod := plans[0].Pod
		risk := v1.Finding{Reason: v1.FindingAllReplicasLeave, Subject: t.workloadOf(pod)}
		risk.Message = fmt.Sprintf("%s has all %d of its Ready replicas %s and no PDB keeps one, so it may be down while they move",
			risk.Subject, len(plans), t.place)
		risk.Remedy = "give it a PodDisruptionBudget, or spread it over more nodes"
		if kept := t.keptReady(plans); kept > 0 {
			risk.Message = fmt.Sprintf("%s has all %d of its Ready replicas %s and no PDB. One stays until a replacement is Ready, or for %s if none finds a node",
				risk.Subject, len(plans), t.place, text.Duration(kept))
		}
		if len(plans) == 1 {
			risk.Message = risk.Subject + " has its only Ready replica " + t.place + ", so it is down while that moves" + outageOf(plans[0])
			risk.Remedy = "add a replica on another node first, if it can run two"
			if wanted, _ := t.Snapshot.Replicas(owner); owner.Kind == "Deployment" {
				risk.Command = fmt.Sprintf("kubectl scale deployment %s -n %s --replicas=%d", owner.Name, pod.Namespace, wanted+1)
			}
		}
		if pod.Migrates {
			risk.Message = risk.Subject + " is migrated if its eviction strategy says so, and is shut down otherwise"
			risk.Remedy = "make sure that its evictionStrategy, or the cluster's, is LiveMigrate"
		}
		t.warn(risk, plans...)
	}
}

// outageOf says how long a pod's service is down, if its last start shows that.
func outageOf(plan precheck.Plan) string {
	startup, known := plan.Pod.Startup()
	if !known || startup < time.Second {
		return ""
	}
	if plan.Pod.Owner.Kind == "ReplicaSet" && len(plan.Pod.Claims) == 0 {
		return ": about " + text.Duration(startup) + ", going by its last start"
	}
	// Its replacement needs its name or its volume.
	return fmt.Sprintf(": up to %s to stop, and then about %s to start", text.Duration(plan.GracePeriod()), text.Duration(startup))
}

// keptReady returns how long keepOneReady would hold back the last of a workload's pods, or zero.
func (t *nodeCheck) keptReady(plans []precheck.Plan) time.Duration {
	first := t.targetOf(plans[0].Pod.Node)
	last := holds.LastReady(holds.Input{Snapshot: t.Snapshot, Node: first.Node, Pods: first.Pods}, plans)
	if len(last) == 0 {
		return 0
	}
	return t.targetOf(last[0].Node).pool.KeepOneReady()
}

// toleratesCordon finds the pods that not even the soft taint steers away from the drained node.
func toleratesCordon(t *nodeCheck) {
	for _, plan := range t.removed {
		if pod := plan.Pod; pod.ToleratesCordon && pod.ToleratesUpcoming && pod.Owner.UID != "" && !pod.OfDaemonSet() && !pod.BoundToNode {
			subject := t.workloadOf(pod)
			t.warn(v1.Finding{
				Reason: v1.FindingToleratesCordon, Subject: subject,
				Message: subject + " tolerates every taint, so its new pods may land on the drained node again and block the drain",
				Remedy:  "narrow its tolerations to the taints that it needs, or skip its pods with a rule",
			}, plan)
		}
	}
}

// waitsToMove leaves out the pods that are held for good, which are blockers.
func waitsToMove(t *nodeCheck) {
	for _, node := range t.nodes {
		for _, plan := range append(node.In(v1.PodMovesTogether), node.In(v1.PodNoReplacement)...) {
			if subject := t.workloadOf(plan.Pod); !node.IsBlocked(plan) {
				t.warn(v1.Finding{
					Reason: v1.FindingWaitsToMove, Subject: subject, Message: subject + " stays until it could start again, because " + plan.Detail,
					Remedy: "none is needed unless that lasts",
				}, plan)
			}
		}
	}
}

func longGracePeriods(t *nodeCheck) {
	for _, node := range t.nodes {
		timeout := node.pool.Timeout(&t.request.Spec)
		for _, plan := range node.Pods {
			grace := plan.GracePeriod()
			if !plan.Leaves() || timeout == 0 || grace <= timeout || plan.Action == v1.ActionWait || plan.GraceIsCut {
				continue
			}
			subject := t.workloadOf(plan.Pod)
			t.warn(v1.Finding{
				Reason: v1.FindingLongGracePeriod, Subject: subject,
				Message: fmt.Sprintf("%s has a grace period of %s, which is longer than the timeout of %s", subject, text.Duration(grace), text.Duration(timeout)),
				Remedy:  fmt.Sprintf("raise the timeout of pool %s or set its maxGracePeriod, or give a shorter --grace-period", node.pool.Name),
			}, plan)
		}
	}
}

func cutGracePeriods(t *nodeCheck) {
	for _, plan := range t.leaving {
		if !plan.GraceIsCut {
			continue
		}
		subject := t.workloadOf(plan.Pod)
		t.warn(v1.Finding{
			Reason: v1.FindingLongGracePeriod, Subject: subject,
			Message: fmt.Sprintf("%s has a grace period of %s, which is cut to about %s so that its pods can leave before the node is lost",
				subject, text.Duration(cmp.Or(plan.Pod.StopGrace, plan.Pod.GracePeriod)), text.Duration(plan.GracePeriod())),
			Remedy: "give a later --complete-by, if the node lasts longer",
		}, plan)
	}
}
