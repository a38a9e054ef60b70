package admission

import (
	"maps"
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/canary"
	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/drain/policies"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// supposed names a preview's request, and prefixes its drains. No real name has a space.
const supposed = "supposed "

// Candidate is a node that a preview takes to be queued.
type Candidate struct {
	Node    *cluster.Node
	Outlook v1.Outlook
	Demand  Demand
}

func (s *cycle) suppose(request *v1.DrainRequest, candidates []Candidate) map[string]*candidate {
	byNode := make(map[string]*candidate, len(candidates))
	for _, each := range candidates {
		c := &candidate{name: supposed + each.Node.Name, node: each.Node, demand: each.Demand}
		has := previewed | maintain.when(request.Spec.Mode == v1.ModeMaintain) | sharesNode.when(s.queue.hasDrain(c.node.Name))
		c.line = s.lineFor(c, request, s.pools.Of(each.Node), each.Outlook, has)
		// A preview takes a node that goes in parts to start with its last.
		c.traits |= heldByTeam.when(c.is(inParts))
		if s.previewedRoom != nil {
			c.traits |= c.closingTraits(nil)
		}
		c.requestName, c.roll, c.requestedAt = supposed, supposed, s.now.Time
		s.queue.add(c)
		byNode[c.node.Name] = c
	}
	return byNode
}

func (q *Queue) hasDrain(node string) bool {
	entry := q.nodes[node]
	return entry != nil && (len(entry.candidates) > 0 || q.rereadAt[node].Equal(everyCycle))
}

// QueuedBehind returns the candidates that would wait for the drains that hold or want a slot now, unless one could start.
func QueuedBehind(snapshot cluster.Snapshot, request *v1.DrainRequest, candidates []Candidate, now time.Time) (nodes []string) {
	s := new(Queue).begin(Input{Snapshot: snapshot, Now: now})
	s.suppose(request, candidates)
	if s.decide(); slices.ContainsFunc(s.admitted, func(c *candidate) bool { return c.is(previewed) }) {
		return nil
	}
	return s.waitingNodes()
}

// waitingNodes returns the previewed nodes that only other drains hold back, as they would start.
func (s *cycle) waitingNodes() (nodes []string) {
	var waiting []*candidate
	for _, l := range s.open {
		if l.is(previewed) {
			waiting = append(waiting, l.byRank...)
		}
	}
	for _, c := range slices.SortedFunc(slices.Values(waiting), startOrder) {
		nodes = append(nodes, c.node.Name)
	}
	return nodes
}

// Preview plays a request through the scheduler's lines and start checks, from when all other drains have ended.
// Its caller says when each node is done, and what the PDBs are doing.
type Preview struct {
	// Down is how many of each PDB's pods the started nodes have down. While it is nil, no PDB holds a node back.
	Down map[string]int32

	cycle  *cycle
	byNode map[string]*candidate
}

// NewPreview queues the candidates under a request that need not exist. It closes no node ahead.
func NewPreview(snapshot cluster.Snapshot, request *v1.DrainRequest, candidates []Candidate, now time.Time) *Preview {
	return NewClosingPreview(snapshot, request, candidates, nil, now)
}

// NewClosingPreview is for a caller that also says when each node's jobs end. unhindered returns how many more of a pool's nodes can be
// updated before a step bakes or pauses.
func NewClosingPreview(snapshot cluster.Snapshot, request *v1.DrainRequest, candidates []Candidate, unhindered func(pool string) int, now time.Time) *Preview {
	s := newCycle(&Queue{census: censusOf(snapshot), lines: newLines()}, Input{Snapshot: snapshot, Now: when.Latest(now, request.StartsAt())})
	s.previewedRoom = unhindered
	s.Ledger = Ledger{Slots: map[string]Entry{}, Turns: lastTurns(snapshot)}
	s.turns = maps.Clone(s.Ledger.Turns)
	s.countOccupancy()
	p := &Preview{cycle: s, byNode: s.suppose(request, candidates)}
	s.roomIn = func(demand BudgetDemand) Room {
		if p.Down == nil {
			return Room{Free: math.MaxInt32}
		}
		down := p.Down[demand.Budget]
		return Room{Free: demand.Size - down, Recovering: down > 0}
	}
	return p
}

// OpenPools skips to when no pool is paused, halted or outside its windows. A maxUnavailable above 0 replaces every pool's.
func (p *Preview) OpenPools(maxUnavailable int32) {
	p.cycle.assumed = poolsOpen
	for name, use := range p.cycle.use.pools {
		if maxUnavailable > 0 {
			use.setLimit(name, int(maxUnavailable))
		}
	}
}

// FollowSteps has the nodes of a maintenance wait for their pools' steps. turn says what a pool's next node would start as,
// beside so many that the same Admit starts.
func (p *Preview) FollowSteps(turn func(pool string, admitted func() int) canary.Turn) {
	s := p.cycle
	s.previewedTurn = func(c *candidate) canary.Turn {
		return turn(c.pool.Name, func() (admitted int) {
			for _, other := range s.admitted {
				if other != c && other.pool.Name == c.pool.Name {
					admitted++
				}
			}
			return admitted
		})
	}
}

// Admit starts the nodes that may start, and returns them in order.
func (p *Preview) Admit(now time.Time) (nodes []string) {
	s := p.cycle
	s.pass, s.Order, s.now = newPass(), s.Order[:0], metav1.NewTime(now)
	// Its workers wait for as long as one of its control-plane nodes is queued or has a slot.
	if s.use.controlPlane.Len() > 0 {
		s.controlPlaneRolls.Insert(supposed)
	} else {
		s.controlPlaneRolls.Delete(supposed)
	}
	s.admitHeads(s.closeAhead())
	for _, c := range s.admitted {
		s.queue.remove(c)
		nodes = append(nodes, c.node.Name)
	}
	return nodes
}

// EndJobs says that a queued node's jobs have ended.
func (p *Preview) EndJobs(node string) {
	if c := p.cycle.queue.candidates[supposed+node]; c != nil {
		c.demand.Work, c.demand.Idle = closing.Work{}, closing.Whole
		p.cycle.setTraits(c, c.traits&^(closable|slow|stuck))
	}
}

// TeamsOf returns what DrainPolicies say of a node as the preview begins.
func (p *Preview) TeamsOf(node string) policies.Stance { return p.byNode[node].teams }

// OpenTeams says that DrainPolicies no longer hold a queued node.
func (p *Preview) OpenTeams(node string) {
	if c := p.cycle.queue.candidates[supposed+node]; c != nil && c.is(heldByTeam|inParts) {
		p.cycle.setTraits(c, c.traits&^(heldByTeam|inParts))
	}
}

// IsClosed reports whether a node has been closed ahead.
func (p *Preview) IsClosed(node string) bool { return p.byNode[node].is(closed) }

// Waiting returns the nodes that only other drains held back in the last Admit, as they would start.
func (p *Preview) Waiting() []string { return p.cycle.waitingNodes() }

// HoldOn returns what would keep a queued node from starting even if no other drain were running.
func (p *Preview) HoldOn(node string) (hold Hold) {
	if c := p.cycle.queue.candidates[supposed+node]; c != nil {
		_, hold = p.cycle.firstCheck(c, stopped, deferred)
	}
	return hold
}

// Start gives a node its slot if it is still queued, whatever the start checks say.
func (p *Preview) Start(node string) {
	if c := p.cycle.queue.candidates[supposed+node]; c != nil {
		p.cycle.queue.remove(c)
		p.cycle.admit(c)
	}
}

// Finish ends a started node's drain.
func (p *Preview) Finish(node string) {
	c := p.byNode[node]
	p.cycle.use.release(c.node, c.pool, c.slot)
	delete(p.cycle.Ledger.Slots, c.name)
}

// ClosedAtOnce returns the candidates that would be closed ahead as the request begins, in order of name.
func ClosedAtOnce(snapshot cluster.Snapshot, request *v1.DrainRequest, candidates []Candidate, now time.Time) (nodes []string) {
	if !slices.ContainsFunc(candidates, func(each Candidate) bool { return each.Demand.Work.HasJobs }) {
		return nil
	}
	p := NewClosingPreview(snapshot, request, candidates, func(string) int { return math.MaxInt }, now)
	p.OpenPools(0)
	p.cycle.closeAhead()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.byNode)), func(node string) bool { return !p.IsClosed(node) })
}
