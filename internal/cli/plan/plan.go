// Package plan foresees a roll's order and duration. It plays the roll through the real scheduler, with a model of
// how long pods take. It is pure.
package plan

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/cli/forecast"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/steps"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	"github.com/nodedrain/nodedrain/internal/drain/canary"
	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Plan is a roll as foreseen. Its JSON is public: add fields, and never change one.
type Plan struct {
	// EstimatedSeconds and AtMostSeconds are null if anything is Unknown.
	EstimatedSeconds *int64 `json:"estimatedSeconds"`
	AtLeastSeconds   int64  `json:"atLeastSeconds"`
	AtMostSeconds    *int64 `json:"atMostSeconds"`
	// Unknown has each wait that nobody can put a time on. The steps allow no time for them.
	Unknown []string `json:"unknown"`
	Pace    Pace     `json:"pace"`
	// UsefulMaxUnavailable is the smallest with which the roll takes at most 5% longer than with no limit.
	UsefulMaxUnavailable int32  `json:"usefulMaxUnavailable"`
	Pools                []Pool `json:"pools"`
	// Room is what the other nodes lack, for the node that lacks most.
	Room *room.Missing `json:"room,omitempty"`
	// Closing is absent unless some nodes are closed ahead as the roll begins.
	Closing *Closing `json:"closing,omitempty"`
	// Teams has each DrainPolicy that holds nodes as the roll begins.
	Teams []Team `json:"teams,omitempty"`
	// Steps are in order of start.
	Steps []Step `json:"steps"`
	// Extrapolated is always false, since every node's turn is played.
	Extrapolated bool          `json:"extrapolated"`
	Gaps         []inspect.Gap `json:"gaps"`
}

// Step is one node's turn. Its times count from the start of the roll.
type Step struct {
	Node         string `json:"node"`
	Pool         string `json:"pool"`
	Domain       string `json:"domain,omitempty"`
	Slot         int    `json:"slot"`
	StartSeconds int64  `json:"startSeconds"`
	EndSeconds   int64  `json:"endSeconds"`
	// Role is Canary, Load or empty.
	Role string `json:"role,omitempty"`
	// ClosedAhead means that the node takes no new pods while it waits for its jobs, before its turn.
	ClosedAhead bool `json:"closedAhead,omitempty"`
}

// Closing is the nodes that take no new pods while they wait for their jobs.
type Closing struct {
	Nodes []string `json:"nodes"`
	// AddsNodes means that an autoscaler may add a machine for each.
	AddsNodes bool `json:"addsNodes"`
}

// Team is a DrainPolicy that is closed.
type Team struct {
	// Policy is its namespace/name.
	Policy  string   `json:"policy"`
	Message string   `json:"message"`
	Nodes   []string `json:"nodes"`
}

// The roles. A node that gives a step its load is emptied onto that step's nodes, and updated once the step is passed.
const (
	RoleCanary = "Canary"
	RoleLoad   = "Load"
)

// Pace is what the roll spends the most time on.
type Pace struct {
	// Kind is PodDisruptionBudget, Job, Bakes or Slots.
	Kind    string `json:"kind"`
	Subject string `json:"subject,omitempty"`
	Seconds int64  `json:"seconds"`
}

// The kinds of Pace.
const (
	PaceBudget = "PodDisruptionBudget"
	PaceJob    = "Job"
	PaceBakes  = "Bakes"
	PaceSlots  = "Slots"
)

// Pool is what the plan assumes of one pool.
type Pool struct {
	Name           string `json:"name"`
	MaxUnavailable int    `json:"maxUnavailable"`
	// NodeSeconds is the time allowed for each node's maintenance. It is the median of EarlierDrains, if that is not 0.
	NodeSeconds   int64 `json:"nodeSeconds"`
	EarlierDrains int   `json:"earlierDrains"`
	// Paused includes a halt. The plan is for when that is over.
	Paused bool    `json:"paused"`
	Window *Window `json:"window,omitempty"`
	// Rollout is the pool's steps, for the nodes of this roll.
	Rollout []steps.Step `json:"rollout,omitempty"`
}

// Window is the time in which a pool's windows and freezes let drains start: now, or else next.
type Window struct {
	Opens time.Time `json:"opens"`
	// Closes is absent if nothing ends it.
	Closes time.Time `json:"closes,omitzero"`
	// AfterFreeze is the reason of the freeze that comes before it, if one does.
	AfterFreeze string `json:"afterFreeze,omitempty"`
	// Nodes of the pool's start in time, if the roll begins when the window opens. Fits means that all do.
	Nodes int  `json:"nodes"`
	Fits  bool `json:"fits"`
}

// Options vary a plan.
type Options struct {
	// MaxUnavailable replaces every pool's, unless it is 0.
	MaxUnavailable int32
	// NodeTime is how long each node's maintenance takes. Without it, earlier drains say.
	NodeTime *time.Duration
}

