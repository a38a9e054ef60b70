// Package precheck decides what a drain does with each pod of a node, what stands in its way, and what
// would help. It is pure, so a preview, the agent's report and the real drain cannot disagree about the
// same snapshot.
//
// In doubt, a pod is a job. To wait for a service costs time, and check names it. To evict a job loses its work.
//
// A pod's plan has one state, not a list of holds. That state is stored and public, and the first hold is the one to act on. Only
// the timeout's Force and a deadline pass holds, and both set the plan's DeleteAt.
//
// Replicas' last moments are spread later, into their grace, never earlier. So no PDB is passed while its pod could still wait and
// have all of its grace. Each is counted back from the deadline, so the drains of several nodes agree on them without storing an
// order.
package precheck

import (
	"slices"
	"sync"
	"time"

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
	// Moved is what the drain found before it began. Leave it out unless the snapshot has every node's pods.
	Moved []v1.MovedWorkload
	// CordonedAt is zero for a drain that has not started, and ClosedAt for one whose node was not closed ahead of that. maxWait runs
	// from the earlier.
	CordonedAt, ClosedAt time.Time
	// NoticedAt is when the drain first saw its request's completeBy, if it had started by then. Zero stands for CordonedAt.
	NoticedAt time.Time
	// ForceAt is when onTimeout: Force deletes the pods that are still held, or zero.
	ForceAt time.Time
	// Repairs means that the drain takes the node off a revision that has broken it.
	Repairs bool
}

// PolicyOf returns the policy of a stored drain. Until the drain starts, its pool is whichever selects the node.
func PolicyOf(snapshot cluster.Snapshot, node *cluster.Node, drain *v1.NodeDrain) Policy {
	status := drain.Status
	policy := Policy{Pool: snapshot.Pools().OfDrain(drain, node), Request: snapshot.RequestOf(drain), Notes: status.Notes}
	if status.StartedAt != nil {
		policy.CordonedAt, policy.Repairs = status.StartedAt.Time, status.Slot != nil && status.Slot.Repair
	}
	if status.Closing.IsClosed() {
		policy.ClosedAt = status.Closing.Since.Time
	}
	if status.Phase == v1.PhaseDraining && status.DrainedAt == nil && status.Deadline != nil && policy.Pool.Spec.OnTimeout == v1.OnTimeoutForce {
		policy.ForceAt = status.Deadline.Time
	}
	if status.Baseline != nil && status.Baseline.Notice != nil {
		policy.NoticedAt = status.Baseline.Notice.Since.Time
	}
	policy.Moved = status.Baseline.Moved()
	return policy
}

func (p Policy) waitsSince() time.Time { return when.Earliest(p.ClosedAt, p.CordonedAt) }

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
	// OperatorsBudget is the one among them that has no room until its operator acts, or nil.
	OperatorsBudget *cluster.Budget
	// GracePeriodSeconds replaces the pod's own, unless it is nil.
	GracePeriodSeconds *int64
	// DeleteAt is when the pod goes whatever holds it, or zero. Forced means that this time has come.
	DeleteAt time.Time
	Forced   bool
	// OutOfTime means that it is Forced because its node is about to be lost.
	OutOfTime bool
	// Late means that each second which it stays comes off its grace period. Its PDB may still hold it, but no wave or rate limit.
	Late bool
	// GraceIsCut means that GracePeriodSeconds is less than the pod would get if its node were not about to be lost.
	GraceIsCut bool
	// IsDeletedByName means that the request's podActions say Delete for this very pod.
	IsDeletedByName bool
	// Exposed means that the pod is Ready and stays while the host is worked on, so that it counts against its PDB.
	Exposed bool

	// YieldsToForce means that the pod is left to finish, but that unmanaged: Evict in the request would remove it.
	YieldsToForce bool

	// stall is nil unless the pod is a job's that does no work, and would never finish.
	stall *stall
	// lateAt is when the pod becomes Late, or zero.
	lateAt time.Time
}

