// Package admission decides which queued drains may start, and why the others may not. It is pure.
package admission

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission/windows"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Besides those about to start, this many queued nodes have their agents woken.
const (
	// nextAwake, in each pool, are next in line, so that their reports are there when their turn comes.
	nextAwake = 4
	// stuckAwake, in the cluster, wait for a person, and their agents say so.
	stuckAwake = 20
)

// toldOfHold is how many of a pool's queued drains say that its gate or outside failures hold them.
const toldOfHold = 20

// CreateBatch is how many NodeDrains a request gets in one pass. One with no more nodes than this is
// complete before any of them starts, so that they start in order.
const CreateBatch = 50

// Verdict is what a queued drain is to do.
type Verdict struct {
	// Granted means that the drain holds Slot, and may start.
	Granted bool
	Slot    v1.Slot
	// Reason and Message say why it waits otherwise.
	Reason  v1.Reason
	Message string
	// Awake asks for the node's agent to report on it.
	Awake bool
}

// Decision is the result of one pass. Its verdicts hold only once its ledger has been stored.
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
	// Again is when a window opens or closes or a roll's lease runs out, or zero.
	Again time.Time
}

// Decide makes one pass over the queue, as if every gate were open.
func Decide(view cluster.Snapshot, stored Ledger, now time.Time) Decision {
	return DecideGated(view, stored, nil, now)
}

// DecideGated makes one pass over the queue. gates has an entry for each pool with a gate.
func DecideGated(view cluster.Snapshot, stored Ledger, gates map[string]Gate, now time.Time) Decision {
	pools := view.Pools()
	ledger, dropped := settle(view, pools, stored)
	p := &pass{
		Decision:      Decision{Ledger: ledger, Dropped: dropped, AwaitingGate: map[string][]string{}},
		now:           metav1.NewTime(now.Truncate(time.Second)),
		view:          view,
		gates:         gates,
		missingLabels: MissingDomainLabels(view),
		closedWindows: map[string]string{},
		halts:         Halts(view),
		claims:        map[string]string{},
		awake:         map[string]int{},
		held:          map[string]int{},
	}
	for _, pool := range pools {
		state := windows.At(pool.Spec.Windows, now)
		p.closedWindows[pool.Name], p.Again = state.Closed, when.Earliest(p.Again, state.Until)
	}
	queue := p.queue(view, pools)
	p.Order = make([]string, 0, len(queue))
	p.use = survey(view, pools, p.Ledger)
	p.turns = maps.Clone(ledger.Turns)

	rank(queue, p.turns)
	queue = slices.DeleteFunc(queue, p.setAside)
	for len(queue) > 0 {
		rank(queue, p.turns)
		queue = p.walk(queue)
	}
	return p.Decision
}

// pass is one Decide in the making.
type pass struct {
	Decision
	view  cluster.Snapshot
	now   metav1.Time
	halts map[string]*v1.DrainRequest
	gates map[string]Gate
	// missingLabels and closedWindows say, by pool, why nothing starts.
	missingLabels, closedWindows map[string]string
	use                          *occupancy
	// turns is the ledger's, as they will be once the drains that await a report have started too.
	turns map[string]Turn
	// claims holds, for each group, the domain of the first candidate that waits for its turn.
	claims map[string]string
	// awake counts the woken agents that are next in line, by pool.
	awake      map[string]int
	awakeStuck int
	// held counts, by pool, the candidates that its gate or outside failures hold.
	held map[string]int
}

// queue returns the queued drains that have no slot, and tells the others that they have one.
func (p *pass) queue(view cluster.Snapshot, pools cluster.Pools) []*candidate {
	queued := slices.DeleteFunc(view.Drains(), func(drain *v1.NodeDrain) bool { return !isQueued(drain) })
	p.Verdicts = make(map[string]Verdict, len(queued))
	queue := make([]*candidate, 0, len(queued))
	for _, drain := range queued {
		node, request := view.Node(drain.Spec.NodeName), view.RequestOf(drain)
		if node == nil || node.UID != drain.Spec.NodeUID || request == nil {
			continue
		}
		pool := pools.Of(node)
		c := &candidate{drain: drain, request: request, node: node, pool: pool, slot: SlotFor(node, pool)}
		entry, held := p.Ledger.Slots[drain.Name]
		switch {
		case held:
			p.Verdicts[drain.Name] = Verdict{Granted: true, Slot: entry.Slot, Awake: true}
		case drain.Status.StartedAt == nil && node.Cordoned && hasSlotsHold(node, drain.Name):
			// It has cordoned its node, so it had a slot, in a ledger that is lost.
			p.grant(c)
		case drain.Status.DrainedAt != nil && request.Status.Phase.Finished():
			// A pod has landed on its drained node. It is too late to cancel the request.
			queue = append(queue, c)
		case !request.Spec.Cancel && request.DeletionTimestamp == nil:
			queue = append(queue, c)
		}
	}
	return queue
}

