// Package check foresees a drain: what would stop it, what it would put at risk, and in which order its
// nodes would go. It is pure, and asks precheck and admission, as the coordinator does.
package check

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/cli/forecast"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Check judges the chosen nodes as drained together, under a request that need not exist.
func Check(facts *inspect.Facts, request *v1.DrainRequest, now time.Time) Report {
	c := newChecker(facts, request, now)
	c.add(c.forecaster.CheckChosen(request))
	c.assess(c.targets)
	// A node that is being retired gets no upgrade.
	if request.Spec.Mode != v1.ModeRetire {
		c.assessUpgrade()
	}
	return c.report()
}

// Each judges each of the chosen nodes on its own, as in an upgrade that returns one node before it
// takes the next.
func Each(facts *inspect.Facts, request *v1.DrainRequest, now time.Time) Report {
	c := newChecker(facts, request, now)
	c.assessEach()
	c.assessUpgrade()
	return c.rollReport()
}

// Roll is Each for roll --exec. Its suggestions add answers to invocation, which is what follows the plugin's name.
func Roll(facts *inspect.Facts, request *v1.DrainRequest, now time.Time, invocation string) Report {
	c := newChecker(facts, request, now)
	c.invocation = invocation
	c.assessEach()
	return c.rollReport()
}

func (c *checker) assessEach() {
	c.forecaster.EachAlone = !c.request.Spec.Together
	c.add(c.forecaster.CheckChosen(c.request))
	if c.request.Spec.Together {
		c.assess(c.targets)
		return
	}
	for alone := range slices.Chunk(c.targets, 1) {
		c.assess(alone)
	}
}

func (c *checker) rollReport() Report {
	report := c.report()
	report.Rollouts = c.rollouts()
	return report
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
	// revision is what the nodes are to get, or empty.
	revision string
	risks    []func(*nodeCheck)
	// place says where the pods that leave together are.
	place string

	targets    []target
	forecaster *forecast.Forecaster
	// surgeable caches, by node, the pods that turning surge on would help.
	surgeable map[string]sets.Set[string]
	// ready caches readySiblingsOf, by the pod's controller.
	ready map[types.UID]int
	// webhooks holds the fail-closed webhooks that each Ready pod serves.
	webhooks map[types.UID][]*webhook

	// unjudged has the workloads that could not be placed for certain, by the reason.
	unjudged map[string][]string
	// needsAutoscaler means that an autoscaler would make a blocker a risk.
	needsAutoscaler bool
	missing         *room.Missing

	findings []v1.Finding
	nodesOf  map[cause][]string
}

// cause is what findings are merged by.
type cause struct {
	reason  v1.FindingReason
	subject string
}

func newChecker(facts *inspect.Facts, request *v1.DrainRequest, now time.Time) *checker {
	return &checker{
		Facts: facts, request: request, now: now, risks: risks, place: "here",
		forecaster: forecast.New(facts, now), surgeable: map[string]sets.Set[string]{},
		ready: map[types.UID]int{}, webhooks: failClosedWebhooks(facts.Snapshot),
		nodesOf: map[cause][]string{}, unjudged: map[string][]string{},
	}
}

// add takes a forecast for each of the chosen nodes.
func (c *checker) add(forecasts []forecast.Forecast) {
	pools := c.Snapshot.Pools()
	for i, result := range forecasts {
		node := c.Snapshot.Node(c.Nodes[i].Name)
		c.targets = append(c.targets, target{Node: node, pool: pools.Of(node), Forecast: result})
		for _, finding := range result.Findings {
			c.record(finding, node.Name)
		}
	}
}

// readySiblingsOf counts the Ready pods of a pod's workload.
func (c *checker) readySiblingsOf(pod *cluster.Pod) int {
	ready, counted := c.ready[pod.Owner.UID]
	if !counted {
		ready = int(cluster.CountServing(c.Snapshot.PodsOf(c.Snapshot.WorkloadOf(pod).UID)))
		c.ready[pod.Owner.UID] = ready
	}
	return ready
}

func (c *checker) record(finding v1.Finding, node string) {
	key := cause{finding.Reason, finding.Subject}
	c.nodesOf[key] = append(c.nodesOf[key], node)
	c.findings = append(c.findings, finding)
}

func (c *checker) report() Report {
	// Empty lists are [] in JSON, so that a script can loop over them.
	report := Report{Installed: c.Installed, Room: c.missing, Findings: []Finding{},
		Gaps: append([]inspect.Gap{}, slices.Concat(c.Gaps, c.placementGaps())...), Order: []Stage{}}
	if !c.Lacks("nodes") {
		report.Order = append(report.Order, c.queue()...)
		report.Triggers = c.triggers()
	}
	report.Verdict = verdictOf(c.findings, report.Gaps)
	for _, finding := range c.merged() {
		if finding.Reason == v1.FindingNeedsDecision {
			c.offerAnswer(&finding)
		}
		c.offerSurge(&finding)
		report.Findings = append(report.Findings, finding)
	}
	for _, each := range c.targets {
		report.Nodes = append(report.Nodes, c.planOf(each, report.Gaps))
	}
	return report
}

func (c *checker) merged() (all []Finding) {
	for _, finding := range findings.Merge(c.findings) {
		slices.Sort(finding.Pods)
		all = append(all, Finding{Finding: finding, Nodes: sets.List(sets.New(c.nodesOf[cause{finding.Reason, finding.Subject}]...))})
	}
	return all
}

func (c *checker) planOf(t target, gaps []inspect.Gap) Node {
	node := Node{Name: t.Name, Pool: t.pool.Name, Domain: t.pool.DomainOf(t.Node), Verdict: verdictOf(t.Findings, gaps), Pods: []Pod{}}
	for _, plan := range t.Pods {
		pod := Pod{Name: plan.Pod.String(), Action: plan.Action, State: plan.State, LocalVolumes: localVolumesOf(plan.Pod)}
		for _, answer := range plan.Answers {
			pod.Kinds = append(pod.Kinds, answer.Kind)
		}
		node.Pods = append(node.Pods, pod)
	}
	return node
}
