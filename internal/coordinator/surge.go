package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// surgePatience is how long a patch may keep failing before that counts as a refusal. A policy engine that is down gives errors
// which no retry cures.
const surgePatience = 15 * time.Second

// surge hands pods from their ReplicaSets to their Deployments, which makes the ReplicaSets replace them. It returns no error
// for a patch that fails: that must not hold up a drain which can evict instead.
func (r *nodeReconcile) surge(ctx context.Context, step lifecycle.Step) {
	memory := r.memory.of(step.Drain)
	for _, start := range step.Surge {
		pod, deployment := start.Pod, r.snapshot.WorkloadOf(start.Pod).UID
		if !r.isStillWanted(step) || !r.surges.claim(r.store, deployment, start, r.now) {
			r.requeue(r.now.Add(time.Second))
			continue
		}
		err := r.patchPod(ctx, pod, surge.StartPatch(r.snapshot, start, r.now))
		isRefused := apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
		// After a conflict the claim stays, since the change that the watch has yet to show may be an earlier patch of ours.
		if err == nil || isRefused {
			r.surges.release(pod.UID)
		}
		switch failingSince := cmp.Or(memory.surgeFailingSince[deployment], r.now); {
		case err == nil:
			slog.InfoContext(ctx, "surged a pod", "node", pod.Node, "pod", pod.String())
			delete(memory.surgeFailingSince, deployment)
			delete(memory.refusedSurges, deployment)
		case isStale(err):
			r.requeue(r.now.Add(time.Second))
		case isRefused || r.now.Sub(failingSince) >= surgePatience:
			slog.WarnContext(ctx, "cannot surge a pod, so it is evicted as it is", "node", pod.Node, "pod", pod.String(), "err", err)
			delete(memory.surgeFailingSince, deployment)
			memory.refusedSurges[deployment] = v1.FailedSurge{
				Message: "the coordinator could not patch the pod: " + text.Line(err.Error(), 250), At: metav1.NewTime(r.now.Truncate(time.Second)),
			}
			r.requeue(r.now)
		default:
			slog.DebugContext(ctx, "cannot surge a pod yet", "node", pod.Node, "pod", pod.String(), "err", err)
			memory.surgeFailingSince[deployment] = failingSince
			r.requeue(r.now.Add(time.Second))
		}
	}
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
	outcome := r.api.Evictions.Remove(ctx, []evict.Removal{{Pod: pod}}, nil)[0]
	r.inFlight.noteOutcome(outcome)
	return outcome.Kind == evict.Accepted
}

func (r *nodeReconcile) patchPod(ctx context.Context, pod *cluster.Pod, patch []byte) error {
	return r.wrote(r.api.PatchPod(ctx, pod, patch))
}
