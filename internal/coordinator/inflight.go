package coordinator

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// inFlightEvictions is which pods each node's drain is about to remove. Without it, two nodes that each have one of
// a workload's two pods would each count on the other's, and evict both.
type inFlightEvictions struct {
	// mu is for writers. Readers take a version, which is never changed.
	mu      sync.Mutex
	version atomic.Pointer[inFlightVersion]
}

type inFlightVersion struct {
	nodeOf map[types.UID]string
	podsOf map[string]sets.Set[types.UID]
	// removed are those of the pods that count as gone. That includes the unanswered ones, whose removal ended in an error
	// and may have gone through all the same.
	removed, unanswered sets.Set[types.UID]
	// additions counts the versions that have added a pod.
	additions int
}

func (f *inFlightEvictions) load() *inFlightVersion {
	return cmp.Or(f.version.Load(), &inFlightVersion{})
}

// plan makes a node's plan, and records the pods that it removes. Nodes are planned side by side. Only where two have added pods
// at the same time is the later planned again, under the lock, so that it cannot lose twice.
func (f *inFlightEvictions) plan(in lifecycle.Input, planNode func(lifecycle.Input) lifecycle.Plan) lifecycle.Plan {
	seen := f.load()
	plan, pods := seen.plan(in, planNode)
	if pods.Equal(seen.podsOf[in.NodeName]) {
		return plan
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	current := f.load()
	if current.additions != seen.additions && !seen.podsOf[in.NodeName].IsSuperset(pods) {
		plan, pods = current.plan(in, planNode)
	}
	f.version.Store(current.with(in.NodeName, pods))
	return plan
}

func (v *inFlightVersion) plan(in lifecycle.Input, planNode func(lifecycle.Input) lifecycle.Plan) (lifecycle.Plan, sets.Set[types.UID]) {
	in.Leaving, in.Removed = v.nodeOf, v.removed
	plan, pods := planNode(in), sets.New[types.UID]()
	for _, step := range plan.Steps {
		for _, each := range step.Check.Pods {
			// A pod that has been evicted stays in flight while another node's reconcile may have an older snapshot.
			if step.Evict && (each.IsImminent() || each.Pod.Terminating) {
				pods.Insert(each.Pod.UID)
			}
		}
	}
	for _, end := range plan.Unsurge {
		if end.Evict {
			pods.Insert(end.Pod.UID)
		}
	}
	for _, pod := range in.Snapshot.PodsOn(in.NodeName) {
		// Its drain may have been stopped before the watch shows the eviction.
		if v.removed.Has(pod.UID) && !pod.Terminating {
			pods.Insert(pod.UID)
		}
	}
	return plan, pods
}

// with returns the version in which a node has these pods in flight.
func (v *inFlightVersion) with(node string, pods sets.Set[types.UID]) *inFlightVersion {
	dropped := v.podsOf[node].Difference(pods)
	next := &inFlightVersion{
		nodeOf: map[types.UID]string{}, podsOf: map[string]sets.Set[types.UID]{},
		removed: v.removed.Difference(dropped), unanswered: v.unanswered.Difference(dropped), additions: v.additions,
	}
	if !v.podsOf[node].IsSuperset(pods) {
		next.additions++
	}
	maps.Copy(next.podsOf, v.podsOf)
	if next.podsOf[node] = pods; pods.Len() == 0 {
		delete(next.podsOf, node)
	}
	for name, its := range next.podsOf {
		for pod := range its {
			next.nodeOf[pod] = name
		}
	}
	return next
}

// removalState is what is known of a pod's removal.
type removalState int

const (
	removalDone removalState = iota
	removalUnanswered
	removalMissed
)

func (f *inFlightEvictions) note(pod types.UID, state removalState) {
	f.mu.Lock()
	defer f.mu.Unlock()
	next := *f.load()
	if next.nodeOf[pod] == "" {
		return
	}
	next.removed, next.unanswered = next.removed.Clone().Delete(pod), next.unanswered.Clone().Delete(pod)
	if state != removalMissed {
		next.removed.Insert(pod)
	}
	if state == removalUnanswered {
		next.unanswered.Insert(pod)
	}
	f.version.Store(&next)
}

func (f *inFlightEvictions) noteOutcome(outcome evict.Outcome) {
	switch outcome.Kind {
	case evict.Accepted:
		f.note(outcome.Pod.UID, removalDone)
	case evict.Failed:
		f.note(outcome.Pod.UID, removalUnanswered)
	default:
	}
}

// settleRemovals asks the API server what became of a node's unanswered removals. Until it knows, their pods count as gone: a
// watch that lags would show them Ready, and another node's drain could evict their last sibling.
func (r *nodeReconcile) settleRemovals(ctx context.Context, node string) {
	version := r.inFlight.load()
	unanswered := version.unanswered.Intersection(version.podsOf[node])
	if unanswered.Len() == 0 {
		return
	}
	live, err := r.api.ListPods(ctx, node)
	if err != nil {
		slog.DebugContext(ctx, "cannot tell whether a removal went through", "node", node, "err", err)
		r.requeue(r.now.Add(time.Second))
		return
	}
	for uid := range unanswered {
		state := removalDone
		if slices.ContainsFunc(live.PodsOn(node), func(pod *cluster.Pod) bool { return pod.UID == uid && !pod.Terminating }) {
			state = removalMissed
		}
		r.inFlight.note(uid, state)
	}
}
