package precheck

import (
	"slices"
	"strings"
	"time"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Other projects' markers on pods.
const (
	karpenterDoNotDisrupt = "karpenter.sh/do-not-disrupt"
	karpenterDoNotEvict   = "karpenter.sh/do-not-evict"
	autoscalerSafeToEvict = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	autoscalerSafeVolumes = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"
	clusterAPIDrainLabel  = "cluster.x-k8s.io/drain"
)

// kindsOf returns each kind that the pod is of, with the default action for it.
func (c *checker) kindsOf(pod *cluster.Pod, budgets []*cluster.Budget) []Answer {
	var kinds []Answer
	add := func(is bool, kind v1.PodKind, action v1.Action) {
		if is {
			kinds = append(kinds, Answer{Kind: kind, Action: action})
		}
	}
	protection := protectionOf(pod, c.now)
	add(pod.OfDaemonSet(), v1.KindDaemonSet, v1.ActionSkip)
	add(c.isStrict(pod, budgets), v1.KindStrictBudget, v1.ActionEvict)
	add(wouldLoseData(pod), v1.KindLocalStorage, v1.ActionAsk)
	add(pod.Owner.UID == "", v1.KindUnmanaged, c.unmanagedDefault(pod))
	add(pod.RunsToCompletion, v1.KindJob, v1.ActionWait)
	add(protection.action != "", v1.KindProtected, protection.action)
	add(len(kinds) == 0, v1.KindOther, v1.ActionEvict)
	return kinds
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
		return v1.ActionAsk
	}
}

func wouldLoseData(pod *cluster.Pod) bool {
	safe := strings.Split(strings.ReplaceAll(pod.Markers[autoscalerSafeVolumes], " ", ""), ",")
	return !isSafeToEvict(pod) && slices.ContainsFunc(pod.EmptyDirs, func(volume string) bool {
		return !slices.Contains(safe, volume)
	})
}

// protection is a pod's request not to be disturbed. Its action is empty where there is none.
type protection struct {
	action v1.Action
	expiry time.Time
}

func protectionOf(pod *cluster.Pod, now time.Time) protection {
	clusterAPI, autoscaler := word(pod.Labels[clusterAPIDrainLabel]), word(pod.Markers[autoscalerSafeToEvict])
	karpenter := word(pod.Markers[karpenterDoNotDisrupt])
	forGood := clusterAPI == "wait-completed" || autoscaler == "false" || autoscaler == "on-completion" ||
		karpenter == "true" || word(pod.Markers[karpenterDoNotEvict]) == "true"
	switch {
	case clusterAPI == "skip":
		return protection{action: v1.ActionSkip}
	case forGood && pod.RunsToCompletion:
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
	case now.Before(pod.Started.Add(span)):
		return protection{action: v1.ActionWait, expiry: pod.Started.Add(span)}
	default:
		return protection{}
	}
}
