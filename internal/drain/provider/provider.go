// Package provider knows each cloud's node groups: how long an upgrade lets a node's drain take, and how to
// taint a whole group. A Node's own taint does not stop an autoscaler from growing a group that has reached
// zero; only one on the group does. nodedrain prints these commands, and never runs them.
package provider

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Group is a node's group at its provider. The zero Group is one that its labels do not name.
type Group struct {
	// Kind is the provider's word for it, such as "GKE node pool".
	Kind, Name string
	// Nodes are those that were found in it.
	Nodes []string
	// Tainted means that the group has the taint already.
	Tainted bool
	// TaintCommands are to be run in order. Words in capitals stand for what no label tells. There are
	// none for a group that is tainted already, or whose provider would refuse.
	TaintCommands []string
	// Advice is what to know before running them, or why the provider would refuse and what to do instead.
	Advice string
}

// provider is one way of grouping nodes.
type provider struct {
	kind string
	// label names a node's group.
	label string
	// plan returns no commands where the provider would refuse them.
	plan func(group) (commands []string, advice string)
	// drainLimit is zero where no managed upgrade drains the group.
	drainLimit DrainLimit
}

// providers starts with Karpenter, whose nodes may carry their cloud's label too.
var providers = []*provider{
	{kind: "Karpenter NodePool", label: names.KarpenterPoolLabel, plan: karpenter},
	{kind: "GKE node pool", label: "cloud.google.com/gke-nodepool", plan: gke, drainLimit: gkeLimit},
	{kind: "EKS node group", label: "eks.amazonaws.com/nodegroup", plan: eks, drainLimit: eksLimit},
	{kind: "AKS node pool", label: "kubernetes.azure.com/agentpool", plan: aks, drainLimit: aksLimit},
}

// group is what the commands are made from.
type group struct {
	name string
	// node is any of its nodes.
	node *cluster.Node
	// taints are those that all its nodes show.
	taints []corev1.Taint
	// staying are nodes of the provider's groups that are not being retired.
	staying []*cluster.Node
	// brief asks for a placeholder in place of the taints.
	brief bool
}

// CommandsFor returns the TaintCommands of a node's group, for an Event. One node does not tell which of its taints are the
// group's, so they have a placeholder for those. Nor does it show another group, so there are none that depend on one.
func CommandsFor(node *cluster.Node) []string {
	if key := keyOf(node); key.provider != nil {
		return key.describe([]*cluster.Node{node}, nil, true).TaintCommands
	}
	return nil
}

// GroupsOf returns the groups of the chosen nodes, each with all its nodes in the snapshot, and the names of
// the chosen nodes whose labels name none.
func GroupsOf(snapshot cluster.Snapshot, chosen []string) (groups []Group, ungrouped []string) {
	retired := sets.New[groupKey]()
	for _, name := range chosen {
		if key := keyOf(snapshot.Node(name)); key.provider != nil {
			retired.Insert(key)
		} else {
			ungrouped = append(ungrouped, name)
		}
	}
	members, staying := map[groupKey][]*cluster.Node{}, map[*provider][]*cluster.Node{}
	for _, node := range snapshot.Nodes() {
		if key := keyOf(node); retired.Has(key) {
			members[key] = append(members[key], node)
		} else {
			staying[key.provider] = append(staying[key.provider], node)
		}
	}
	for key, nodes := range members {
		groups = append(groups, key.describe(nodes, staying[key.provider], false))
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
	return groups, ungrouped
}

// groupKey names a node's group. It is zero if no label does.
type groupKey struct {
	*provider
	name string
}

func keyOf(node *cluster.Node) groupKey {
	for _, p := range providers {
		if name := node.Labels[p.label]; name != "" {
			return groupKey{p, name}
		}
	}
	return groupKey{}
}

func (k groupKey) describe(nodes, staying []*cluster.Node, brief bool) Group {
	described := Group{Kind: k.kind, Name: k.name}
	for _, node := range nodes {
		described.Nodes = append(described.Nodes, node.Name)
	}
	// Karpenter taints only the nodes that it starts afterwards, so one node is proof enough.
	described.Tainted = slices.ContainsFunc(nodes, func(node *cluster.Node) bool { return slices.ContainsFunc(node.Taints, IsGroupTaint) })
	if !described.Tainted {
		g := group{name: k.name, node: nodes[0], taints: sharedTaints(nodes), staying: staying, brief: brief}
		described.TaintCommands, described.Advice = k.plan(g)
	}
	return described
}
