package coordinator

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// rightsLifetime is how soon the component "surge" is noticed after it is installed or removed.
const rightsLifetime = 10 * time.Second

// surgeRight is the API server's last word on whether we may patch pods.
type surgeRight struct {
	mu      sync.Mutex
	allowed bool
	askedAt time.Time
}

// canSurge asks the API server only on behalf of a drain that is set to surge.
func (r *nodeReconcile) canSurge(ctx context.Context, node string) bool {
	if r.node == nil || !slices.ContainsFunc(r.snapshot.DrainsOn(node), r.isSetToSurge) {
		return false
	}
	right := &r.surgeRight
	right.mu.Lock()
	defer right.mu.Unlock()
	if r.now.Sub(right.askedAt) >= rightsLifetime {
		allowed, err := r.api.MayPatchPods(ctx)
		if err != nil {
			// To guess "no" would evict a pod that was to be surged. A wrong "yes" only fails a patch.
			return true
		}
		right.allowed, right.askedAt = allowed, r.now
	}
	if !right.allowed && r.node.Annotations[v1.DrainAnnotation] != "" {
		r.requeue(right.askedAt.Add(rightsLifetime))
	}
	return right.allowed
}

func (r *nodeReconcile) isSetToSurge(drain *v1.NodeDrain) bool {
	request := r.snapshot.RequestOf(drain)
	if request == nil || drain.Status.Phase.Finished() {
		return false
	}
	pools := r.snapshot.Pools()
	return pools.Of(r.node).Surge(&request.Spec) != v1.SurgeNever || pools.OfDrain(drain, nil).Surge(&request.Spec) != v1.SurgeNever
}

// surge hands pods from their ReplicaSets to their Deployments, which makes the ReplicaSets replace them.
func (r *nodeReconcile) surge(ctx context.Context, step lifecycle.Step) error {
	var errs []error
	for _, pod := range step.Surge {
		if err := r.patchPod(ctx, pod, surge.StartPatch(r.snapshot, pod, r.now)); err != nil {
			errs = append(errs, fmt.Errorf("cannot surge pod %s: %w", pod, err))
			continue
		}
		slog.InfoContext(ctx, "surged a pod", "node", pod.Node, "pod", pod.String())
	}
	err := errors.Join(errs...)
	if memory := r.memory.of(step.Drain); !isStale(err) {
		if (memory.surgeErr == nil) != (err == nil) {
			r.requeue(r.now)
		}
		memory.surgeErr = err
	}
	return err
}

func (r *nodeReconcile) unsurge(ctx context.Context, ends []lifecycle.Unsurge) error {
	var errs []error
	for _, end := range ends {
		if end.Evict && r.evictAtOnce(ctx, end.Pod) {
			slog.InfoContext(ctx, "evicted a surged pod, whose replacement is Ready", "node", end.Pod.Node, "pod", end.Pod.String())
			continue
		}
		if err := r.patchPod(ctx, end.Pod, surge.UndoPatch(end.Pod)); err != nil {
			errs = append(errs, fmt.Errorf("cannot give pod %s back to its ReplicaSet: %w", end.Pod, err))
			continue
		}
		slog.InfoContext(ctx, "undid a surge", "node", end.Pod.Node, "pod", end.Pod.String())
	}
	return errors.Join(errs...)
}

// evictAtOnce goes ahead of the line for the rate limit, since the node's restoring waits for it. Later evictions make up for it.
func (r *nodeReconcile) evictAtOnce(ctx context.Context, pod *cluster.Pod) (accepted bool) {
	r.limiter.reserve(&reservation{}, 1, r.clock.Now())
	return r.api.Evictions.Remove(ctx, []evict.Removal{{Pod: pod}}, nil)[0].Kind == evict.Accepted
}

func (r *nodeReconcile) patchPod(ctx context.Context, pod *cluster.Pod, patch []byte) error {
	return r.wrote(r.api.PatchPod(ctx, pod, patch))
}
