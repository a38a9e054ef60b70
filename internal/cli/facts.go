package cli

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/cli/doctor"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/installation"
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
