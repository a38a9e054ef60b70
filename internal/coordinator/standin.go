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
	"github.com/nodedrain/nodedrain/pkg/events"
)

const (
	// agentTimeout is how long an agent that should be there may say nothing before we take its place.
	agentTimeout = 15 * time.Second
	// asleepInterval repeats DrainTimedOut for a node too far back in the queue to be woken. There may be
	// thousands of those, and an Event is kept for an hour.
	asleepInterval = 30 * time.Minute
)

// agentLiveness tracks whether a drain's agent is doing its job. It goes by our clock alone, since the
// agent's may be wrong.
type agentLiveness struct {
	heartbeat metav1.Time
	// heardAt is when the heartbeat last changed, and wokenAt when we began to expect one.
	heardAt, wokenAt time.Time
	// missedAt is when the node or its agent's pod was first seen to be down.
	missedAt time.Time
	// pacer is there only while we stand in.
	pacer *events.Pacer
}

// isPresent reports whether the agent counts as watching, and until when it does without another word.
func (w *agentLiveness) isPresent(report *v1.Report, expected bool, now time.Time) (present bool, until time.Time) {
	if report != nil && report.Reporter == v1.ReporterAgent && !report.Heartbeat.Equal(&w.heartbeat) {
		w.heartbeat, w.heardAt = report.Heartbeat, now
	}
	if w.wokenAt.IsZero() {
		w.wokenAt = now
	}
	last := w.heardAt
	switch {
	case expected:
		w.missedAt = time.Time{}
		if w.wokenAt.After(last) {
			last = w.wokenAt
		}
	case w.missedAt.IsZero():
		w.missedAt = now
	}
	// An agent can outlive its node's readiness. One that has spoken since is believed.
	until = last.Add(agentTimeout)
	return last.After(w.missedAt) && now.Before(until), until
}

// standIn reports in the agent's place wherever the agent does not.
func (r *nodeReconcile) standIn(plan lifecycle.Plan) {
	for _, step := range plan.Steps {
		if !isLive(step.Next) || step.Next.Status.Phase == "" {
			continue
		}
		w := &r.memory.of(step.Drain).agent
		if plan.Node == nil || plan.Node.Annotations[v1.DrainAnnotation] != step.Drain.Name {
			w.wokenAt = time.Time{}
		} else if present, until := w.isPresent(step.Drain.Status.Report, r.expectsAgent(), r.now); present {
			if w.pacer = nil; step.Awake {
				r.requeue(until)
			}
			continue
		}

		if w.pacer == nil {
			w.pacer = &events.Pacer{}
		}
		// A node far back in the queue gets no report, or every pod that came or went would be a write.
		if phase := step.Next.Status.Phase; phase == v1.PhaseDraining || phase == v1.PhaseDrained || phase == v1.PhaseQueued && step.Awake {
			r.report(step)
		}
	}
}

func (r *nodeReconcile) expectsAgent() bool {
	return r.node.Ready && slices.ContainsFunc(r.snapshot.PodsOn(r.node.Name), func(pod *cluster.Pod) bool {
		return pod.Namespace == r.config.Namespace && pod.Labels[names.AppLabel] == names.Agent && pod.Live() && pod.Phase == corev1.PodRunning
	})
}

// report changes the report only when there is something new in it. Our Lease is our heartbeat.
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
	if !isLive(step.Next) {
		return
	}
	pacer := r.memory.of(step.Drain).agent.pacer
	if pacer == nil {
		return
	}
	pacer.Interval = r.config.ProgressInterval
	if !step.Awake && step.Next.Status.Phase == v1.PhaseQueued {
		if !step.Next.Status.Wait.IsOverdue(r.now) {
			return
		}
		pacer.Interval = max(pacer.Interval, asleepInterval)
	}
	due, requeueAt := pacer.Due(step.Next, step.Check, r.now)
	r.recordAbout(ctx, step.Drain, due...)
	r.requeue(requeueAt)
}
