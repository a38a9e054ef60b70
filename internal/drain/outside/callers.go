// Package outside is about the drains that other programs start. It is pure.
//
// Such a drain gets a request and a NodeDrain like any other, so that it is counted, reported and recorded. The other program keeps
// its cordon, and evicts. The request follows from the pods that it has evicted (observe.go), or from those that the webhook has
// seen it ask for (asks.go). The leader then surges and waits as in a drain of its own, and lists in the NodeDrain the pods that
// may go. Either replica answers from that (answer.go).
//
// The webhook only reads the leader's word. Whether a pod may go depends on what other nodes are about to evict, which only the
// leader knows. So either replica records the ask in a request, and answers from the NodeDrain. It passes a pod by itself only where
// no hold could apply. Its own clock ends each hold, and an ask that the leader leaves unanswered for 30 s ends them all.
//
// Another program's drain takes its slot unasked, unless it queues. It is under way whatever the limits say, so the ledger copies
// the slot from its status.
package outside

import (
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/provider"
	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// caller is a program that drains nodes, and is known by what it leaves on them.
type caller struct {
	name string
	// taint is the key of its taint. manager is part of the field manager of its cordon.
	taint, manager string
	// givesUpAt returns by when a pod has to be let through, or zero. since is when the program began to ask.
	givesUpAt func(node *cluster.Node, pod *cluster.Pod, since time.Time) time.Time
	// answersNotices means that it drains only nodes that are about to be lost.
	answersNotices bool
}

var callers = []caller{
	{name: "Karpenter", taint: names.KarpenterTaint, givesUpAt: karpenterDeadline},
	{name: "the Cluster Autoscaler", taint: names.AutoscalerTaint, givesUpAt: autoscalerDeadline},
	// By default it cordons and sets no taint, so nothing else on the node shows the notice.
	{name: "the AWS Node Termination Handler", manager: "termination-handler", givesUpAt: noDeadline, answersNotices: true},
	{name: "kubectl", manager: "kubectl", givesUpAt: noDeadline},
}

// callerOf takes a node that is closed. A program that is not in the table may be the provider's upgrade.
func callerOf(node *cluster.Node) caller {
	for _, each := range callers {
		if each.taint != "" && node.HasTaint(each.taint) || each.manager != "" && strings.Contains(node.CordonedBy, each.manager) {
			return each
		}
	}
	name := "another program"
	if node.CordonedBy != "" && node.CordonedBy != names.FieldManager {
		name = "field manager " + text.Line(node.CordonedBy, 128)
	}
	return caller{name: name, givesUpAt: providerDeadline}
}

// lastTries leaves a program time to ask twice more.
const lastTries = 20 * time.Second

func noDeadline(*cluster.Node, *cluster.Pod, time.Time) time.Time { return when.Never }

// autoscalerDeadline goes by the default of --max-pod-eviction-time, after which the scale-down is called off.
func autoscalerDeadline(_ *cluster.Node, _ *cluster.Pod, since time.Time) time.Time {
	return since.Add(2*time.Minute - lastTries)
}

// spotNotice is how long AWS leaves a spot instance.
const spotNotice = 2 * time.Minute

// mayBeInterrupted is true of any spot node that Karpenter drains, since that leaves no sign of a notice on the Node.
func mayBeInterrupted(node *cluster.Node) bool {
	return node.HasTaint(names.KarpenterTaint) && node.Labels["karpenter.sh/capacity-type"] == "spot"
}

// PolicyFor returns a pool's outsideDrains as it applies to one node. A node that may be gone in two minutes waits in no queue.
func PolicyFor(node *cluster.Node, pool *cluster.Pool) v1.OutsideDrains {
	if pool.Spec.OutsideDrains == v1.OutsideQueue && mayBeInterrupted(node) {
		return v1.OutsideProtect
	}
	return pool.Spec.OutsideDrains
}

func karpenterDeadline(node *cluster.Node, pod *cluster.Pod, since time.Time) time.Time {
	// A node without the annotation has no such time.
	lost, _ := time.Parse(time.RFC3339, node.Annotations[names.KarpenterDeadline])
	if mayBeInterrupted(node) {
		lost = when.Earliest(lost, since.Add(spotNotice))
	}
	if lost.IsZero() {
		return when.Never
	}
	return lost.Add(-pod.GracePeriod - lastTries)
}

// providerDeadline leaves a minute, since it is not known how often a provider asks.
func providerDeadline(node *cluster.Node, pod *cluster.Pod, since time.Time) time.Time {
	if limit := provider.DrainLimitOf(node).Limit; limit > 0 {
		return since.Add(limit - pod.GracePeriod - time.Minute)
	}
	return when.Never
}

// hasNotice reports whether a node is about to be lost, so that no pod gains by staying.
func hasNotice(snapshot cluster.Snapshot, node *cluster.Node, now time.Time) bool {
	onNode := &v1.NodeDrain{Spec: v1.NodeDrainSpec{NodeName: node.Name, NodeUID: node.UID}}
	return callerOf(node).answersNotices || triggers.HasNotice(node) || model.LossBeside(snapshot, onNode, now).By != nil
}
