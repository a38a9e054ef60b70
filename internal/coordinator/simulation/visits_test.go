package simulation

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/coordinator/webhook"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var visits = flag.Int("visits", 80, "how many calm fleets other programs drain")

// visit is a calm fleet, with room to spare, of which other programs drain some nodes. Its promises go by what happens to pods.
type visit struct {
	*fleet
	// policy is Observe without the webhook.
	policy  v1.OutsideDrains
	maxHold time.Duration
	surges  bool
	// hasRoll means that a request of our own maintains some of the same nodes.
	hasRoll bool
	// leaderless is since when no leader has worked, or zero. ledAt is when one last began to.
	leaderless, ledAt time.Time
	// firstAsk is by pod, and lastAsk by node.
	firstAsk map[types.UID]time.Time
	lastAsk  map[string]time.Time
	// plans are what is yet to happen.
	plans []plan
	// isBlocked means that something has held a pod for about as long as the timeout.
	isBlocked bool
}

type plan struct {
	at time.Time
	do func()
}

const visitTimeout = 10 * time.Minute

func newVisit(seed uint64, story *strings.Builder) *visit {
	v := &visit{fleet: newFleet(seed, story), firstAsk: map[types.UID]time.Time{}, lastAsk: map[string]time.Time{}}
	v.capacity, v.hasDrainers = 100, true
	v.anHourAgo(func() { v.addNodes(6, []string{"a", "b", "c"}[:1+v.dice.IntN(3)]...) })
	for _, a := range []*app{
		{name: "solo", replicas: 1, hasNoBudget: true}, {name: "pair", replicas: 2, hasNoBudget: true},
		{name: "strict", replicas: 3}, {name: "loose", replicas: 4, size: 1},
	} {
		if a.name == "solo" || v.chance(60) {
			a.startup, a.shutdown = pick(v.world, []time.Duration{3 * time.Second, 25 * time.Second, 80 * time.Second}), time.Duration(v.dice.IntN(8))*time.Second
			v.packed = v.chance(30)
			v.add(a)
		}
	}
	pool := testutil.Pool(v1.DefaultPool).MaxUnavailable(fmt.Sprint(1 + v.dice.IntN(2))).DrainPool
	v.configureOutsideDrains(&pool.Spec)
	pool.Spec.Timeout, pool.Spec.Surge = v1.Duration(visitTimeout.String()), pick(v.world, []v1.Surge{v1.SurgeNever, "", "", v1.SurgeAlways})
	if pool.Spec.Paused = v.chance(25); pool.Spec.Paused {
		v.within(5*time.Minute, func() {
			v.tell("the pool is resumed")
			v.pools.editSpec(v.pools.rows[0], func(pool *v1.DrainPool) { pool.Spec.Paused = false })
		})
	}
	v.createPool(pool)
	maxHold, err := time.ParseDuration(string(pool.Spec.MaxHold))
	must(err)
	if v.policy, v.maxHold, v.surges = v1.OutsideObserve, maxHold, pool.Spec.Surge != v1.SurgeNever; v.chance(88) {
		v.policy = pool.Spec.OutsideDrains
		v.installWebhook()
	}
	v.onAsk = v.judgeAsk
	v.elect()
	v.startStandby()
	return v
}

func (v *visit) within(span time.Duration, do func()) {
	v.plans = append(v.plans, plan{v.now.Add(time.Duration(v.dice.Int64N(span.Milliseconds())) * time.Millisecond), do})
}

