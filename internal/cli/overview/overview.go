// Package overview is what `status` shows: the pools, what is out of service, and what needs a person. It is pure.
package overview

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/cli/steps"
	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Overview is the cluster at one moment. Its JSON is public: add fields, and never change one.
type Overview struct {
	Pools []Pool `json:"pools"`
	// Out has the nodes that are cordoned, not Ready or hold a slot. Those with a slot come first.
	Out   []Node `json:"outOfService"`
	Needs []Need `json:"needsAPerson"`
	// Planned has what waits for a time that someone has chosen.
	Planned []Wait `json:"planned,omitempty"`
}

// Pool is one DrainPool.
type Pool struct {
	Name     string `json:"name"`
	Revision string `json:"revision,omitempty"`
	Nodes    int32  `json:"nodes"`
	Ready    int32  `json:"ready"`
	Updated  int32  `json:"updated"`
	Draining int32  `json:"draining"`
	Queued   int32  `json:"queued"`
	// States are the pool's conditions that are True and worth a word.
	States   []string      `json:"states"`
	PausedBy *actors.Actor `json:"pausedBy,omitempty"`
	// HaltedBy names a request.
	HaltedBy   string       `json:"haltedBy,omitempty"`
	NextWindow *metav1.Time `json:"nextWindow,omitempty"`
	// RolledBackTo is set while onRegression has taken the pool off its Revision. Updated then counts the nodes that are back.
	RolledBackTo     string `json:"rolledBackTo,omitempty"`
	PreviousRevision string `json:"previousRevision,omitempty"`
	// Repeat is the pool's status.repeat.
	Repeat *v1.RepeatStatus `json:"repeat,omitempty"`
	// Rollouts has the rolls that are in a step, or stopped.
	Rollouts []steps.Report `json:"rollouts,omitempty"`
}

// Node is a node that is out of service.
type Node struct {
	Name string `json:"name"`
	Pool string `json:"pool"`
	// State is its drain's phase, or else Parked, NotReady or Cordoned.
	State string `json:"state"`
	Why   string `json:"why"`
	// Request and Since are absent where no drain has the node.
	Request string       `json:"request,omitempty"`
	Since   *metav1.Time `json:"since,omitempty"`
}

var states = []string{
	v1.ConditionHalted, v1.ConditionPaused, v1.ConditionMisconfigured, v1.ConditionDegraded, v1.ConditionTooManyTriggered, v1.ConditionGateClosed, v1.ConditionUpdating,
}

var rollStates = map[v1.RolloutPhase]string{
	v1.RolloutBaking: string(v1.ReasonBaking), v1.RolloutPaused: string(v1.ReasonStepPaused), v1.RolloutRolledBack: string(v1.ReasonRolledBack),
}

// Of sums up a snapshot that has the nodes, pools, requests and drains.
func Of(snapshot cluster.Snapshot) Overview {
	overview, halts := Overview{Pools: []Pool{}, Out: []Node{}, Needs: needsOf(snapshot), Planned: plannedOf(snapshot)}, admission.Halts(snapshot)
	for _, pool := range snapshot.Pools() {
		overview.Pools = append(overview.Pools, poolOf(snapshot, pool, halts[pool.Name]))
	}
	listed := sets.New[string]()
	resting := slices.DeleteFunc(snapshot.Drains(), func(drain *v1.NodeDrain) bool { return drain.Status.StartedAt == nil || drain.Status.Phase.Finished() })
	for _, drain := range append(snapshot.DrainsUnderWay(), resting...) {
		if status := drain.Status; !listed.Has(drain.Spec.NodeName) {
			listed.Insert(drain.Spec.NodeName)
			overview.Out = append(overview.Out, Node{
				Name: drain.Spec.NodeName, Pool: status.Pool, State: string(status.Phase), Why: text.Plain(status.Message), Request: drain.Spec.Request, Since: status.StartedAt,
			})
		}
	}
	for _, node := range snapshot.Nodes() {
		if !listed.Has(node.Name) && (node.Cordoned || !node.Ready) {
			state, why := whyOut(node)
			overview.Out = append(overview.Out, Node{Name: node.Name, Pool: snapshot.Pools().Of(node).Name, State: state, Why: why})
		}
	}
	return overview
}

// Round returns the revision of the pool's latest round, or nothing.
func (p Pool) Round() string {
	if p.Repeat == nil || p.Repeat.Round == nil {
		return ""
	}
	return p.Repeat.Round.Revision
}

// poolOf does not rely on the status for a pause or a halt, since there may be no coordinator to write it.
func poolOf(snapshot cluster.Snapshot, pool *cluster.Pool, halt *v1.DrainRequest) Pool {
	status := pool.Status
	summary := Pool{
		Name: pool.Name, Revision: pool.AskedRevision(), Nodes: status.Nodes, Ready: status.Ready, Updated: status.Updated,
		Draining: status.Draining, Queued: status.Queued, States: []string{}, NextWindow: status.NextWindow,
		PreviousRevision: status.PreviousRevision, Repeat: status.Repeat,
	}
	rolls := steps.In(snapshot, pool)
	known := map[string]bool{v1.ConditionPaused: pool.Spec.Paused, v1.ConditionHalted: halt != nil || slices.ContainsFunc(rolls, steps.Roll.Halts)}
	for _, state := range states {
		if holds, isKnown := known[state]; holds || !isKnown && meta.IsStatusConditionTrue(status.Conditions, state) {
			summary.States = append(summary.States, state)
		}
	}
	if pool.Withdrawn != "" {
		summary.RolledBackTo = pool.Spec.Revision
	}
	for _, roll := range rolls {
		if roll.Summary() != "" {
			summary.Rollouts = append(summary.Rollouts, roll.Report())
		}
		if state := rollStates[roll.Phase]; state != "" && !slices.Contains(summary.States, state) {
			summary.States = append(summary.States, state)
		}
	}
	if pool.Spec.Paused {
		summary.PausedBy = new(actors.Pauser(pool.DrainPool))
	}
	if halt != nil {
		summary.HaltedBy = halt.Name
	}
	return summary
}

func whyOut(node *cluster.Node) (state, why string) {
	switch {
	case node.Parked:
		return "Parked", "It is down on purpose."
	case !node.Ready:
		return "NotReady", "No drain has it."
	case nodestate.MarksOf(node).Cordoned:
		return "Cordoned", "An earlier drain left it so."
	default:
		return "Cordoned", "Outside nodedrain" + actors.Actor{Manager: text.Plain(node.CordonedBy)}.By() + "."
	}
}
