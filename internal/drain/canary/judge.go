package canary

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Judgement is a pool's part of its next status.
type Judgement struct {
	Rollouts         []v1.RolloutStatus
	PreviousRevision string
	// RequeueAt is when time alone may change it, or zero.
	RequeueAt time.Time
}

// Judge takes each of a pool's rolls one stage further. That of its revision comes first.
func Judge(snapshot cluster.Snapshot, pool *cluster.Pool, now time.Time) Judgement {
	judgement := Judgement{PreviousRevision: previousRevision(snapshot, pool)}
	rolls := []*Roll{OfRevision(snapshot, pool, now)}
	for _, request := range snapshot.Requests() {
		if runsCommand(request) && request.DeletionTimestamp == nil {
			rolls = append(rolls, Of(snapshot, pool, request, now))
		}
	}
	for _, roll := range rolls {
		if roll == nil || !roll.isRecorded() {
			continue
		}
		j := judge{Roll: roll, now: now, previous: judgement.PreviousRevision}
		j.advance()
		judgement.Rollouts, judgement.RequeueAt = append(judgement.Rollouts, j.RolloutStatus), when.Earliest(judgement.RequeueAt, j.requeueAt)
	}
	return judgement
}

// isRecorded leaves out a request with no node in the pool. One that has ended stays only while its regression halts the pool.
func (r *Roll) isRecorded() bool {
	switch {
	case r.request == nil:
		return true
	case r.request.Status.Phase.Finished():
		return r.Phase == v1.RolloutRegressed && !r.isResumed()
	default:
		return r.Census().Size > 0
	}
}

func (r *Roll) isResumed() bool {
	return r.StoppedAt != nil && !r.Pool.ResumedAt().Before(r.StoppedAt.Time)
}

// previousRevision changes only with the revision. One that did not complete its roll, or that the pool was set back
// from, is nothing to go back to. One that has come to be repeated is, however its last round went.
func previousRevision(snapshot cluster.Snapshot, pool *cluster.Pool) string {
	asked, previous, stored := pool.AskedRevision(), pool.Status.PreviousRevision, pool.RevisionRollout()
	switch {
	case stored != nil && v1.WithoutRound(stored.Revision) == asked:
		return previous
	case previous == asked:
		return ""
	case stored != nil && (stored.Phase == v1.RolloutCompleted || v1.IsRound(stored.Revision)):
		return v1.WithoutRound(stored.Revision)
	case asked == "" || stored != nil && previous != "":
		return previous
	default:
		return cmp.Or(commonestRevision(snapshot, pool), previous)
	}
}

// commonestRevision returns what most of a pool's nodes run that do not run its revision, or nothing.
func commonestRevision(snapshot cluster.Snapshot, pool *cluster.Pool) (commonest string) {
	counts, pools := map[string]int{}, snapshot.Pools()
	for _, node := range snapshot.Nodes() {
		revision := v1.WithoutRound(strings.TrimSpace(node.Annotations[v1.RevisionAnnotation]))
		if pools.Of(node).Name == pool.Name && revision != pool.AskedRevision() && (revision == "" || v1.IsRevision(revision)) {
			if counts[revision]++; counts[revision] > counts[commonest] {
				commonest = revision
			}
		}
	}
	return commonest
}

// judge works out one roll's next status.
type judge struct {
	*Roll
	now time.Time
	// previous is the revision that a rollback would return to, or empty.
	previous  string
	requeueAt time.Time
}

// hasPassed reports whether a time has come. If not, the roll is judged again then.
func (j *judge) hasPassed(at time.Time) bool {
	if j.now.Before(at) {
		j.requeueAt = when.Earliest(j.requeueAt, at)
	}
	return !j.now.Before(at)
}

func (j *judge) enter(phase v1.RolloutPhase, format string, args ...any) {
	j.Phase, j.Message = phase, text.Line(fmt.Sprintf(format, args...), v1.MaxMessageLength)
}

