// Package admission decides which queued drains may start, and why the others may not. It is pure.
package admission

import (
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/admission/windows"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// maxShowingHold is how many of a pool's queued drains say that its gate or outside failures hold them.
const maxShowingHold = 20

// CreateBatch is how many NodeDrains a request gets in one cycle. One with no more nodes than this is
// complete before any of them starts, so that they start in order.
const CreateBatch = 50

// Verdict is what a drain is to do.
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
	// YieldTo is the only verdict on a drain that has started. It names the drain to give way to.
	YieldTo string
}

// Decision is the result of one cycle. Its verdicts hold only once its ledger has been stored.
type Decision struct {
	Ledger Ledger
	// Dropped names the drains whose slots the ledger no longer has.
	Dropped []string
	// Verdicts is keyed by NodeDrain, and has every queued one.
	Verdicts map[string]Verdict
	// Order lists the drains that only other drains hold back, as they would start.
	Order []string
	// AwaitingGate lists, by pool, the drains that would start if its gate gave a new open answer.
	AwaitingGate map[string][]string
	// Namespaces are those in which a change to a pod or a PDB may change the decision. Nodes are those on which any change may.
	Namespaces, Nodes sets.Set[string]
	// RequeueAt is when time alone may change it, or zero.
	RequeueAt time.Time
}

// Input is all that a cycle depends on.
type Input struct {
	Snapshot cluster.Snapshot
	// Ledger is the stored one.
	Ledger Ledger
	// Gates has an entry for each pool whose gate is to count.
	Gates map[string]Gate
	// Workloads is worked out from the snapshot if it is nil.
	Workloads Workloads
	Now       time.Time
}

// Admit runs one scheduling cycle.
func Admit(in Input) Decision {
	s := newCycle(in)

	// 1. Free the slots that are no longer needed.
	s.Ledger, s.Dropped = reconcileLedger(s.snapshot, s.pools, in.Ledger)
	s.turns = maps.Clone(s.Ledger.Turns)

	// 2. Collect the queued drains that have no slot.
	queue := s.candidates()
	all := slices.Concat(queue, s.granted, s.yielded)
	s.findControlPlaneRolls(queue)

	// 3. Count what the drains under way take from each pool, failure domain and PDB.
	s.use = countOccupancy(s.snapshot, s.pools, s.Ledger)
	s.countRepairs()
	s.countEvictionsToCome()

	// 4. Where those drains wait for one another, have the younger give way.
	s.breakDeadlocks()
	s.resumeYielded()
	s.stopGranted()

	// 5. Set aside the drains that are not to start yet even if they could, so that they hold up no other.
	rank(queue, s.turns)
	queue = slices.DeleteFunc(queue, s.deferBlocked)
	queue = s.deferStuck(s.deferWorkers(queue))

	// 6. Admit the rest in order, as far as the limits and PDBs allow. A new domain's turn changes that order.
	s.measureChains(queue)
	for len(queue) > 0 {
		rank(queue, s.turns)
		queue = s.admitInOrder(queue)
	}
	s.wakeAgents()
	s.markUpcoming(all)
	if due := s.lastStart.Add(standstill); s.budgetWaiters > 0 && s.now.Time.Before(due) {
		s.RequeueAt = when.Earliest(s.RequeueAt, due)
	}
	return s.Decision
}

func newCycle(in Input) *cycle {
	now := in.Now
	s := &cycle{
		Decision:          Decision{AwaitingGate: map[string][]string{}, Namespaces: sets.New[string](), Nodes: sets.New[string]()},
		now:               metav1.NewTime(now.Truncate(time.Second)),
		snapshot:          in.Snapshot,
		pools:             in.Snapshot.Pools(),
		gates:             in.Gates,
		workloads:         in.Workloads,
		missingLabels:     MissingDomainLabels(in.Snapshot),
		closedWindows:     map[string]string{},
		orders:            map[string]rollout.Order{},
		halts:             Halts(in.Snapshot),
		tallies:           triggers.Count(in.Snapshot),
		claims:            map[string]string{},
		held:              map[string]int{},
		toEvict:           map[string]int32{},
		rooms:             map[string]Room{},
		reservedBy:        map[string]*candidate{},
		controlPlaneRolls: sets.New[string](),
	}
	s.shortDomains, s.pinnedPending = sync.OnceValue(s.findShortDomains), sync.OnceValue(s.findPinnedPending)
	s.diagnoser = rollout.Diagnoser{Snapshot: in.Snapshot, Now: s.now.Time}
	if s.workloads == nil {
		s.workloads = new(Cache).For(in.Snapshot, now)
	}
	for _, pool := range s.pools {
		state := windows.At(pool.Spec.Windows, now)
		s.closedWindows[pool.Name], s.RequeueAt = state.Closed, when.Earliest(s.RequeueAt, state.Until)
		s.orders[pool.Name] = rollout.OrderOf(s.pools, pool)
	}
	return s
}

