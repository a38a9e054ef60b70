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
func (p *nodePass) canSurge(ctx context.Context, node string) bool {
	if p.node == nil || !slices.ContainsFunc(p.view.DrainsOn(node), p.isSetToSurge) {
		return false
	}
	right := &p.surgeRight
	right.mu.Lock()
	defer right.mu.Unlock()
	if p.now.Sub(right.askedAt) >= rightsLifetime {
		allowed, err := p.api.MayPatchPods(ctx)
		if err != nil {
			// To guess "no" would evict a pod that was to be surged. A wrong "yes" only fails a patch.
			return true
		}
		right.allowed, right.askedAt = allowed, p.now
	}
	if !right.allowed && p.node.Annotations[v1.DrainAnnotation] != "" {
		p.wakeAt(right.askedAt.Add(rightsLifetime))
	}
	return right.allowed
}

func (p *nodePass) isSetToSurge(drain *v1.NodeDrain) bool {
	request := p.view.RequestOf(drain)
	if request == nil || drain.Status.Phase.Finished() {
		return false
	}
	pools := p.view.Pools()
	return pools.Of(p.node).Surge(&request.Spec) != v1.SurgeNever || pools.NamedOrDefault(drain.Status.Pool).Surge(&request.Spec) != v1.SurgeNever
}

// surge hands pods from their ReplicaSets to their Deployments, which makes the ReplicaSets replace them.
func (p *nodePass) surge(ctx context.Context, step lifecycle.Step) error {
	var errs []error
	for _, pod := range step.Surge {
		if err := p.patchPod(ctx, pod, surge.StartPatch(p.view, pod, p.now)); err != nil {
			errs = append(errs, fmt.Errorf("cannot surge pod %s: %w", pod, err))
			continue
		}
		slog.InfoContext(ctx, "surged a pod", "node", pod.Node, "pod", pod.String())
	}
	err := errors.Join(errs...)
	if memory := p.memory.of(step.Drain); !isStale(err) {
		if (memory.surgeErr == nil) != (err == nil) {
			p.wakeAt(p.now)
		}
		memory.surgeErr = err
	}
	return err
}

func (p *nodePass) unsurge(ctx context.Context, ends []lifecycle.Unsurge) error {
	var errs []error
	for _, end := range ends {
		if end.Evict && p.evictAtOnce(ctx, end.Pod) {
			slog.InfoContext(ctx, "evicted a surged pod, whose replacement is Ready", "node", end.Pod.Node, "pod", end.Pod.String())
			continue
		}
		if err := p.patchPod(ctx, end.Pod, surge.UndoPatch(end.Pod)); err != nil {
			errs = append(errs, fmt.Errorf("cannot give pod %s back to its ReplicaSet: %w", end.Pod, err))
			continue
		}
		slog.InfoContext(ctx, "undid a surge", "node", end.Pod.Node, "pod", end.Pod.String())
	}
	return errors.Join(errs...)
}

// evictAtOnce goes ahead of the line for the rate limit, since the node's restoring waits for it. Later evictions make up for it.
func (p *nodePass) evictAtOnce(ctx context.Context, pod *cluster.Pod) (accepted bool) {
	p.api.Evictions.Reserve(&evict.Reservation{}, 1, p.clock.Now())
	return p.api.Evictions.Send(ctx, []evict.Removal{{Pod: pod}}, nil, func() bool { return true })[0].Kind == evict.Accepted
}

func (p *nodePass) patchPod(ctx context.Context, pod *cluster.Pod, patch []byte) error {
	return p.wrote(p.api.PatchPod(ctx, pod, patch))
}
