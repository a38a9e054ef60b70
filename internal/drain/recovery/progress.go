package recovery

import (
	"cmp"
	"fmt"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Progress tells how far one drain's losses have been made good. A slot stands for a loss of capacity, so the drain keeps its
// slot until they are.
type Progress struct {
	model.Drain
	Snapshot cluster.Snapshot
	Now      time.Time
}

func (p Progress) hasLosses() bool {
	return p.Status.Slot != nil && p.Status.StartedAt != nil && !p.Asked.AcceptUnrecovered
}

// Workloads says which moved workloads the slot still waits for, or is empty.
func (p Progress) Workloads() string {
	if !p.hasLosses() {
		return ""
	}
	var lagging []string
	for _, shortfall := range Shortfalls(p.Snapshot, p.Status.Baseline, p.Now.Sub(p.PodsLeftAt())) {
		lagging = append(lagging, shortfall.String())
	}
	if waits := p.WarmUps(); len(waits) > 0 {
		lagging = append(lagging, waits.Last().String())
	}
	if len(lagging) == 0 {
		return ""
	}
	return "Not recovered yet: " + text.List(lagging, 2) + "."
}

// podCollection is how long Kubernetes takes to remove the pods of a deleted node.
const podCollection = time.Minute

// PodsLeftAt returns since when the moved pods' controllers have had the chance to replace them.
func (p Progress) PodsLeftAt() time.Time {
	switch status := &p.Status; {
	case p.Node != nil || status.DrainedAt != nil:
		return cmp.Or(status.DrainedAt, status.StartedAt).Time
	case status.Wait != nil && status.Phase != v1.PhaseDraining:
		return status.Wait.Since.Add(podCollection)
	default:
		return p.Now.Add(podCollection)
	}
}

// NodeProblem returns what the drain's node cannot do that it could before. The node must exist.
func (p Progress) NodeProblem() Problem { return p.problemOf(p.Node) }

// problemOf takes the drain's node or a replacement for it, and lets the changes pass that the request accepts.
func (p Progress) problemOf(node *cluster.Node) Problem {
	problem := ProblemOf(p.Snapshot, node, p.Status.Baseline, p.Spec.NodeName)
	if problem.Kind == Changed && p.Asked.AcceptNodeChanges {
		return Problem{}
	}
	return problem
}

// MatchedTrigger says which trigger the node matches or is still held by, or is empty. A trigger's own drain that is handed back
// all the same has been overruled, and does not wait for the signal to go.
func (p Progress) MatchedTrigger() string {
	if p.Source == model.FromTrigger {
		return ""
	}
	if trigger := p.Snapshot.Pools().Of(p.Node).Matching(p.Node); trigger != nil {
		return "the node has " + trigger.Signal() + " (trigger " + trigger.Name + ")"
	}
	if trigger := triggers.Holding(p.Node); trigger != "" {
		return "trigger " + trigger + " waits to see that its signal stays away"
	}
	return ""
}

// HowToAcceptChanges is the advice for a Problem that is only a change.
func (p Progress) HowToAcceptChanges() string {
	return "If that is meant, set acceptNodeChanges on request " + p.Spec.Request + ", which covers all of its nodes."
}

// NeedsReplacement is asked of a drain whose node is gone. It reports whether the slot depends on a new one.
func (p Progress) NeedsReplacement() bool { return p.hasLosses() && awaitsReplacement(p.NodeDrain) }

// AfterDeletion says what the slot of a deleted node still waits for, or is empty.
func (p Progress) AfterDeletion() (v1.Reason, string) {
	vacancy := p.Vacancy()
	if vacancy.Short == 0 {
		return v1.ReasonRecovering, p.Workloads()
	}
	message := fmt.Sprintf("Waiting for a replacement: pool %s is %s short of the %d Ready that it had.",
		p.Pool.Name, text.Count(vacancy.Short, "node"), p.Status.Baseline.ReadyNodes)
	if vacancy.Newcomer != "" {
		message += fmt.Sprintf(" Node %s is new, but %s.", vacancy.Newcomer, vacancy.Message)
	}
	if vacancy.Kind == Changed {
		message += " " + p.HowToAcceptChanges()
	}
	return v1.ReasonWaitingForNode, text.Plain(message + " " + p.Workloads())
}

// UnhealthyReason says how the drain's node, or the cluster without it, is worse off than before the drain, or is empty.
func (p Progress) UnhealthyReason() string {
	switch baseline := p.Status.Baseline; {
	case p.Node == nil:
		_, message := p.AfterDeletion()
		return message
	case p.Status.StartedAt == nil, baseline != nil && baseline.NotReady:
		return ""
	case baseline != nil && !baseline.Triggered && p.MatchedTrigger() != "":
		return text.Sentence(p.MatchedTrigger())
	case p.NodeProblem().Kind > Changed:
		return text.Sentence(p.NodeProblem().Message)
	default:
		return ""
	}
}
