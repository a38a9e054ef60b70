package cleanup

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Node is a node that bears some trace of nodedrain.
type Node struct {
	*cluster.Node
	Restored nodestate.State
	// Undone names the traces, for people.
	Undone []string
}

func restore(node *cluster.Node) Node {
	state := nodestate.Restored(node)
	var undone []string
	if node.Cordoned && !state.Cordoned {
		undone = append(undone, "the cordon")
	}
	for _, taint := range node.Taints {
		if !slices.ContainsFunc(state.Taints, func(kept corev1.Taint) bool { return kept.MatchTaint(&taint) }) {
			undone = append(undone, "the taint "+taint.Key)
		}
	}
	for _, label := range changed(node.Labels, state.Labels) {
		undone = append(undone, "the label "+label)
	}
	if annotations := changed(node.Annotations, state.Annotations); len(annotations) > 0 {
		undone = append(undone, text.Count(len(annotations), "annotation"))
	}
	if len(node.Conditions) > 0 {
		undone = append(undone, text.Count(len(node.Conditions), "condition"))
	}
	return Node{Node: node, Restored: state, Undone: undone}
}

// changed returns the keys that are to go, or to get an earlier value back.
func changed(current, wanted map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(wanted)), func(key string) bool {
		_, present := current[key]
		return !present
	})
}
