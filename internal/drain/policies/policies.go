// Package policies decides how application teams' DrainPolicies hold a node's drain. It is pure.
//
// A node waits in the queue for a time at which all of its teams' calendars are open. If none comes before the pool's maxTeamDelay ends,
// it is emptied in parts: each team's pods in that team's window, with no slot in between. If even that cannot work, it waits out the delay.
package policies

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Cover is the policies that have a say in one node's drain. The zero Cover has none.
type Cover struct {
	// groups has each different set of policies that is over one of the pods.
	groups [][]*cluster.Policy
	// isWhole means that one of those pods stays on the node, and so goes down only with the host.
	isWhole bool
}

// CoverOf leaves out the pods that are left to finish, since the drain does nothing to them.
func CoverOf(snapshot cluster.Snapshot, plans []precheck.Plan) (cover Cover) {
	for _, plan := range plans {
		if !plan.Pod.Live() || !plan.Exposed && (!plan.Leaves() || plan.Action == v1.ActionWait) {
			continue
		}
		group := slices.DeleteFunc(snapshot.PoliciesOf(plan.Pod), func(policy *cluster.Policy) bool { return !hasCalendar(policy) })
		if len(group) == 0 {
			continue
		}
		cover.isWhole = cover.isWhole || plan.Exposed
		if !slices.ContainsFunc(cover.groups, func(other []*cluster.Policy) bool { return slices.Equal(other, group) }) {
			cover.groups = append(cover.groups, group)
		}
	}
	return cover
}

func hasCalendar(policy *cluster.Policy) bool {
	return len(policy.Spec.Windows)+len(policy.Spec.Freezes) > 0
}

