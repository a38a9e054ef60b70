package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	"github.com/nodedrain/nodedrain/tools/programs"
)

var workers = []string{"a1", "a2", "b1", "b2", "c1", "c2"}

// withCluster sets the cluster up, runs an activity in it, and removes it.
func withCluster(ctx context.Context, webhook bool, activity func(context.Context, *sandbox.Cluster) error) (err error) {
	fmt.Println("Starting a Kubernetes control plane on loopback, and installing nodedrain")
	cluster, err := sandbox.Start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()

	binaries := cluster.Bin()
	if err := programs.Product(ctx, binaries); err != nil {
		return err
	}
	if err := furnish(ctx, cluster); err != nil {
		return err
	}
	daemons, err := runner.Start(ctx, cluster, runner.Options{Binaries: binaries, Webhook: webhook, Flags: map[string][]string{
		sandbox.Coordinator: {"--progress-interval=4s"},
		sandbox.Agent:       {"--progress-interval=4s"},
	}})
	if err != nil {
		return err
	}
	defer daemons.Stop()

	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		return daemons.Ready(ctx) == nil, daemons.Faults()
	})
	if err != nil {
		return fmt.Errorf("starting the daemons: %w", err)
	}
	return activity(ctx, cluster)
}

func furnish(ctx context.Context, cluster *sandbox.Cluster) error {
	fmt.Println("Adding nodes a1 to c2 in zones a, b and c, and five workloads, each with scratch space in an emptyDir:")
	fmt.Println("  web    6 pods, of which 2 may be down")
	fmt.Println("  cart   3 pods on a1, slow to start, of which 1 may be down")
	fmt.Println("  cache  3 pods on a1, with minAvailable: 3")
	fmt.Println("  login  1 pod on a1, slow to start, with no PDB")
	fmt.Println("  db     3 pods of a StatefulSet on b1, with minAvailable: 3")

	if err := cluster.AddSystemNode(ctx, fixture.Node("system", fixture.NoWorkloads())); err != nil {
		return err
	}
	if err := cluster.AddNodes(ctx, fixture.Zoned(workers...)...); err != nil {
		return err
	}
	tmp, slow := fixture.EmptyDirAt("tmp", "/tmp"), fixture.StartsIn(3*time.Second)
	return cluster.Provide(ctx,
		fixture.Deployment("web", 6, tmp), fixture.MaxUnavailable("web", 2),
		fixture.Deployment("cart", 3, fixture.On("a1"), tmp, slow), fixture.MaxUnavailable("cart", 1),
		fixture.Deployment("cache", 3, fixture.On("a1"), tmp), fixture.MinAvailable("cache", 3),
		fixture.Deployment("login", 1, fixture.On("a1"), tmp, slow),
		fixture.StatefulSet("db", 3, fixture.On("b1"), tmp), fixture.MinAvailable("db", 3),
	)
}
