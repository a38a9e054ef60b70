// Package provider knows how each cloud taints a whole node group. A Node's own taint does not stop an
// autoscaler from growing a group that has reached zero; only one on the group does. nodedrain prints
// these commands, and never runs them.
package provider

import "github.com/nodedrain/nodedrain/pkg/cluster"

// Group is a node's group at its provider. The zero Group is one that its labels do not name.
type Group struct {
	TaintCommands []string
}

// GroupOf reads a node's labels.
func GroupOf(node *cluster.Node) Group {
	if name := node.Labels["eks.amazonaws.com/nodegroup"]; name != "" {
		return Group{TaintCommands: []string{"aws eks update-nodegroup-config --cluster-name CLUSTER --nodegroup-name " + name +
			" --taints 'addOrUpdateTaints=[{key=nodedrain.dev/retiring,value=true,effect=NO_SCHEDULE}]'"}}
	}
	return Group{}
}
