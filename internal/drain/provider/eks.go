package provider

import (
	"cmp"
	"fmt"

	"al.essio.dev/pkg/shellescape"
	corev1 "k8s.io/api/core/v1"
)

// eks adds one taint and repeats none, so nothing that the nodes show can be refused.
func eks(g group) (commands []string, advice string) {
	command := fmt.Sprintf(
		"aws eks update-nodegroup-config --cluster-name=%s --nodegroup-name=%s --region=%s --taints 'addOrUpdateTaints=[{key=%s,value=%s,effect=NO_SCHEDULE}]'",
		shellescape.Quote(cmp.Or(g.node.Labels["alpha.eksctl.io/cluster-name"], "CLUSTER")), shellescape.Quote(g.name),
		shellescape.Quote(cmp.Or(g.node.Labels[corev1.LabelTopologyRegion], "REGION")), retiring.Key, retiring.Value)
	return []string{command}, "Fill in any word in capitals. The group's other taints stay."
}

// isBuiltIntoAutoMode recognises the two Karpenter NodePools that EKS Auto Mode owns.
func isBuiltIntoAutoMode(g group) bool {
	return g.node.Labels["eks.amazonaws.com/compute-type"] == "auto" && (g.name == "system" || g.name == "general-purpose")
}
