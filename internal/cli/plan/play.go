package plan

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/canary"
)

const (
	// overhead is a node's share of the coordinator's own writes.
	overhead = 300 * time.Millisecond
	// A roll of more than largeRoll nodes takes the first share of the moments that are due as one. That delays some
	// starts a little, and saves a walk past all the nodes that wait for a PDB whenever a single pod is Ready.
	largeRoll = 450
	// The search for a useful limit plays a dozen times, and only compares those plays with each other.
	fineShare, roughShare = 32, 8
)

// play is a roll, played through once. Its times count from now.
type play struct {
	*Roll
	settings
	queue *admission.Preview
	clock time.Duration
	// due is what is still to happen, and moments are its keys in order.
	due     map[time.Duration][]event
	moments []time.Duration

	steps []Step
	// lanes says when each slot is free again.
	lanes []time.Duration
	// busy adds up how long each PDB has had pods down, once for each pod, over how many it lets go at once.
	busy map[string]time.Duration
	end  time.Duration
	// busyNodes is empty unless jobs wait for a node.
	busyNodes map[string]*busyNode

	// steppers is keyed by pool. baked adds up their bakes, and pauses says where each waits for a person.
	steppers map[string]*stepper
	baked    time.Duration
	pauses   []string
}

// settings are what one play varies.
type settings struct {
	pace           pace
	maxUnavailable int32
	nodeTimes      map[string]time.Duration
	now            time.Time
	share          int
	// beginnings says where each pool's steps stand when the play begins.
	beginnings map[string]stepper
	// longestDrains has, by pool, the longest that a node of a running roll has needed to move its pods.
	longestDrains map[string]time.Duration
}

// groupsOf expects no pod to take longer to stop than whole nodes have taken so far. A grace period alone says little.
func (s settings) groupsOf(w *work) map[string]*group {
	longest, isKnown := s.longestDrains[w.pool.Name]
	if !isKnown {
		return w.groups
	}
	groups := map[string]*group{}
	for budget, g := range w.groups {
		groups[budget] = new(*g)
		groups[budget].stop[expected] = min(g.stop[expected], longest)
	}
	return groups
}

// waitsForJobs is false where the play allows no time for a node's jobs.
func (s settings) waitsForJobs(w *work) bool {
	return s.pace != quickest && w.job != "" && w.jobEndsAt.After(s.now)
}

type event struct {
	// node ends then, or the jobs on the node named in frees do, or one on jobOn may, or the DrainPolicies on the one in opens let it go,
	// or the pool named in passes has passed a step, or else pods of budget are Ready again.
	node, frees, jobOn, opens, passes, budget string
	pods                                      int32
}

// play runs the real scheduler whenever something ends. started has the nodes that are under way, and since when.
func (r *Roll) play(nodes []*work, started map[string]time.Time, how settings) *play {
	candidates := candidatesOf(nodes)
	for i, w := range nodes {
		candidates[i].Demand.Work.HasJobs = w.Demand.Work.HasJobs && how.waitsForJobs(w)
	}
	p := &play{Roll: r, settings: how, due: map[time.Duration][]event{}, busy: map[string]time.Duration{}, steppers: map[string]*stepper{}}
	p.queue = admission.NewClosingPreview(r.facts.Snapshot, r.request, candidates, func(pool string) int { return p.stepper(pool).unhindered() }, how.now)
	p.busyNodes = map[string]*busyNode{}
	for _, w := range nodes {
		if n := p.busyNodeOf(w); n != nil {
			p.busyNodes[w.Node.Name] = n
		} else if how.waitsForJobs(w) {
			p.schedule(w.jobEndsAt.Sub(how.now), event{frees: w.Node.Name})
		}
		if teams := p.queue.TeamsOf(w.Node.Name); len(teams.Closed) > 0 {
			p.schedule(max(0, teams.GoesAt.Sub(how.now)), event{opens: w.Node.Name})
		}
	}
	p.queue.Down = map[string]int32{}
	p.queue.OpenPools(how.maxUnavailable)
	p.queue.FollowSteps(func(pool string, admitted func() int) canary.Turn { return p.stepper(pool).turn(admitted) })
	// The order matters, since the node that started last is the one that gives a step its load.
	underWay := slices.DeleteFunc(slices.Clone(nodes), func(w *work) bool { return started[w.Node.Name].IsZero() })
	slices.SortStableFunc(underWay, func(a, b *work) int { return started[a.Node.Name].Compare(started[b.Node.Name]) })
	for _, w := range underWay {
		p.queue.Start(w.Node.Name)
		p.start(w, started[w.Node.Name].Sub(how.now))
	}
	for {
		for _, node := range p.queue.Admit(how.now.Add(p.clock)) {
			p.start(r.work[node], p.clock)
		}
		p.followClosings()
		if len(p.moments) == 0 || len(p.steps) == len(nodes) {
			break
		}
		p.advance(len(nodes))
	}
	// A step that covers a pool's last node has no node left to give it load, and bakes all the same.
	for _, pool := range slices.Sorted(maps.Keys(how.beginnings)) {
		p.end = max(p.end, p.pass(pool, p.stepper(pool).lastEnd))
	}
	return p
}

