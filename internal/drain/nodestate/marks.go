// Package nodestate is what nodedrain remembers on a Node: what it changed there, and for whom. Marks go in
// the same patch as the change, and outlive the request, so that we undo only what we did.
package nodestate

import (
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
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
	// Retiring are the drains that need the node tainted, and Tainted means that the taint is ours.
	Retiring []Hold `json:"retiring,omitempty"`
	Tainted  bool   `json:"tainted,omitempty"`
	// Excluded means that the label which excludes the node from load balancers is ours.
	Excluded bool `json:"excluded,omitempty"`
	// NoRemediation means that the label which excludes the node from health checks' remediation is ours.
	NoRemediation bool `json:"noRemediation,omitempty"`
	// Replaced holds the earlier value of each autoscaler's annotation that we set, or "" for none.
	Replaced map[string]string `json:"replaced,omitempty"`
	// Tampered means that an update failed half-way or missed its beforeReturn, so the revision annotation is not to be believed.
	Tampered bool `json:"tampered,omitempty"`
	// Refused stands for a desired value that is not to be tried, or complained about, again.
	Refused string `json:"refused,omitempty"`
	// Signals has the clocks of the pool's triggers, by name.
	Signals map[string]Signal `json:"signals,omitempty"`
	// Notices has the verdict on each of the node's signals that some pool takes as a notice. The key names the signal, so a
	// verdict outlasts a trigger's renaming and the node's move to another pool.
	Notices map[string]Notice `json:"notices,omitempty"`
}

// Notice is the verdict on one occurrence of a signal that may say that the node will be lost.
type Notice struct {
	// Since is when the signal appeared. The deadline counts from then.
	Since metav1.Time `json:"since,omitzero"`
	// Doubt is empty if the signal is believed.
	Doubt Doubt `json:"doubt,omitempty"`
}

// Doubt is why a signal is no notice.
type Doubt string

// The doubts.
const (
	BeforeTrigger Doubt = "BeforeTrigger"
	Expired       Doubt = "Expired"
	TooManyNodes  Doubt = "TooManyNodes"
	Advisory      Doubt = "Advisory"
)

// Signal is one occurrence of a trigger's signal on a node.
type Signal struct {
	// Since is when the coordinator first saw it. A taint has no time, and a condition's is by the node's clock.
	Since metav1.Time `json:"since"`
	// GoneAt is since when the node has been healthy again.
	GoneAt *metav1.Time `json:"goneAt,omitempty"`
	// Request names the DrainRequest for it. The name is stored before that is created.
	Request string `json:"request,omitempty"`
	// Overruled means that its drain has ended, or is to end, although the signal is there. It gets no other.
	Overruled bool `json:"overruled,omitempty"`
}

// Hold is one drain's need for the cordon, or for the taint.
type Hold struct {
	Drain string      `json:"drain"`
	Since metav1.Time `json:"since"`
	// Drained means that the Node has said so for this drain.
	Drained bool `json:"drained,omitempty"`
	// OutlivesDrain means that the cordon is the drain's result, and stays when the drain is gone.
	OutlivesDrain bool `json:"lasting,omitempty"`
	// Excludes asks to keep the node out of load balancers.
	Excludes bool `json:"excludes,omitempty"`
	// BlocksScaleDown asks to keep autoscalers off it, and health checks that would reboot it.
	BlocksScaleDown bool `json:"keeps,omitempty"`
	// Failed marks the hold of a failed update, which the next maintenance of the node takes over.
	Failed bool `json:"failed,omitempty"`
}

// MarksOf reads a node's marks. Unreadable ones count as none: running drains then write them again.
func MarksOf(node *cluster.Node) Marks {
	marks := decode(node.Annotations[Annotation])
	// The API server knows better whose cordon it is: someone may have lifted ours and set their own
	// while no coordinator was looking.
	if node.CordonedBy != "" {
		marks.Cordoned = node.CordonedBy == names.FieldManager
	}
	marks.Cordoned = marks.Cordoned && node.Cordoned
	return marks
}

func decode(encoded string) (marks Marks) {
	if encoded != "" && json.Unmarshal([]byte(encoded), &marks) != nil {
		return Marks{}
	}
	return marks
}

// RunsRevision reports whether a node is known to run a revision. Any round of a revision counts as that revision.
func RunsRevision(node *cluster.Node, revision string) bool {
	runs := strings.TrimSpace(node.Annotations[v1.RevisionAnnotation])
	return (runs == revision || v1.WithoutRound(runs) == revision) && !MarksOf(node).Tampered
}

// Encode returns the annotation's value, which is empty when there is nothing to remember.
func (m Marks) Encode() string {
	ownsAny := m.Tainted || m.Excluded || m.NoRemediation || len(m.Replaced) > 0
	if len(m.Holds)+len(m.Retiring)+len(m.Signals)+len(m.Notices) == 0 && !ownsAny && m.Refused == "" && !m.Tampered {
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
