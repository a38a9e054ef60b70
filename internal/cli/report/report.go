// Package report tells what happened in a request or a period, from the NodeDrains' histories. It is pure.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/cli/steps"
	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/history"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/status/pools"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Report is what happened in a request or a period. Its JSON is public: add fields, and never change one.
type Report struct {
	Title   string    `json:"title"`
	Cluster string    `json:"cluster"`
	From    time.Time `json:"from"`
	Until   time.Time `json:"until"`
	// RecordBegins is set where the period that was asked for begins before the record does.
	RecordBegins *time.Time `json:"recordBegins,omitempty"`
	// shortfall says so for people.
	shortfall string

	Requests []progress.Summary `json:"requests"`
	// Rolls has one entry for each of the requests that is for a pool's revision.
	Rolls []Roll `json:"rolls"`
	// Rollouts says where the steps of those rolls, and of each roll --exec, stand. A pool remembers only its present rolls.
	Rollouts []steps.Report `json:"rollouts,omitempty"`
	// Nodes has one entry for each drain, by domain and then by start.
	Nodes []Node `json:"nodes"`
	// Causes adds up all the time, and Budgets, Jobs, Workloads and Namespaces the part that had such a subject. The longest is first.
	Causes     []Cost `json:"causes"`
	Budgets    []Cost `json:"budgets"`
	Jobs       []Cost `json:"jobs"`
	Workloads  []Cost `json:"workloads"`
	Namespaces []Cost `json:"namespaces"`
}

// Node is one drain.
type Node struct {
	Name    string    `json:"name"`
	Pool    string    `json:"pool"`
	Domain  string    `json:"domain"`
	Request string    `json:"request"`
	Phase   v1.Phase  `json:"phase"`
	Reason  v1.Reason `json:"reason"`
	Message string    `json:"message"`
	// Revision and RevisedBy are for a drain that a pool's revision brought about.
	Revision  string `json:"revision,omitempty"`
	RevisedBy string `json:"revisedBy,omitempty"`
	// PreviousRevision is what the node ran when such a drain started, and Result what the drain did to it.
	PreviousRevision string          `json:"previousRevision,omitempty"`
	Result           requests.Result `json:"result,omitempty"`
	// Withdrawn means that the pool gave Revision up in mid-roll, or was set back from it.
	Withdrawn bool `json:"withdrawn,omitempty"`
	// CancelledBy is for a drain that was cancelled on its own.
	CancelledBy actors.Actor `json:"cancelledBy,omitzero"`
	StartedAt   *metav1.Time `json:"startedAt,omitempty"`
	DrainedAt   *metav1.Time `json:"drainedAt,omitempty"`
	FinishedAt  *metav1.Time `json:"finishedAt,omitempty"`

	Timeline   []Span         `json:"timeline"`
	Waits      []v1.WaitTotal `json:"waits"`
	Moved      []v1.MovedPods `json:"moved"`
	Exceptions *v1.PodList    `json:"exceptions,omitempty"`
	Deleted    *v1.PodList    `json:"deleted,omitempty"`
}

// Span is a stretch of a drain, with its end.
type Span struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
	Phase v1.Phase  `json:"phase"`
	// Cause is empty for time from before the drain had a history.
	Cause v1.Cause `json:"cause"`
}

// Cost is the time that some nodes spent on one thing, added up.
type Cost struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
	Nodes   int     `json:"nodes"`
}

// OfRequest reports on one request.
func OfRequest(snapshot cluster.Snapshot, request *v1.DrainRequest, now time.Time) Report {
	return build(snapshot, "Request "+request.Name, []*v1.DrainRequest{request}, snapshot.DrainsOf(request), now)
}

