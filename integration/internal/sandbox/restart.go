package sandbox

import (
	"context"
	"slices"
)

// RestartAPIServer kills the API server, calls meanwhile, and starts it again. The cluster cannot be Reset afterwards.
func (c *Cluster) RestartAPIServer(ctx context.Context, meanwhile func()) error {
	return c.restartAPIServer(ctx, meanwhile)
}

func (c *Cluster) restartAPIServer(ctx context.Context, meanwhile func(), flags ...string) error {
	i := slices.Index(c.servers, c.apiServer)
	c.servers, c.scarred = slices.Delete(c.servers, i, i+1), true
	c.apiServer.Kill()
	meanwhile()
	// A new cache would know nothing from before the restart, and a recorder's watches have to go on without a gap.
	return c.runAPIServer(ctx, append(flags, "--watch-cache=false")...)
}