// setAside gives its verdict to a candidate that is at a standstill, so that it holds up no other.
func (p *pass) setAside(c *candidate) bool {
	verdict := p.standstill(c)
	if verdict == nil {
		return false
	}
	if p.isFarBack(c, verdict.Reason) {
		verdict = c.unchanged()
	}
	if RaisesAlarm(verdict.Reason) && p.awakeStuck < stuckAwake {
		verdict.Awake = true
		p.awakeStuck++
	}
	p.Verdicts[c.drain.Name] = *verdict
	return true
}

// isFarBack is true of a candidate that can go on saying that it waits for other drains. A gate may close
// after every drain, and to tell that to every queued node each time would be writes without end.
func (p *pass) isFarBack(c *candidate, why v1.Reason) bool {
	if why != v1.ReasonGateClosed && why != v1.ReasonOutsideFailures {
		return false
	}
	p.held[c.pool.Name]++
	said := c.drain.Status.Reason
	return p.held[c.pool.Name] > toldOfHold && (said == v1.ReasonWaitingForSlot || said == v1.ReasonWaitingForDomain)
}

// RaisesAlarm reports whether a queued drain that waits this way for longer than the timeout is Degraded.
// Waiting behind other drains, a pause, a halt or a window is no cause for alarm, however long it takes.
func RaisesAlarm(reason v1.Reason) bool {
	return slices.Contains([]v1.Reason{
		v1.ReasonNeedsDecision, v1.ReasonOutsideFailures, v1.ReasonControlPlaneUnhealthy, v1.ReasonGateClosed, v1.ReasonDomainLabelMissing,
	}, reason)
}

// walk gives verdicts in order. It stops when a domain's turn begins, as that changes the order, and
// returns the rest.
func (p *pass) walk(queue []*candidate) []*candidate {
	for i, c := range queue {
		p.Order = append(p.Order, c.drain.Name)
		if verdict := p.queueing(c); verdict != nil {
			if verdict.Reason != v1.ReasonNodeBusy && p.awake[c.pool.Name] < nextAwake {
				verdict.Awake = true
				p.awake[c.pool.Name]++
			}
			p.Verdicts[c.drain.Name] = *verdict
		} else if newTurn := p.admit(c); newTurn {
			return queue[i+1:]
		}
	}
	return nil
}

// admit grants a slot. A candidate that awaits its report or its gate keeps its place instead, so that a
// quicker answer does not put a lower-ranking node ahead of it.
func (p *pass) admit(c *candidate) (newTurn bool) {
	p.use.take(c.node.Name, c.slot)
	p.use.evicting[c.node.Name] = c.drain.Name

	group := c.slot.Group
	turn, taken := p.turns[group]
	// A late request that found nobody older waiting begins the domain's turn anew.
	newTurn = group != "" && (!taken || turn.Domain != c.slot.Domain || c.inTurn && c.isLateFor(turn) && !turn.Since.Equal(&p.now))
	if newTurn {
		p.turns[group] = Turn{Domain: c.slot.Domain, Since: p.now}
	}

	if !c.isPreChecked() || p.isStillTainting(c.request) {
		p.Verdicts[c.drain.Name] = Verdict{Reason: v1.ReasonPreChecking, Message: "Next to start, once the pre-check is in.", Awake: true}
		return newTurn
	}
	if verdict := p.awaitGate(c); verdict != nil {
		verdict.Awake = true
		p.Verdicts[c.drain.Name] = *verdict
		return newTurn
	}
	p.grant(c)
	if group != "" {
		p.Ledger.Turns[group] = p.turns[group]
	}
	return newTurn
}

func (p *pass) grant(c *candidate) {
	p.Ledger.Slots[c.drain.Name] = Entry{Node: c.node.Name, Slot: c.slot}
	p.Verdicts[c.drain.Name] = Verdict{Granted: true, Slot: c.slot, Awake: true}
}

// isStillTainting keeps pods from moving onto a request's other nodes. A drain has a phase only after its
// Node has been written. A large Maintain does not wait: its taint only saves a second move.
func (p *pass) isStillTainting(request *v1.DrainRequest) bool {
	if request.Spec.Mode == v1.ModeDrain || request.Spec.Mode == v1.ModeMaintain && request.Status.Nodes > CreateBatch {
		return false
	}
	return len(request.Status.Targets) > 0 ||
		slices.ContainsFunc(p.view.DrainsOf(request), func(drain *v1.NodeDrain) bool { return drain.Status.Phase == "" })
}

// unchanged returns the verdict that the drain's status already gives.
func (c *candidate) unchanged() *Verdict {
	return &Verdict{Reason: c.drain.Status.Reason, Message: c.drain.Status.Message}
}

func (c *candidate) isPreChecked() bool {
	status := c.drain.Status
	if status.Outlook == "" {
		return false
	}
	// The update hook may yet find that the node needs no drain.
	if state := status.UpdateState(); state == v1.UpdateChecking && status.Report.Reporter == v1.ReporterAgent || state == v1.UpdateFailed {
		return false
	}
	uncreated := len(c.request.Status.Targets)
	return c.request.Spec.Urgent || status.Report != nil && (uncreated == 0 || uncreated > CreateBatch)
}
