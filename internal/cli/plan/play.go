package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/cli/forecast"
)

const (
	// overhead is a node's share of the coordinator's own writes.
	overhead = 300 * time.Millisecond
	// effort bounds nodes times scheduling cycles in one play. A larger roll is played in part, and the rest extrapolated.
	effort = 200_000
	// fewestCycles applies whatever the size.
	fewestCycles = 40
)

// play is a roll, played through once. Its times count from now.
type play struct {
	*Roll
	settings
	queue *forecast.Queue
	clock time.Duration
	// due is what is still to happen, in order of time.
	due []event

	steps []Step
	// lanes says when each slot is free again.
	lanes []time.Duration
	// busy adds up how long each PDB has had pods down, once for each pod.
	busy   map[string]time.Duration
	end    time.Duration
	isPart bool
}

// settings are what one play varies.
type settings struct {
	pace           pace
	maxUnavailable int32
	nodeTimes      map[string]time.Duration
	now            time.Time
}

type event struct {
	at time.Duration
	// node ends then, or else pods of budget are Ready again.
	node, budget string
	pods         int32
}

// play runs the real scheduler whenever something ends. started has the nodes that are under way, and since when.
func (r *Roll) play(nodes []*work, started map[string]time.Time, how settings) *play {
	queued := make([]forecast.Queued, len(nodes))
	for i, w := range nodes {
		queued[i] = w.Queued
	}
	p := &play{Roll: r, settings: how, queue: forecast.NewQueue(r.facts, r.request.Spec, queued, how.now), busy: map[string]time.Duration{}}
	p.queue.Held = map[string]int32{}
	p.queue.EndOtherDrains()
	p.queue.OpenPools(how.maxUnavailable)
	for _, w := range nodes {
		if at, is := started[w.Node.Name]; is {
			p.start(w, at.Sub(how.now))
		}
	}
	for cycles := max(fewestCycles, effort/max(1, len(nodes))); len(p.steps) < len(nodes); cycles-- {
		decision := p.queue.Decide(how.now.Add(p.clock))
		for _, node := range decision.Order {
			if decision.VerdictOn(node).Granted {
				p.start(r.work[node], p.clock)
			}
		}
		if len(p.due) == 0 || len(p.steps) == len(nodes) {
			break
		}
		if cycles == 0 {
			p.isPart, p.end = true, time.Duration(float64(p.end)*float64(len(nodes))/float64(len(p.steps)))
			break
		}
		p.advance(len(nodes))
	}
	return p
}

// advance goes on to the next event. In a large roll it takes several at once, which delays some starts a little.
func (p *play) advance(nodes int) {
	p.clock = max(p.clock, p.due[0].at)
	if nodes*nodes > effort {
		p.clock = max(p.clock, p.due[len(p.due)/4].at)
	}
	for len(p.due) > 0 && p.due[0].at <= p.clock {
		if next := p.due[0]; next.node != "" {
			p.queue.Finish(next.node)
		} else {
			p.queue.Held[next.budget] -= next.pods
		}
		p.due = p.due[1:]
	}
}

func (p *play) start(w *work, at time.Duration) {
	pool := p.facts.Snapshot.Pools().Of(w.Node)
	evicting := at + overhead + pool.LoadBalancerDelay()
	if p.pace == slowest {
		// Nothing says how long a machine takes to boot, and the room that one node gets may do for the next.
		evicting += time.Duration(w.missing.WaitSeconds) * time.Second
	}
	drained, lastEviction, atOnce := evicting, map[string]time.Duration{}, map[string]int32{}
	for budget, g := range w.groups {
		if atOnce[budget] = g.pods; budget != "" {
			atOnce[budget] = max(1, min(g.pods, p.queue.SizeOf(budget)))
		}
		rounds := (g.pods + atOnce[budget] - 1) / atOnce[budget]
		lastEviction[budget] = evicting + time.Duration(rounds-1)*g.replacedIn(p.pace)
		drained = max(drained, lastEviction[budget]+g.stop[p.pace])
	}
	if p.pace != quickest && w.job != "" {
		drained = max(drained, w.jobEndsAt.Sub(p.now))
	}
	returned := drained + p.nodeTimes[pool.Name]
	end := returned + pool.Soak()
	for budget, g := range w.groups {
		recovered := lastEviction[budget] + g.replacedIn(p.pace)
		if g.stranded {
			recovered = returned + g.start[p.pace]
		}
		if end = max(end, recovered); budget != "" {
			p.queue.Held[budget] += atOnce[budget]
			p.busy[budget] += time.Duration(atOnce[budget]) * (recovered - at)
			p.schedule(event{at: recovered, budget: budget, pods: atOnce[budget]})
		}
	}
	p.queue.Start(w.Node, p.now.Add(at))
	p.schedule(event{at: end, node: w.Node.Name})
	p.end = max(p.end, end)
	p.steps = append(p.steps, Step{
		Node: w.Node.Name, Pool: pool.Name, Domain: pool.DomainOf(w.Node), Slot: p.takeLane(at, end) + 1, StartSeconds: seconds(at), EndSeconds: seconds(end),
	})
}

// replacedIn is how long after its eviction a pod's replacement is Ready.
func (g *group) replacedIn(at pace) time.Duration {
	if g.stopsFirst {
		return g.stop[at] + g.start[at]
	}
	return g.start[at]
}

func (p *play) schedule(e event) {
	i, _ := slices.BinarySearchFunc(p.due, e.at, func(other event, at time.Duration) int { return cmp.Compare(other.at, at) })
	p.due = slices.Insert(p.due, i, e)
}

func (p *play) takeLane(from, until time.Duration) int {
	lane := slices.IndexFunc(p.lanes, func(free time.Duration) bool { return free <= from })
	if lane < 0 {
		lane, p.lanes = len(p.lanes), append(p.lanes, 0)
	}
	p.lanes[lane] = until
	return lane
}

func seconds(d time.Duration) int64 { return int64(d.Round(time.Second).Seconds()) }
