package cli

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/cli/doctor"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/kube/health"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// glance bounds the look for the component "surge", which would otherwise wait for a missing leader.
const glance = 2 * time.Second

// readFacts returns all that a forecast for these nodes needs.
func (s *session) readFacts(ctx context.Context, nodes []*corev1.Node) (*inspect.Facts, error) {
	facts, err := inspect.Read(ctx, s.client, nodes)
	if err != nil {
		return nil, unreadable(err)
	}
	hasDeployments := slices.ContainsFunc(nodes, func(node *corev1.Node) bool {
		return slices.ContainsFunc(facts.Snapshot.PodsOn(node.Name), func(pod *cluster.Pod) bool { return pod.Owner.Kind == "ReplicaSet" })
	})
	facts.LacksSurge = facts.Installed && hasDeployments && s.lacksSurge(ctx)
	return facts, nil
}

// lacksSurge is false for someone who may not find out. They learn it from the drain's own findings.
func (s *session) lacksSurge(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, glance)
	defer cancel()
	leader, err := installation.FindLeader(ctx, s.client, s.namespace())
	if err != nil {
		return false
	}
	allowed, err := doctor.CanSurge(ctx, s.client, leader.Namespace)
	return err == nil && !allowed
}

// evaluateHealth runs the health checks of the chosen nodes' pools. What the user may not read is left to the pool's status.
func (s *session) evaluateHealth(ctx context.Context, facts *inspect.Facts) {
	facts.Health = map[string][]inspect.Unhealthy{}
	pools, chosen := facts.Snapshot.Pools(), sets.New[string]()
	for _, node := range facts.Nodes {
		chosen.Insert(pools.Of(facts.Snapshot.Node(node.Name)).Name)
	}
	for _, pool := range pools {
		if !chosen.Has(pool.Name) || len(pool.Spec.HealthChecks) == 0 {
			continue
		}
		unhealthy, isComplete := []inspect.Unhealthy{}, true
		for _, problem := range health.Check(ctx, s.client, pool.Spec.HealthChecks, rollout.ReturnsOf(facts.Snapshot, pool.Name).Last) {
			if problem.Reason == v1.ReasonHealthCheckForbidden {
				isComplete = false
			} else {
				unhealthy = append(unhealthy, inspect.Unhealthy{Reason: problem.Reason, Why: problem.Why})
			}
		}
		if isComplete || len(unhealthy) > 0 {
			facts.Health[pool.Name] = unhealthy
		} else if pool.Status.ObservedGeneration <= 0 {
			facts.Gaps = append(facts.Gaps, inspect.Gap{Unchecked: "the health checks of pool " + pool.Name, Reason: "you may not list their objects"})
		}
	}
}