// cycle is the state of one call of Admit.
type cycle struct {
	Decision
	snapshot cluster.Snapshot
	pools    cluster.Pools
	now      metav1.Time
	halts    map[string]*v1.DrainRequest
	gates    map[string]Gate
	tallies  map[string]triggers.Tally
	orders   map[string]rollout.Order
	// missingLabels and closedWindows say, by pool, why nothing starts.
	missingLabels, closedWindows map[string]string
	use                          *occupancy
	// turns is the ledger's, as they will be once the drains that await a report have started too.
	turns map[string]Turn
	// claims holds, for each group, the domain of the first candidate that waits for its turn.
	claims map[string]string
	// waiting are the candidates that only other drains hold back, in order.
	waiting    []*candidate
	awakeStuck int
	// held counts, by pool, the candidates that its gate or outside failures hold.
	held map[string]int

	workloads Workloads
	// toEvict counts, by PDB, the pods on the nodes that are admitted. rooms caches workloads.RoomIn.
	toEvict map[string]int32
	rooms   map[string]Room
	// reservedBy holds each PDB's first candidate that waits for a PDB, and budgetWaiters counts those.
	reservedBy    map[string]*candidate
	budgetWaiters int
	// lastStart is when the last of the drains that are evicting began.
	lastStart time.Time
	// granted and yielded are the queued drains that hold a slot. The latter have given way to another.
	granted, yielded  []*candidate
	shortDomains      func() []shortDomain
	pinnedPending     func() map[string][]*cluster.Pod
	diagnoser         rollout.Diagnoser
	controlPlaneRolls sets.Set[string]
}

// candidates returns the queued drains that have no slot, and tells the others that they have one.
func (s *cycle) candidates() []*candidate {
	snapshot := s.snapshot
	queued := slices.DeleteFunc(snapshot.Drains(), func(drain *v1.NodeDrain) bool { return !IsQueued(drain) })
	s.Verdicts = make(map[string]Verdict, len(queued))
	s.Order = make([]string, 0, len(queued))
	queue := make([]*candidate, 0, len(queued))
	for _, drain := range queued {
		node, request := snapshot.Node(drain.Spec.NodeName), snapshot.RequestOf(drain)
		if node == nil || node.UID != drain.Spec.NodeUID || request == nil {
			continue
		}
		pool := s.pools.Of(node)
		c := &candidate{drain: drain, request: request, node: node, pool: pool, slot: SlotFor(node, pool), demand: s.workloads.DemandOf(drain, node)}
		entry, held := s.Ledger.Slots[drain.Name]
		if c.slot.Repair = entry.Repair; !held {
			s.diagnose(c)
		}
		switch {
		case held && drain.Status.YieldedTo != "":
			s.yielded = append(s.yielded, c)
		case held:
			s.Verdicts[drain.Name] = Verdict{Granted: true, Slot: entry.Slot, Awake: true}
			s.granted = append(s.granted, c)
		case drain.Status.StartedAt == nil && node.Cordoned && hasSlotsHold(node, drain.Name):
			// It has cordoned its node, so it had a slot, in a ledger that is lost.
			s.grant(c)
		case drain.Status.DrainedAt != nil && request.Status.Phase.Finished():
			// A pod has landed on its drained node. It is too late to cancel the request.
			queue = append(queue, c)
		case !request.Spec.Cancel && request.DeletionTimestamp == nil:
			queue = append(queue, c)
		}
	}
	return queue
}

// deferBlocked gives its verdict to a candidate that is at a standstill, so that it holds up no other.
func (s *cycle) deferBlocked(c *candidate) bool {
	s.requeueAtLeaseExpiry(c)
	verdict := s.blockedBy(c)
	if verdict == nil {
		return false
	}
	if reasons.Of(verdict.Reason).Recurs {
		s.held[c.pool.Name]++
	}
	if s.isFarBack(c, verdict.Reason) {
		verdict = c.unchanged()
	}
	if reasons.Of(verdict.Reason).TimesOut && s.awakeStuck < stuckAwake {
		verdict.Awake = true
		s.awakeStuck++
	}
	s.Verdicts[c.drain.Name] = *verdict
	return true
}

