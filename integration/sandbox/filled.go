package sandbox

import (
	"context"
	"strconv"

	"github.com/nodedrain/nodedrain/integration/process"
	"github.com/nodedrain/nodedrain/integration/programs"
)

// StartFilled is Start for a large cluster. It calls fill while only the API server runs, so fill can make a
// workload's pods itself, and no controller acts on each step of that. The cluster cannot be Reset.
func StartFilled(ctx context.Context, fill func(context.Context, *Cluster) error) (*Cluster, error) {
	port, err := process.FreePort(ctx)
	if err != nil {
		return nil, err
	}
	kwok, err := programs.Kwok(ctx)
	if err != nil {
		return nil, err
	}
	c := &Cluster{host: "127.0.0.1", port: strconv.Itoa(port)}
	return c.start(ctx,
		c.installManifests,
		func(ctx context.Context) error { return fill(ctx, c) },
		func(context.Context) error { return c.forgetCalls() },
		func(context.Context) error { return c.startKwok(kwok) },
		func(ctx context.Context) error { return c.startControllers(ctx) },
	)
}
