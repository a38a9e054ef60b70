package coordinator

import (
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// chatterGap is the least time between writes that change nothing but words.
const chatterGap = 3 * time.Second

// nodeMemory is what passes over one node keep for the next. It only paces things, so a new leader does
// without it. No lock is needed, as one pass at a time has a node.
type nodeMemory struct {
	drains  map[string]*drainMemory
	wroteAt time.Time
}

type drainMemory struct {
	history evict.History
	// reservation is its place in line for the rate limit.
	reservation evict.Reservation
	throttle    throttle
	witness     witness
	// surgeErr is why the last surge could not be started, or nil.
	surgeErr error
}

func (m *nodeMemory) of(drain *v1.NodeDrain) *drainMemory {
	if m.drains[drain.Name] == nil {
		m.drains[drain.Name] = &drainMemory{}
	}
	return m.drains[drain.Name]
}

// recall returns a node's memory, without the drains that are over.
func (t *Term) recall(view cluster.Snapshot, node string) *nodeMemory {
	fresh := &nodeMemory{drains: map[string]*drainMemory{}}
	if !slices.ContainsFunc(view.DrainsOn(node), isLive) {
		t.memories.Delete(node)
		return fresh
	}
	stored, _ := t.memories.LoadOrStore(node, fresh)
	memory := stored.(*nodeMemory)
	maps.DeleteFunc(memory.drains, func(name string, _ *drainMemory) bool {
		drain := view.Drain(name)
		return drain == nil || !isLive(drain)
	})
	return memory
}

func (p *nodePass) attempts(node string) map[string]lifecycle.Attempt {
	attempts := map[string]lifecycle.Attempt{}
	for _, drain := range p.view.DrainsOn(node) {
		switch drain.Status.Phase {
		case "", v1.PhaseQueued:
			attempts[drain.Name] = lifecycle.Attempt{Err: p.scheduling.failing(whole, 0)}
		case v1.PhaseDraining:
			memory := p.memory.of(drain)
			attempts[drain.Name] = lifecycle.Attempt{Err: errors.Join(memory.history.Trouble(), memory.surgeErr), Denials: memory.history.Denials(), Throttled: memory.throttle.total}
		default:
		}
	}
	return attempts
}

// holdBackChatter puts off a plan's changes if they are only to words, and the last write was a moment
// ago. Otherwise each pod that leaves would cost a write to the drain, its request and the Node.
func (p *nodePass) holdBackChatter(plan *lifecycle.Plan) {
	due := p.memory.wroteAt.Add(chatterGap)
	if !p.now.Before(due) || plan.Node == nil || len(plan.Events) > 0 || slices.ContainsFunc(plan.Steps, changesFacts) {
		return
	}
	for _, step := range plan.Steps {
		if !equality.Semantic.DeepEqual(step.Drain.Status, step.Next.Status) {
			step.Next.Status = step.Drain.Status
			plan.Node.Annotations[v1.MessageAnnotation] = p.node.Annotations[v1.MessageAnnotation]
			p.wakeAt(due)
		}
	}
}

func changesFacts(step lifecycle.Step) bool {
	facts := func(drain *v1.NodeDrain) *v1.NodeDrainStatus {
		status := drain.Status.DeepCopy()
		status.Message = ""
		if status.Report != nil {
			status.Report = &v1.Report{Reporter: status.Report.Reporter}
		}
		for i := range status.Conditions {
			status.Conditions[i].Message = ""
		}
		return status
	}
	return !equality.Semantic.DeepEqual(facts(step.Drain), facts(step.Next))
}