// Roll is the work on some nodes.
type Roll struct {
	facts    *inspect.Facts
	request  *v1.DrainRequest
	readAt   time.Time
	nodes    []*work
	work     map[string]*work
	startups startups
	// hasBacklog means that jobs wait for a node.
	hasBacklog bool
}

// New looks at the chosen nodes, under a request that need not exist.
func New(facts *inspect.Facts, request *v1.DrainRequest, now time.Time) *Roll {
	r := &Roll{facts: facts, request: request, readAt: now, work: map[string]*work{}, startups: startupsIn(facts.Snapshot)}
	r.hasBacklog = hasBacklog(facts.Snapshot)
	forecaster := forecast.New(facts, now)
	forecaster.EachAlone = !request.Spec.Together
	for i, result := range forecaster.CheckChosen(request) {
		node := facts.Snapshot.Node(facts.Nodes[i].Name)
		r.work[node.Name] = r.workOf(node, result, forecaster)
		r.nodes = append(r.nodes, r.work[node.Name])
	}
	return r
}

// Plan foresees the whole roll.
func (r *Roll) Plan(options Options) Plan {
	how := settings{pace: expected, maxUnavailable: options.MaxUnavailable, nodeTimes: map[string]time.Duration{}, now: r.readAt}
	pools := r.pools(options, how.nodeTimes)
	how.beginnings = map[string]stepper{}
	for _, pool := range pools {
		how.beginnings[pool.Name] = stepper{left: pool.Rollout}
	}
	useful := make(chan int32, 1)
	go func() { useful <- r.usefulLimit(how) }()
	played := r.play(r.nodes, nil, how)
	quick, slow := how, how
	quick.pace, slow.pace = quickest, slowest
	plan := Plan{
		AtLeastSeconds: seconds(min(played.end, r.play(r.nodes, nil, quick).end)), Unknown: r.unknowns(r.nodes, played), Pace: played.slowestPart(),
		Pools: pools, Steps: append([]Step{}, played.steps...), Gaps: append([]inspect.Gap{}, r.facts.Gaps...),
	}
	if len(plan.Unknown) == 0 {
		plan.EstimatedSeconds, plan.AtMostSeconds = new(seconds(played.end)), new(seconds(max(played.end, r.play(r.nodes, nil, slow).end)))
	}
	for _, w := range r.nodes {
		plan.Room = room.Greater(plan.Room, &w.missing)
	}
	for i := range plan.Pools {
		plan.Pools[i].Window = played.windowOf(r.facts.Snapshot.Pools().NamedOrDefault(plan.Pools[i].Name))
	}
	if closed := admission.ClosedAtOnce(r.facts.Snapshot, r.request, candidatesOf(r.nodes), r.readAt); len(closed) > 0 {
		plan.Closing = &Closing{Nodes: closed, AddsNodes: r.facts.Snapshot.HasAutoscaler()}
	}
	plan.Teams, plan.UsefulMaxUnavailable = played.teams(), <-useful
	return plan
}

func (p *play) teams() (teams []Team) {
	at := map[string]int{}
	for _, w := range p.nodes {
		for _, closed := range p.queue.TeamsOf(w.Node.Name).Closed {
			name := closed.String()
			if _, seen := at[name]; !seen {
				at[name], teams = len(teams), append(teams, Team{Policy: name, Message: closed.Message()})
			}
			teams[at[name]].Nodes = append(teams[at[name]].Nodes, w.Node.Name)
		}
	}
	return teams
}

// pools also fills in each one's node time.
func (r *Roll) pools(options Options, nodeTimes map[string]time.Duration) []Pool {
	snapshot, sizes := r.facts.Snapshot, map[string]int{}
	all, halts := snapshot.Pools(), admission.Halts(snapshot)
	for _, node := range snapshot.Nodes() {
		if !node.Parked {
			sizes[all.Of(node).Name]++
		}
	}
	chosen := map[string]int{}
	for _, w := range r.nodes {
		chosen[w.pool.Name]++
	}
	var pools []Pool
	for _, w := range r.nodes {
		pool := w.pool
		if _, seen := nodeTimes[pool.Name]; seen {
			continue
		}
		nodeTime, earlier := nodeTimeIn(pool, snapshot.Drains())
		if options.NodeTime != nil {
			nodeTime, earlier = *options.NodeTime, 0
		}
		nodeTimes[pool.Name] = nodeTime
		pools = append(pools, Pool{
			Name: pool.Name, MaxUnavailable: cmp.Or(int(options.MaxUnavailable), pool.Limit(sizes[pool.Name])),
			NodeSeconds: seconds(nodeTime), EarlierDrains: earlier, Rollout: steps.Sized(pool.Spec.Rollout.Steps, chosen[pool.Name]),
			Paused: pool.Spec.Paused || halts[pool.Name] != nil || canary.Regressed(pool) != nil,
		})
	}
	return pools
}