// GracePeriod is how long the pod gets to stop: its own grace period, unless the plan overrides it.
func (p Plan) GracePeriod() time.Duration {
	if p.GracePeriodSeconds != nil {
		return time.Duration(*p.GracePeriodSeconds) * time.Second
	}
	return p.Pod.GracePeriod
}

// Is reports whether the pod is of a kind.
func (p Plan) Is(kind v1.PodKind) bool {
	return slices.ContainsFunc(p.Answers, func(answer Answer) bool { return answer.Kind == kind })
}

// IsService reports whether the pod is one of a number that its controller keeps running, on any node.
func (p Plan) IsService() bool {
	return !p.Is(v1.KindJob) && !p.Pod.OfDaemonSet() && !p.Pod.BoundToNode && !p.Pod.Disposable
}

// AdvisingBudget returns the pod's PDB if that has advice of its own, or nil. To evict such a pod would not work.
func (p Plan) AdvisingBudget() *cluster.Budget {
	if i := slices.IndexFunc(p.Budgets, func(budget *cluster.Budget) bool { return budget.Advice != "" }); i >= 0 {
		return p.Budgets[i]
	}
	return nil
}

// Answer is the action for one of a pod's kinds.
type Answer struct {
	Kind   v1.PodKind
	Action v1.Action
	// OutranksPool means that the request, a rule or the pod's annotation gave the action, so the pool's actions cannot change it.
	OutranksPool bool
}

// Check plans the drain of a node.
func Check(snapshot cluster.Snapshot, node *cluster.Node, policy Policy, now time.Time) Result {
	c := newChecker(snapshot, node, policy, now)
	pods := snapshot.PodsOn(node.Name)
	result := Result{Pods: slices.Grow([]Plan(nil), len(pods))}
	for _, pod := range pods {
		result.Pods = append(result.Pods, c.plan(pod))
	}
	c.keepBoundPods(result.Pods)
	c.meetDeadline(result.Pods)
	c.holdLaterWaves(result.Pods)
	var pastBudgets []v1.Finding
	result.AwaitedBudgets, pastBudgets = c.budgetsOfExposed(result.Pods)
	result.Findings = c.findings(result.Pods, pastBudgets)
	c.forceAtTimeout(&result)
	result.ChangesAt = c.changesAt
	if lost := c.request.Spec.CompleteBy; lost != nil {
		result.CompleteBy = lost.Time
	}
	return result
}

// checker holds one Check's inputs, and what it has worked out for more than one pod.
type checker struct {
	snapshot cluster.Snapshot
	node     *cluster.Node
	policy   Policy
	request  *v1.DrainRequest
	now      time.Time

	selected func(*cluster.Pod) bool
	// emptiesNode is seemsToEmptyNode, asked at most once.
	emptiesNode func() bool
	webhooks    []cluster.Webhook
	notes       map[types.UID]v1.PodNote
	flaws       map[*cluster.Budget]*v1.Finding
	// groups are by the UID of their PDB or workload. The map is nil without a completeBy.
	groups map[types.UID]*group
	// changesAt is the first time still to come that hasPassed was asked about.
	changesAt time.Time
}

// hasPassed reports whether a time has come. If not, the result changes then.
func (c *checker) hasPassed(at time.Time) bool {
	if c.now.Before(at) {
		c.changesAt = when.Earliest(c.changesAt, at)
		return false
	}
	return true
}

func newChecker(snapshot cluster.Snapshot, node *cluster.Node, policy Policy, now time.Time) *checker {
	c := &checker{
		snapshot: snapshot, node: node, policy: policy, request: policy.Request, now: now,
		selected: snapshot.SelectionOf(policy.Request),
		webhooks: snapshot.Webhooks(),
		notes:    map[types.UID]v1.PodNote{},
		flaws:    map[*cluster.Budget]*v1.Finding{},
	}
	if c.request == nil {
		c.request = &v1.DrainRequest{}
	}
	if c.request.Outside() != nil {
		c.policy.ForceAt, c.emptiesNode = when.Never, sync.OnceValue(c.seemsToEmptyNode)
	}
	for _, note := range policy.Notes {
		if note.Action == "" {
			c.notes[note.UID] = note
		}
	}
	return c
}