// OfPeriod reports on the drains that were under way at some time in the last period. Each counts whole.
func OfPeriod(snapshot cluster.Snapshot, period time.Duration, now time.Time) Report {
	since := now.Add(-period)
	var covered []*v1.DrainRequest
	var drains []*v1.NodeDrain
	for _, request := range snapshot.Requests() {
		recent := slices.DeleteFunc(snapshot.DrainsOf(request), func(drain *v1.NodeDrain) bool { return lastActive(drain, now).Before(since) })
		if ended := request.Status.FinishedAt; len(recent) > 0 || ended == nil || !ended.Time.Before(since) {
			covered, drains = append(covered, request), append(drains, recent...)
		}
	}
	slices.SortStableFunc(covered, func(a, b *v1.DrainRequest) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	report := build(snapshot, "Drains of the last "+text.Duration(period), covered, drains, now)
	if pool := snapshot.Pools().Default(); since.Before(pools.RecordBegins(pool, now)) {
		report.noteShortfall(pool, period, now)
	}
	return report
}

// noteShortfall takes the pool default. Some requests stay for longer than others, so the report may still have older drains.
func (r *Report) noteShortfall(pool *cluster.Pool, period time.Duration, now time.Time) {
	begins := pools.RecordBegins(pool, now)
	r.RecordBegins = unlessZero(begins)
	r.shortfall = fmt.Sprintf("The record is complete only for the last %s of the %s asked for", text.Duration(now.Sub(begins)), text.Duration(period))
	if keep := pools.KeptFor(pool); keep < period {
		r.shortfall += fmt.Sprintf(": requests are kept for %s, by the coordinator's --keep-requests", text.Duration(keep))
	}
	r.shortfall += "."
}

// Shortfall is a sentence if the record is shorter than the period that was asked for, and else empty.
func (r Report) Shortfall() string { return r.shortfall }

func build(snapshot cluster.Snapshot, title string, covered []*v1.DrainRequest, drains []*v1.NodeDrain, now time.Time) Report {
	report := Report{Title: title, From: now, Requests: []progress.Summary{}, Rolls: []Roll{}, Nodes: []Node{}}
	for _, request := range covered {
		report.Requests = append(report.Requests, progress.Summarize(request, nil))
		if model.SourceOf(request) == model.FromRevision {
			report.Rolls = append(report.Rolls, rollOf(snapshot, request))
		}
	}
	for _, pool := range snapshot.Pools() {
		for _, roll := range steps.In(snapshot, pool) {
			if each := roll.Report(); slices.ContainsFunc(covered, roll.Covers) && (each.Steps > 0 || each.Message != "") {
				report.Rollouts = append(report.Rollouts, each)
			}
		}
	}
	for _, drain := range drains {
		node := nodeOf(drain, now)
		if roll := report.rollNamed(node.Request); roll != nil {
			node.Withdrawn = slices.Contains(roll.Withdrawn, node.Revision)
		}
		report.Nodes = append(report.Nodes, node)
		report.From = when.Earliest(report.From, drain.CreationTimestamp.Time)
		if end := lastActive(drain, now); end.After(report.Until) {
			report.Until = end
		}
	}
	report.From, report.Until = report.From.UTC().Truncate(time.Second), cmp.Or(report.Until, now).UTC().Truncate(time.Second)
	started := func(node Node) time.Time { return cmp.Or(node.StartedAt, &metav1.Time{Time: now}).Time }
	slices.SortFunc(report.Nodes, func(a, b Node) int {
		return cmp.Or(cmp.Compare(a.Domain, b.Domain), started(a).Compare(started(b)), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Request, b.Request))
	})
	report.addUpCosts()
	return report
}

func nodeOf(drain *v1.NodeDrain, now time.Time) Node {
	status := drain.Status
	record := cmp.Or(status.History, &v1.History{})
	node := Node{
		Name: drain.Spec.NodeName, Pool: status.Pool, Domain: status.Domain, Request: drain.Spec.Request,
		Phase: cmp.Or(status.Phase, v1.PhaseQueued), Reason: status.Reason, Message: text.Plain(status.Message),
		Revision: status.Revision, RevisedBy: text.Plain(status.RevisedBy), PreviousRevision: text.Plain(status.PreviousRevision), Result: requests.ResultOf(drain),
		StartedAt: status.StartedAt, DrainedAt: status.DrainedAt, FinishedAt: status.FinishedAt,
		Timeline: spansOf(drain, lastActive(drain, now)), Waits: append([]v1.WaitTotal{}, history.Totals(record, now)...),
		Moved: append([]v1.MovedPods{}, record.Moved...), Exceptions: cmp.Or(status.Exceptions, record.Exceptions), Deleted: record.Deleted,
	}
	if drain.Spec.Cancel {
		node.CancelledBy = actors.Canceller(drain)
	}
	return node
}

