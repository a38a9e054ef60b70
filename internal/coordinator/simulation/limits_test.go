package simulation

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// grant is the moment at which a drain was let start.
type grant struct {
	version int
	// snapshot has the labels and settings of that moment.
	snapshot cluster.Snapshot
	// urgent includes a completeBy that is near, and dated is one that is not.
	urgent, dated, triggered, repair bool
	// unblocks means that a sick node may pass slots which would not come free without it.
	unblocks bool
	// joins means that another program was draining the node already.
	joins bool
	// clock is the leader's, and gateIsOpen the last answer that it had.
	clock      time.Time
	gateIsOpen bool
	// forgotten means that the ledger was deleted while it alone told some leader of the slot.
	forgotten bool
	// dropped means that some leader has taken the slot out of the ledger.
	dropped bool
}

// slot is an entry of the ledger.
type slot struct {
	Node, Pool, Domain string
	Repair, Copied     bool
}

func slotsIn(ledger *corev1.ConfigMap) map[string]slot {
	if ledger == nil {
		return nil
	}
	return decode[struct{ Slots map[string]slot }]([]byte(ledger.Data["ledger.json"])).Slots
}

func (p *reconcile) noteGrants(before, after *corev1.ConfigMap) {
	old, slots := slotsIn(before), slotsIn(after)
	p.tell("    leader %d writes the ledger: %v", p.id, slots)
	for name, slot := range old {
		if _, kept := slots[name]; !kept && p.lifeOf(name, slot.Node).grant != nil {
			p.lives[name].grant.dropped = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(slots)) {
		slot := slots[name]
		l, drain := p.lifeOf(name, slot.Node), p.snapshot.Drain(name)
		l.repair = l.repair || slot.Repair
		// One write may drop a copied slot, and grant a real one.
		if was, had := old[name]; had && (!was.Copied || slot.Copied) || l.out || drain == nil || drain.Status.Slot != nil {
			continue
		}
		if _, remembered := p.knownSlots[name]; remembered && before == nil && l.grant != nil {
			// This restores a deleted ledger. A second leader cannot know that the other had dropped the slot.
			l.grant.forgotten = l.grant.forgotten || l.grant.dropped
			continue
		}
		l.grant = p.grantFor(drain)
		l.grant.repair, l.grant.unblocks = slot.Repair, l.grant.triggered && p.isHeldByIllness(slot.Node, slots)
		if l.cordonedAt.IsZero() {
			p.judgeBesideOutside(drain, l.grant, slots)
			p.judgeGrant(drain, l.grant, slots)
		}
	}
	p.shareGrants(slots)
}

// grantFor describes this moment, whether or not the drain may start in it.
func (p *reconcile) grantFor(drain *v1.NodeDrain) *grant {
	request := p.snapshot.RequestOf(drain)
	g := &grant{version: p.version, snapshot: p.snapshot, clock: p.clock, triggered: isTriggered(drain)}
	g.urgent = request != nil && request.Spec.Urgent || p.isRushed(drain)
	g.dated = !g.urgent && !p.lostAt(drain).IsZero()
	g.gateIsOpen = p.gates[g.poolOf(drain.Spec.NodeName).Name]
	return g
}

func (p *reconcile) judgeGrant(drain *v1.NodeDrain, g *grant, slots map[string]slot) {
	switch why := p.standstill(g, drain.Spec.NodeName); {
	case why != "":
		p.breach("3: a drain is let start "+why, drain.Name)
	case g.repair:
		p.judgeRepair(drain, g, slots)
	case g.dated && !g.triggered:
		p.reach("a drain starts under a far deadline")
		fallthrough
	case !g.urgent && !g.triggered:
		p.judgeOutsideFailures(drain, g, slots)
	}
}

// judgeOutsideFailures looks for a dead node in another zone, on which a service has a pod that it cannot do without.
func (p *reconcile) judgeOutsideFailures(drain *v1.NodeDrain, g *grant, slots map[string]slot) {
	own, hasSlot := p.nodeIn(p.snapshot, drain.Spec.NodeName), map[string]bool{}
	for name, slot := range slots {
		hasSlot[slot.Node] = hasSlot[slot.Node] || name != drain.Name
	}
	pool := g.poolOf(own.Name)
	if !*pool.Spec.CountOutsideFailures || !isReady(own) || isClosed(own) && isOwn(drain) || hasSlot[own.Name] {
		return
	}
	for _, seen := range p.snapshot.Nodes() {
		node := p.nodeIn(p.snapshot, seen.Name)
		other := g.poolOf(node.Name)
		isElsewhere := takeTurns(pool, other) && *other.Spec.CountOutsideFailures && node.Labels[corev1.LabelTopologyZone] != own.Labels[corev1.LabelTopologyZone]
		if isElsewhere && !isReady(node) && !isBeingRemoved(node) && !hasSlot[node.Name] && node.Annotations[marksKey] == "" && p.strandsService(node) {
			p.breach("3: a drain is let start while another domain is short of a pod", drain.Name+" beside "+node.Name)
		}
	}
}

func (p *reconcile) strandsService(node *corev1.Node) bool {
	return slices.ContainsFunc(p.storedPods(p.snapshot.PodsOn(node.Name)), func(pod *corev1.Pod) bool {
		return pod.Name == "db-0" && pod.DeletionTimestamp == nil && !isServing(pod)
	})
}

// judgeCordon is for a drain's first hold on its node. It may have had its slot since before its beforeDrain.
func (p *reconcile) judgeCordon(name string, l *life) {
	drain := p.snapshot.Drain(name)
	if drain == nil || l.erased || l.reborn {
		return
	}
	g := p.grantFor(drain)
	if why := g.stoppage(g.poolOf(l.node)); why != "" && !g.urgent {
		p.breach("3: a node is cordoned "+why, name)
	}
}

// shareGrants gives a second drain of a node the first one's grant, since it takes nothing more away.
func (p *reconcile) shareGrants(slots map[string]slot) {
	for name, slot := range slots {
		for other, otherSlot := range slots {
			l, first := p.lives[name], p.lives[other].grant
			if otherSlot.Node == slot.Node && first != nil && l.grant != nil && l.grant.version == p.version && first.version < p.version {
				l.grant = first
			}
		}
	}
}

func (w *world) noteLostLedger(ledger *corev1.ConfigMap) {
	for name, slot := range slotsIn(ledger) {
		w.reach("a ledger with slots is lost")
		isUnaware := func(l *leader) bool {
			snapshot := l.store.Snapshot()
			drain := snapshot.Drain(name)
			return drain == nil || drain.Status.Slot == nil
		}
		if l := w.lifeOf(name, slot.Node); l.grant != nil && slices.ContainsFunc(w.leaders, isUnaware) {
			l.grant.forgotten = true
		}
	}
}

// judgeLimits holds each drain that is out to the limits of its grant. It counts those that were let start
// no later, and are really out now.
func (w *world) judgeLimits() {
	var out []*life
	for name, l := range w.lives {
		if l.out && (w.drains.get(name) == nil && (!l.holding || l.lasting || l.erased) || w.nodes.get(l.node) == nil) {
			l.out = false
		}
		if l.out && l.grant == nil {
			w.breach("3: a drain starts without a slot", name)
		} else if l.out && !l.grant.forgotten {
			out = append(out, l)
		}
	}
	if len(out) < 2 {
		return
	}
	for _, l := range out {
		earlier, shared := sets.New[string](), false
		for _, other := range out {
			if other != l && other.grant.version <= l.grant.version {
				earlier.Insert(other.node)
				shared = shared || other.node == l.node
			}
		}
		if shared {
			w.reach("two drains of one node are out")
		} else if excess := l.grant.excess(l.node, sets.List(earlier)); excess != "" {
			w.breach("3: "+excess, fmt.Sprint(l.node, " is out beside ", sets.List(earlier)))
		} else if len(earlier) > 0 {
			w.reach("two nodes are out")
		}
	}
}

// judgeRelease holds a drain that gives up its slot to the Node as the reconcile saw it.
func (p *reconcile) judgeRelease(drain *v1.NodeDrain) {
	node, status := p.snapshot.Node(drain.Spec.NodeName), drain.Status
	// A node that was down to begin with, or never cordoned, is no worse off for a drain that stopped.
	l := p.lifeOf(drain.Name, drain.Spec.NodeName)
	stoppedEarly := (status.Phase == v1.PhaseCancelled || status.Reason == v1.ReasonTimedOut) && !l.wasDown && status.StartedAt != nil
	returned := drain.Spec.Mode == v1.ModeMaintain && status.Reason == v1.ReasonReturned
	if node != nil && node.UID == drain.Spec.NodeUID && !node.Ready && (stoppedEarly || returned) {
		p.breach("3: the slot of a node that is down is freed", drain.Name)
	}
}

// standstill says why no drain of a node should start, or is empty.
func (w *world) standstill(g *grant, name string) string {
	for _, other := range g.snapshot.Nodes() {
		if other.Name != name && !other.Ready && g.isControlPlane(name) && g.isControlPlane(other.Name) {
			return "beside a control-plane node that is down"
		}
	}
	pool := g.poolOf(name)
	switch why := g.stoppage(pool); {
	case g.urgent:
		return ""
	case why != "" || g.repair:
		return why
	case pool.Spec.Gate != "" && !g.gateIsOpen:
		return "past a gate that is not open"
	case g.triggered && w.hasTooManyTriggered(g, pool):
		return "past maxTriggered"
	case g.isOutsideWindow(pool) && !g.triggered && !g.dated:
		// The next window is a day away, which is too late for any completeBy.
		return "outside its window"
	default:
		return ""
	}
}

func (g *grant) isOutsideWindow(pool *cluster.Pool) bool {
	if pool.Spec.Windows == nil {
		return false
	}
	// A pool here has one daily window, in UTC.
	window := pool.Spec.Windows[0]
	opens, err := time.Parse("15:04", window.Start)
	length, badLength := window.Duration.Parse()
	must(errors.Join(err, badLength))
	return time.Duration((g.clock.Unix()-opens.Unix())%int64(day.Seconds()))*time.Second >= length
}

// stoppage says why only an urgent drain may start in a pool, or is empty.
func (g *grant) stoppage(pool *cluster.Pool) string {
	isHalting := func(drain *v1.NodeDrain) bool {
		request, status := g.snapshot.RequestOf(drain), drain.Status
		return status.Phase == v1.PhaseFailed && g.poolHaltedBy(drain) == pool.Name && !status.Acknowledged &&
			request != nil && !request.Spec.Acknowledged &&
			(request.DeletionTimestamp == nil || status.Reason == v1.ReasonUpdateFailed && status.FinishedAt.After(request.DeletionTimestamp.Time)) &&
			(pool.Spec.OnFailure == v1.OnFailureHalt || status.Reason == v1.ReasonUpdateFailed)
	}
	switch {
	case pool.Spec.Paused:
		return "in a paused pool"
	case slices.ContainsFunc(g.snapshot.Drains(), isHalting):
		return "in a halted pool"
	case isRegressed(pool) && !g.triggered:
		return "in a pool that has regressed"
	default:
		return ""
	}
}

// poolHaltedBy names a failed drain's pool, or its node's present one if that is gone.
func (g *grant) poolHaltedBy(drain *v1.NodeDrain) string {
	pool, uid := g.snapshot.Pools().Named(drain.Status.Pool), drain.Status.PoolUID
	isGone := pool == nil || pool.Name == v1.DefaultPool && uid != "" && uid != pool.UID
	if isGone && g.labelsOf(drain.Spec.NodeName) != nil {
		return g.poolOf(drain.Spec.NodeName).Name
	}
	return drain.Status.Pool
}

// excess says which limit a node would break beside others, or is empty.
func (g *grant) excess(node string, others []string) string {
	if g.joins {
		return ""
	}
	pool, inPool := g.poolOf(node), 1
	domains := pool.Spec.FailureDomain
	for _, other := range others {
		otherPool := g.poolOf(other)
		samePool := otherPool.Name == pool.Name
		sameZone := g.labelsOf(other)[corev1.LabelTopologyZone] == g.labelsOf(node)[corev1.LabelTopologyZone]
		switch {
		case g.labelsOf(other) == nil:
		case g.isControlPlane(node) && g.isControlPlane(other):
			return "two control-plane nodes are out"
		case g.urgent || g.repair || g.unblocks:
		case takeTurns(pool, otherPool) && !sameZone:
			return "two domains are out"
		case domains.Policy == v1.OnePerDomain && samePool && sameZone:
			return "two nodes of one domain are out"
		case samePool:
			inPool++
		}
	}
	if inPool > g.limitOf(pool) {
		return "more than maxUnavailable are out"
	}
	return ""
}

// takeTurns reports whether two pools, which may be the same, drain in one domain at a time between them.
func takeTurns(pool, other *cluster.Pool) bool {
	own, others := pool.Spec.FailureDomain, other.Spec.FailureDomain
	return own.Policy == v1.OneDomain && others.Policy == v1.OneDomain && (pool.Name == other.Name || own.Scope == v1.ScopeCluster && others.Scope == v1.ScopeCluster)
}

func (g *grant) limitOf(pool *cluster.Pool) int { return g.shareOf(pool, pool.Spec.MaxUnavailable) }

func (g *grant) shareOf(pool *cluster.Pool, value *intstr.IntOrString) int {
	percent, isShare := strings.CutSuffix(value.String(), "%")
	limit, err := strconv.Atoi(percent)
	must(err)
	if isShare {
		members := slices.DeleteFunc(g.snapshot.Nodes(), func(node *cluster.Node) bool { return g.poolOf(node.Name).Name != pool.Name })
		limit = limit * len(members) / 100
	}
	return max(1, limit)
}

func (g *grant) labelsOf(name string) map[string]string {
	if node := g.snapshot.Node(name); node != nil {
		return node.Labels
	}
	return nil
}

func (g *grant) poolOf(node string) *cluster.Pool { return poolFor(g.snapshot, g.labelsOf(node)) }

func (g *grant) isControlPlane(node string) bool { return isControlPlane(g.labelsOf(node)) }
