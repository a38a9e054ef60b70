package proxy

import (
	"context"
	"sync/atomic"
)

// A Hold keeps the first matching request, or its reply, on its way.
type Hold struct {
	claimed, holding atomic.Bool
	code             atomic.Int64
	released         context.Context
	release          context.CancelFunc
}

// HoldRequest keeps a request from the API server until Release, or until ctx ends. It then arrives, whatever
// has become of its sender.
func (p *Proxy) HoldRequest(ctx context.Context, match Match) *Hold {
	return p.hold(ctx, match, func(h *Hold, x *Exchange) {
		h.wait()
		reply := x.Deliver()
		h.code.Store(int64(reply.Code))
		x.Answer(reply)
	})
}

// HoldReply lets a request through, and keeps its reply until Release, or until ctx ends. It waits for one that succeeds.
func (p *Proxy) HoldReply(ctx context.Context, match Match) *Hold {
	return p.hold(ctx, match, func(h *Hold, x *Exchange) {
		reply := x.Deliver()
		if reply.Code/100 == 2 {
			h.wait()
			h.code.Store(int64(reply.Code))
		} else {
			h.claimed.Store(false)
		}
		x.Answer(reply)
	})
}

func (p *Proxy) hold(ctx context.Context, match Match, carry func(*Hold, *Exchange)) *Hold {
	h := &Hold{}
	h.released, h.release = context.WithCancel(ctx)
	p.Inject(match, func(x *Exchange) {
		if h.claimed.CompareAndSwap(false, true) {
			carry(h, x)
		}
	})
	return h
}

func (h *Hold) wait() {
	h.holding.Store(true)
	<-h.released.Done()
}

// Caught reports whether a request has come.
func (h *Hold) Caught() bool { return h.holding.Load() }

// Release lets it go on.
func (h *Hold) Release() { h.release() }

// Code is the API server's answer once the hold is over, and 0 until then.
func (h *Hold) Code() int { return int(h.code.Load()) }
