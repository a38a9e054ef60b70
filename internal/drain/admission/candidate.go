package admission

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/policies"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// traits are what sets a drain apart: which start checks apply to it, which it may pass, and how it ranks.
type traits uint64

const (
	urgent traits = 1 << iota
	// dated is a request's completeBy while there is time, and deadline once there is not. With evictsByDeadline, the drain
	// also does no work on the host.
	dated
	deadline
	evictsByDeadline
	// timed is a request's notBefore, and early means that it has yet to come.
	timed
	early
	// together means that the drain is to start with the others of its request.
	together
	// heldByTeam and inParts are the stance of the node's DrainPolicies. midway means that some parts have gone.
	heldByTeam
	inParts
	midway
	triggered
	// ailing is a triggered drain whose node has a service's pod that is not Ready. If it is also spent, it has none that is.
	ailing
	spent
	// unblocks means that a sick node's drain would wait for slots that do not come free without it. See sick.go.
	unblocks
	// doomed is work on a host that is about to be lost.
	doomed
	revision
	// foreign drains are other programs'. Their nodes are cordoned or tainted already, and go on serving while they wait.
	foreign
	// repair takes a broken node off a withdrawn revision. A rollback is a repair that goes back to the one that the node had.
	repair
	rollback
	// retry is for a node that a failed update has left out of service, so that another try takes nothing more away.
	retry
	// started drains have had a slot before, and are queued again. gaveWay is for those that yielded it to an older one.
	started
	gaveWay
	// sharesNode means that the node has another drain, queued or with a slot. With sharesSlot, it counts against the limits already.
	sharesNode
	sharesSlot
	controlPlane
	// slow and undecided are outlooks. A stuck node is a slow one that would keep its slot for long, and may be put last.
	// With blocker, that is not for its jobs.
	slow
	undecided
	stuck
	blocker
	// awaitsJobs and stopsGang are the two reasons for which a node can be closed ahead. reopened means that it has been opened for
	// its capacity. A drain that stoodAside has given up its slot while its jobs finished.
	awaitsJobs
	stopsGang
	closed
	reopened
	stoodAside
	// heldByGate means that the drain's status says so.
	heldByGate
	maintain
	// softTainted and agentAwake are what the Node has already.
	softTainted
	agentAwake
	// previewed candidates have no NodeDrain. poolsOpen skips to when no pool is paused, halted or outside its windows.
	previewed
	poolsOpen

	atOnce   = urgent | deadline
	closable = awaitsJobs | stopsGang
	// A cure is the answer to some harm, which neither a window nor other failures should prolong.
	cure = triggered | repair
	// anyTime drains wait for no window.
	anyTime = atOnce | cure | stoodAside | poolsOpen
	// stepless drains wait for no step of their roll.
	stepless = atOnce | together | repair | retry | previewed
	// unlimited drains wait for no slot, turn or PDB.
	unlimited = atOnce | together | repair | sharesSlot | unblocks
)

func (t traits) is(anyOf traits) bool { return t&anyOf != 0 }

func (t traits) when(applies bool) traits {
	if applies {
		return t
	}
	return 0
}

// passesOf returns the traits that a request gives all of its drains in a pool.
func (s *cycle) passesOf(request *v1.DrainRequest, pool *cluster.Pool) traits {
	isRushed := pool.IsRushed(request, s.now.Time)
	return urgent.when(request.Spec.Urgent) | deadline.when(isRushed) | dated.when(request.Spec.CompleteBy != nil && !isRushed) |
		timed.when(request.Spec.NotBefore != nil) | early.when(s.now.Time.Before(request.StartsAt())) | together.when(request.Spec.Together)
}

// candidate is a queued drain with all that its admission depends on. Its line has what it shares with others.
type candidate struct {
	*line
	name string
	// drain is nil in a preview.
	drain  *v1.NodeDrain
	node   *cluster.Node
	demand Demand
	teams  policies.Stance
	// brokenPods are those that make it a repair, or ailing.
	brokenPods []*cluster.Pod
	// chain is the longest of its chains. unranked means that this has to be worked out again.
	chain    time.Duration
	chains   []*chain
	unranked bool
	// contested is which of its PDBs last held it in a preview, from 1.
	contested int
	// hold is set where a check for each node has held it. It is current only at the front of a line.
	hold Hold
}

