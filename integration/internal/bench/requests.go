package bench

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// A countedRoll is a roll --exec in which every request of both daemons and the plugin is counted.
type countedRoll struct {
	nodes int
	// budgets is how many Deployments there are, each with its PDB and sharedReplicas pods.
	budgets        int
	maxUnavailable string
	nodeTime       time.Duration
}

const sharedReplicas = 30

var aLargeRoll = countedRoll{nodes: 201, budgets: 30, maxUnavailable: "10%"}

// measureSlowRoll has as many pods on a node as aLargeRoll. Half of its nodes wait in the queue while the others are worked on.
func measureSlowRoll(ctx context.Context, r *rig) (Result, error) {
	return countedRoll{nodes: 20, budgets: 3, maxUnavailable: "50%", nodeTime: r.options.NodeTime}.measure(ctx, r)
}

func (c countedRoll) measure(ctx context.Context, r *rig) (Result, error) {
	var objects []sandbox.Object
	for i := range c.budgets {
		name := fmt.Sprint("app-", i)
		objects = append(objects,
			fixture.Deployment(name, sharedReplicas, fixture.StartsIn(200*time.Millisecond)), fixture.MaxUnavailablePercent(name, 10))
	}
	if err := r.furnish(ctx, nodesFor("web", c.nodes), objects...); err != nil {
		return Result{}, err
	}
	if err := r.startDaemons(ctx); err != nil {
		return Result{}, err
	}
	if err := r.Provide(ctx, fixture.Workers(v1.DrainPoolSpec{MaxUnavailable: new(intstr.FromString(c.maxUnavailable))})); err != nil {
		return Result{}, err
	}
	l, err := r.time(ctx, "the roll", func(ctx context.Context, r *rig) error {
		return r.plugin(ctx, "roll", "--yes", "--selector=role", fmt.Sprintf("--exec=sleep %.0f", c.nodeTime.Seconds()))
	})
	perNode := func(match func(sandbox.Call) bool) float64 { return l.calls.count(match) / float64(c.nodes) }
	evictions, refused := l.calls.count(isEviction), l.calls.count(isRefusal)
	title := fmt.Sprintf("Roll of %d nodes, %d pods, %.0f s a node", c.nodes, c.budgets*sharedReplicas, c.nodeTime.Seconds())
	return Result{title: title, figures: []figure{
		measured("time", "%.0f s", l.took.Seconds()),
		measured("requests per node", "%.1f", perNode(func(sandbox.Call) bool { return true })).atMost(45),
		measured("  the coordinator's, evictions included", "%.1f", perNode(byCoordinator)),
		measured("  the agents'", "%.1f", perNode(byAgent)),
		measured("  the plugin's", "%.1f", perNode(byOperator)),
		measured("  of all those, paced Events", "%.1f", perNode(isPacedEvent)),
		measured("  and renewals of the Lease and the roll's lease", "%.1f", perNode(isElection)+perNode(isRollsLease)),
		measured("conflicts", "%.0f", l.calls.count(func(c sandbox.Call) bool { return c.Code == http.StatusConflict })),
		measured("evictions", "%.0f", evictions+refused),
		measured("  refused", "%.1f%%", 100*refused/(evictions+refused)).atMost(2),
	}}, err
}

// measureWaiting counts a minute in which nothing changes, with the agents of five of six nodes awake.
func measureWaiting(ctx context.Context, r *rig) (Result, error) {
	const nodes = 6
	err := r.furnish(ctx, nodesFor("web", nodes), fixture.Deployment("web", 2*nodes), fixture.MaxUnavailable("web", 1))
	if err != nil {
		return Result{}, err
	}
	if err := r.startDaemons(ctx); err != nil {
		return Result{}, err
	}
	workers := fixture.Workers(v1.DrainPoolSpec{}).Spec.NodeSelector
	q, err := r.watchQueue(ctx, fixture.Request("all", v1.DrainRequestSpec{Mode: v1.ModeMaintain, NodeSelector: workers}))
	if err != nil {
		return Result{}, err
	}
	defer q.changes.Stop()
	if _, err := q.fill(ctx, nodes, func(*v1.NodeDrain) {}); err != nil {
		return Result{}, err
	}
	made, err := r.watchIdle(ctx, time.Minute)
	return Result{title: "A minute with one node held and five queued", figures: []figure{
		measured("requests, besides the Lease and paced Events", "%.0f",
			made.count(func(c sandbox.Call) bool { return !isElection(c) && !isPacedEvent(c) })).atMost(6),
		measured("paced Events", "%.0f", made.count(isPacedEvent)),
	}}, err
}

// pauseQueue takes over the queue that queues has left, and leaves it as it was.
func (f fleet) pauseQueue(ctx context.Context, r *rig) (figures []figure, err error) {
	for _, verb := range []string{"pause", "resume"} {
		l, err := r.time(ctx, verb, func(ctx context.Context, r *rig) error { return r.plugin(ctx, verb, v1.DefaultPool) })
		if err != nil {
			return nil, err
		}
		figures = append(figures, measured(fmt.Sprintf("requests for a %s, queue of %d", verb, f), "%.0f", float64(len(l.calls))).atMost(100))
	}
	return figures, nil
}
