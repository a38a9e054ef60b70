// Package marks is what nodedrain remembers on a Node: what it changed there, and for whom. Marks go in
// the same patch as the change, and outlive the request, so that we undo only what we did.
package marks

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Annotation holds a node's Marks as JSON. It is a stored format: add fields, and never change one.
const Annotation = "nodedrain.dev/marks"

// Marks is what we remember about one node.
type Marks struct {
	// Cordoned means that the cordon is ours. Otherwise it was there before us, and stays after us.
	Cordoned bool `json:"cordoned,omitempty"`
	// Holds are the drains that need the node cordoned.
	Holds []Hold `json:"holds,omitempty"`
	// Refused stands for a desired value that is not to be tried, or complained about, again.
	Refused string `json:"refused,omitempty"`
}

// Hold is one drain's need for the cordon.
type Hold struct {
	Drain string      `json:"drain"`
	Since metav1.Time `json:"since"`
	// Lasting means that the cordon is the drain's result, and stays when the drain is gone.
	Lasting bool `json:"lasting,omitempty"`
}

// Of reads a node's marks. Unreadable ones count as none: running drains then write them afresh.
func Of(node *cluster.Node) Marks {
	var marks Marks
	if encoded, present := node.Annotations[Annotation]; present && json.Unmarshal([]byte(encoded), &marks) != nil {
		marks = Marks{}
	}
	// The API server knows better whose cordon it is: someone may have lifted ours and set their own
	// while no coordinator was looking.
	if node.CordonedBy != "" {
		marks.Cordoned = node.CordonedBy == names.FieldManager
	}
	marks.Cordoned = marks.Cordoned && node.Cordoned
	return marks
}

// Encode returns the annotation's value, which is empty when there is nothing to remember.
func (m Marks) Encode() string {
	if len(m.Holds) == 0 && m.Refused == "" {
		return ""
	}
	// Strings, booleans and times always encode.
	encoded, _ := json.Marshal(m)
	return string(encoded)
}

// HoldOf returns a drain's hold, or nil.
func (m Marks) HoldOf(drain string) *Hold {
	if i := slices.IndexFunc(m.Holds, func(hold Hold) bool { return hold.Drain == drain }); i >= 0 {
		return &m.Holds[i]
	}
	return nil
}
