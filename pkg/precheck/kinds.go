package precheck

import (
	"cmp"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Other projects' markers on pods.
const (
	karpenterDoNotEvict   = "karpenter.sh/do-not-evict"
	autoscalerSafeToEvict = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	clusterAPIDrainLabel  = "cluster.x-k8s.io/drain"
)

// kindsOf returns each kind that the pod is of, with the default action for it.
func (c *checker) kindsOf(plan Plan, isJob bool) []Answer {
	var kinds []Answer
	add := func(is bool, kind v1.PodKind, action v1.Action) {
		if is {
			kinds = append(kinds, Answer{Kind: kind, Action: action})
		}
	}
	pod := plan.Pod
	protection := c.protectionOf(pod, isJob)
	add(pod.OfDaemonSet(), v1.KindDaemonSet, v1.ActionSkip)
	add(c.isStrict(plan), v1.KindStrictBudget, v1.ActionEvict)
	add(pod.HasLocalData && !isSafeToEvict(pod) && plan.stall == nil, v1.KindLocalStorage, c.askUnlessOpenShift())
	add(pod.Owner.UID == "", v1.KindUnmanaged, c.unmanagedDefault(pod))
	add(isJob, v1.KindJob, plan.stall.action())
	add(protection.action != "", v1.KindProtected, protection.action)
	add(len(kinds) == 0, v1.KindOther, v1.ActionEvict)
	return kinds
}

// isJob weighs the evidence where only the restartPolicy of a bare pod, or of an unknown operator's, says that it ends. To
// take a job for a service would lose its work, so in doubt it is a job.
func (c *checker) isJob(pod *cluster.Pod, rule v1.Rule) bool {
	if c.isStray(pod, rule) {
		return !c.removesStray(pod)
	}
	if !pod.RunsToCompletion || pod.KnownJob || !pod.Owner.IsCustom() {
		return pod.RunsToCompletion
	}
	// Whoever probes a pod and gives it a budget expects evictions, and the budget still holds.
	isServed := pod.HasReadinessProbe && c.snapshot.DeadlineOf(pod).IsZero() && len(c.snapshot.BudgetsOver(pod)) > 0
	isDeclared := rule.Owner != nil && rule.Action == v1.ActionEvict
	return !isServed && !isDeclared && !isSafeToEvict(pod)
}

// isStray is true of a pod with no controller that may be a task or may have been forgotten: nothing but its
// restartPolicy says that it ends, and nobody has said what to do with it.
func (c *checker) isStray(pod *cluster.Pod, rule v1.Rule) bool {
	if pod.Owner.UID != "" || !pod.RunsToCompletion || pod.KnownJob {
		return false
	}
	own, _ := annotatedAction(pod)
	return own == "" && rule.Action == "" && c.snapshot.DeadlineOf(pod).IsZero() && c.protectionOf(pod, true).action == ""
}

// removesStray lets a request remove any stray pod, as kubectl drain --force does. A pool's setting also meets pods that
// nobody has looked at, so it covers only kubectl's own. Any other may be the task of a scheduler that is not in the table.
func (c *checker) removesStray(pod *cluster.Pod) bool {
	action := c.request.Spec.Actions[v1.KindUnmanaged]
	if pod.ByKubectl {
		action = cmp.Or(action, c.policy.Pool.Spec.Actions[v1.KindUnmanaged])
	}
	return action == v1.ActionEvict || action == v1.ActionDelete
}

// askUnlessOpenShift follows OpenShift's own drain controller. Its daemon has nobody to put a question to.
func (c *checker) askUnlessOpenShift() v1.Action {
	if c.request.Annotations[v1.HandshakeAnnotation] == v1.HandshakeOpenShift {
		return v1.ActionEvict
	}
	return v1.ActionAsk
}

// word reads a marker's value as people type it.
func word(value string) string { return strings.ToLower(strings.TrimSpace(value)) }

func isSafeToEvict(pod *cluster.Pod) bool { return word(pod.Markers[autoscalerSafeToEvict]) == "true" }

// unmanagedDefault asks about a bare pod, unless its owner has given the answer already. In a pool for
// batch work, one is most likely somebody's job.
func (c *checker) unmanagedDefault(pod *cluster.Pod) v1.Action {
	switch {
	case isSafeToEvict(pod):
		return v1.ActionEvict
	case c.request.Spec.Mode == v1.ModeRetire:
		return v1.ActionWait
	default:
		return c.askUnlessOpenShift()
	}
}

// protection is a pod's request not to be disturbed. Its action is empty where there is none.
type protection struct {
	action v1.Action
	expiry time.Time
}

func (c *checker) protectionOf(pod *cluster.Pod, isJob bool) protection {
	clusterAPI, autoscaler := word(pod.Labels[clusterAPIDrainLabel]), word(pod.Markers[autoscalerSafeToEvict])
	karpenter := word(pod.Markers[names.KarpenterDoNotDisrupt])
	if pod.Markers[names.SurgeAnnotation] != "" {
		// The surge has set it, or else someone had answered for the pod before that began.
		karpenter = ""
	}
	forGood := clusterAPI == "wait-completed" || autoscaler == "false" && !pod.Disposable || autoscaler == "on-completion" ||
		karpenter == "true" || word(pod.Markers[karpenterDoNotEvict]) == "true"
	switch {
	case clusterAPI == "skip":
		return protection{action: v1.ActionSkip}
	case forGood && isJob:
		return protection{action: v1.ActionWait}
	case forGood:
		// Waiting would never end.
		return protection{action: v1.ActionAsk}
	}

	span, err := time.ParseDuration(karpenter)
	switch {
	case err != nil || span <= 0:
		return protection{}
	case pod.Started.IsZero():
		return protection{action: v1.ActionWait}
	case !c.hasPassed(pod.Started.Add(span)):
		return protection{action: v1.ActionWait, expiry: pod.Started.Add(span)}
	default:
		return protection{}
	}
}