// makePlans leaves the last two nodes alone, so that every pod has somewhere to go.
func (v *visit) makePlans() {
	nodes := slices.Clone(v.nodes.rows[:4])
	v.dice.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	if v.hasRoll = v.chance(25); v.hasRoll {
		request := testutil.Request("roll", nodes[0].Name, nodes[3].Name).Maintain().DrainRequest
		// Nobody replaces a node that another program deletes.
		request.Spec.AcceptUnrecovered = true
		v.within(time.Minute, func() {
			request.Spec.Nodes = slices.DeleteFunc(request.Spec.Nodes, func(name string) bool { return v.nodes.get(name) == nil })
			if len(request.Spec.Nodes) > 0 {
				must(v.requests.create(request))
			}
		})
	}
	for len(nodes) > 0 {
		some := nodes[:1+v.dice.IntN(len(nodes))]
		nodes = nodes[len(some):]
		v.within(pick(v.world, []time.Duration{time.Millisecond, time.Minute}), func() {
			if v.chance(10) {
				v.cordon(v.nodes.get(some[0].Name))
				return
			}
			v.startDrainer(some, pick(v.world, []string{"", "", "", pick(v.world, v.apps).name}))
			if d, tidies := v.drainers[len(v.drainers)-1], v.chance(40); v.chance(30) {
				v.within(2*time.Minute, func() { v.stopDrainer(d, tidies) })
			}
		})
	}
	switch v.dice.IntN(6) {
	case 0:
		v.within(2*time.Minute, v.changeLeader)
	case 1:
		v.within(time.Minute, func() {
			v.tell("the leader dies, and none follows")
			v.leaders[0].die()
			v.leaderless = v.now
		})
	}
}

func (v *visit) changeLeader() {
	v.tell("another leader takes over")
	for len(v.leaders) > 0 {
		v.leaders[0].die()
	}
	v.elect()
	// A drain's clock runs on while no leader works, so a pod that is still surged is held past the timeout.
	v.isBlocked = v.isBlocked || !v.leaderless.IsZero() && v.now.Sub(v.leaderless) > visitTimeout/2 && slices.ContainsFunc(v.pods.rows, isSurged)
	v.leaderless, v.ledAt = time.Time{}, v.now
}

// runFor reports whether something comes about within a time.
func (v *visit) runFor(span time.Duration, isDone func() bool) bool {
	for end, rounds := v.now.Add(span), 0; v.broken == nil && !isDone(); rounds++ {
		if rounds > maxRounds*10 {
			v.breach("6: the reconciles never stop", v.describeAll())
		}
		version, next := v.version, end
		if i := slices.IndexFunc(v.plans, func(p plan) bool { return !p.at.After(v.now) }); i >= 0 {
			do := v.plans[i].do
			v.plans = slices.Delete(v.plans, i, i+1)
			do()
		}
		if v.hasRoll {
			// The roll fails if one of its nodes is deleted before it begins.
			v.acknowledgeHalts()
			v.removeAbandonedNodes()
		}
		v.runDrainers()
		v.lead()
		next = when.Earliest(next, v.step())
		v.lead()
		if v.version != version {
			continue
		}
		for _, p := range v.plans {
			next = when.Earliest(next, p.at)
		}
		for _, d := range v.drainers {
			next = when.Earliest(next, when.Latest(v.now, d.askedAt.Add(d.interval)))
		}
		for _, l := range v.leaders {
			due, _ := l.nextDue(span)
			next = when.Earliest(next, due)
		}
		if !v.now.Before(end) {
			return false
		}
		if next.After(v.now) {
			v.now, rounds = next, 0
		}
	}
	return true
}

func (v *visit) lead() {
	if len(v.leaders) == 0 {
		return
	}
	nodes, pods, warnings := len(v.nodes.log), len(v.pods.log), len(v.warnings)
	v.leaders[0].work()
	v.judgeLimits()
	if v.hasRoll {
		return
	}
	if len(v.nodes.log) > nodes {
		v.breach("22: a Node is written for another program's drain", v.nodes.log[nodes].name)
	}
	for _, c := range v.pods.log[pods:] {
		pod := c.object.(*corev1.Pod)
		node := v.nodes.get(pod.Spec.NodeName)
		if v.policy == v1.OutsideObserve {
			v.breach("22: a pod is touched for a drain that is only observed", pod.Name)
		} else if pod.DeletionTimestamp != nil && isClosed(node) && v.now.Sub(v.lastAsk[node.Name]) < 30*time.Second {
			v.breach("22: a pod is removed while the other program is at work", pod.Name)
		}
	}
	// Under Queue, a drain may also wait its timeout out behind one that is slow.
	if len(v.warnings) > warnings && !v.isBlocked && (v.policy != v1.OutsideQueue || len(v.drainers) == 0) && !v.isStrictOnClosedNode() {
		v.breach("22: a Warning comes though nothing holds a pod", v.warnings[warnings].Message)
	}
}