// all returns each policy once, in order of name.
func (c Cover) all() []*cluster.Policy {
	all := slices.Concat(c.groups...)
	slices.SortFunc(all, func(a, b *cluster.Policy) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(all)
}

// Drain is what the policies' say depends on.
type Drain struct {
	Node    *cluster.Node
	Pool    *cluster.Pool
	Request *v1.DrainRequest
	// Wait is nil if no policy has held the drain.
	Wait *v1.TeamWait
}

// EndsAt returns when policies stop holding the drain. That is now, or earlier, for one that passes them. A rollback passes them too,
// and is for the scheduler to tell.
func (d Drain) EndsAt(now time.Time) time.Time {
	spec := &d.Request.Spec
	if spec.Urgent || spec.CompleteBy != nil || model.SourceOf(d.Request) == model.FromTrigger {
		return now
	}
	if d.Wait != nil {
		now = d.Wait.Since.Time
	}
	return now.Add(d.Pool.MaxTeamDelay()).UTC()
}

// mayGoInParts is false where a node cannot be without its slot once it has started: a hook may have taken something away, the
// control plane goes one node at a time, and another program evicts at its own pace.
func (d Drain) mayGoInParts() bool {
	return !d.Node.ControlPlane && d.Pool.Spec.Hooks.BeforeDrain == "" && !d.Request.Spec.Together && !model.IsOutside(d.Request)
}

// Closure is a policy that lets no pod move now.
type Closure struct {
	*cluster.Policy
	calendar.State
}

// Stance is what the policies say at one moment. The zero Stance lets the drain start.
type Stance struct {
	// Holds means that the drain must not start. InParts means that if it does, the pods of the Closed policies stay.
	Holds, InParts bool
	Closed         []Closure
	// GoesAt is when the last pod can go if no policy changes, and EndsAt when it goes whatever they say. They are zero unless some are Closed.
	GoesAt, EndsAt time.Time
	// ChangesAt is when time alone may change the stance, or zero.
	ChangesAt time.Time
}

// Judge works out the stance.
func Judge(cover Cover, d Drain, now time.Time) (stance Stance) {
	if len(cover.groups) == 0 {
		return stance
	}
	all, endsAt := cover.all(), d.EndsAt(now)
	if !now.Before(endsAt) {
		return stance
	}
	for _, policy := range all {
		state := calendar.OfPolicy(policy).At(now)
		if stance.ChangesAt = when.Earliest(stance.ChangesAt, state.Until); state.Closed {
			stance.Closed = append(stance.Closed, Closure{policy, state})
		}
	}
	if len(stance.Closed) == 0 {
		return stance
	}
	stance.ChangesAt = when.Earliest(stance.ChangesAt, calendar.OfPool(d.Pool).At(now).Until)
	if d.Wait != nil {
		stance.ChangesAt = when.Earliest(stance.ChangesAt, endsAt)
	}
	opensAt := func(policies []*cluster.Policy) time.Time {
		calendars := []calendar.Calendar{calendar.OfPool(d.Pool)}
		for _, policy := range policies {
			calendars = append(calendars, calendar.OfPolicy(policy))
		}
		return calendar.FirstOverlap(calendars, now, endsAt)
	}
	stance.Holds, stance.GoesAt, stance.EndsAt = true, opensAt(all), endsAt
	if stance.GoesAt.IsZero() && !cover.isWhole && d.mayGoInParts() {
		if stance.GoesAt = lastOf(cover.groups, opensAt); !stance.GoesAt.IsZero() {
			stance.InParts = true
			stance.Holds = !slices.ContainsFunc(cover.groups, func(group []*cluster.Policy) bool { return stance.isDue(group, d.Wait) })
		}
	}
	stance.GoesAt = cmp.Or(stance.GoesAt, endsAt)
	return stance
}

// lastOf returns when the last of the groups opens, or zero if one of them never does.
func lastOf(groups [][]*cluster.Policy, opensAt func([]*cluster.Policy) time.Time) (last time.Time) {
	for _, group := range groups {
		at := opensAt(group)
		if at.IsZero() {
			return when.Never
		}
		last = when.Latest(last, at)
	}
	return last
}

// isDue reports whether a group's pods are a reason to start. Those that were free to go in the last part are not: they wait for the
// other pods, and the drain would start again and again.
func (s Stance) isDue(group []*cluster.Policy, wait *v1.TeamWait) bool {
	isClosed := slices.ContainsFunc(s.Closed, func(closed Closure) bool { return slices.Contains(group, closed.Policy) })
	return !isClosed && (wait == nil || !wait.InParts ||
		slices.ContainsFunc(group, func(policy *cluster.Policy) bool { return slices.Contains(wait.Policies, policy.String()) }))
}

// Names returns the Closed policies as namespace/name.
func (s Stance) Names() (names []string) {
	for _, closed := range s.Closed {
		names = append(names, closed.String())
	}
	return names
}

// closuresNamed is how many policies a message quotes.
const closuresNamed = 3

// Message names the teams, and quotes their reasons. It is empty unless some policy is Closed.
func (s Stance) Message() string {
	if len(s.Closed) == 0 {
		return ""
	}
	var parts []string
	for _, closed := range s.Closed[:min(len(s.Closed), closuresNamed)] {
		parts = append(parts, closed.Message())
	}
	if more := len(s.Closed) - closuresNamed; more > 0 {
		parts = append(parts, fmt.Sprintf("And %d more like that.", more))
	}
	if s.InParts {
		parts = append(parts, "The teams' windows do not overlap, so each team's pods move in its own.")
	}
	return strings.Join(parts, " ") + " No policy holds the node after " + calendar.Format(s.EndsAt) + " (maxTeamDelay)."
}

// Message says what the policy holds pods for, and until when.
func (c Closure) Message() string {
	return "DrainPolicy " + c.String() + " keeps its pods still. " + c.Describe()
}

// Staying returns a note for each pod that a drain in parts leaves for later, and when to ask again.
func Staying(snapshot cluster.Snapshot, plans []precheck.Plan, d Drain, now time.Time) (notes []v1.PodNote, changesAt time.Time) {
	if d.Wait == nil || !d.Wait.InParts || d.Request == nil || !now.Before(d.EndsAt(now)) {
		return nil, when.Never
	}
	changesAt = d.EndsAt(now)
	for _, plan := range plans {
		for _, policy := range snapshot.PoliciesOf(plan.Pod) {
			if !plan.Moves() || !plan.Pod.Live() || !slices.Contains(d.Wait.Policies, policy.String()) {
				continue
			}
			state := calendar.OfPolicy(policy).At(now)
			if changesAt = when.Earliest(changesAt, state.Until); state.Closed {
				notes = append(notes, v1.PodNote{UID: plan.Pod.UID, State: v1.PodWaitsForTeam, Message: strings.TrimSuffix(Closure{policy, state}.Message(), ".")})
				break
			}
		}
	}
	return notes, changesAt
}
