package progress

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// OfPool presents a pool's roll as one request, though late joiners and retries make several. It leaves
// out the drains that had ended well before since.
func OfPool(snapshot cluster.Snapshot, pool *cluster.Pool, since time.Time) (*v1.DrainRequest, []*v1.NodeDrain) {
	roll := &v1.DrainRequest{
		ObjectMeta: metav1.ObjectMeta{Name: pool.Name, CreationTimestamp: metav1.NewTime(since)},
		Spec:       v1.DrainRequestSpec{Mode: v1.ModeMaintain, Reason: "revision " + pool.Spec.Revision},
		Status:     v1.DrainRequestStatus{Phase: v1.RequestInProgress, Reason: v1.ReasonUpdating, Message: pool.Status.Message},
	}
	drains := slices.DeleteFunc(snapshot.Drains(), func(drain *v1.NodeDrain) bool { return !isPartOf(snapshot, pool, drain, since) })
	slices.SortStableFunc(drains, func(a, b *v1.NodeDrain) int { return cmp.Compare(a.Spec.NodeName, b.Spec.NodeName) })
	status := &roll.Status
	status.Nodes = int32(len(drains))
	for _, drain := range drains {
		switch drain.Status.Phase {
		case v1.PhaseCompleted:
			status.Succeeded++
		case v1.PhaseCancelled:
			status.Cancelled++
		case v1.PhaseFailed:
			status.Failed++
		default:
		}
	}

	is := func(condition string) bool { return meta.IsStatusConditionTrue(pool.Status.Conditions, condition) }
	switch {
	case pool.Status.ObservedGeneration < pool.Generation || is(v1.ConditionUpdating):
	case is(v1.ConditionUpdated):
		status.Phase, status.Reason = v1.RequestSucceeded, v1.ReasonUpToDate
	case status.Failed > 0:
		status.Phase, status.Reason = v1.RequestFailed, v1.ReasonOutdated
	case slices.ContainsFunc(drains, rollout.IsSetAside):
		status.Phase, status.Reason = v1.RequestCancelled, v1.ReasonOutdated
	}
	return roll, drains
}

func isPartOf(snapshot cluster.Snapshot, pool *cluster.Pool, drain *v1.NodeDrain, since time.Time) bool {
	status, request := drain.Status, snapshot.RequestOf(drain)
	switch {
	case !rollout.IsRevisionDrain(drain) || status.Pool != pool.Name:
		return false
	case !status.Phase.Finished():
		return true
	case status.Revision != pool.Spec.Revision:
		return false
	case rollout.IsSetAside(drain):
		return request != nil && (status.Phase != v1.PhaseFailed || !request.Spec.Acknowledged)
	default:
		return status.Updated && !status.FinishedAt.Time.Before(since.Truncate(time.Second))
	}
}

// byDomain is a roll's overview.
func byDomain(drains []*v1.NodeDrain, now time.Time) terminal.Section {
	type domain struct {
		nodes, done int
		busy        []string
	}
	domains := map[string]*domain{}
	for _, drain := range drains {
		name := cmp.Or(drain.Status.Domain, "(none)")
		domains[name] = cmp.Or(domains[name], &domain{})
		domains[name].nodes++
		if drain.Status.Phase == v1.PhaseCompleted {
			domains[name].done++
		} else if drain.Status.Slot != nil {
			domains[name].busy = append(domains[name].busy, drain.Spec.NodeName)
		}
	}
	section := terminal.Section{Text: text.Sentence(timeLeft(drains, now)), Rows: [][]string{{"ZONE", "DONE", "NOW"}}}
	for _, name := range slices.Sorted(maps.Keys(domains)) {
		each := domains[name]
		section.Rows = append(section.Rows, []string{name, fmt.Sprintf("%d/%d", each.done, each.nodes), text.List(each.busy, 3)})
	}
	return section
}

// timeLeft goes by the nodes so far and by how many have been out at once. It is empty before the first has
// returned and after the last, and knows nothing of windows, gates or pauses to come.
func timeLeft(drains []*v1.NodeDrain, now time.Time) string {
	var took, spent time.Duration
	var done, left, atOnce int
	for _, drain := range drains {
		status := drain.Status
		switch {
		case status.Phase == v1.PhaseCompleted && status.StartedAt != nil:
			took, done = took+status.FinishedAt.Sub(status.StartedAt.Time), done+1
		case status.Phase.Finished():
		case status.StartedAt != nil:
			spent, left, atOnce = spent+now.Sub(status.StartedAt.Time), left+1, atOnce+1
		default:
			left++
		}
	}
	if done == 0 || left == 0 {
		return ""
	}
	each := took / time.Duration(done)
	work := each*time.Duration(left) - min(spent, each*time.Duration(atOnce))
	return "about " + text.Duration(max(time.Second, work/time.Duration(max(1, atOnce)))) + " left"
}
