package plan

import (
	"cmp"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/cli/forecast"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/placement"
	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	"github.com/nodedrain/nodedrain/internal/drain/warmup"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// A guess is a duration at its shortest, as expected, and at its longest.
type guess [3]time.Duration

// pace picks one of the three.
type pace int

const (
	quickest pace = iota
	expected
	slowest
)

func (g guess) max(other guess) guess {
	return guess{max(g[0], other[0]), max(g[1], other[1]), max(g[2], other[2])}
}

func (g guess) plus(other guess) guess {
	return guess{g[0] + other[0], g[1] + other[1], g[2] + other[2]}
}

// work is what a node's drain has to do.
type work struct {
	admission.Candidate
	pool *cluster.Pool
	// groups are its pods by PDB. Those under none are in the group "".
	groups map[string]*group
	// job is the pod to wait for that has the latest deadline, and jobEndsAt that deadline.
	job       string
	jobEndsAt time.Time
	jobs      []precheck.Plan
	missing   room.Missing
	// unknown says why nobody can tell when it ends, or is empty.
	unknown string
}

// group is pods that take turns.
type group struct {
	// size is how many pods their PDB lets go at once.
	pods, size int32
	// surges is how many more are replaced at once, while they wait for their turn.
	surges      int32
	stop, start guess
	// stopsFirst means that a replacement is created only once the pod is gone, as in a StatefulSet.
	stopsFirst bool
	// stranded means that a replacement has nowhere to go until the node is back.
	stranded bool
}

func (r *Roll) workOf(node *cluster.Node, result forecast.Forecast, forecaster *forecast.Forecaster) *work {
	policy := precheck.Policy{Pool: r.facts.Snapshot.Pools().Of(node), Request: r.request}
	w := &work{Candidate: result.Candidate(r.facts.Snapshot, node, policy, r.readAt), pool: policy.Pool, groups: map[string]*group{}}
	w.jobs = result.In(v1.PodFinishing)
	if obstacles := result.Obstacles(); len(obstacles) > 0 {
		w.unknown = "on node " + node.Name + ", " + obstacles[0].Message
	}
	var moving []*cluster.Pod
	for _, plan := range result.Remaining() {
		switch {
		case plan.State != v1.PodFinishing:
			moving = append(moving, plan.Pod)
		case plan.Until.IsZero():
			w.unknown = cmp.Or(w.unknown, "on node "+node.Name+", "+findings.WorkloadName(plan.Pod)+" is left to finish, and has no deadline")
		case plan.Until.After(w.jobEndsAt):
			w.job, w.jobEndsAt = findings.WorkloadName(plan.Pod), plan.Until
		}
	}
	var stranded map[types.UID]placement.Obstacle
	if !r.facts.Lacks("nodes") {
		stranded = forecaster.Planner().Move(moving, sets.New(node.Name)).Stranded
	}
	for _, plan := range result.Remaining() {
		if plan.State != v1.PodFinishing {
			obstacle, isStranded := stranded[plan.Pod.UID]
			wait := room.WaitOf(r.facts.Snapshot, policy, plan, forecaster.Planner(), obstacle, r.readAt)
			if obstacle.NewNodeHelps {
				w.missing.Add(plan.Pod, wait)
			}
			g := r.add(w, plan, result.Surging.Has(plan.Pod.UID), isStranded && wait == nil)
			if len(stranded) == 0 && len(plan.Budgets) == 1 && g.pods > g.size {
				g.surges = max(g.surges, surge.SpeedUp(r.facts.Snapshot, plan, forecast.When(policy)))
			}
		}
	}
	return w
}

func (r *Roll) add(w *work, plan precheck.Plan, surges, stranded bool) *group {
	budget := ""
	if admission.TakesBudget(plan, nil) && !surges {
		budget = plan.Budgets[0].String()
	}
	g := cmp.Or(w.groups[budget], &group{size: math.MaxInt32})
	if i := slices.IndexFunc(w.Demand.Budgets, func(each admission.BudgetDemand) bool { return each.Budget == budget }); i >= 0 {
		g.size = w.Demand.Budgets[i].Size
	}
	w.groups[budget] = g
	stop, start := stopOf(plan), r.startups.of(plan)
	if warmUp, _ := warmup.Of(r.facts.Snapshot, plan.Pod); plan.IsService() && warmup.Binds(w.pool, &r.request.Spec) {
		start = start.plus(guess{warmUp, warmUp, warmUp})
	}
	if surges {
		// It stops only after its replacement has started.
		stop, start = stop.plus(start), guess{}
	}
	g.add(plan.Pod, stop, start)
	g.stranded = g.stranded || stranded
	return g
}

func (g *group) add(pod *cluster.Pod, stop, start guess) {
	g.pods, g.stop, g.start = g.pods+1, g.stop.max(stop), g.start.max(start)
	g.stopsFirst = g.stopsFirst || pod.Owner.Kind != "ReplicaSet"
}

// stopOf has only the grace period to go by. Most pods with the default stop at once, and whoever raises it needs some of it.
func stopOf(plan precheck.Plan) guess {
	grace := plan.GracePeriod()
	if grace <= corev1.DefaultTerminationGracePeriodSeconds*time.Second {
		return guess{0, min(grace, time.Second), grace}
	}
	return guess{0, grace / 2, grace}
}

// startups remembers how long each workload's pods take to start.
type startups struct {
	snapshot cluster.Snapshot
	known    map[types.UID]guess
}

func startupsIn(snapshot cluster.Snapshot) startups {
	return startups{snapshot: snapshot, known: map[types.UID]guess{}}
}

// of goes by how long the workload's pods took: the quickest, the median, and the ninth in ten.
func (s startups) of(plan precheck.Plan) guess {
	workload := s.snapshot.WorkloadOf(plan.Pod).UID
	if workload == "" || !plan.IsService() {
		return guess{}
	}
	start, known := s.known[workload]
	if known {
		return start
	}
	var seen []time.Duration
	for _, pod := range s.snapshot.PodsOf(workload) {
		if startup, known := pod.Startup(); known && pod.Serving() {
			seen = append(seen, startup)
		}
	}
	if slices.Sort(seen); len(seen) > 0 {
		start = guess{seen[0], seen[(len(seen)-1)/2], seen[len(seen)*9/10]}
	}
	s.known[workload] = start
	return start
}

// nodeTimeIn returns the median time from Drained to the end, less the soak, of a pool's earlier maintenances.
func nodeTimeIn(pool *cluster.Pool, drains []*v1.NodeDrain) (median time.Duration, count int) {
	var took []time.Duration
	for _, drain := range drains {
		status := drain.Status
		if drain.Spec.Mode == v1.ModeMaintain && status.Pool == pool.Name && status.Phase == v1.PhaseCompleted &&
			status.DrainedAt != nil && status.FinishedAt != nil {
			took = append(took, max(0, status.FinishedAt.Sub(status.DrainedAt.Time)-pool.Soak()))
		}
	}
	if len(took) == 0 {
		return 0, 0
	}
	slices.Sort(took)
	return took[(len(took)-1)/2], len(took)
}

// longestDrains leaves out the nodes that had no pod to move.
func longestDrains(drains []*v1.NodeDrain) map[string]time.Duration {
	longest := map[string]time.Duration{}
	for _, drain := range drains {
		if status := &drain.Status; status.StartedAt != nil && status.DrainedAt != nil && status.History != nil && len(status.History.Moved) > 0 {
			longest[status.Pool] = max(longest[status.Pool], status.DrainedAt.Sub(status.StartedAt.Time))
		}
	}
	return longest
}
