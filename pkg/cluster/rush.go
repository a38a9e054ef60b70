package cluster

import (
	"time"

	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// leastReserve is the least time that a drain gets before its node is lost. With a spot instance's notice it starts at once.
const leastReserve = 5 * time.Minute

// RushAt returns when a request with a completeBy stops obeying the pool's limits, or zero if it has none. Half of its time is
// kept for the nodes that have not had their turn by then, but no more than the timeout, which says how long a drain may take.
//
// A request that has yet to be created counts as made now, and one with a notBefore as made then.
func (p *Pool) RushAt(request *v1.DrainRequest, now time.Time) time.Time {
	if request == nil || request.Spec.CompleteBy == nil {
		return time.Time{}
	}
	lost := request.Spec.CompleteBy.Time
	if !request.CreationTimestamp.IsZero() {
		now = request.CreationTimestamp.Time
	}
	reserve := (lost.Sub(when.Latest(now, request.StartsAt())) / 2).Truncate(time.Second)
	if timeout := p.WaitTimeout(&request.Spec); timeout > 0 {
		reserve = min(reserve, timeout)
	}
	return when.Latest(lost.Add(-max(reserve, leastReserve)), request.StartsAt())
}

// IsRushed reports whether RushAt has come.
func (p *Pool) IsRushed(request *v1.DrainRequest, now time.Time) bool {
	at := p.RushAt(request, now)
	return !at.IsZero() && !now.Before(at)
}

// StartsAtOnce reports whether a request's drains pass every limit, pause, halt, window and gate of the pool.
func (p *Pool) StartsAtOnce(request *v1.DrainRequest, now time.Time) bool {
	return request.Spec.Urgent || p.IsRushed(request, now)
}