func (j *judge) advance() {
	if j.isResumed() {
		j.resume()
	}
	switch j.Phase {
	case v1.RolloutCompleted, v1.RolloutRegressed, v1.RolloutRolledBack:
		return
	}
	if j.request == nil && !j.isStored() && j.Census().isOver() {
		// Every node ran the revision before it was set, so there is nothing to try out.
		j.Phase = v1.RolloutCompleted
		return
	}
	if v1.IsRound(j.Revision) && j.Census().Size == 0 {
		// The nodes that were due have gone, or were updated in another way.
		j.enter(v1.RolloutCompleted, "")
		return
	}
	j.noteAlreadyDown()
	switch harm := j.compare(); {
	case harm.proved != nil:
		j.regress(harm.proved)
	case j.Phase == v1.RolloutPaused && j.Step() != nil && j.Step().Pause:
	case len(harm.suspected) > 0:
		// The bake goes on, or a workload that restarts now and then on every node would never let it end.
		j.StoppedAt = nil
		j.enter(v1.RolloutWatching, "No update begins until it is clear why pods of %s fail on updated nodes.", text.List(harm.suspected, 3))
	default:
		j.StoppedAt = nil
		j.takeSteps()
	}
}

func (j *judge) resume() {
	switch j.Phase {
	case v1.RolloutPaused:
		j.Passed++
	case v1.RolloutRolledBack:
		// The nodes have gone back, so the revision begins anew.
		j.Passed, j.StartedAt, j.census = 0, beginning(j.now).StartedAt, nil
	}
	if j.Regression != nil {
		j.Accepted = append(j.Accepted, j.Regression.Templates...)
		j.Accepted = j.Accepted[max(0, len(j.Accepted)-maxAccepted):]
	}
	j.Phase, j.StoppedAt, j.BakingSince, j.Regression = v1.RolloutUpdating, nil, nil, nil
}

// stop dates a stop later than the last resume, and than each stop that a resume may be on its way for. A resume must never cover
// one that its maker has not seen.
func (j *judge) stop() {
	last := j.Pool.ResumedAt()
	for _, stored := range j.Pool.Status.Rollouts {
		if stored.StoppedAt != nil {
			last = when.Latest(last, stored.StoppedAt.Time)
		}
	}
	j.StoppedAt = new(metav1.NewTime(when.Latest(j.now, last.Add(time.Second)).Truncate(time.Second)))
	j.BakingSince = nil
}

func (j *judge) regress(regression *v1.Regression) {
	j.stop()
	j.Regression = regression
	pool, what := j.Pool.Name, "Revision "+j.Revision
	if j.request != nil {
		what = "The command of request " + j.Request
	}
	found := fmt.Sprintf("%s harms workloads in pool %s: %s.", what, pool, regression.Evidence)
	accept := "To accept that and go on: kubectl nodedrain resume " + pool
	switch {
	case j.request != nil:
		j.enter(v1.RolloutRegressed, "%s The pool is halted. To stop the roll: kubectl nodedrain cancel %s. %s", found, j.Request, accept)
	case v1.IsRound(j.Revision):
		// The nodes ran this same revision before, so the previous one is not what they had.
		j.enter(v1.RolloutRegressed, "%s The pool is halted. To go on to a fix: kubectl nodedrain roll --pool %s --to REVISION. %s", found, pool, accept)
	case j.previous == "":
		j.enter(v1.RolloutRegressed, "%s The pool is halted. To go back: kubectl nodedrain roll --pool %s --to REVISION. %s", found, pool, accept)
	case j.Pool.Spec.Rollout.OnRegression == v1.OnRegressionRollback && !j.WasRolledBack:
		j.WasRolledBack = true
		j.enter(v1.RolloutRolledBack, "%s The pool is rolled back to %s. To keep it there: kubectl nodedrain rollback %s. %s",
			found, j.previous, pool, accept)
	default:
		j.enter(v1.RolloutRegressed, "%s The pool is halted. To go back to %s: kubectl nodedrain rollback %s. %s", found, j.previous, pool, accept)
	}
}
