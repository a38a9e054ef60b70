package coordinator

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/coordinator/gate"
	"github.com/nodedrain/nodedrain/internal/drain/hooks"
	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// syncHooks creates or deletes the Job that a step asks for.
func (r *nodeReconcile) syncHooks(ctx context.Context, step lifecycle.Step) error {
	if job := step.StopHook; job != nil && !job.Hook.Terminating {
		return r.deleteJob(ctx, job)
	}
	memory, err := r.memory.of(step.Drain), error(nil)
	if step.StartHook != nil && !step.Unacknowledge {
		r.requeue(r.now.Add(creationCheck))
		err = r.startHook(ctx, step.Drain, step.StartHook)
	}
	if (memory.hookErr == nil) != (err == nil) {
		r.requeue(r.now)
	}
	memory.hookErr = err
	return err
}

func (r *nodeReconcile) startHook(ctx context.Context, drain *v1.NodeDrain, run *v1.HookRun) error {
	cronJob, mistake, err := r.readCronJob(ctx, run.Hook, run.CronJob)
	if mistake != "" {
		return errors.New(mistake)
	}
	if err == nil {
		_, err = r.api.Jobs.Create(ctx, hooks.Job(r.snapshot, cronJob, drain, run), metav1.CreateOptions{FieldManager: names.FieldManager})
	}
	switch {
	case err == nil:
		slog.InfoContext(ctx, "started a hook", "node", drain.Spec.NodeName, "hook", run.Hook, "job", run.Job)
	case !apierrors.IsAlreadyExists(err):
		return fmt.Errorf("cannot create the Job of hook %s: %w", run.Hook, err)
	}
	return nil
}

const noHooksComponent = `the component "hooks" is not installed, so the coordinator may not run Jobs in namespace ` + v1.HookNamespace

// readCronJob says what is wrong with a hook, if it cannot be run as things are.
func (t *Term) readCronJob(ctx context.Context, point v1.HookPoint, name string) (cronJob *batchv1.CronJob, mistake string, err error) {
	switch cronJob, err = t.api.CronJobs.Get(ctx, name, metav1.GetOptions{}); {
	case apierrors.IsForbidden(err):
		return nil, noHooksComponent, nil
	case apierrors.IsNotFound(err):
		return nil, hooks.Mistake(point, name, nil), nil
	case err != nil:
		return nil, "", err
	default:
		return cronJob, hooks.Mistake(point, name, cronJob), nil
	}
}

// askHooks keeps a node from being drained for a hook that could not then be run.
func (t *Term) askHooks(ctx context.Context, pool *cluster.Pool) gate.Answer {
	for _, point := range v1.HookPoints {
		name := pool.Spec.Hooks.At(point)
		if name == "" {
			continue
		}
		switch _, mistake, err := t.readCronJob(ctx, point, name); {
		case err != nil:
			return gate.Answer{Reason: v1.ReasonUnreadable, Why: "the API server gives no answer about CronJob " + v1.HookNamespace + "/" + name + ".", Err: err}
		case mistake != "":
			return gate.Answer{Reason: v1.ReasonHookInvalid, Why: mistake + "."}
		}
	}
	return gate.Answer{}
}

func (t *Term) pruneJobs(ctx context.Context, snapshot cluster.Snapshot) error {
	for _, job := range hooks.Prunable(snapshot) {
		// A Job is the only record of an outcome that its drain has yet to store.
		if err := t.confirmDrain(ctx, snapshot, job.Hook.Drain); err != nil {
			return err
		}
		// Without the component the Jobs are not ours to delete any more.
		if err := t.deleteJob(ctx, job); ignoreStale(err) != nil && !apierrors.IsForbidden(err) {
			return err
		}
	}
	return nil
}

// deleteJob leaves the Job in place until its pods are gone.
func (t *Term) deleteJob(ctx context.Context, job *cluster.Job) error {
	options := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(job.UID)), PropagationPolicy: new(metav1.DeletePropagationForeground)}
	if err := t.api.Jobs.Delete(ctx, job.Name, options); err != nil {
		return fmt.Errorf("deleting Job %s: %w", job, err)
	}
	return nil
}
