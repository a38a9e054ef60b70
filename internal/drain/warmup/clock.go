package warmup

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// A warm-up is waiting on purpose, so it stops a drain's clock. Two limits keep a tenant from holding a slot that way. Each
// replacement stops the clock once, so one that keeps restarting runs into the timeout. And a drain has only so much time for
// all warm-ups together, after which it ignores them.

// maxTotal is that time, unless the pool's maxTeamDelay is shorter.
const maxTotal = 4 * time.Hour

// maxPods is the schema's limit on WarmUps.Pods.
const maxPods = 256

func timeLeft(d model.Drain) time.Duration {
	return (min(maxTotal, d.Pool.MaxTeamDelay()) - d.WarmedUp()).Truncate(time.Second)
}

func isUsedUp(d model.Drain, now time.Time) bool {
	spent := d.Status.Baseline.WarmUpsSoFar()
	return spent != nil && timeLeft(d) <= 0 && !now.Before(spent.Until.Time)
}

// StopClock returns a started drain's record of warm-ups, with those added that it waits for now. A timeout that has passed stays so.
func StopClock(d model.Drain, waits Waits, now time.Time) *v1.WarmUps {
	spent := d.Status.Baseline.WarmUpsSoFar()
	var next v1.WarmUps
	if spent != nil {
		next = *spent
	}
	if d.Status.Wait.IsOverdue(now) || len(next.Pods) >= maxPods {
		return spent
	}
	from, longest := when.Latest(now.Truncate(time.Second), next.Until.Time), Wait{}
	for _, wait := range waits {
		if wait.Until.After(longest.Until) && !slices.Contains(next.Pods, wait.Pod.UID) {
			longest = wait
		}
	}
	added := min(longest.Until.Sub(from), timeLeft(d))
	if added <= 0 {
		return spent
	}
	return &v1.WarmUps{
		Seconds: next.Seconds + int32(added/time.Second), Until: metav1.NewTime(from.Add(added)),
		Pods: append(slices.Clone(next.Pods), longest.Pod.UID),
	}
}
