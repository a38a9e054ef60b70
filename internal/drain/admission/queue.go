package admission

import (
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Queue keeps the queued drains in their lines from one cycle to the next, so that a cycle reads only the nodes that have
// changed. It decides as a cycle from scratch does. The zero Queue is empty. It is not safe for concurrent use.
type Queue struct {
	// pools are those by which the nodes were counted and their drains resolved.
	pools cluster.Pools
	nodes map[string]*nodeEntry
	census
	lines
	// rereadAt has the nodes to read again without a change of their own, and from when on.
	rereadAt map[string]time.Time
	// singledOut names the drains whose last verdict was their own, and not their line's.
	singledOut []string
	isMidCycle bool
}

// everyCycle is a time that has always passed.
var everyCycle = time.Unix(0, 0)

type nodeEntry struct {
	node       *cluster.Node
	group      nodeGroup
	candidates []*candidate
	// demands is keyed by NodeDrain. It is kept because to pre-check thousands of queued nodes takes seconds.
	demands map[string]cachedDemand
}

// Changed has the nodes that a cycle has to read again. Its value is true where a PDB or a DrainPolicy over the node's pods has been edited.
type Changed map[string]bool

// Changes collects what changes in a cluster.Store between two cycles. The zero Changes is empty. It is safe for concurrent use.
type Changes struct {
	mu      sync.Mutex
	changed Changed
}

// Note takes a change, and a snapshot that has it.
func (c *Changes) Note(snapshot cluster.Snapshot, change cluster.Change) {
	for _, row := range []any{change.Before, change.After} {
		switch row := row.(type) {
		case *cluster.Node:
			c.add(row.Name, false)
		case *cluster.Pod:
			c.add(row.Node, false)
		case *v1.NodeDrain:
			c.add(row.Spec.NodeName, false)
		case *v1.DrainRequest:
			if isEdit(change, isSameRequest) {
				for _, drain := range snapshot.DrainsOf(row) {
					c.add(drain.Spec.NodeName, false)
				}
			}
		case *cluster.Budget:
			if isEdit(change, isSameBudget) {
				c.addNodesOf(slices.DeleteFunc(snapshot.PodsIn(row.Namespace), func(pod *cluster.Pod) bool { return !row.Selects(pod) }))
			}
		case *cluster.Policy:
			// All of the namespace, since another of its policies may have come into effect.
			if IsPolicyEdit(change) {
				c.addNodesOf(snapshot.PodsIn(row.Namespace))
			}
		}
	}
}

func (c *Changes) addNodesOf(pods []*cluster.Pod) {
	for _, pod := range pods {
		c.add(pod.Node, true)
	}
}

// IsPolicyEdit is false of a change to a DrainPolicy's status.
func IsPolicyEdit(change cluster.Change) bool {
	return isEdit(change, func(a, b *cluster.Policy) bool { return a.UID == b.UID && a.Generation == b.Generation })
}

func isEdit[Row any](change cluster.Change, isSame func(a, b *Row) bool) bool {
	before, had := change.Before.(*Row)
	after, has := change.After.(*Row)
	return !had || !has || !isSame(before, after)
}

func isSameRequest(a, b *v1.DrainRequest) bool {
	return a.UID == b.UID && a.Generation == b.Generation && a.DeletionTimestamp.Equal(b.DeletionTimestamp) &&
		a.Status.Phase.Finished() == b.Status.Phase.Finished() && rollOf(a) == rollOf(b) && maps.Equal(a.Labels, b.Labels)
}

func isSameBudget(a, b *cluster.Budget) bool {
	return a.UID == b.UID && a.Generation == b.Generation && sizeOf(a) == sizeOf(b)
}

func (c *Changes) add(node string, budgetEdited bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.changed == nil {
		c.changed = Changed{}
	}
	c.changed[node] = c.changed[node] || budgetEdited
}

// Take returns what has been noted since it was last called. Take the cycle's snapshot afterwards.
func (c *Changes) Take() (changed Changed) {
	c.mu.Lock()
	defer c.mu.Unlock()
	changed, c.changed = c.changed, nil
	return changed
}

// refresh brings the queue up to date with the cycle's snapshot.
func (s *cycle) refresh(changed Changed) {
	q := s.queue
	if q.nodes == nil {
		q.nodes, q.census, q.lines, q.rereadAt = map[string]*nodeEntry{}, newCensus(), newLines(), map[string]time.Time{}
	}
	withSlot := sets.New[string]()
	for _, entry := range s.Ledger.Slots {
		withSlot.Insert(entry.Node)
	}
	names := sets.List(s.staleNodes(changed).Union(withSlot))

	// A drain's verdict is withdrawn unless the cycle comes to another.
	for _, name := range q.singledOut {
		s.Verdicts[name] = Verdict{}
	}
	for _, name := range names {
		s.forget(name, changed[name])
	}
	for _, name := range names {
		s.read(name, withSlot.Has(name))
	}
	for _, l := range q.byKey {
		// Their statuses are read afresh. If the request has been edited or deleted, its nodes will come in the next Changed.
		if request := s.snapshot.Request(l.requestName); request != nil && request.UID == l.request.UID {
			l.request = request
		}
		l.pool = s.pools.NamedOrDefault(l.slot.Pool)
		s.requeueAtLeaseExpiry(l.request)
		s.RequeueAt = when.Earliest(s.RequeueAt, l.changesAt)
	}
}

func (s *cycle) staleNodes(changed Changed) sets.Set[string] {
	q, stale := s.queue, sets.KeySet(changed)
	for name, at := range q.rereadAt {
		if !s.now.Time.Before(at) {
			stale.Insert(name)
		}
	}
	if len(q.nodes) == 0 || !slices.EqualFunc(q.pools, s.pools, func(a, b *cluster.Pool) bool { return a.Name == b.Name && a.HasSameSpec(b) }) {
		for _, node := range s.snapshot.Nodes() {
			stale.Insert(node.Name)
		}
		stale.Insert(slices.Collect(maps.Keys(q.nodes))...)
	}
	q.pools = s.pools
	return stale
}

// forget takes a node out of the counts and its drains out of their lines. It keeps the demands that may still be of use.
func (s *cycle) forget(name string, budgetEdited bool) {
	q, entry := s.queue, s.queue.nodes[name]
	if entry == nil {
		return
	}
	q.uncount(entry.node, entry.group)
	for _, c := range entry.candidates {
		q.remove(c)
		s.Verdicts[c.name] = Verdict{}
	}
	maps.DeleteFunc(entry.demands, func(name string, _ cachedDemand) bool {
		drain := s.snapshot.Drain(name)
		return budgetEdited || drain == nil || drain.Status.Phase.Finished()
	})
	entry.candidates = nil
	delete(q.rereadAt, name)
}

// read counts a node, and puts each of its queued drains in a line, or with those that hold a slot.
func (s *cycle) read(name string, hasSlot bool) {
	q, node := s.queue, s.snapshot.Node(name)
	if node == nil {
		delete(q.nodes, name)
		return
	}
	if q.nodes[name] == nil {
		q.nodes[name] = &nodeEntry{demands: map[string]cachedDemand{}}
	}
	entry := q.nodes[name]
	entry.node, entry.group = node, q.count(node, s.pools.Of(node))

	queued := slices.DeleteFunc(s.snapshot.DrainsOn(name), func(drain *v1.NodeDrain) bool {
		return !IsQueued(drain) || drain.Spec.NodeUID != node.UID || s.snapshot.RequestOf(drain) == nil
	})
	for _, drain := range queued {
		c := s.resolve(drain, s.snapshot.RequestOf(drain), node, sharesNode.when(hasSlot || len(queued) > 1))
		if s.place(c) {
			q.add(c)
			entry.candidates, s.Verdicts[c.name] = append(entry.candidates, c), Verdict{}
		}
		if _, held := s.Ledger.Slots[c.name]; held {
			hasSlot = true
		}
		if at := when.Earliest(entry.demands[c.name].changesAt, c.changesAt); !at.IsZero() {
			q.rereadAt[name] = when.Earliest(q.rereadAt[name], at)
		}
	}
	// A slot may go from the ledger, and a diagnosis rests on other nodes' pods. Neither is a change to this node.
	if hasSlot || s.Nodes.Has(name) {
		q.rereadAt[name] = everyCycle
	}
}

// place deals with a candidate that holds a slot, and otherwise reports whether it is to wait for one.
func (s *cycle) place(c *candidate) (waits bool) {
	status, request := &c.drain.Status, c.request
	s.RequeueAt = when.Earliest(s.RequeueAt, c.changesAt)
	switch entry, held := s.Ledger.Slots[c.name]; {
	case held && c.is(gaveWay):
		s.yielded = append(s.yielded, c)
	case held:
		s.Verdicts[c.name] = Verdict{Granted: true, Slot: entry.Slot, Awake: true}
		s.granted = append(s.granted, c)
	case status.StartedAt == nil && c.node.Cordoned && hasSlotsHold(c.node, c.name):
		// It has cordoned its node, so it had a slot, in a ledger that is lost.
		s.grant(c)
	case status.DrainedAt != nil && request.Status.Phase.Finished():
		// A pod has landed on its drained node. It is too late to cancel the request.
		return true
	default:
		return !request.Spec.Cancel && request.DeletionTimestamp == nil
	}
	return false
}