func (c *checker) plan(pod *cluster.Pod) Plan {
	switch {
	case pod.Finished():
		return Plan{Pod: pod, Action: v1.ActionSkip, State: v1.PodFinished}
	case pod.Static:
		return Plan{Pod: pod, Action: v1.ActionSkip, State: v1.PodResident}
	case c.request.Outside() != nil:
		return c.planOutside(pod, c.request.Outside())
	case pod.HookOf() != "":
		return c.planHook(pod)
	}
	rule := c.policy.Pool.RuleFor(pod, c.snapshot.NamespaceLabels(pod.Namespace))
	plan := Plan{Pod: pod, Budgets: c.budgetsFor(pod), Wave: c.waveOf(pod, rule), GracePeriodSeconds: c.gracePeriodOf(pod)}
	plan.OperatorsBudget = c.operatorsBudget(plan)
	isJob := c.isJob(pod, rule)
	if isJob {
		plan.stall = c.stallOf(plan)
	}
	plan.Answers = c.answers(plan, c.kindsOf(plan, isJob), rule)
	plan.Action = c.actionFor(pod, plan.Answers)
	limit := c.waitLimit(plan, rule)
	if !limit.IsZero() && !c.policy.waitsSince().IsZero() && c.hasPassed(limit) {
		plan.Action = v1.ActionEvict
	}
	if plan.Action == v1.ActionAsk && c.isTooLateToAsk(plan) {
		plan.Action = plan.unanswered()
	}
	if plan.Action == v1.ActionEvict && (c.request.Spec.DisableEviction || c.blocksItsRepair(plan)) {
		plan.Action = v1.ActionDelete
	}
	plan.IsDeletedByName = c.request.Spec.PodActions[pod.UID] == v1.ActionDelete
	plan.Exposed = c.isExposed(plan)
	plan.State, plan.Detail = c.stateOf(plan)
	if plan.State == v1.PodFinishing {
		plan.Until = when.Earliest(c.snapshot.DeadlineOf(pod), limit)
		plan.YieldsToForce = isJob && c.isStray(pod, rule) && c.request.Spec.PodActions[pod.UID] == ""
		if !isJob {
			plan.Until = when.Earliest(plan.Until, c.protectionOf(pod, false).expiry)
		}
	}
	return plan
}

// planHook never evicts a hook's pod. That of another node's drain is waited for, but decides nothing about a drain's start.
func (c *checker) planHook(pod *cluster.Pod) Plan {
	if pod.HookOf() == c.node.Name || c.policy.CordonedAt.IsZero() {
		return Plan{Pod: pod, Action: v1.ActionSkip, State: v1.PodResident}
	}
	plan := Plan{Pod: pod, Answers: []Answer{{Kind: v1.KindJob, Action: v1.ActionWait}}, Action: v1.ActionWait, Until: c.snapshot.DeadlineOf(pod)}
	plan.State, plan.Detail = c.stateOf(plan)
	return plan
}

// confirmationDelay is how long after its grace period a working kubelet may take to report a pod as stopped.
const confirmationDelay = 30 * time.Second

// isUnconfirmed gives a kubelet that still reports, though not as Ready, the time to stop a pod.
func (c *checker) isUnconfirmed(pod *cluster.Pod) bool {
	return c.node.Unreachable || !c.node.Ready && c.hasPassed(pod.StopBy.Add(confirmationDelay))
}

func (c *checker) isGivenUp(pod *cluster.Pod) bool {
	seconds := c.request.Spec.SkipWaitForDeleteSeconds
	return seconds > 0 && c.hasPassed(pod.StopBy.Add(time.Duration(seconds)*time.Second))
}

func (c *checker) stateOf(plan Plan) (state v1.PodState, detail string) {
	pod := plan.Pod
	note := c.notes[pod.UID]
	switch {
	case plan.Action == v1.ActionSkip && pod.OfDaemonSet():
		return v1.PodResident, ""
	case plan.Action == v1.ActionSkip, pod.Terminating && c.isGivenUp(pod):
		return v1.PodSkipped, ""
	case pod.Terminating && c.isUnconfirmed(pod):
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
