package provider

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// retiring has a value, which is how it is told from the coordinator's own taint.
var retiring = corev1.Taint{Key: v1.RetiringTaint, Value: "true", Effect: corev1.TaintEffectNoSchedule}

// IsGroupTaint reports whether a taint is the retiring one, as a node's group sets it.
func IsGroupTaint(taint corev1.Taint) bool { return taint.MatchTaint(&retiring) && taint.Value != "" }

// passing begin the keys of taints that tell of a node's state, and are no part of its group.
var passing = []string{
	"node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "nodedrain.dev/", "karpenter.sh/",
	"ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler", "cloud.google.com/impending-node-termination",
	"aws-node-termination-handler/", "remediator.kubernetes.azure.com/",
}

// sharedTaints takes a group's taints to be those on all of its nodes. One that someone put on a single
// node must not spread: with NoExecute it would evict the whole group's jobs.
func sharedTaints(nodes []*cluster.Node) []corev1.Taint {
	return slices.DeleteFunc(slices.Clone(nodes[0].Taints), func(taint corev1.Taint) bool {
		isSame := func(other corev1.Taint) bool { return other.MatchTaint(&taint) && other.Value == taint.Value }
		return slices.ContainsFunc(passing, func(prefix string) bool { return strings.HasPrefix(taint.Key, prefix) }) ||
			slices.ContainsFunc(nodes, func(node *cluster.Node) bool { return !slices.ContainsFunc(node.Taints, isSame) })
	})
}

// taintsFlag is --node-taints, which replaces the group's taints and so has to repeat them. It leaves out those
// that the provider would refuse, and its advice names them.
func (g group) taintsFlag(refusal func(corev1.Taint) string) (flag, advice string) {
	advice = "--node-taints replaces the pool's taints. It repeats those that the nodes show, so compare it with the pool's own list first."
	var list []string
	for _, taint := range append(slices.Clone(g.taints), retiring) {
		if why := refusal(taint); why != "" {
			advice += " It leaves out " + taint.Key + ", " + why + "."
			continue
		}
		// gcloud's syntax has the equals sign even where there is no value.
		list = append(list, taint.Key+"="+taint.Value+":"+string(taint.Effect))
	}
	if g.brief {
		return "--node-taints=EXISTING_TAINTS," + retiring.ToString(), advice
	}
	return "--node-taints=" + shellescape.Quote(strings.Join(list, ",")), advice
}
