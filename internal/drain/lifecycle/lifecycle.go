// Package lifecycle works out the next status of each drain of one node, and what has to happen on the
// node and to its pods. It is pure, and takes one small step per phase:
//
//	Queued -> Draining -> Drained -> Returning -> Completed
//
// Any of the first four can become Cancelled, and Draining can become Failed. When a pod lands on a
// drained node, its drain goes back to Draining, or to Queued if it has given up its slot. A Retire
// stays in Draining without a slot while it only waits for jobs.
//
// Start at PlanNode, and then planDrain in step.go. Each phase has a file of its name, which begins with its list of steps.
// A pool's hooks are among those, and a failed one's retry is the only way back from Failed. tasks.go follows the work on a
// host, outside.go follows another program's drain, and confirm.go says what a plan has to read afresh.
//
// A plan is carried out Node first, then statuses, then evictions. Every step can be worked out again
// from a Node that has been written and a status that has not, so a crash in between loses nothing. Only
// the withdrawal of a drain's Drained condition goes before the Node: see cordon.go.
//
// A mode-Drain NodeDrain stays Drained after its slot is freed, until someone uncordons the node. Only a live drain can withdraw
// Drained when a pod lands. It then queues again, since no pod is removed without a slot.
//
// spec.acknowledged is cleared before a new failure is recorded. That is how one boolean covers only the failures so far. A GitOps
// tool that keeps setting it acknowledges every failure.
package lifecycle

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/policies"
	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Input is all that one node's plan depends on.
type Input struct {
	Snapshot cluster.Snapshot
	// NodeName may be that of a node which is gone.
	NodeName string
	// Verdicts is the scheduler's last word on each queued drain.
	Verdicts map[string]admission.Verdict
	// Attempts says how each drain's last effects went.
	Attempts map[string]Attempt
	// Leaving maps each pod that another node's drain is about to remove to that node.
	Leaving map[types.UID]string
	// Removed has those of them whose eviction has been accepted.
	Removed sets.Set[types.UID]
	// Evicted are the pods that other programs have evicted from the node since its drain last took note, as they were before that.
	Evicted []*cluster.Pod
	// Handshake is the pair of annotations to answer. The zero one is nodedrain's own.
	Handshake nodestate.Handshake
	Leader    Leader
	Now       time.Time
}

// Attempt is how a drain's last effects went.
type Attempt struct {
	// Err is a real error, as opposed to a refusal that is part of waiting.
	Err error
	// HookErr is why a hook's Job could not be created.
	HookErr error
	Denials []v1.PodNote
	// Throttled is how long the drain has had to wait for the eviction rate limit in all, its present wait included.
	Throttled time.Duration
	// RoomTriedAt is when a step's Room was last Tried.
	RoomTriedAt time.Time
	// RefusedSurges has, by Deployment, the last surge that the API server would not take.
	RefusedSurges map[types.UID]v1.FailedSurge
}

// Leader is the coordinator that is planning.
type Leader struct {
	// Pod is zero for one that runs outside the cluster.
	Pod   types.NamespacedName
	Since time.Time
}

// Plan is what to do about one node.
type Plan struct {
	// Confirm is what has to be read from the API server before anything else is done.
	Confirm Confirm
	// Unsurge are the surged pods that no drain wants so any more. They are dealt with before the Node.
	Unsurge []Unsurge
	// Node is nil if the node is gone.
	Node *nodestate.State
	// Steps has one step for each drain.
	Steps []Step
	// Requests are to be created, for the node's desired annotation, its pool's triggers and other programs' drains.
	Requests []*v1.DrainRequest
	// Events follow from the write to the Node.
	Events []events.Event
	// RequeueAt is when time alone will change the plan, or zero.
	RequeueAt time.Time
}