// lastActive is now, or when the drain came to rest.
func lastActive(drain *v1.NodeDrain, now time.Time) time.Time {
	switch status := drain.Status; {
	case status.Slot != nil || status.Phase != v1.PhaseDrained && !status.Phase.Finished():
		return now
	case status.History != nil && len(status.History.Timeline) > 0:
		return status.History.Timeline[len(status.History.Timeline)-1].Since.Time
	default:
		return cmp.Or(status.FinishedAt, status.DrainedAt, &drain.CreationTimestamp).Time
	}
}

// spansOf takes the phases from the status's own times for as long as the drain had no history.
func spansOf(drain *v1.NodeDrain, end time.Time) []Span {
	status, recordedFrom := drain.Status, end
	var recorded, stretches []v1.Stretch
	if status.History != nil && len(status.History.Timeline) > 0 {
		recorded, recordedFrom = status.History.Timeline, status.History.Timeline[0].Since.Time
	}
	phases := []v1.Phase{v1.PhaseQueued, v1.PhaseDraining, v1.PhaseDrained}
	for i, since := range []*metav1.Time{&drain.CreationTimestamp, status.StartedAt, status.DrainedAt} {
		if since != nil && since.Time.Before(recordedFrom) {
			stretches = append(stretches, v1.Stretch{Since: *since, Phase: phases[i]})
		}
	}
	spans, unrecorded := []Span{}, len(stretches)
	stretches = append(stretches, recorded...)
	for i, stretch := range stretches {
		until := end
		if i+1 < len(stretches) {
			until = stretches[i+1].Since.Time
		}
		if until.After(stretch.Since.Time) && (stretch.Cause != "" || i < unrecorded) {
			spans = append(spans, Span{From: stretch.Since.UTC(), Until: until.UTC().Truncate(time.Second), Phase: stretch.Phase, Cause: stretch.Cause})
		}
	}
	return spans
}

func (r *Report) addUpCosts() {
	isJob := func(wait v1.WaitTotal) bool { return wait.Cause == v1.Cause(v1.PodFinishing) }
	subjectIf := func(is bool, wait v1.WaitTotal) string {
		if is {
			return wait.String()
		}
		return ""
	}
	r.Causes = r.costs(func(wait v1.WaitTotal) string { return string(wait.Cause) })
	r.Budgets = r.costs(func(wait v1.WaitTotal) string { return subjectIf(wait.Kind == v1.KindBudget, wait) })
	r.Jobs = r.costs(func(wait v1.WaitTotal) string { return subjectIf(isJob(wait), wait) })
	r.Workloads = r.costs(func(wait v1.WaitTotal) string { return subjectIf(wait.Kind != v1.KindBudget && !isJob(wait), wait) })
	r.Namespaces = r.costs(func(wait v1.WaitTotal) string { return wait.Namespace })
}

// costs leaves out the waits for which nameOf is empty.
func (r *Report) costs(nameOf func(v1.WaitTotal) string) []Cost {
	milliseconds, nodes := map[string]int64{}, map[string][]string{}
	for _, node := range r.Nodes {
		for _, wait := range node.Waits {
			if name := nameOf(wait); name != "" {
				milliseconds[name] += wait.Milliseconds
				nodes[name] = append(nodes[name], node.Name)
			}
		}
	}
	costs := []Cost{}
	for name, total := range milliseconds {
		costs = append(costs, Cost{Name: name, Seconds: float64(total) / 1000, Nodes: sets.New(nodes[name]...).Len()})
	}
	slices.SortFunc(costs, func(a, b Cost) int { return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Name, b.Name)) })
	return costs
}
