// Package admission decides which queued drains may start, and why the others may not. It is pure.
//
// The table in checks.go has every way to keep a drain queued. Queue.Admit is one scheduling cycle.
//
// A drain takes all of its PDBs or none. It starts only where each has room for its pods beside those that other drains have yet to
// evict, or where no other drain uses that PDB. So none holds one PDB while it waits for another drain's. For what that cannot
// foresee, the younger of two starved drains gives its node back. The oldest never does, so it has the cluster to itself in the end.
//
// A cycle looks at the heads of its queues. Drains that no start check can tell apart share a line, which is kept between cycles,
// and a cycle reads only the nodes that have changed. A test requires that it decides as a cycle from scratch does.
//
// A sick node passes slots and turns, and no health check while it still serves. Nothing says what a check finds wrong, and it may
// guard the last copy of some data.
package admission

import (
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	"github.com/nodedrain/nodedrain/internal/drain/canary"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// CreateBatch is how many NodeDrains a request gets in one cycle. One with no more nodes than this is
// complete before any of them starts, so that they start in order.
const CreateBatch = 50

// Verdict is what a drain is to do. The zero Verdict means that the scheduler has nothing to say of it.
type Verdict struct {
	// Granted means that the drain holds Slot, and may start.
	Granted bool
	Slot    v1.Slot
	// Reason and Message say why it waits otherwise.
	Reason  v1.Reason
	Message string
	// Awake asks for the node's agent to report on it.
	Awake bool
	// Upcoming asks for the soft taint on its node.
	Upcoming bool
	// Closed asks to close the node to new pods. Excess means that its capacity is needed: at once, or with Closed if that lasts.
	Closed, Excess bool
	// YieldTo and StandAside are the only verdicts on a drain that has started. The former names the drain to give way to. The
	// latter asks it to give up its slot while its jobs finish.
	YieldTo    string
	StandAside bool
}

// Decision is the result of one cycle. Its verdicts hold only once its ledger has been stored.
type Decision struct {
	Ledger Ledger
	// Dropped names the drains whose slots the ledger no longer has.
	Dropped []string
	// Verdicts is keyed by NodeDrain, and has those that may differ from the Queue's last cycle. The others stand.
	Verdicts map[string]Verdict
	// Order lists the drains at the heads of the queues, in the order in which the cycle tried to start them.
	Order []string
	// AwaitingGate lists, by pool, the drains that would start if its gate gave a new open answer.
	AwaitingGate map[string][]string
	// Namespaces are those in which a change to a pod or a PDB may change the decision. Nodes are those on which any change may.
	Namespaces, Nodes sets.Set[string]
	// HasClosed means that some node is closed ahead, so that a job's end or a pod that finds no node may change it too.
	HasClosed bool
	// RequeueAt is when time alone may change it, or zero.
	RequeueAt time.Time
}

// Input is all that a cycle depends on.
type Input struct {
	Snapshot cluster.Snapshot
	// Changed is what has changed since the Queue's last cycle. The snapshot has to be at least as new.
	Changed Changed
	// Ledger is the stored one.
	Ledger Ledger
	// Gates has an entry for each pool whose gate is to count.
	Gates map[string]Gate
	Now   time.Time
}

// Admit runs one scheduling cycle from scratch, and so gives a verdict on every queued drain.
func Admit(in Input) Decision { return new(Queue).Admit(in) }

// Admit runs one scheduling cycle. Its cost follows what has changed and how many lines there are, not how long they are.
func (q *Queue) Admit(in Input) Decision {
	if q.isMidCycle {
		// The last cycle panicked. It has lost its changes, and may have left some nodes uncounted.
		*q = Queue{singledOut: q.singledOut}
	}
	q.isMidCycle = true
	s := q.begin(in)
	s.decide()
	q.isMidCycle = false
	return s.Decision
}

// cycle is the state of one call of Admit.
type cycle struct {
	Decision
	queue    *Queue
	snapshot cluster.Snapshot
	pools    cluster.Pools
	now      metav1.Time
	gates    map[string]Gate
	// windows is keyed by pool.
	windows map[string]calendar.State
	// answers holds what each check that is about a pool or a request has found.
	answers map[question]string
	// rolls has the rolls that candidates have been found to be part of.
	rolls map[rollKey]*canary.Roll
	// assumed are the traits that a preview gives every candidate.
	assumed traits
	// previewedTurn stands in for the rolls in a preview that has steps.
	previewedTurn func(*candidate) canary.Turn
	previewedRoom func(pool string) int

	use *occupancy
	// turns is the ledger's, as they will be once the drains that await a report have started too.
	turns map[string]Turn
	// granted and yielded are the queued drains that hold a slot. The latter have given way to another.
	granted, yielded []*candidate
	// controlPlaneRolls are the rolls whose workers have to wait.
	controlPlaneRolls sets.Set[string]
	// rivals and closingIn are zero unless some node can be closed. The latter has the domain of each group in which that may be done.
	rivals    rivals
	closingIn map[string]string
	// excess names the closed drains whose capacity is idle beyond the limit, and reopened those that a service's pod needs.
	excess, reopened sets.Set[string]
	// landing names the drains whose nodes such a pod is about to land on.
	landing sets.Set[string]
	pass

	roomIn            func(BudgetDemand) Room
	diagnoser         rollout.Diagnoser
	halts, drainHalts func() map[string]*v1.DrainRequest
	tallies           func() map[string]triggers.Tally
	shortDomains      func() []shortDomain
	pinnedPending     func() map[string][]*cluster.Pod
}

// pass is the state of one walk along the lines. A preview makes many in one cycle.
type pass struct {
	unit unit
	// closedLines are those whose nodes are closed ahead.
	closedLines []*line
	// open are the lines that only other drains hold back, and admitted the candidates that have got past those.
	open     []*line
	admitted []*candidate
	// claims holds, for each group, the domain of the first candidate that waits for its turn.
	claims map[string]string
	// toEvict counts, by PDB, the pods on the nodes that are admitted.
	toEvict map[string]int32
	// reservedBy holds the line of each PDB's first candidate that waits for a PDB.
	reservedBy map[string]*line
}

func newPass() pass {
	return pass{claims: map[string]string{}, toEvict: map[string]int32{}, reservedBy: map[string]*line{}}
}

func newCycle(q *Queue, in Input) *cycle {
	s := &cycle{
		Decision: Decision{
			Verdicts: map[string]Verdict{}, AwaitingGate: map[string][]string{},
			Namespaces: sets.New[string](), Nodes: sets.New[string](),
		},
		queue: q, snapshot: in.Snapshot, pools: in.Snapshot.Pools(), gates: in.Gates, now: metav1.NewTime(in.Now.Truncate(time.Second)),
		windows: map[string]calendar.State{}, answers: map[question]string{}, rolls: map[rollKey]*canary.Roll{},
		controlPlaneRolls: sets.New[string](), excess: sets.New[string](), reopened: sets.New[string](), landing: sets.New[string](),
		pass: newPass(), roomIn: roomsIn(in.Snapshot),
	}
	s.diagnoser = rollout.Diagnoser{Snapshot: in.Snapshot, Now: s.now.Time}
	s.halts = sync.OnceValue(func() map[string]*v1.DrainRequest { return Halts(in.Snapshot) })
	s.drainHalts = sync.OnceValue(func() map[string]*v1.DrainRequest { return haltsFor(in.Snapshot, true) })
	s.tallies = sync.OnceValue(func() map[string]triggers.Tally { return triggers.Count(in.Snapshot, in.Now) })
	s.shortDomains, s.pinnedPending = sync.OnceValue(s.findShortDomains), sync.OnceValue(s.findPinnedPending)
	for _, pool := range s.pools {
		state := calendar.OfPool(pool).At(in.Now)
		s.windows[pool.Name], s.RequeueAt = state, when.Earliest(s.RequeueAt, state.Until)
	}
	return s
}

func (q *Queue) begin(in Input) *cycle {
	s := newCycle(q, in)

	// 1. Free the slots that are no longer needed.
	s.Ledger, s.Dropped = reconcileLedger(s.snapshot, s.pools, in.Ledger)
	s.turns = maps.Clone(s.Ledger.Turns)

	// 2. Put the queued drains of the nodes that have changed in their lines.
	s.refresh(in.Changed)
	return s
}

func (s *cycle) decide() {
	// 3. Count what the drains under way take from each pool, failure domain and PDB.
	s.countOccupancy()
	s.countRepairs()
	s.countEvictionsToCome()
	s.findControlPlaneRolls()

	// 4. Where those drains wait for one another, have the younger give way.
	s.breakDeadlocks()
	s.resumeYielded()
	s.stopGranted()

	// 5. Close the nodes that would only wait for jobs, and admit the heads of the lines as far as the start checks allow.
	lines := s.closeAhead()
	front := frontOf(lines)
	s.admitHeads(lines)
	s.standAside()

	// 6. Say why the others wait, whose agents to wake, and which nodes get the soft taint.
	s.explainWaits(lines, front)
	s.wakeAgents()
	s.markUpcoming(lines)
	s.noteClosings(lines)
	s.completeVerdicts(lines)
}

// admitHeads takes the best head among the lines, again and again. A line is done with once a check holds all of it.
func (s *cycle) admitHeads(lines []*line) {
	s.setAside(lines)
	heads := slices.Clone(s.open)
	s.rank(heads)
	for len(heads) > 0 {
		l, c, newTurn := heads[0], heads[0].head(), false
		s.Order = append(s.Order, c.name)
		switch check, hold := s.firstCheck(c, behindOthers, behindOthers); {
		case c.is(maintain) && slices.Contains(s.admitted, c):
			l.next++
		case check == nil:
			chosen := s.chooseForStep(c)
			if newTurn = s.admit(chosen); chosen == c {
				l.next++
			}
		case check.scope == perNode:
			c.hold = hold
			s.keepPlace(c, check)
			l.next++
		default:
			l.hold = hold
			s.keepPlace(c, check)
		}
		if l.hold.Reason != "" || l.next == len(l.byRank) {
			heads = heads[1:]
		} else {
			sinkFirst(heads)
		}
		if newTurn {
			s.rank(heads)
		}
	}
}

// setAside holds the lines that are not to start yet even if they could, so that they hold up no other. The rest are open.
func (s *cycle) setAside(lines []*line) {
	s.noteControlPlaneRolls(lines)
	s.findUnits(lines)
	// Whether a stuck line or a gang's goes last depends on which of the others are open.
	for _, mayGoLast := range []bool{false, true} {
		for _, l := range lines {
			if l.is(stuck|stopsGang) != mayGoLast {
				continue
			}
			l.next = 0
			if _, l.hold = s.firstCheck(l.head(), stopped, deferred); l.hold.Reason == "" {
				s.open = append(s.open, l)
			}
		}
	}
}

// admit grants a slot. A candidate that awaits its report or its gate keeps its place instead, so that a
// quicker answer does not put a lower-ranking node ahead of it.
func (s *cycle) admit(c *candidate) (newTurn bool) {
	s.admitted = append(s.admitted, c)
	s.use.take(c.node.Name, c.slot)
	s.use.evicting[c.node.Name] = c.name
	s.claimBudgets(c.demand)
	if c.slot.Repair && c.node.Ready {
		s.use.repairs[c.node.Name] = c.slot
	}

	group := c.slot.Group
	turn, taken := s.turns[group]
	// A late request that found nobody older waiting begins the domain's turn anew.
	beginsAnew := c.inTurn && c.isLateFor(turn) && !turn.Since.Equal(&s.now)
	if newTurn = group != "" && (!taken || turn.Domain != c.slot.Domain || beginsAnew); newTurn {
		s.turns[group] = Turn{Domain: c.slot.Domain, Since: s.now}
	}

	if check, hold := s.firstCheck(c, preChecking, awaitingPeers); check != nil {
		s.keepPlace(c, check)
		s.Verdicts[c.name] = Verdict{Reason: hold.Reason, Message: hold.Message, Awake: true}
		return newTurn
	}
	s.grant(c)
	if group != "" {
		s.Ledger.Turns[group] = s.turns[group]
	}
	return newTurn
}

func (s *cycle) grant(c *candidate) {
	s.Ledger.Slots[c.name] = Entry{Node: c.node.Name, Slot: c.slot}
	s.Verdicts[c.name] = Verdict{Granted: true, Slot: c.slot, Awake: true}
}