func isSurged(pod *corev1.Pod) bool { return ownerKind(pod) == "Deployment" }

// isStrictOnClosedNode reports whether a PDB that never opens covers a pod for which some drainer has asked, or may be taken to.
func (v *visit) isStrictOnClosedNode() bool {
	return slices.ContainsFunc(podsOf("strict")(v.world), func(pod *corev1.Pod) bool {
		return v.occasions[pod.Spec.NodeName] > 0 && isClosed(v.nodes.get(pod.Spec.NodeName)) && v.budgets.get("strict").Status.DisruptionsAllowed == 0
	})
}

// ownDrainOf returns when a drain of our own last started on a node and when it ended. Either may be zero.
func (v *visit) ownDrainOf(node string) (started, ended time.Time) {
	for _, drain := range v.drains.rows {
		if status := drain.Status; isOwn(drain) && drain.Spec.NodeName == node && status.StartedAt != nil {
			if started = status.StartedAt.Time; status.FinishedAt != nil {
				ended = status.FinishedAt.Time
			}
		}
	}
	return started, ended
}

func (v *visit) judgeAsk(d *drainer, pod *corev1.Pod, refusal *webhook.Refusal) {
	node := v.nodes.get(pod.Spec.NodeName)
	if v.lastAsk[node.Name] = v.now; v.firstAsk[pod.UID].IsZero() {
		v.firstAsk[pod.UID] = v.now
	}
	budget := v.budgets.get(pod.Labels["app"])
	switch {
	case refusal != nil:
		v.judgeRefusal(d, pod)
		v.isBlocked = v.isBlocked || v.now.Sub(v.firstAsk[pod.UID]) > visitTimeout/2 && v.policy == v1.OutsideProtect
	case budget != nil && budget.Status.DisruptionsAllowed == 0 && isServing(pod):
		v.isBlocked = v.isBlocked || v.now.Sub(v.firstAsk[pod.UID]) > visitTimeout/2
	// A roll's uncordon may have taken the program's cordon with it.
	case v.policy != v1.OutsideObserve && v.leaderless.IsZero() && v.now.Sub(v.ledAt) > d.interval+time.Second && isClosed(node):
		v.judgeProtection(pod)
		v.judgeTurn(d, node)
	}
}

// judgeRefusal allows a drainer that asks seldom two more tries. It may be taken to have gone once, and maxHold then starts anew.
func (v *visit) judgeRefusal(d *drainer, pod *corev1.Pod) {
	started, ended := v.ownDrainOf(pod.Spec.NodeName)
	since := when.Latest(v.firstAsk[pod.UID], when.Latest(started, ended))
	switch waited := v.now.Sub(since) - d.interval; {
	case v.policy == v1.OutsideObserve:
		v.breach("22: an eviction is refused that was only to be observed", pod.Name)
	case v.policy == v1.OutsideProtect && (v.maxHold == 0 || waited > v.maxHold+d.interval+reaction):
		v.breach("23: an eviction is refused past maxHold", pod.Name)
	case !v.leaderless.IsZero() && ended.IsZero() && !started.IsZero() && waited <= v.maxHold:
		// Beside a drain of our own, only maxHold ends a hold.
	case !v.leaderless.IsZero() && min(waited, v.now.Sub(v.leaderless)-d.interval) > time.Minute:
		v.breach("23: an eviction is refused though no leader works", pod.Name)
	}
}

