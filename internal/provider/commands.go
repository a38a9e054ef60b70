package provider

import (
	"cmp"
	"fmt"

	"al.essio.dev/pkg/shellescape"
	corev1 "k8s.io/api/core/v1"
)

const replacesTaints = "--node-taints replaces the pool's taints. It repeats those that the nodes show, so compare it with the pool's own list first."

// providers starts with Karpenter, whose nodes may carry their cloud's label too.
var providers = []provider{
	{
		kind: "Karpenter NodePool", label: "karpenter.sh/nodepool", commands: karpenter,
		advice: "Keep this one patch whole. A new taint marks the nodes as drifted, and only the budget that comes with it keeps " +
			"Karpenter from evicting their jobs. Empty nodes are still removed. No budget holds back expireAfter.",
	},
	{
		kind: "GKE node pool", label: "cloud.google.com/gke-nodepool", commands: gke,
		advice: "Fill in the words in capitals. A pool may refuse a taint while it autoscales: note its limits first, or run only " +
			"the second command if it does not autoscale. " + replacesTaints,
	},
	{kind: "EKS node group", label: "eks.amazonaws.com/nodegroup", commands: eks, advice: "Fill in any word in capitals. The group's other taints stay."},
	{kind: "AKS node pool", label: "kubernetes.azure.com/agentpool", commands: aks, advice: "Fill in the words in capitals. " + replacesTaints},
}

func gke(g group) []string {
	// A node's zone does not tell whether its cluster is zonal or regional.
	update := "gcloud container node-pools update " + shellescape.Quote(g.name) + " --cluster=CLUSTER --location=LOCATION "
	return []string{
		update + "--no-enable-autoscaling",
		update + "--node-taints=" + g.allTaints(),
		update + "--enable-autoscaling --min-nodes=0 --max-nodes=MAX_NODES",
	}
}

func eks(g group) []string {
	return []string{fmt.Sprintf(
		"aws eks update-nodegroup-config --cluster-name=%s --nodegroup-name=%s --region=%s --taints 'addOrUpdateTaints=[{key=%s,value=%s,effect=NO_SCHEDULE}]'",
		shellescape.Quote(cmp.Or(g.labels["alpha.eksctl.io/cluster-name"], "CLUSTER")), shellescape.Quote(g.name),
		shellescape.Quote(cmp.Or(g.labels[corev1.LabelTopologyRegion], "REGION")), retiring.Key, retiring.Value)}
}

func aks(g group) []string {
	return []string{"az aks nodepool update --resource-group=RESOURCE_GROUP --cluster-name=CLUSTER --name=" + shellescape.Quote(g.name) +
		" --node-taints=" + g.allTaints()}
}

// karpenter is one JSON patch, which applies whole or not at all: the taint can never land without the budget.
func karpenter(g group) []string {
	const (
		guard = `{"op":"add", "path":"/spec/disruption/budgets/-", "value":{"nodes":"0", "reasons":["Drifted","Underutilized"]}}`
		path  = "/spec/template/spec/taints"
	)
	taint := fmt.Sprintf(`{"key":%q, "value":%q, "effect":%q}`, retiring.Key, retiring.Value, retiring.Effect)
	add := fmt.Sprintf(`{"op":"add", "path":"%s/-", "value":%s}`, path, taint)
	if len(g.taints) == 0 {
		// Adding the list would replace one that the nodes do not show, so the patch first tests that there is none.
		add = fmt.Sprintf(`{"op":"test", "path":%q, "value":null}, {"op":"add", "path":%[1]q, "value":[%s]}`, path, taint)
	}
	return []string{fmt.Sprintf("kubectl patch nodepools.karpenter.sh %s --type=json -p '[%s, %s]'", shellescape.Quote(g.name), guard, add)}
}
