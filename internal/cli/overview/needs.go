package overview

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/steps"
	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/drain/status/pools"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Need is something that will not pass by itself.
type Need struct {
	Reason v1.Reason `json:"reason"`
	// Message is about the first of the Nodes, if there are any.
	Message string   `json:"message"`
	Nodes   []string `json:"nodes,omitempty"`
	Command string   `json:"command"`
	// Ways has each way on where there are several, the safest first. Command is that one's.
	Ways []steps.Remedy `json:"ways,omitempty"`
}

const plugin = "kubectl nodedrain "

// needsOf has one entry for each cause in a pool or a request, however many nodes it holds up.
func needsOf(snapshot cluster.Snapshot) []Need {
	needs, halts, mistakes := []Need{}, admission.Halts(snapshot), pools.Mistakes(snapshot)
	for _, pool := range snapshot.Pools() {
		needs = append(needs, needsOfPool(snapshot, pool, halts[pool.Name], mistakes[pool.Name])...)
	}
	type cause struct {
		request string
		reason  v1.Reason
	}
	seen := map[cause]int{}
	// A drain with a slot explains the others of its request, so it comes first.
	queued := slices.DeleteFunc(snapshot.Drains(), func(drain *v1.NodeDrain) bool { return drain.Status.Slot != nil })
	for _, drain := range append(snapshot.DrainsUnderWay(), queued...) {
		need := needOf(drain)
		if need.Reason == "" {
			continue
		}
		key := cause{drain.Spec.Request, need.Reason}
		if drain.Status.Slot == nil && need.Reason != v1.ReasonNeedsDecision {
			// A queue of requests for one node each has one cause too.
			key.request = drain.Status.Pool + "/"
		}
		if _, known := seen[key]; !known {
			seen[key], needs = len(needs), append(needs, need)
		}
		needs[seen[key]].Nodes = append(needs[seen[key]].Nodes, drain.Spec.NodeName)
	}
	return needs
}

// NeedOfHalt takes the request that halts the pool.
func NeedOfHalt(snapshot cluster.Snapshot, pool *cluster.Pool, halt *v1.DrainRequest) Need {
	need := Need{
		Reason: v1.ReasonHalted, Command: plugin + "resume " + pool.Name,
		Message: text.Plain(fmt.Sprintf("Pool %s is halted by request %s, which was made%s. %s", pool.Name, halt.Name, cmp.Or(actors.Requester(halt).By(), " earlier"), halt.Status.Message)),
	}
	for _, drain := range snapshot.DrainsOf(halt) {
		if node := snapshot.NodeOf(drain); drain.Status.Reason == v1.ReasonUpdateFailed && !drain.Status.Acknowledged {
			need.Ways = steps.AfterFailure(drain, node != nil && node.Cordoned)
			need.Command = need.Ways[0].Command
			break
		}
	}
	return need
}

// NeedsOfPool returns what stops a pool as a whole.
func NeedsOfPool(snapshot cluster.Snapshot, pool *cluster.Pool) []Need {
	return needsOfPool(snapshot, pool, admission.Halts(snapshot)[pool.Name], pools.Mistakes(snapshot)[pool.Name])
}

func needsOfPool(snapshot cluster.Snapshot, pool *cluster.Pool, halt *v1.DrainRequest, mistakes []pools.Mistake) (needs []Need) {
	if halt != nil {
		needs = append(needs, NeedOfHalt(snapshot, pool, halt))
	}
	for _, mistake := range mistakes {
		needs = append(needs, Need{Reason: mistake.Reason, Message: text.Plain(mistake.Message), Command: cmp.Or(mistake.Command(pool.Name), plugin+"doctor")})
	}
	if breaker := meta.FindStatusCondition(pool.Status.Conditions, v1.ConditionTooManyTriggered); breaker != nil && breaker.Status == metav1.ConditionTrue {
		command := reasons.Of(v1.ReasonTooManyTriggered).Command(pool.Name)
		needs = append(needs, Need{Reason: v1.ReasonTooManyTriggered, Message: text.Plain(breaker.Message), Command: command})
	}
	if stalled := meta.FindStatusCondition(pool.Status.Conditions, v1.ConditionStalled); stalled != nil && stalled.Reason == string(v1.ReasonOutdated) {
		needs = append(needs, Need{Reason: v1.ReasonOutdated, Message: text.Plain("Pool " + pool.Name + ": " + stalled.Message), Command: plugin + "resume " + pool.Name})
	}
	for _, roll := range steps.Stopped(snapshot, pool) {
		needs = append(needs, needOfRoll(roll))
	}
	return needs
}

var stopReasons = map[v1.RolloutPhase]v1.Reason{
	v1.RolloutPaused: v1.ReasonStepPaused, v1.RolloutRegressed: v1.ReasonRevisionRegressed, v1.RolloutRolledBack: v1.ReasonRolledBack,
}

func needOfRoll(roll steps.Roll) Need {
	ways := roll.Remedies()
	need := Need{Reason: stopReasons[roll.Phase], Message: roll.Summary(), Command: ways[0].Command}
	if len(ways) > 1 {
		need.Ways = ways
	}
	return need
}

// needOf is zero for a drain that only needs time.
func needOf(drain *v1.NodeDrain) Need {
	status, node := drain.Status, drain.Spec.NodeName
	need := Need{Reason: status.Reason, Message: text.Plain(node + ": " + status.Message), Command: plugin + "explain " + node}
	switch degraded := meta.FindStatusCondition(status.Conditions, v1.ConditionDegraded); {
	case status.Reason == v1.ReasonNeedsDecision:
		need.Command = plugin + "resolve request/" + drain.Spec.Request
	case status.Reason == v1.ReasonUpdateFailed && !status.Acknowledged:
		// Its pool is halted for it.
		return Need{}
	case degraded != nil && degraded.Status == metav1.ConditionTrue:
		need.Reason, need.Message = v1.Reason(degraded.Reason), text.Plain(node+": "+degraded.Message)
	case status.Error != nil && status.Error.InCluster:
	case !reasons.Of(status.Reason).NeedsPerson || reasons.Of(status.Reason).OfPool:
		return Need{}
	}
	return need
}