func candidatesOf(nodes []*work) []admission.Candidate {
	candidates := make([]admission.Candidate, len(nodes))
	for i, w := range nodes {
		candidates[i] = w.Candidate
	}
	return candidates
}

// advance goes on to the next moment at which something ends.
func (p *play) advance(nodes int) {
	p.clock = max(p.clock, p.moments[0])
	if nodes > largeRoll {
		p.clock = max(p.clock, p.moments[len(p.moments)/cmp.Or(p.share, fineShare)])
	}
	for ; len(p.moments) > 0 && p.moments[0] <= p.clock; p.moments = p.moments[1:] {
		for _, each := range p.due[p.moments[0]] {
			switch {
			case each.node != "":
				p.queue.Finish(each.node)
				p.stepper(p.work[each.node].pool.Name).out--
			case each.frees != "":
				p.queue.EndJobs(each.frees)
			case each.opens != "":
				p.queue.OpenTeams(each.opens)
			case each.jobOn != "":
				p.countIdle(each.jobOn)
			case each.passes != "":
				p.stepper(each.passes).isLoading = false
			default:
				p.queue.Down[each.budget] -= each.pods
			}
		}
		delete(p.due, p.moments[0])
	}
}

func (p *play) start(w *work, at time.Duration) {
	pool := w.pool
	evicting := at + overhead + pool.LoadBalancerDelay()
	if p.pace == slowest {
		// Nothing says how long a machine takes to boot, and the room that one node gets may do for the next.
		evicting += time.Duration(w.missing.WaitSeconds) * time.Second
	}
	drained, landed, groups := evicting, evicting, p.groupsOf(w)
	for _, g := range groups {
		drained = max(drained, evicting+g.goneAfter(p.pace))
		if !g.stranded {
			landed = max(landed, evicting+g.replacedIn(p.pace))
		}
	}
	role, updatesAt := p.takeTurn(pool.Name, at, max(landed, min(drained, at+canary.LoadingTime)))
	if p.waitsForJobs(w) {
		drained = max(drained, p.jobsEnd(w, at))
	}
	returned := max(drained, updatesAt) + p.nodeTimes[pool.Name]
	end := returned + pool.Soak()
	for budget, g := range groups {
		recovered := evicting + g.timeToReplace(g.pods, p.pace)
		if g.stranded {
			recovered = returned + g.start[p.pace]
		}
		if end = max(end, recovered); budget != "" {
			p.queue.Down[budget] += g.atOnce()
			p.busy[budget] += time.Duration(g.atOnce()) * (recovered - at) / time.Duration(max(1, g.size))
			p.schedule(recovered, event{budget: budget, pods: g.atOnce()})
		}
	}
	p.schedule(end, event{node: w.Node.Name})
	steps := p.stepper(pool.Name)
	p.end, steps.lastEnd = max(p.end, end), max(steps.lastEnd, end)
	p.steps = append(p.steps, Step{
		Node: w.Node.Name, Pool: pool.Name, Domain: pool.DomainOf(w.Node), Slot: p.takeLane(at, end) + 1,
		StartSeconds: seconds(at), EndSeconds: seconds(end), Role: role, ClosedAhead: p.queue.IsClosed(w.Node.Name),
	})
}

func (g *group) atOnce() int32 { return max(1, min(g.pods, g.size)) }

// goneAfter is how long after the first eviction the last pod has stopped.
func (g *group) goneAfter(at pace) time.Duration {
	return g.timeToReplace(g.pods-g.atOnce(), at) + g.stop[at]
}

// timeToReplace is how long it takes, round after round, until this many replacements are Ready.
func (g *group) timeToReplace(pods int32, at pace) time.Duration {
	each := g.atOnce() + g.surges
	return time.Duration((pods+each-1)/each) * g.replacedIn(at)
}

// replacedIn is how long after its eviction a pod's replacement is Ready.
func (g *group) replacedIn(at pace) time.Duration {
	if g.stopsFirst {
		return g.stop[at] + g.start[at]
	}
	return g.start[at]
}

func (p *play) schedule(at time.Duration, e event) {
	if i, known := slices.BinarySearch(p.moments, at); !known {
		p.moments = slices.Insert(p.moments, i, at)
	}
	p.due[at] = append(p.due[at], e)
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
