package requests

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// overdueJobs says which jobs have kept a request's closed nodes waiting past their pools' timeouts, or is empty. It also returns
// when the next node will have waited that long, or zero.
func overdueJobs(snapshot cluster.Snapshot, request *v1.DrainRequest, drains []*v1.NodeDrain, now time.Time) (message string, next time.Time) {
	pools, nodes, jobs := snapshot.Pools(), 0, sets.New[string]()
	var timeout time.Duration
	for _, drain := range drains {
		if !closing.AwaitsJobs(drain) {
			continue
		}
		limit := pools.NamedOrDefault(drain.Status.Pool).Timeout(&request.Spec)
		switch due := drain.Status.Closing.Since.Add(limit + time.Second); {
		case limit == 0:
		case now.Before(due):
			next = when.Earliest(next, due)
		default:
			nodes, timeout = nodes+1, limit
			jobs.Insert(drain.Status.Closing.Jobs...)
		}
	}
	if nodes == 0 {
		return "", next
	}
	return text.Line(fmt.Sprintf("%s of request %s %s been closed for longer than the timeout of %s, and %s for %s. Set maxWait in the pool to evict them.",
		text.Count(nodes, "node"), request.Name, text.Plural(nodes, "has", "have"), text.Duration(timeout), text.Plural(nodes, "waits", "wait"),
		text.List(sets.List(jobs), 10)), v1.MaxMessageLength), next
}

// JobsOverdue returns the message of a request that is Degraded because its closed nodes wait for jobs, and otherwise nothing.
func JobsOverdue(status *v1.DrainRequestStatus) string {
	if degraded := meta.FindStatusCondition(status.Conditions, v1.ConditionDegraded); degraded != nil && degraded.Reason == string(v1.ReasonWaitingForJobs) {
		return degraded.Message
	}
	return ""
}
