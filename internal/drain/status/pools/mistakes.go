package pools

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Mistake is a setting of a pool that the schema accepts, and that cannot work in this cluster. The pool's
// status, doctor and check all tell it in these words.
type Mistake struct {
	Reason          v1.Reason
	Message, Remedy string
	// StopsDrains means that only an urgent drain starts in the pool.
	StopsDrains bool
}

// Command is what corrects the mistake, unless its message has that or it is not in the pool.
func (m Mistake) Command(pool string) string {
	if m.Reason == v1.ReasonHookInvalid || m.Reason == v1.ReasonHealthCheckForbidden {
		return ""
	}
	return "kubectl edit drainpool " + pool
}

// Mistakes returns each pool's mistakes. It takes what it says of gates from the pools' statuses.
func Mistakes(snapshot cluster.Snapshot) map[string][]Mistake {
	mistakes := mistakesInSnapshot(snapshot)
	for _, pool := range snapshot.Pools() {
		mistakes[pool.Name] = append(mistakes[pool.Name], gateMistake(Gate(pool))...)
	}
	return mistakes
}

func mistakesInSnapshot(snapshot cluster.Snapshot) map[string][]Mistake {
	pools, mistakes := snapshot.Pools(), map[string][]Mistake{}
	for pool, message := range admission.MissingDomainLabels(snapshot) {
		remedy := reasons.Of(v1.ReasonDomainLabelMissing).Fix
		mistakes[pool] = []Mistake{{Reason: v1.ReasonDomainLabelMissing, Message: message, Remedy: remedy, StopsDrains: true}}
	}
	populated := Populated(snapshot)
	for _, pool := range pools {
		if pool.Spec.Revision != "" && !populated.Has(pool.Name) {
			mistakes[pool.Name] = append(mistakes[pool.Name], NoNodes(pool))
		}
		if message := rollout.OrderOf(pools, pool).Mistake; message != "" {
			remedy := reasons.Of(v1.ReasonAfterInvalid).Fix
			mistakes[pool.Name] = append(mistakes[pool.Name], Mistake{Reason: v1.ReasonAfterInvalid, Message: message, Remedy: remedy})
		}
		for _, trigger := range pool.Flawed {
			mistakes[pool.Name] = append(mistakes[pool.Name], Mistake{
				Reason: v1.ReasonTriggerInvalid, Remedy: "give the trigger a signal that means trouble, or remove it",
				Message: fmt.Sprintf("Trigger %s of pool %s is ignored, because it %s.", trigger.Name, pool.Name, trigger.Flaw()),
			})
		}
	}
	return mistakes
}

// Populated names the pools that have a node.
func Populated(snapshot cluster.Snapshot) sets.Set[string] {
	pools, populated := snapshot.Pools(), sets.New[string]()
	for _, node := range snapshot.Nodes() {
		populated.Insert(pools.Of(node).Name)
	}
	return populated
}

// NoNodes words that a pool has no node.
func NoNodes(pool *cluster.Pool) Mistake {
	why, remedy := "other pools take every node", "set the revision on the pools that have the nodes"
	if pool.Name != v1.DefaultPool {
		why = "its nodeSelector (" + text.Line(cluster.Compile(pool.Spec.NodeSelector).String(), 200) + ") gives it none"
		remedy = "correct the pool's nodeSelector, unless the pool is meant to be empty for now"
	}
	subject := "Pool " + pool.Name
	if pool.Spec.Revision != "" {
		subject = "Revision " + pool.Spec.Revision + " of pool " + pool.Name
	}
	return Mistake{Reason: v1.ReasonNoNodesMatched, Remedy: remedy, Message: subject + " reaches no node, because " + why + "."}
}

// settled leaves out what is wrong with the after of a new pool, since the pool that it names may come next. It also returns when that changes.
func settled(mistakes []Mistake, pool *cluster.Pool, now time.Time) ([]Mistake, time.Time) {
	isAboutAfter := func(mistake Mistake) bool { return mistake.Reason == v1.ReasonAfterInvalid }
	if at := pool.CreationTimestamp.Add(rollout.ApplyTakes); now.Before(at) && slices.ContainsFunc(mistakes, isAboutAfter) {
		return slices.DeleteFunc(mistakes, isAboutAfter), at
	}
	return mistakes, when.Never
}

func gateMistake(gate *metav1.Condition) []Mistake {
	if gate == nil || !IsMistake(v1.Reason(gate.Reason)) {
		return nil
	}
	return []Mistake{{Reason: v1.Reason(gate.Reason), Message: gate.Message, Remedy: GateRemedy(gate), StopsDrains: true}}
}

// describeMistakes returns all their messages, and the reason of the first.
func describeMistakes(mistakes []Mistake) (string, v1.Reason) {
	if len(mistakes) == 0 {
		return "", ""
	}
	var messages []string
	for _, mistake := range mistakes {
		messages = append(messages, mistake.Message)
	}
	return strings.Join(messages, " "), mistakes[0].Reason
}
