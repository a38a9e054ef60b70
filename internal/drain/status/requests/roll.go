package requests

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Result is what a revision's drain has done to its node. Its phase does not say that: the drain follows its pool, so it
// also completes when the pool is set back to the revision that its node never left.
type Result string

// The results. They are public, in the JSON of report.
const (
	// Updated means that the node got the drain's revision.
	Updated Result = "Updated"
	// Incomplete means that an update began, and failed or was cut short. The host may run either revision.
	Incomplete Result = "Incomplete"
	// NotUpdated means that the node was cordoned, and runs what it did before.
	NotUpdated Result = "NotUpdated"
	// Untouched means that the drain ended before its cordon.
	Untouched Result = "Untouched"
	// Deleted means that the Node went before it was updated.
	Deleted Result = "Deleted"
	// Pending means that there is no result yet.
	Pending Result = "Pending"
)

// ResultOf returns nothing for a drain that is not for a revision.
func ResultOf(drain *v1.NodeDrain) Result {
	switch status := &drain.Status; {
	case !rollout.IsRevisionDrain(drain):
		return ""
	case status.Updated && status.StartedAt != nil && (status.PreviousRevision != status.Revision || hasBegunUpdate(status)):
		return Updated
	case !status.Updated && !status.Phase.Finished():
		return Pending
	case status.Reason == v1.ReasonNodeDeleted:
		return Deleted
	case status.StartedAt == nil:
		return Untouched
	case !status.Updated && (hasBegunUpdate(status) || status.Reason == v1.ReasonUpdateFailed && !status.Hook(v1.HookAfterReturn).Is(v1.HookFailed)):
		return Incomplete
	default:
		return NotUpdated
	}
}

// hasBegunUpdate knows only of our own updaters, the hook and the agent.
func hasBegunUpdate(status *v1.NodeDrainStatus) bool {
	return status.Hook(v1.HookUpdate).Is(v1.HookSucceeded, v1.HookFailed) || status.UpdateState() != "" && status.Report.Update.Attempts > 0
}

// Roll is what a revision's request has done. Its JSON is public: add fields, and never change one.
type Roll struct {
	// Updated counts the nodes by the revision that they got. The others count the other results.
	Updated    map[string]int `json:"updated"`
	Incomplete int            `json:"incomplete"`
	NotUpdated int            `json:"notUpdated"`
	Untouched  int            `json:"untouched"`
	Deleted    int            `json:"deleted"`
	Pending    int            `json:"pending"`

	// Withdrawn are the revisions that the pool gave up for ReplacedBy. RolledBack means that the nodes ran that one before.
	Withdrawn  []string `json:"withdrawn,omitempty"`
	ReplacedBy string   `json:"replacedBy,omitempty"`
	RolledBack bool     `json:"rolledBack,omitempty"`
}

// RollOf sums up one request's drains. It goes by them alone, so a later change to the pool does not rewrite the past.
func RollOf(drains []*v1.NodeDrain) Roll {
	roll := Roll{Updated: map[string]int{}}
	others := map[Result]*int{Incomplete: &roll.Incomplete, NotUpdated: &roll.NotUpdated, Untouched: &roll.Untouched, Deleted: &roll.Deleted, Pending: &roll.Pending}
	earlier := sets.New[string]()
	knowsPrevious := slices.ContainsFunc(drains, func(drain *v1.NodeDrain) bool { return drain.Status.PreviousRevision != "" })
	var aimed []*v1.NodeDrain
	for _, drain := range drains {
		status := &drain.Status
		switch result := ResultOf(drain); result {
		case "":
			continue
		case Updated:
			roll.Updated[status.Revision]++
		default:
			*others[result]++
		}
		if status.Revision != "" {
			aimed = append(aimed, drain)
		}
		earlier.Insert(status.PreviousRevision)
		if status.Reason == v1.ReasonUpToDate && !knowsPrevious {
			// An earlier release stored no previous revisions, but this node shows what the pool ran.
			earlier.Insert(status.Revision)
		}
	}
	if len(aimed) > 0 {
		roll.noteWithdrawals(aimed, earlier)
	}
	return roll
}

