// Package precheck decides what a drain does with each pod of a node, what stands in its way, and what
// would help. It is pure, so a preview, the agent's report and the real drain cannot disagree about the
// same view.
package precheck

import (
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Policy is everything besides the cluster that decides a pod's fate. Only Pool is required.
type Policy struct {
	Pool *cluster.Pool
	// Request may be one that does not exist yet.
	Request *v1.DrainRequest
	// Notes replace the state of pods that could otherwise be removed.
	Notes []v1.PodNote
	// Moved is what the drain found before it began. Give it only with a view of every node's pods.
	Moved []v1.MovedWorkload
}

// Plan is what happens to one pod.
type Plan struct {
	Pod *cluster.Pod
	// Answers holds each kind that the pod is of, with the action for that kind.
	Answers []Answer
	Action  v1.Action
	Wave    int32
	State   v1.PodState
	// Detail says more about the state, where there is more to say.
	Detail string
	// Until is when a pod that is left to finish will be stopped or evicted at the latest, or zero.
	Until time.Time
	// Budgets are those that the pod's eviction has to pass.
	Budgets []*cluster.Budget
}

// Answer is the action for one of a pod's kinds.
type Answer struct {
	Kind   v1.PodKind
	Action v1.Action
}

// Check plans the drain of a node.
func Check(view cluster.Snapshot, node *cluster.Node, policy Policy, now time.Time) Result {
	c := newChecker(view, node, policy, now)
	var result Result
	for _, pod := range view.PodsOn(node.Name) {
		result.Pods = append(result.Pods, c.plan(pod))
		result.ChangesAt = when.Earliest(result.ChangesAt, protectionOf(pod, now).expiry)
	}
	holdLaterWaves(result.Pods)
	result.Findings = c.findings(result.Pods)
	return result
}

// checker holds one Check's inputs, and what it has worked out for more than one pod.
type checker struct {
	view    cluster.Snapshot
	node    *cluster.Node
	policy  Policy
	request *v1.DrainRequest
	now     time.Time

	selected func(*cluster.Pod) bool
	webhooks []cluster.Webhook
	notes    map[types.UID]v1.PodNote
	flaws    map[*cluster.Budget]*v1.Finding
}

func newChecker(view cluster.Snapshot, node *cluster.Node, policy Policy, now time.Time) *checker {
	c := &checker{
		view: view, node: node, policy: policy, request: policy.Request, now: now,
		webhooks: view.Webhooks(),
		notes:    map[types.UID]v1.PodNote{},
		flaws:    map[*cluster.Budget]*v1.Finding{},
	}
	if c.request == nil {
		c.request = &v1.DrainRequest{}
	}
	selector := cluster.Compile(c.request.Spec.PodSelector)
	c.selected = func(pod *cluster.Pod) bool { return selector.Matches(labels.Set(pod.Labels)) }
	for _, note := range policy.Notes {
		c.notes[note.UID] = note
	}
	return c
}

func (c *checker) plan(pod *cluster.Pod) Plan {
	switch {
	case pod.Finished():
		return Plan{Pod: pod, Action: v1.ActionSkip, State: v1.PodFinished}
	case pod.Static:
		return Plan{Pod: pod, Action: v1.ActionSkip, State: v1.PodResident}
	}
	rule := c.policy.Pool.RuleFor(pod, c.view.NamespaceLabels(pod.Namespace))
	plan := Plan{Pod: pod, Budgets: c.budgetsFor(pod), Wave: c.waveOf(pod, rule)}
	plan.Answers = c.answers(pod, c.kindsOf(pod, plan.Budgets), rule)
	plan.Action = c.actionFor(pod, plan.Answers)
	if plan.Action == v1.ActionEvict && c.request.Spec.DisableEviction {
		plan.Action = v1.ActionDelete
	}
	plan.State, plan.Detail = c.stateOf(plan)
	if plan.State == v1.PodFinishing {
		plan.Until = c.view.DeadlineOf(pod)
		if !pod.RunsToCompletion {
			plan.Until = when.Earliest(plan.Until, protectionOf(pod, c.now).expiry)
		}
	}
	return plan
}

func (c *checker) stateOf(plan Plan) (state v1.PodState, detail string) {
	pod := plan.Pod
	note := c.notes[pod.UID]
	switch {
	case plan.Action == v1.ActionSkip && pod.OfDaemonSet():
		return v1.PodResident, ""
	case plan.Action == v1.ActionSkip:
		return v1.PodSkipped, ""
	case pod.Terminating && c.node.Unreachable:
		return v1.PodUnconfirmed, ""
	case pod.Terminating:
		return v1.PodShuttingDown, ""
	case plan.Action == v1.ActionWait:
		return v1.PodFinishing, ""
	case plan.Action == v1.ActionAsk:
		return v1.PodNeedsDecision, ""
	case note.State != "":
		return note.State, note.Message
	case plan.Action == v1.ActionEvict && isClosed(plan.Budgets):
		return v1.PodWaitsForBudget, note.Message
	default:
		return v1.PodNext, ""
	}
}