// isFarBack is true of a candidate that can go on saying that it waits for other drains. A gate may close
// after every drain, and to tell that to every queued node each time would be writes without end.
func (s *cycle) isFarBack(c *candidate, why v1.Reason) bool {
	return reasons.Of(why).Recurs && s.held[c.pool.Name] > maxShowingHold && reasons.Of(c.drain.Status.Reason).BehindOthers
}

// admitInOrder gives verdicts in order. It stops when a domain's turn begins, as that changes the order, and
// returns the rest.
func (s *cycle) admitInOrder(queue []*candidate) []*candidate {
	for i, c := range queue {
		s.Order = append(s.Order, c.drain.Name)
		c.place = len(s.Order)
		if verdict := s.waitsFor(c); verdict != nil {
			s.waiting = append(s.waiting, c)
			s.Verdicts[c.drain.Name] = *verdict
		} else if newTurn := s.admit(c); newTurn {
			return queue[i+1:]
		}
	}
	return nil
}

// admit grants a slot. A candidate that awaits its report or its gate keeps its place instead, so that a
// quicker answer does not put a lower-ranking node ahead of it.
func (s *cycle) admit(c *candidate) (newTurn bool) {
	s.use.take(c.node.Name, c.slot)
	s.use.evicting[c.node.Name] = c.drain.Name
	s.claimBudgets(c.demand)
	if c.slot.Repair && c.node.Ready {
		s.use.repairs[c.node.Name] = c.slot
	}

	group := c.slot.Group
	turn, taken := s.turns[group]
	// A late request that found nobody older waiting begins the domain's turn anew.
	newTurn = group != "" && (!taken || turn.Domain != c.slot.Domain || c.inTurn && c.isLateFor(turn) && !turn.Since.Equal(&s.now))
	if newTurn {
		s.turns[group] = Turn{Domain: c.slot.Domain, Since: s.now}
	}

	if !c.isPreChecked() || s.isStillTainting(c.request) && c.request.Spec.CompleteBy == nil {
		verdict := wait(v1.ReasonPreChecking, "Next to start, once the pre-check is in.")
		if reasons.Of(c.drain.Status.Reason).BehindOthers && c.drain.Status.UpdateState() == "" {
			// The report takes a moment, and saying so would take two writes.
			verdict = c.unchanged()
		}
		verdict.Awake = true
		s.Verdicts[c.drain.Name] = *verdict
		return newTurn
	}
	if verdict := s.awaitGate(c); verdict != nil {
		verdict.Awake = true
		s.Verdicts[c.drain.Name] = *verdict
		return newTurn
	}
	s.grant(c)
	if group != "" {
		s.Ledger.Turns[group] = s.turns[group]
	}
	return newTurn
}

func (s *cycle) grant(c *candidate) {
	s.Ledger.Slots[c.drain.Name] = Entry{Node: c.node.Name, Slot: c.slot}
	s.Verdicts[c.drain.Name] = Verdict{Granted: true, Slot: c.slot, Awake: true}
}

// isStillTainting keeps pods from moving onto a request's other nodes. A drain has a phase only after its
// Node has been written. A large Maintain does not wait: its taint only saves a second move.
func (s *cycle) isStillTainting(request *v1.DrainRequest) bool {
	if request.Spec.Mode == v1.ModeDrain || request.Spec.Mode == v1.ModeMaintain && request.Status.Nodes > CreateBatch {
		return false
	}
	return len(request.Status.Targets) > 0 ||
		slices.ContainsFunc(s.snapshot.DrainsOf(request), func(drain *v1.NodeDrain) bool { return drain.Status.Phase == "" })
}

// unchanged returns the verdict that the drain's status already gives.
func (c *candidate) unchanged() *Verdict {
	return &Verdict{Reason: c.drain.Status.Reason, Message: c.drain.Status.Message}
}

func (c *candidate) isPreChecked() bool {
	status := c.drain.Status
	if c.request.Spec.CompleteBy != nil {
		// It asks nobody, so no pre-check could hold it.
		return true
	}
	if status.Outlook == "" {
		return false
	}
	// The update hook may yet find that the node needs no drain.
	if state := status.UpdateState(); state == v1.UpdateChecking && status.Report.Reporter == v1.ReporterAgent || state == v1.UpdateFailed {
		return false
	}
	uncreated := len(c.request.Status.Targets)
	return c.request.Spec.StartsAtOnce() || status.Report != nil && (uncreated == 0 || uncreated > CreateBatch)
}
