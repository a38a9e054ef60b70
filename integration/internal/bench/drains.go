package bench

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

// budgetFloor is seven replacements' starts, one after another, and then the last pod's stop.
const budgetFloor = 7.5

var underABudget = race{
	title: "8 pods under maxUnavailable: 1",
	nodes: fixture.Nodes("n1", "n2"),
	workloads: []sandbox.Object{
		fixture.Deployment("web", 8, fixture.On("n1"), fixture.StartsIn(time.Second), fixture.StopsIn(500*time.Millisecond)),
		fixture.MaxUnavailable("web", 1),
	},
	evictions: 8,
	kubectl:   func(ctx context.Context, r *rig) error { return r.kubectlDrain(ctx, "n1") },
	nodedrain: func(ctx context.Context, r *rig) error { return r.desire(ctx, "n1", "drain") },
	judge: func(kubectl, nodedrain laps) []figure {
		return []figure{
			times("time", kubectl, nodedrain).inChart("Drain 8 pods, one at a time under their budget"),
			measured("time / floor of 7.5 s", "%.2fx", nodedrain.seconds()/budgetFloor).beside(kubectl.seconds() / budgetFloor).atMost(1.15),
			measured("refused evictions", "%.0f", nodedrain.count(isRefusal)).beside(kubectl.count(isRefusal)).atMost(1),
		}
	},
}

// The default pool has keepOneReady on.
var aFullNode = race{
	title:     "110 pods of one Deployment, no budget",
	nodes:     fixture.Nodes("n1", "n2"),
	workloads: []sandbox.Object{fixture.Deployment("web", 110, fixture.On("n1"), fixture.StopsIn(time.Second))},
	evictions: 110,
	kubectl:   func(ctx context.Context, r *rig) error { return r.kubectlDrain(ctx, "n1") },
	nodedrain: func(ctx context.Context, r *rig) error { return r.desire(ctx, "n1", "drain") },
	judge: func(kubectl, nodedrain laps) []figure {
		return []figure{
			times("time", kubectl, nodedrain).inChart("Drain 110 pods with no budget"),
			speedUp(kubectl, nodedrain).atLeast(6),
			measured("requests", "%.0f", nodedrain.count(byDaemon)).beside(kubectl.count(byOperator)).atMost(150),
		}
	},
}

var rolled = []string{"a1", "a2", "a3", "a4", "b1", "b2", "b3", "b4", "c1", "c2", "c3", "c4"}

const rolledDeployments, rolledReplicas, rolledPods = 6, 8, rolledDeployments * rolledReplicas

// Both take one node at a time, and do nothing to it. Only nodedrain waits for the moved pods before the next.
var aRoll = race{
	title:     "Roll of 12 nodes in 3 zones",
	nodes:     fixture.Zoned(rolled...),
	workloads: rolledWorkloads(),
	evictions: rolledPods,
	kubectl: func(ctx context.Context, r *rig) error {
		for _, node := range rolled {
			if err := r.kubectlDrain(ctx, node); err != nil {
				return err
			}
			if err := r.kubectl(ctx, "uncordon", node); err != nil {
				return err
			}
		}
		return nil
	},
	nodedrain: func(ctx context.Context, r *rig) error {
		return r.plugin(ctx, slices.Concat([]string{"roll", "--yes", "--exec=true"}, rolled)...)
	},
	judge: func(kubectl, nodedrain laps) []figure {
		return []figure{
			times("time", kubectl, nodedrain).inChart("Roll 12 nodes in 3 zones"),
			speedUp(kubectl, nodedrain).atLeast(1),
			measured("evictions per pod", "%.2f", nodedrain.count(isEviction)/rolledPods).beside(kubectl.count(isEviction) / rolledPods).atMost(1.15),
			measured("refused evictions", "%.0f", nodedrain.count(isRefusal)).beside(kubectl.count(isRefusal)),
		}
	},
}

func rolledWorkloads() (objects []sandbox.Object) {
	for i := range rolledDeployments {
		name := fmt.Sprint("app-", i)
		objects = append(objects, fixture.Deployment(name, rolledReplicas, fixture.StartsIn(200*time.Millisecond)), fixture.MaxUnavailable(name, 1))
	}
	return objects
}

func (r *rig) kubectlDrain(ctx context.Context, node string) error {
	return r.kubectl(ctx, "drain", node, "--ignore-daemonsets")
}

func times(name string, kubectl, nodedrain laps) figure {
	return measured(name, "%.2f s", nodedrain.seconds()).beside(kubectl.seconds())
}

func speedUp(kubectl, nodedrain laps) figure {
	return measured("kubectl's time / ours", "%.2fx", kubectl.seconds()/nodedrain.seconds())
}