// Step is what to do about one drain.
type Step struct {
	// Drain is the drain as it is, and Next is as it should be.
	Drain, Next *v1.NodeDrain
	// Withdrawn is Drain without its claim to be drained, or nil. It is written before the Node, which may lose its cordon.
	Withdrawn *v1.NodeDrain
	// Request is nil if it is gone.
	Request *v1.DrainRequest
	// Check is the node's pre-check under this drain, where the phase calls for one.
	Check precheck.Result
	// Evict lets the drain remove pods. With Outside, another program removes them, and the drain only prepares for that.
	Evict, Outside bool
	// Evicted are those of the Input's that the drain has taken note of.
	Evicted []*cluster.Pod
	// Members are the pods of stopped gangs, which a queued drain evicts from its closed node.
	Members []precheck.Plan
	// Teams is what DrainPolicies say, while the drain waits for them.
	Teams policies.Stance
	// Surge are the pods whose replacements are to be started now.
	Surge []surge.Start
	// Room says which placeholders the drain is to have. It has none unless it may evict.
	Room room.Outcome
	// StartHook is the run whose Job is to be created, and StopHook the Job to delete. Either may be nil.
	StartHook *v1.HookRun
	StopHook  *cluster.Job
	// Awake is whether someone should be watching this drain.
	Awake bool
	// KeepFinalizer is false once deleting the drain would leave nothing to restore.
	KeepFinalizer bool
	// Unacknowledge asks to clear the request's acknowledgement, as the drain is about to fail.
	Unacknowledge bool
	// Events follow from the write of Next.
	Events []events.Event

	// resolved is the view of Next.
	resolved model.Drain
	// hold is the drain's need for the cordon, and taint its need for the retiring taint, or nil.
	hold, taint *nodestate.Hold
	// tookSlot means that its slot is not one that the ledger has granted.
	tookSlot bool
	// softTaint and closed are its needs for the soft taint, and for the one that closes the node ahead.
	softTaint, closed bool
	// surged are the surged pods that are to stay so.
	surged sets.Set[types.UID]
}

// PlanNode plans one reconcile over a node.
func PlanNode(in Input) Plan {
	n := newNodePlanner(in)
	if n.node != nil {
		n.signals.UpdateMarks()
	}
	for _, drain := range n.drains() {
		n.planDrain(drain)
	}
	if n.node != nil {
		n.answerAnnotation()
		n.answerSignals()
		n.observeOutside()
		n.plan.Node = n.nodeState()
		n.plan.Unsurge = n.unsurge()
	}
	n.plan.Confirm = n.confirmations()
	return n.plan
}

// nodePlanner is one Plan in the making.
type nodePlanner struct {
	Input
	// node is whichever has the name now, or nil.
	node    *cluster.Node
	marks   nodestate.Marks
	desired nodestate.Desired
	signals triggers.Tracker
	pools   cluster.Pools
	// evicting is the drain that has been let remove pods. One at a time is.
	evicting string
	// forgetRevision takes a revision annotation away that is not to be believed.
	forgetRevision bool
	// reachedRevision is one that a hook has applied, for the Node's annotation.
	reachedRevision string
	plan            Plan
}

func newNodePlanner(in Input) *nodePlanner {
	in.Handshake = cmp.Or(in.Handshake, nodestate.OwnHandshake)
	n := &nodePlanner{Input: in, node: in.Snapshot.Node(in.NodeName), pools: in.Snapshot.Pools()}
	if n.node != nil {
		n.marks, n.desired = nodestate.MarksOf(n.node), n.Handshake.DesiredOf(n.node)
		judge := triggers.Judge{Snapshot: in.Snapshot, Now: in.Now, WatchingSince: in.Leader.Since}
		n.signals = triggers.Tracker{Judge: judge, Node: n.node, Marks: &n.marks}
	}
	return n
}

// drains returns the node's drains in the order in which they are planned. The first that wants to is the one that evicts,
// so the drain with the nearest completeBy takes the node over.
func (n *nodePlanner) drains() []*v1.NodeDrain {
	drains := n.Snapshot.DrainsOn(n.NodeName)
	slices.SortStableFunc(drains, func(a, b *v1.NodeDrain) int {
		sooner := when.Compare(model.Resolve(n.Snapshot, a).LostAt(), model.Resolve(n.Snapshot, b).LostAt())
		return cmp.Or(sooner, rankOf(a)-rankOf(b), a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
	})
	return drains
}

func (n *nodePlanner) answerSignals() {
	var planned []*v1.NodeDrain
	for _, step := range n.plan.Steps {
		planned = append(planned, step.Next)
	}
	n.plan.Requests = append(n.plan.Requests, n.signals.Requests(planned)...)
	n.requeueAt(n.signals.RequeueAt)
}

func (n *nodePlanner) requeueAt(at time.Time) {
	if at.After(n.Now) {
		n.plan.RequeueAt = when.Earliest(n.plan.RequeueAt, at)
	}
}

// timestamp is now as a status stores it. Keeping the fraction would make each status differ from its own
// stored copy.
func (n *nodePlanner) timestamp() metav1.Time { return metav1.NewTime(n.Now.Truncate(time.Second)) }

// rankOf orders a node's drains by how much each has to do with the node right now.
func rankOf(drain *v1.NodeDrain) int {
	switch status := drain.Status; {
	case model.IsOutside(drain):
		// It has to see whether one of our own starts.
		return 5
	case status.Phase == v1.PhaseDraining && status.Slot != nil:
		return 0
	case status.Slot != nil:
		return 1
	case status.Phase.Finished():
		return 4
	case status.Phase == v1.PhaseQueued || status.Phase == "":
		return 2
	default:
		return 3
	}
}