// resolve works out once what a drain is and what it may pass.
func (s *cycle) resolve(drain *v1.NodeDrain, request *v1.DrainRequest, node *cluster.Node, has traits) *candidate {
	status, pool := &drain.Status, s.pools.Of(node)
	c := &candidate{name: drain.Name, drain: drain, node: node, demand: s.demandOf(drain, node)}
	has |= triggered.when(triggers.Of(request) != "") |
		foreign.when(model.IsOutside(drain)) |
		revision.when(rollout.IsRevisionDrain(drain)) |
		evictsByDeadline.when(s.passesOf(request, pool).is(deadline) && !hostwork.RunsCommand(drain) && !hostwork.UsesAgent(drain)) |
		retry.when(node.Cordoned && s.hasFailedUpdate(node)) |
		started.when(status.StartedAt != nil) |
		stoodAside.when(closing.StandsAside(drain) && !status.Teams.IsInParts()) |
		midway.when(closing.StandsAside(drain) && status.Teams.IsInParts()) |
		gaveWay.when(status.YieldedTo != "") |
		heldByGate.when(status.Reason == v1.ReasonGateClosed || status.Reason == v1.ReasonRepairHeld) |
		maintain.when(drain.Spec.Mode == v1.ModeMaintain) |
		softTainted.when(node.HasTaint(v1.UpcomingTaint)) |
		agentAwake.when(node.Annotations[v1.DrainAnnotation] == drain.Name)

	entry, held := s.Ledger.Slots[drain.Name]
	isRepair := entry.Repair
	if !held {
		diagnosis := s.diagnoser.Diagnose(drain, node, pool)
		if diagnosis.Suspect {
			s.Nodes.Insert(node.Name)
		}
		isRepair, c.brokenPods, s.RequeueAt = diagnosis.Broken, diagnosis.Pods, when.Earliest(s.RequeueAt, diagnosis.RequeueAt)
	}
	has |= repair.when(isRepair) | rollback.when(isRepair && rollout.GoesBack(s.snapshot, drain, pool.Spec.Revision))

	var illness traits
	var illAt time.Time
	if has.is(triggered) {
		illness, illAt = s.examine(c)
	}
	var loss model.Loss
	if !has.is(triggered|started) && hostwork.IsExpected(node, request) {
		loss = model.LossBeside(s.snapshot, drain, s.now.Time)
	}
	c.line = s.lineFor(c, request, pool, status.Outlook, has|illness|doomed.when(loss.By != nil))
	c.traits |= c.closingTraits(status.Closing)
	if c.changesAt = when.Earliest(loss.ChangesAt, illAt, c.teams.ChangesAt).UTC(); c.is(dated) {
		c.changesAt = when.Earliest(c.changesAt, pool.RushAt(request, s.now.Time)).UTC()
	}
	if c.is(early) {
		c.changesAt = when.Earliest(c.changesAt, request.StartsAt())
	}
	c.requestName, c.roll, c.requestedAt = request.Name, rollOf(request), request.CreationTimestamp.Time
	return c
}

// lineFor returns a line with only this candidate in it. It adds the traits that a preview's candidates have too.
func (s *cycle) lineFor(c *candidate, request *v1.DrainRequest, pool *cluster.Pool, outlook v1.Outlook, has traits) *line {
	node := c.node
	has |= s.passesOf(request, pool) | controlPlane.when(node.ControlPlane) |
		slow.when(outlook == v1.OutlookSlow) | undecided.when(outlook == v1.OutlookHeld)
	if has.is(started) {
		has &^= early | together
	}
	teams := policies.Drain{Node: node, Pool: pool, Request: request}
	if c.drain != nil {
		teams.Wait = c.drain.Status.Teams
	}
	if !has.is(early | repair | retry) {
		c.teams = policies.Judge(c.demand.Teams, teams, s.now.Time)
		has |= heldByTeam.when(c.teams.Holds) | inParts.when(c.teams.InParts)
	}
	// It waits for the outlook, since only the node's own reconcile knows which blockers a surge would open.
	has |= stuck.when(c.demand.Stuck && has.is(slow) && !has.is(atOnce|together|repair|started))

	has |= blocker.when(has.is(stuck) && !c.demand.Work.HasJobs)
	l := &line{request: request, pool: pool, byRank: []*candidate{c}}
	l.traits, l.slot, l.group, l.priority = has, SlotFor(node, pool), groupOfNode(node, pool), request.Spec.Priority
	l.slot.Repair = has.is(repair)
	if isNotable(node, pool) || has.is(repair|gaveWay|sharesNode|ailing) {
		l.alone = c.name
	}
	return l
}

// closingTraits gives none to a drain that cannot wait, or whose node takes no pods anyway. history may be nil.
func (c *candidate) closingTraits(history *v1.Closing) traits {
	history, work := cmp.Or(history, &v1.Closing{}), c.demand.Work
	if c.is(atOnce | early | together) {
		// It has its own time to start, and no job should land before that.
		return closed.when(history.IsClosed())
	}
	isExempt := c.is(cure|foreign|started|gaveWay|controlPlane) || c.request.Spec.Mode == v1.ModeRetire || isOutOfService(c.node)
	if isExempt || history.Futile || !c.pool.ClosesAhead() {
		return 0
	}
	return awaitsJobs.when(work.HasJobs) | stopsGang.when(work.StopsGang) | reopened.when(history.Reopened) |
		closed.when(history.IsClosed() && !c.is(blocker))
}

// isReady is true of a node whose jobs have ended while it waited without a slot.
func (t traits) isReady() bool { return t.is(closed) && !t.is(closable) || t.is(stoodAside|midway) }

func (s *cycle) hasFailedUpdate(node *cluster.Node) bool {
	return slices.ContainsFunc(s.snapshot.DrainsOn(node.Name), func(drain *v1.NodeDrain) bool {
		status := &drain.Status
		return status.Reason == v1.ReasonUpdateFailed && status.Slot != nil && status.DrainedAt != nil && drain.Spec.NodeUID == node.UID
	})
}