// noteWithdrawals takes the drains that have a revision, and the revisions that their nodes ran before.
func (r *Roll) noteWithdrawals(drains []*v1.NodeDrain, earlier sets.Set[string]) {
	// Times are whole seconds. Of two revisions in one second, the one that the nodes ran before can only be a rollback.
	isEarlier := func(drain *v1.NodeDrain) int { return map[bool]int{true: 1}[earlier.Has(drain.Status.Revision)] }
	last := slices.MaxFunc(drains, func(a, b *v1.NodeDrain) int {
		return cmp.Or(followedUntil(a).Compare(followedUntil(b)), isEarlier(a)-isEarlier(b))
	})
	withdrawn := sets.New[string]()
	for _, drain := range drains {
		// One that has no result yet is about to follow its pool. One whose node has moved to another pool follows that.
		if status := &drain.Status; status.Revision != last.Status.Revision && status.Pool == last.Status.Pool && ResultOf(drain) != Pending {
			withdrawn.Insert(status.Revision)
		}
	}
	if len(withdrawn) > 0 {
		r.Withdrawn, r.ReplacedBy, r.RolledBack = sets.List(withdrawn), last.Status.Revision, earlier.Has(last.Status.Revision)
	}
}

// stillFollows is later than any time in a status.
var stillFollows = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

// followedUntil returns the last time at which a drain's revision is known to have been its pool's.
func followedUntil(drain *v1.NodeDrain) time.Time {
	status := &drain.Status
	if !status.Phase.Finished() && status.Phase != v1.PhaseReturning {
		return stillFollows
	}
	if status.Updated && status.History != nil {
		for _, stretch := range status.History.Timeline {
			if stretch.Phase == v1.PhaseReturning {
				return stretch.Since.Time
			}
		}
	}
	// A drain that fails keeps the revision that its update began with, even if the pool has moved on.
	return cmp.Or(status.DrainedAt, status.StartedAt, status.FinishedAt, &metav1.Time{}).Time
}

// IsPlain reports whether a count of the nodes that are done says it all: each of those got the one revision.
func (r Roll) IsPlain() bool { return len(r.Withdrawn) == 0 && r.NotUpdated+r.Untouched+r.Deleted == 0 }

// Withdrawal is a sentence about the revisions that were withdrawn, or empty.
func (r Roll) Withdrawal() string {
	count := len(r.Withdrawn)
	revisions := text.Plural(count, "Revision ", "Revisions ") + text.List(r.Withdrawn, 3) + text.Plural(count, " was", " were")
	switch {
	case count == 0:
		return ""
	case r.RolledBack:
		return revisions + " rolled back to " + r.ReplacedBy + "."
	default:
		return revisions + " withdrawn for " + r.ReplacedBy + "."
	}
}

// String says what became of the revision, and of the nodes.
func (r Roll) String() string {
	var results []string
	add := func(count int, one, many string) {
		if count > 0 {
			results = append(results, text.Count(count, "node")+" "+text.Plural(count, one, many))
		}
	}
	for _, revision := range slices.Sorted(maps.Keys(r.Updated)) {
		add(r.Updated[revision], "got "+revision, "got "+revision)
	}
	add(r.Incomplete, "had an update that did not finish", "had updates that did not finish")
	add(r.NotUpdated, "was drained and not updated", "were drained and not updated")
	add(r.Untouched, "was not touched", "were not touched")
	add(r.Deleted, "was deleted", "were deleted")
	add(r.Pending, "is still to do", "are still to do")
	return strings.TrimSpace(r.Withdrawal() + " " + text.Sentence(strings.Join(results, ", ")))
}
