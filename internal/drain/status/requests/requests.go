// Package requests works out a DrainRequest's next status and NodeDrains. It is pure.
package requests

import (
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Plan is what to do about one request.
type Plan struct {
	Status v1.DrainRequestStatus
	// Finalizer is whether the request should carry ours. It is added before anything else is done, and
	// removed after everything else.
	Finalizer bool
	// Create is the next few NodeDrains.
	Create []*v1.NodeDrain
	// Unacknowledge asks for nothing but to clear spec.acknowledged, as the request is about to fail.
	Unacknowledge bool
	// Prune asks to delete the request.
	Prune bool
	// RequeueAt is when time alone will change the plan, or zero.
	RequeueAt time.Time
}

// Next plans one reconcile over a request. trouble is an error that has kept reconciles from being carried out
// for a long time, or nil.
func Next(snapshot cluster.Snapshot, request *v1.DrainRequest, trouble error, now time.Time) Plan {
	plan := Plan{Status: *request.Status.DeepCopy()}
	status := &plan.Status
	status.ObservedGeneration = request.Generation
	drains := snapshot.DrainsOf(request)
	stamp := metav1.NewTime(now.Truncate(time.Second))

	plan.reopen(snapshot, request, drains)
	switch {
	case status.Phase == "":
		plan.resolve(snapshot, request)
	case status.Phase.Finished():
	case isCancelled(request):
		status.Targets = nil
	default:
		plan.create(request, drains)
	}
	if status.Nodes > 0 {
		summarize(status, request, drains)
	}
	if status.Phase.Finished() && status.FinishedAt == nil {
		status.FinishedAt = &stamp
	}
	var overdue string
	overdue, plan.RequeueAt = overdueJobs(snapshot, request, drains, now)
	setConditions(status, request, drains, trouble, overdue, stamp)

	// A pool is halted only for as long as the request exists, and a hook may yet fail after the request has finished.
	plan.Finalizer = !status.Phase.Finished() || request.DeletionTimestamp != nil && len(admission.HaltedBy(snapshot, request)) > 0 ||
		slices.ContainsFunc(drains, func(drain *v1.NodeDrain) bool { return drain.Status.ActiveHook() != nil })
	plan.Unacknowledge = request.Status.Phase == "" && status.Phase == v1.RequestFailed && request.Spec.Acknowledged
	return plan
}

func isCancelled(request *v1.DrainRequest) bool {
	return request.Spec.Cancel || request.DeletionTimestamp != nil
}

// create asks for the NodeDrains that the snapshot lacks, and forgets the targets once it has them all.
func (p *Plan) create(request *v1.DrainRequest, drains []*v1.NodeDrain) {
	created := sets.New[types.UID]()
	for _, drain := range drains {
		created.Insert(drain.Spec.NodeUID)
	}
	for _, target := range p.Status.Targets {
		if !created.Has(target.UID) && len(p.Create) < admission.CreateBatch {
			p.Create = append(p.Create, newDrain(request, target, p.Status.Nodes))
		}
	}
	if len(p.Create) == 0 {
		p.Status.Targets = nil
	}
}

// newDrain takes how many nodes the request has had so far, the target included.
func newDrain(request *v1.DrainRequest, target v1.Target, nodes int32) *v1.NodeDrain {
	keys := []string{string(request.UID), string(target.UID)}
	if target.Late {
		// A node whose NodeDrain was deleted joins again. Under the old name, the new drain would take the
		// old one's hold and slot for its own, and with them its deadline.
		keys = append(keys, strconv.Itoa(int(nodes)))
	}
	owner := metav1.NewControllerRef(request, v1.GroupVersion.WithKind("DrainRequest"))
	// Blocking its owner's deletion would take a right to the request's finalizers on some clusters.
	owner.BlockOwnerDeletion = nil
	labels := map[string]string{v1.RequestLabel: string(request.UID)}
	for _, key := range []string{v1.SourceLabel, v1.TriggerLabel} {
		if value := request.Labels[key]; value != "" {
			labels[key] = value
		}
	}
	return &v1.NodeDrain{
		ObjectMeta: metav1.ObjectMeta{
			Name:            names.Derive(target.Name, keys...),
			Labels:          labels,
			Finalizers:      []string{v1.Finalizer},
			OwnerReferences: []metav1.OwnerReference{*owner},
		},
		Spec: v1.NodeDrainSpec{NodeName: target.Name, NodeUID: target.UID, Request: request.Name, Mode: request.Spec.Mode, Late: target.Late},
	}
}

// PruneAfter lets a request that nodedrain created go, that long after the last of its drains has ended. It stays while it halts a pool,
// taints late joiners, or has a drain that is still needed.
func (p *Plan) PruneAfter(keep time.Duration, snapshot cluster.Snapshot, request *v1.DrainRequest, now time.Time) {
	if p.Status.FinishedAt == nil || TakesJoiners(request) || model.SourceOf(request) == model.FromManifest || request.DeletionTimestamp != nil {
		return
	}
	// A Drain's request ends when its nodes are empty, and each drain only when its node returns, which may be weeks later.
	ended, drains := p.Status.FinishedAt, snapshot.DrainsOf(request)
	for _, drain := range drains {
		if ended.Before(drain.Status.FinishedAt) {
			ended = drain.Status.FinishedAt
		}
	}
	if due := ended.Add(keep); now.Before(due) {
		p.RequeueAt = due
		return
	}
	p.Prune = !slices.ContainsFunc(drains, isNeeded) && len(admission.HaltedBy(snapshot, request)) == 0
	if !p.Prune {
		// A pool's edit can end a halt without touching the request.
		p.RequeueAt = now.Add(time.Hour)
	}
}

// isNeeded is true of a drain that has yet to return its node, holds a slot, has a hook to run or to retry, or keeps its
// node out of a roll. It would be deleted with its request.
func isNeeded(drain *v1.NodeDrain) bool {
	status := &drain.Status
	mayRetryHook := status.FailedHook() != nil && !status.Acknowledged
	return !status.Phase.Finished() || status.Slot != nil || status.HasHooksLeft() || mayRetryHook || rollout.IsSetAside(drain)
}
