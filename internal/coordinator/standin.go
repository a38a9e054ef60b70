package coordinator

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// asleepInterval repeats DrainTimedOut for a node too far back in the queue to be woken. There may be
// thousands of those, and an Event is kept for an hour.
const asleepInterval = 30 * time.Minute

// standIn reports in the agent's place wherever the agent does not.
func (r *nodeReconcile) standIn(plan lifecycle.Plan) {
	for _, step := range plan.Steps {
		phase := step.Next.Status.Phase
		if !isLive(step.Next) || phase == "" {
			continue
		}
		isAwake := step.Awake && plan.Node != nil && plan.Node.Annotations[v1.DrainAnnotation] == step.Drain.Name
		agent := &r.memory.of(step.Drain).agent
		r.requeue(agent.update(agentFacts{
			drain: step.Next, check: step.Check, lastEvent: r.snapshot.LastAgentEvent(step.Drain.Spec.NodeName),
			isAwake: isAwake, isDown: isAwake && !r.expectsAgent(), interval: r.config.ProgressInterval,
		}, r.now))
		// A node far back in the queue gets no report, or every pod that came or went would be a write.
		if agent.needsStandIn() && hasReport(phase) && (step.Awake || phase != v1.PhaseQueued) {
			r.report(step)
		}
	}
}

func (r *nodeReconcile) expectsAgent() bool {
	return r.node.Ready && slices.ContainsFunc(r.snapshot.PodsOn(r.node.Name), func(pod *cluster.Pod) bool {
		return pod.Namespace == r.config.Namespace && pod.Labels[names.AppLabel] == names.Agent &&
			pod.Live() && pod.Phase == corev1.PodRunning
	})
}

// report changes the report only when there is something new in it. An agent that is at work after all
// sees that the reporter has changed, and answers with a report of its own.
func (r *nodeReconcile) report(step lifecycle.Step) {
	report, stored := step.Check.Report(v1.ReporterCoordinator), step.Next.Status.Report
	if stored != nil {
		// The agent will need its update when its node is back.
		report.Heartbeat, report.Reporter, report.Update = stored.Heartbeat, stored.Reporter, stored.Update
		// An agent that has gone back to sleep has not fallen silent.
		if equality.Semantic.DeepEqual(report, stored) && (!step.Awake || stored.Reporter == v1.ReporterCoordinator) {
			return
		}
	}
	report.Heartbeat, report.Reporter = metav1.NewTime(r.now.Truncate(time.Second)), v1.ReporterCoordinator
	step.Next.Status.Report = report
}

// emitAgentEvents emits the agent's Events for a drain that we stand in for.
func (r *nodeReconcile) emitAgentEvents(ctx context.Context, step lifecycle.Step) {
	if !isLive(step.Next) || step.Next.Status.Phase == "" || !r.memory.of(step.Drain).agent.needsStandIn() {
		return
	}
	pacer := &r.memory.of(step.Drain).agent.pacer
	pacer.Interval = r.config.ProgressInterval
	if !step.Awake && step.Next.Status.Phase == v1.PhaseQueued && step.Next.Status.Reason != v1.ReasonWaitingForJobs {
		if !step.Next.Status.Wait.IsOverdue(r.now) {
			return
		}
		pacer.Interval = max(pacer.Interval, asleepInterval)
	}
	due, requeueAt := pacer.Due(step.Next, step.Check, r.now)
	r.recordAbout(ctx, step.Drain, due...)
	r.requeue(requeueAt)
}
