package lifecycle

import (
	"strings"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Restored returns a node's state as if nodedrain had never been there. It needs nothing but the Node.
func Restored(node *cluster.Node) NodeState {
	n := &nodePlanner{node: node, marks: nodestate.MarksOf(node)}
	state := NodeState{Cordoned: node.Cordoned && !n.marks.Cordoned, Annotations: map[string]string{}}
	for key := range node.Annotations {
		if strings.HasPrefix(key, v1.GroupVersion.Group+"/") {
			state.Annotations[key] = ""
		}
	}
	if len(n.marks.Holds) > 0 {
		// It would let the node's daemon reboot a node that is taking pods again.
		state.Annotations[nodestate.OpenShiftHandshake.Applied] = ""
	}
	var none nodestate.Marks
	n.borrowTaint(&state, &none)
	setUpcomingTaint(&state, false)
	n.borrowLabels(&state, &none)
	n.borrowAnnotations(&state, &none)
	return state
}
