package process

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
)

// These ports lie below the range that kernels give to outgoing connections,
// which could otherwise take one between our check and the child's listen.
const firstPort, portCount = 12000, 20000

var (
	portOffset = rand.Int64N(portCount) // keeps concurrent test runs apart
	portsTried atomic.Int64
)

// FreePort returns a loopback port for a child to listen on.
func FreePort(ctx context.Context) (int, error) {
	var err error
	for range 100 {
		port := firstPort + int((portOffset+portsTried.Add(1))%portCount)
		var listener net.Listener
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("no free port: %w", err)
}
