package simulation

import (
	"context"
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// hookActions can happen in every history that has hooks.
var hookActions = []action{
	{name: "a revision is set", do: onPool(func(w *world, spec *v1.DrainPoolSpec) { spec.Revision = pick(w, []string{"v1", "v2"}) })},
	{name: "a hook's Job fails", do: on(runningJobs, func(w *world, job *batchv1.Job) { w.endJob(job, batchv1.JobFailed) })},
	{name: "a hook's Job is deleted", do: on(runningJobs, func(w *world, job *batchv1.Job) { w.jobs.purge(job) })},
	{name: "every failure is acknowledged", do: (*world).acknowledgeHalts},
}

func (w *world) configureHooks(spec *v1.DrainPoolSpec) {
	if !w.hasHooks {
		return
	}
	// Pools seldom have the same CronJobs, so that a Job shows whose hook it is.
	suffix := v1.CronJobName(strconv.Itoa(w.dice.IntN(10)))
	name := func(name v1.CronJobName) v1.CronJobName {
		return pick(w, []v1.CronJobName{name + suffix, name + suffix, ""})
	}
	spec.Hooks = v1.Hooks{BeforeDrain: name("prepare"), Update: name("patch"), BeforeReturn: name("burn-in"), AfterReturn: name("restore")}
}

func runningJobs(w *world) []*batchv1.Job {
	return slices.DeleteFunc(slices.Clone(w.jobs.rows), func(job *batchv1.Job) bool { return outcomeOf(job) != "" })
}

func outcomeOf(job *batchv1.Job) batchv1.JobConditionType {
	if len(job.Status.Conditions) == 0 {
		return ""
	}
	return job.Status.Conditions[0].Type
}

func pointOf(job *batchv1.Job) v1.HookPoint { return v1.HookPoint(job.Labels[v1.HookLabel]) }

func (w *world) endJob(job *batchv1.Job, outcome batchv1.JobConditionType) {
	w.tell("  Job %s is %s", job.Name, outcome)
	if drain := w.drains.get(job.Annotations[v1.DrainAnnotation]); drain != nil && outcome == batchv1.JobComplete {
		if run := drain.Status.Hook(v1.HookUpdate); run != nil && run.Job == job.Name {
			w.install(drain.Spec.NodeName, drain.Spec.NodeUID, run.Revision)
		}
	}
	w.jobs.edit(job, func(job *batchv1.Job) {
		job.Status.Conditions = []batchv1.JobCondition{{Type: outcome, Status: corev1.ConditionTrue}}
	})
}

// runJobs lets a Job succeed sooner or later.
func (w *world) runJobs() {
	for _, job := range w.jobs.rows {
		switch {
		case job.DeletionTimestamp != nil:
			w.jobs.purge(job)
		case outcomeOf(job) == "" && (w.calm || w.chance(60)):
			w.endJob(job, batchv1.JobComplete)
		}
	}
}

func (w *world) pauseUnderBeforeDrain() {
	for _, drain := range w.drains.rows {
		if pool := w.pools.get(drain.Status.Pool); pool != nil && !pool.Spec.Paused && drain.Status.Hook(v1.HookBeforeDrain).IsActive() {
			w.tell("  it is %s", pool.Name)
			w.pools.editSpec(pool, func(pool *v1.DrainPool) { pool.Spec.Paused = true })
		}
	}
}

// returnUnfitNode uncordons a node whose beforeReturn has failed, and that no roll comes back to.
func (w *world) returnUnfitNode(drain *v1.NodeDrain) {
	node, status := w.nodes.get(drain.Spec.NodeName), drain.Status
	isLeft := status.Hook(v1.HookBeforeReturn).Is(v1.HookFailed) && status.Slot != nil && status.Acknowledged && w.now.Sub(status.FinishedAt.Time) > time.Minute
	if isLeft && node != nil && node.UID == drain.Spec.NodeUID && node.Spec.Unschedulable {
		w.uncordon(node)
	}
}

type cronJobClient struct{}

func (cronJobClient) Get(ctx context.Context, _ string, _ metav1.GetOptions) (*batchv1.CronJob, error) {
	return &batchv1.CronJob{Spec: batchv1.CronJobSpec{Suspend: new(true)}}, reconcileOf(ctx).call("read a CronJob", func() error { return nil })
}

type jobClient struct{}

func (jobClient) Create(ctx context.Context, job *batchv1.Job, _ metav1.CreateOptions) (*batchv1.Job, error) {
	p := reconcileOf(ctx)
	job.Finalizers = []string{running}
	return job, p.call("create a Job", func() error {
		if p.jobs.get(job.Name) == nil {
			p.judgeJob(job)
		}
		return p.jobs.create(job)
	})
}

func (jobClient) Delete(ctx context.Context, name string, options metav1.DeleteOptions) error {
	p := reconcileOf(ctx)
	return p.call("delete a Job", func() error {
		job := p.jobs.get(name)
		if job == nil || job.UID != *options.Preconditions.UID {
			return errStale
		}
		if p.tell("    leader %d deletes Job %s", p.id, name); outcomeOf(job) == "" {
			p.reach("a hook's Job is stopped")
		}
		p.jobs.delete(job)
		return nil
	})
}

func (calls) ListHookJob(ctx context.Context, name string) (cluster.Snapshot, error) {
	p := reconcileOf(ctx)
	return list(p, &p.jobs, func(job *batchv1.Job) bool { return job.Name == name })
}

// hasChanged reports whether anyone but the reconcile has written a node, or one of its drains, since that began.
func (p *reconcile) hasChanged(name string) bool {
	node := p.nodes.get(name)
	if node == nil || versionOf(node) > p.began && node != p.wroteNode {
		return true
	}
	return slices.ContainsFunc(p.drains.log, func(c change) bool {
		drain := c.object.(*v1.NodeDrain)
		return drain.Spec.NodeName == name && versionOf(drain) > p.began && !slices.Contains(p.written, drain)
	})
}

// judgeJob excuses what came about while the reconcile was under way: nothing fences a create that is on its way.
func (p *reconcile) judgeJob(job *batchv1.Job) {
	point, name := pointOf(job), job.Annotations[v1.NodeAnnotation]
	p.tell("    leader %d starts %s for %s: Job %s", p.id, point, name, job.Name)
	p.reach(string(point) + " starts")
	p.judgeJobsPool(job)
	node, drain := p.nodes.get(name), p.drains.get(job.Annotations[v1.DrainAnnotation])
	if p.hasChanged(name) {
		p.lateJobs[job.Name] = true
		return
	}
	switch l := p.lifeOf(job.Annotations[v1.DrainAnnotation], name); {
	case drain == nil || !drain.Status.Hook(point).Is(v1.HookStarting):
		p.breach("11: a hook starts that no drain has on record", job.Name)
	case slices.ContainsFunc(p.jobs.log, func(c change) bool { return c.name == job.Name && outcomeOf(c.object.(*batchv1.Job)) != "" }):
		p.breach("11: an attempt gets a second Job", job.Name)
	case point == v1.HookBeforeDrain && drain.Status.Slot == nil:
		p.breach("11: beforeDrain starts without a slot", job.Name)
	case point.IsOnHost() && (!node.Spec.Unschedulable || drain.Status.DrainedAt == nil || node.UID != drain.Spec.NodeUID):
		p.breach("11: a hook starts on a node that is not drained", job.Name)
	case point == v1.HookUpdate && p.straggler(node, nil) != "":
		p.breach("11: an update starts beside a pod", job.Name)
	case point.IsOnHost() && p.jobOnHost(node) != "":
		p.breach("11: two hooks run on one host", job.Name)
	case point == v1.HookAfterReturn && l.holding && !l.erased && node.Spec.Unschedulable && node.UID == drain.Spec.NodeUID:
		p.breach("11: afterReturn starts before the uncordon", job.Name)
	}
}

// jobOnHost names a Job that runs on a node for a drain that still exists.
func (w *world) jobOnHost(node *corev1.Node) string {
	for _, job := range runningJobs(w) {
		isOrphan := w.lateJobs[job.Name] || w.drains.get(job.Annotations[v1.DrainAnnotation]) == nil
		if pointOf(job).IsOnHost() && job.Annotations[v1.NodeUIDAnnotation] == string(node.UID) && !isOrphan {
			return job.Name
		}
	}
	return ""
}

// judgeUncordon excuses a Job that was created while the reconcile was under way, and a cordon that is not its drain's.
func (p *reconcile) judgeUncordon(node *corev1.Node) {
	name := p.jobOnHost(node)
	if name == "" || versionOf(p.jobs.get(name)) > p.began {
		return
	}
	if l := p.lives[p.jobs.get(name).Annotations[v1.DrainAnnotation]]; !l.wasOverruled {
		p.breach("11: a node is uncordoned under a hook", name)
	}
}

// judgeUpdate holds what a drain says of its update to its Node.
func (p *reconcile) judgeUpdate(before, after *v1.NodeDrain) {
	was, is, node := before.Status, after.Status, p.nodes.get(after.Spec.NodeName)
	// A stale Node shows only if it has to be written.
	if node == nil || node != p.wroteNode || node.UID != after.Spec.NodeUID {
		return
	}
	if is.Updated && !was.Updated {
		if is.Hook(v1.HookUpdate).Is(v1.HookSucceeded) {
			p.reach("a node is updated by its hook")
		}
		if node.Annotations[v1.RevisionAnnotation] != is.Revision {
			p.breach("9: a node is called updated, and runs another revision", after.Name)
		}
	}
	hasFailed := is.Reason == v1.ReasonUpdateFailed && was.Reason != is.Reason && !is.Hook(v1.HookAfterReturn).Is(v1.HookFailed)
	if hasFailed && is.StartedAt != nil && node.Spec.Unschedulable && !p.lives[after.Name].holding {
		p.breach("9: a failed update does not hold its node", after.Name)
	}
}

// isHooksDoing is true where a finished drain's afterReturn has failed, or its failed hook is tried again.
func isHooksDoing(before, after *v1.NodeDrain) bool {
	return after.Status.Hook(v1.HookAfterReturn).Is(v1.HookFailed) || before.Status.FailedHook() != nil
}

func (w *world) judgeHooksAtRest() {
	for _, drain := range w.drains.rows {
		for _, run := range drain.Status.Hooks {
			if run.Retries > 0 {
				w.reach("a hook is retried")
			}
			if job := w.jobs.get(run.Job); run.Is(v1.HookRunning) && job == nil || run.IsActive() && job != nil && outcomeOf(job) != "" {
				w.breach("11: a hook's outcome is not stored", run.Job)
			}
		}
	}
}

func (w *world) judgeLeftoverJobs() {
	kept := map[string]int{}
	w.rest(w.runJobs)
	for _, job := range w.jobs.rows {
		cronJob := job.Labels[v1.CronJobLabel]
		if kept[cronJob]++; outcomeOf(job) != batchv1.JobFailed || kept[cronJob] > 1 {
			w.breach("6: a Job is left", job.Name)
		}
	}
}
