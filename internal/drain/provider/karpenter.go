package provider

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	corev1 "k8s.io/api/core/v1"
)

// karpenter is one JSON patch, which applies whole or not at all: the taint can never land without the budget.
func karpenter(g group) (commands []string, advice string) {
	if isBuiltIntoAutoMode(g) {
		return nil, "EKS Auto Mode allows no change to its built-in NodePools. Give the pods a NodePool of your own, and disable this one " +
			"in the cluster's compute configuration only once its nodes are empty."
	}
	const (
		guard = `{"op":"add", "path":"/spec/disruption/budgets/-", "value":{"nodes":"0", "reasons":["Drifted","Underutilized"]}}`
		path  = "/spec/template/spec/taints"
	)
	taint := fmt.Sprintf(`{"key":%q, "value":%q, "effect":%q}`, retiring.Key, retiring.Value, retiring.Effect)
	add := fmt.Sprintf(`{"op":"add", "path":"%s/-", "value":%s}`, path, taint)
	if len(slices.DeleteFunc(slices.Clone(g.taints), isStartupTaint)) == 0 {
		// Adding the list would replace one that the nodes do not show, so the patch first tests that there is none.
		add = fmt.Sprintf(`{"op":"test", "path":%q, "value":null}, {"op":"add", "path":%[1]q, "value":[%s]}`, path, taint)
	}
	command := fmt.Sprintf("kubectl patch nodepools.karpenter.sh %s --type=json -p '[%s, %s]'", shellescape.Quote(g.name), guard, add)
	return []string{command}, "Keep this one patch whole. A new taint marks the nodes as drifted, and only the budget that comes with it keeps " +
		"Karpenter from evicting their jobs. Empty nodes are still removed. No budget holds back expireAfter."
}

// isStartupTaint recognises the taints that CNI and CSI plugins lift, such as node.cilium.io/agent-not-ready. A NodePool
// lists them apart, so they are no sign that it has a list of taints to add to.
func isStartupTaint(taint corev1.Taint) bool {
	return strings.HasSuffix(taint.Key, "not-ready") || strings.HasPrefix(taint.Key, "startup-taint.")
}
