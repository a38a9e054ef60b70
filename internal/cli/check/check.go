// Package check foresees a drain: what would stop it, what it would put at risk, and in which order its
// nodes would go. It is pure, and asks precheck and schedule, as the coordinator does.
package check

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/cli/forecast"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Check judges the chosen nodes as drained together, under a request that need not exist.
func Check(facts *inspect.Facts, request *v1.DrainRequest, now time.Time) Report {
	a := newChecker(facts, request, now, false)
	a.assess(a.targets)
	return a.report()
}

// CheckEach judges each of the chosen nodes on its own, as in an upgrade that returns one node before it
// takes the next.
func CheckEach(facts *inspect.Facts, request *v1.DrainRequest, now time.Time) Report {
	return newChecker(facts, request, now, true).reportEach()
}

func (a *checker) reportEach() Report {
	for alone := range slices.Chunk(a.targets, 1) {
		a.assess(alone)
	}
	return a.report()
}

// target is a chosen node, with its pre-check.
type target struct {
	*cluster.Node
	pool *cluster.Pool
	forecast.Forecast
}

type checker struct {
	*inspect.Facts
	request *v1.DrainRequest
	now     time.Time
	// invocation is the roll that is being checked, or empty.
	invocation string

	targets    []target
	forecaster *forecast.Forecaster
	// surgeable caches, by node, the pods that turning surge on would help.
	surgeable map[string]sets.Set[string]
	// ready caches each workload's number of Ready pods, and closed why each budget has no room.
	ready  map[types.UID]int
	closed map[*cluster.Budget]string
	// webhooks holds the fail-closed webhooks that each Ready pod serves.
	webhooks map[types.UID][]*webhook

	unplaced unplaced

	findings []v1.Finding
	nodesOf  map[cause]sets.Set[string]
}

// cause is what findings are merged by.
type cause struct {
	reason  v1.FindingReason
	subject string
}

func newChecker(facts *inspect.Facts, request *v1.DrainRequest, now time.Time, eachAlone bool) *checker {
	a := &checker{
		Facts: facts, request: request, now: now,
		forecaster: forecast.New(facts, now), surgeable: map[string]sets.Set[string]{},
		ready: map[types.UID]int{}, closed: map[*cluster.Budget]string{}, webhooks: failClosedWebhooks(facts.Snapshot),
		nodesOf: map[cause]sets.Set[string]{},
	}
	a.forecaster.EachAlone = eachAlone
	pools := facts.Snapshot.Pools()
	for _, chosen := range facts.Nodes {
		node := facts.Snapshot.Node(chosen.Name)
		pool := pools.Of(node)
		result := a.forecaster.Check(node, precheck.Policy{Pool: pool, Request: request})
		a.targets = append(a.targets, target{Node: node, pool: pool, Forecast: result})
		for _, finding := range result.Findings {
			a.record(finding, node.Name)
		}
	}
	return a
}

func (a *checker) record(finding v1.Finding, node string) {
	key := cause{finding.Reason, finding.Subject}
	if a.nodesOf[key] == nil {
		a.nodesOf[key] = sets.New[string]()
	}
	a.nodesOf[key].Insert(node)
	a.findings = append(a.findings, finding)
}

func (a *checker) report() Report {
	// Empty lists are [] in JSON, so that a script can loop over them.
	report := Report{Installed: a.Installed, Findings: []Finding{}, Gaps: append([]inspect.Gap{}, a.gaps()...), Order: []Stage{}}
	if !a.Lacks("nodes") {
		report.Order = append(report.Order, a.queue()...)
	}
	report.Verdict = verdictOf(a.findings, report.Gaps)
	for _, merged := range findings.Merge(a.findings) {
		slices.Sort(merged.Pods)
		finding := Finding{Finding: merged, Nodes: sets.List(a.nodesOf[cause{merged.Reason, merged.Subject}])}
		if finding.Reason == v1.FindingNeedsDecision {
			a.offerAnswer(&finding)
		}
		a.offerSurge(&finding)
		report.Findings = append(report.Findings, finding)
	}
	for _, each := range a.targets {
		report.Nodes = append(report.Nodes, a.planOf(each, report.Gaps))
	}
	return report
}

func (a *checker) planOf(t target, gaps []inspect.Gap) Node {
	node := Node{Name: t.Name, Pool: t.pool.Name, Domain: t.pool.DomainOf(t.Node), Verdict: verdictOf(t.Findings, gaps), Pods: []Pod{}}
	for _, plan := range t.Pods {
		pod := Pod{Name: plan.Pod.String(), Action: plan.Action, State: plan.State}
		for _, answer := range plan.Answers {
			pod.Kinds = append(pod.Kinds, answer.Kind)
		}
		node.Pods = append(node.Pods, pod)
	}
	return node
}
