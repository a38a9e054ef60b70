package forecast

import (
	"math"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// supposed names the request that does not exist, and prefixes its drains. No real name has a space.
const supposed = "supposed request "

// Queue is a copy of the cluster in which some nodes are queued, for the real scheduler to decide on. It stands
// in for their pods itself, so that a caller can say what the PDBs are doing.
type Queue struct {
	// Held is how many of each PDB's pods the started nodes have down. While it is nil, no PDB holds a node back.
	Held map[string]int32

	store   *cluster.Store
	request *v1.DrainRequest
	ledger  admission.Ledger
	// demands has the nodes that have not started.
	demands map[string]admission.Demand
	sizes   map[string]int32
}

// Queued is a node for a Queue.
type Queued struct {
	Node    *cluster.Node
	Outlook v1.Outlook
	Demand  admission.Demand
}

// Queued returns a node's entry for a Queue.
func (f Forecast) Queued(node *cluster.Node, policy precheck.Policy, now time.Time) Queued {
	for pod := range f.Surging {
		policy.Notes = append(slices.Clip(policy.Notes), v1.PodNote{UID: pod, State: v1.PodSurging})
	}
	queued := Queued{Node: node, Outlook: f.Outlook(), Demand: admission.DemandOf(f.Result, policy, now)}
	if queued.Outlook == v1.OutlookHeld {
		// The others go first while it waits for its answer.
		queued.Outlook = v1.OutlookSlow
	}
	return queued
}

// NewQueue queues the nodes under a request with this spec.
func NewQueue(facts *inspect.Facts, spec v1.DrainRequestSpec, nodes []Queued, now time.Time) *Queue {
	q := &Queue{store: facts.Fork(), demands: map[string]admission.Demand{}, sizes: map[string]int32{}, request: &v1.DrainRequest{
		ObjectMeta: metav1.ObjectMeta{Name: supposed, UID: supposed, CreationTimestamp: metav1.NewTime(now)},
		Spec:       spec,
		Status:     v1.DrainRequestStatus{Nodes: int32(len(nodes))},
	}}
	for _, budget := range facts.Snapshot.Budgets() {
		q.sizes[budget.String()] = admission.SizeOf(budget)
	}
	owners := []metav1.OwnerReference{*metav1.NewControllerRef(q.request, v1.GroupVersion.WithKind("DrainRequest"))}
	objects := []runtime.Object{q.request}
	for _, each := range nodes {
		q.demands[supposed+each.Node.Name] = each.Demand
		objects = append(objects, &v1.NodeDrain{
			ObjectMeta: metav1.ObjectMeta{Name: supposed + each.Node.Name, OwnerReferences: owners},
			Spec:       v1.NodeDrainSpec{NodeName: each.Node.Name, NodeUID: each.Node.UID, Request: supposed},
			Status:     v1.NodeDrainStatus{Phase: v1.PhaseQueued, Outlook: each.Outlook, Report: &v1.Report{}},
		})
	}
	q.put(objects...)
	return q
}

// put replaces stored objects with those that have no version. A Store refuses only kinds that it does not hold.
func (q *Queue) put(objects ...runtime.Object) { _ = q.store.Put(objects...) }

// EndOtherDrains skips to when the drains that hold or want a slot now are done.
func (q *Queue) EndOtherDrains() {
	snapshot := q.store.Snapshot()
	q.ledger = admission.Ledger{Turns: admission.LastTurns(snapshot)}
	var ended []runtime.Object
	for _, drain := range snapshot.Drains() {
		if drain.Spec.Request == supposed || drain.Status.Slot == nil && drain.Status.Phase.Finished() {
			continue
		}
		later := *drain
		// A failure stays one, since it may halt a pool.
		later.ResourceVersion, later.Status.Slot = "", nil
		if !drain.Status.Phase.Finished() {
			later.Status.Phase = v1.PhaseCompleted
		}
		ended = append(ended, &later)
	}
	q.put(ended...)
}

// OpenPools skips to when no pool is paused, halted or outside its windows. A maxUnavailable above 0 replaces every pool's.
func (q *Queue) OpenPools(maxUnavailable int32) {
	snapshot := q.store.Snapshot()
	var opened []runtime.Object
	for _, pool := range append(snapshot.Pools(), snapshot.Pools().Default()) {
		open := *pool.DrainPool
		open.ResourceVersion, open.Spec.Paused, open.Spec.Windows = "", false, nil
		if maxUnavailable > 0 {
			open.Spec.MaxUnavailable = new(intstr.FromInt32(maxUnavailable))
		}
		opened = append(opened, &open)
	}
	for _, request := range snapshot.Requests() {
		if len(admission.HaltedBy(snapshot, request)) > 0 {
			acknowledged := *request
			acknowledged.ResourceVersion, acknowledged.Spec.Acknowledged = "", true
			opened = append(opened, &acknowledged)
		}
	}
	q.put(opened...)
}

// Decision is a cycle's result, by node.
type Decision struct {
	// Order lists the nodes that have no slot yet and that only other drains hold back, as they would start.
	Order    []string
	decision admission.Decision
}

// VerdictOn returns a node's verdict.
func (d Decision) VerdictOn(node string) admission.Verdict { return d.decision.Verdicts[supposed+node] }

// Decide runs a scheduling cycle, and grants nothing.
func (q *Queue) Decide(now time.Time) Decision {
	d := Decision{decision: admission.Admit(admission.Input{Snapshot: q.store.Snapshot(), Ledger: q.ledger, Workloads: q, Now: now})}
	for _, drain := range d.decision.Order {
		if node, ours := strings.CutPrefix(drain, supposed); ours {
			d.Order = append(d.Order, node)
		}
	}
	return d
}

// Start takes the slot of a node, which then asks no more of the PDBs than Held says.
func (q *Queue) Start(node *cluster.Node, now time.Time) {
	slot := admission.SlotFor(node, q.store.Snapshot().Pools().Of(node))
	if q.ledger.Slots == nil {
		q.ledger.Slots = map[string]admission.Entry{}
	}
	q.ledger.Slots[supposed+node.Name] = admission.Entry{Node: node.Name, Slot: slot}
	if turn, taken := q.ledger.Turns[slot.Group]; slot.Group != "" && (!taken || turn.Domain != slot.Domain) {
		q.ledger.Turns[slot.Group] = admission.Turn{Domain: slot.Domain, Since: metav1.NewTime(now)}
	}
	delete(q.demands, supposed+node.Name)
}

// Finish ends a node's drain.
func (q *Queue) Finish(node string) {
	delete(q.ledger.Slots, supposed+node)
	_ = q.store.Delete(&v1.NodeDrain{ObjectMeta: metav1.ObjectMeta{Name: supposed + node}}, when.Never) // As for put.
}

// DemandOf implements admission.Workloads.
func (q *Queue) DemandOf(drain *v1.NodeDrain, _ *cluster.Node) admission.Demand {
	return q.demands[drain.Name]
}

// SizeOf implements admission.Workloads.
func (q *Queue) SizeOf(budget string) int32 { return q.sizes[budget] }

// RoomIn implements admission.Workloads.
func (q *Queue) RoomIn(budget string) admission.Room {
	if q.Held == nil {
		return admission.Room{Free: math.MaxInt32}
	}
	return admission.Room{Free: q.sizes[budget] - q.Held[budget], Recovering: q.Held[budget] > 0}
}
