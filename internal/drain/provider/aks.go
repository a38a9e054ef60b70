package provider

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const (
	aksPrefix = "kubernetes.azure.com/"
	// spotTaint is in a spot pool's own list of taints, and cannot be removed from it.
	spotTaint = aksPrefix + "scalesetpriority"
)

func aks(g group) (commands []string, advice string) {
	update := "az aks nodepool update --resource-group=RESOURCE_GROUP --cluster-name=CLUSTER --name=" + shellescape.Quote(g.name) + " "
	taints, advice := g.taintsFlag(aksRefusal)
	switch {
	case !isInSystemPool(g.node):
		return []string{update + taints}, "Fill in the words in capitals. " + advice
	case slices.ContainsFunc(g.staying, isInSystemPool):
		return []string{update + "--mode=User", update + taints},
			"Fill in the words in capitals. AKS refuses the taint on a system pool, so the first command makes this a user pool. " + advice
	default:
		return nil, "AKS refuses the taint on a system pool, and no other system pool would remain to take its place. " +
			"Add one with az aks nodepool add --mode=System, and run retire again for the commands."
	}
}

func isInSystemPool(node *cluster.Node) bool {
	return strings.EqualFold(node.Labels[aksPrefix+"mode"], "system")
}

func aksRefusal(taint corev1.Taint) string {
	switch {
	case strings.HasPrefix(taint.Key, aksPrefix) && taint.Key != spotTaint:
		return "which AKS sets itself"
	case taint.Value == "":
		return "since az refuses a taint with no value"
	default:
		return ""
	}
}