func (v *visit) judgeProtection(pod *corev1.Pod) {
	a := v.appOf(pod)
	hasSibling := slices.ContainsFunc(podsOf(a.name)(v.world), func(other *corev1.Pod) bool { return other.UID != pod.UID && isServing(other) })
	started, _ := v.ownDrainOf(pod.Spec.NodeName)
	switch {
	case !isServing(pod) || !v.now.Before(when.Earliest(v.firstAsk[pod.UID], started).Add(v.maxHold-time.Second)):
	case !hasSibling && (a.replicas > 1 || v.surges):
		v.breach("23: a workload's last Ready pod is evicted before maxHold", pod.Name)
	case a.replicas == 1 && hasSibling:
		v.reach("a single replica moves with no outage")
	}
}

// judgeTurn counts the nodes on which a drainer is at work, and those that we have cordoned.
func (v *visit) judgeTurn(d *drainer, node *corev1.Node) {
	if started, ended := v.ownDrainOf(node.Name); v.policy != v1.OutsideQueue || !started.IsZero() && ended.IsZero() {
		return
	}
	if v.pools.rows[0].Spec.Paused {
		v.breach("24: a pod is evicted in a paused pool", node.Name)
	}
	var out []string
	for _, other := range v.nodes.rows {
		isBeingDrained := slices.ContainsFunc(v.drainers, func(each *drainer) bool {
			isLeft := func(pod *corev1.Pod) bool { return each.pods[pod.UID] }
			return each != d && each.nodes[0].Name == other.Name && each.hasEvicted && each.interval < time.Minute && slices.ContainsFunc(v.podsOn(other.Name), isLeft)
		})
		if other.Name != node.Name && (isBeingDrained && isClosed(other) || cordonedBy(other) == names.FieldManager) {
			out = append(out, other.Name)
		}
	}
	if excess := (&grant{snapshot: v.leaders[0].store.Snapshot()}).excess(node.Name, out); excess != "" {
		v.breach("24: "+excess, fmt.Sprint(node.Name, " is drained beside ", out))
	}
}

func playVisit(seed uint64, story *strings.Builder) *fleet {
	v := newVisit(seed, story)
	defer v.stop()
	v.makePlans()
	hasStopped := func() bool { return len(v.plans)+len(v.drainers) == 0 }
	v.runFor(15*time.Minute, hasStopped)
	if strict := v.budgets.get("strict"); strict != nil {
		v.tell("the strict PDB is opened")
		v.isBlocked = v.isBlocked || v.isStrictOnClosedNode()
		v.setBudgetOf(strict, 1)
	}
	if !v.runFor(3*time.Hour, hasStopped) {
		v.breach("23: another program's drain never ends", v.describeAll())
	}
	if len(v.leaders) == 0 {
		v.changeLeader()
	}
	// Nodes that are left cordoned would hold the roll.
	v.pools.editSpec(v.pools.rows[0], func(pool *v1.DrainPool) { pool.Spec.CountOutsideFailures = new(false) })
	if !v.runFor(time.Hour, func() bool { return v.unfinished() == "" && !slices.ContainsFunc(v.pods.rows, isSurged) }) {
		v.breach("22: something outlasts another program's drain", v.unfinished()+"\n"+v.describeAll())
	}
	never := func() bool { return false }
	v.runFor(3*time.Minute, never)
	version := v.version
	if v.runFor(time.Hour, never); v.version != version || len(slotsIn(v.ledger.get(names.Ledger))) > 0 {
		v.breach("22: something is written, or a slot is kept, while nothing changes", v.describeAll())
	}
	return v.fleet
}

func TestOtherProgramsDrainCalmFleets(t *testing.T) {
	t.Parallel()
	reached := playFleets(t, *visits, playVisit)
	for _, state := range []string{"a single replica moves with no outage", "outside: Queued WaitingForSlot", "outside: Cancelled CallerGaveUp"} {
		assert.NotZero(t, reached[state], "no fleet reached: %s", state)
	}
}