func (r *Roll) unknowns(nodes []*work, played *play) []string {
	unknown := append([]string{}, played.pauses...)
	for _, w := range nodes {
		if w.unknown != "" {
			unknown = append(unknown, w.unknown)
		}
	}
	if len(played.steps) == len(nodes) {
		return unknown
	}
	for _, w := range nodes {
		if why := strings.TrimSuffix(played.queue.HoldOn(w.Node.Name).Message, "."); why != "" && !slices.Contains(unknown, why) {
			unknown = append(unknown, why)
		}
	}
	return unknown
}

func (p *play) slowestPart() Pace {
	pace := Pace{Kind: PaceSlots}
	for _, step := range p.steps {
		pace.Seconds += step.EndSeconds - step.StartSeconds
	}
	// A PDB that keeps a slot busy all the time is the cause, and the slot is not.
	pace.Seconds /= int64(max(1, len(p.lanes)))
	longest := pace.Seconds * 9 / 10
	for _, budget := range slices.Sorted(maps.Keys(p.busy)) {
		if chain := seconds(p.busy[budget]); chain > longest {
			pace, longest = Pace{Kind: PaceBudget, Subject: budget, Seconds: chain}, chain
		}
	}
	if baked := seconds(p.baked); baked > seconds(p.end)/2 {
		pace, longest = Pace{Kind: PaceBakes, Seconds: baked}, max(longest, baked)
	}
	for _, w := range p.nodes {
		if wait := seconds(w.jobEndsAt.Sub(p.now)); w.job != "" && wait > longest*9/10 {
			pace, longest = Pace{Kind: PaceJob, Subject: w.job, Seconds: wait}, wait*10/9
		}
	}
	return pace
}

func (r *Roll) usefulLimit(how settings) int32 {
	how.maxUnavailable, how.share = int32(len(r.facts.Snapshot.Nodes())), roughShare
	unlimited := r.play(r.nodes, nil, how)
	return 1 + int32(sort.Search(len(unlimited.lanes)-1, func(i int) bool {
		how.maxUnavailable = int32(i + 1)
		played := r.play(r.nodes, nil, how)
		return played.end <= unlimited.end*105/100 && len(played.steps) >= len(unlimited.steps)
	}))
}

// windowOf goes by when nodes start, since a drain that has started goes on after its window.
func (p *play) windowOf(pool *cluster.Pool) *Window {
	opens, closes := calendar.OfPool(pool).Next(p.now)
	if opens.IsZero() || closes.IsZero() && opens.Equal(p.now) {
		return nil
	}
	window, all := &Window{Opens: opens, Closes: closes}, 0
	if freeze := calendar.OfPool(pool).At(p.now).Freeze; freeze != nil {
		window.AfterFreeze = cmp.Or(text.Plain(freeze.Reason), "no reason given")
	}
	for _, w := range p.nodes {
		if w.pool.Name == pool.Name {
			all++
		}
	}
	for _, step := range p.steps {
		if step.Pool == pool.Name && (closes.IsZero() || step.StartSeconds < seconds(closes.Sub(opens))) {
			window.Nodes++
		}
	}
	window.Fits = window.Nodes == all
	return window
}

// overrun is how much longer than foreseen a node may take, beyond twice as long, before the estimate is given up.
const overrun = 30 * time.Second

// Left estimates what remains of a roll that is under way, from its drains and its steps. known is false if a wait has no known end.
func (r *Roll) Left(drains []*v1.NodeDrain, now time.Time, rolls ...steps.Roll) (left time.Duration, known bool) {
	how := settings{pace: expected, nodeTimes: map[string]time.Duration{}, now: now, longestDrains: longestDrains(drains)}
	for _, pool := range append(r.facts.Snapshot.Pools(), r.facts.Snapshot.Pools().Default()) {
		how.nodeTimes[pool.Name], _ = nodeTimeIn(pool, drains)
	}
	var nodes []*work
	started := map[string]time.Time{}
	for _, drain := range drains {
		w := r.work[drain.Spec.NodeName]
		if w == nil || drain.Status.Phase.Finished() {
			continue
		}
		if drain.Status.DrainedAt != nil {
			// Whatever it waited for has ended.
			drained := *w
			w, drained.unknown, drained.job = &drained, "", ""
		}
		if nodes = append(nodes, w); drain.Status.StartedAt != nil {
			started[w.Node.Name] = drain.Status.StartedAt.Time
		}
	}
	how.beginnings = beginningsOf(rolls, drains, now)
	played := r.play(nodes, started, how)
	isOverdue := func(step Step) bool { return -step.EndSeconds > step.EndSeconds-step.StartSeconds+seconds(overrun) }
	return played.end, len(r.unknowns(nodes, played)) == 0 && !slices.ContainsFunc(played.steps, isOverdue)
}
