package check

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/steps"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Rollout is the steps in which one pool's nodes would be updated.
type Rollout struct {
	Pool  string       `json:"pool"`
	Steps []steps.Step `json:"steps"`
}

// Revision is Each for the nodes that are to get a revision.
func Revision(facts *inspect.Facts, revision string, now time.Time) Report {
	c := newChecker(facts, &v1.DrainRequest{Spec: v1.DrainRequestSpec{Mode: v1.ModeMaintain}}, now)
	c.revision = revision
	c.assessEach()
	report := c.rollReport()
	// The preview knows nothing of after, and would show pools side by side that go in turn.
	waits := func(stage Stage) bool { return len(c.Snapshot.Pools().NamedOrDefault(stage.Pool).Spec.After) > 0 }
	if slices.ContainsFunc(report.Order, waits) && slices.ContainsFunc(report.Order, func(stage Stage) bool { return stage.Pool != report.Order[0].Pool }) {
		report.Order = nil
	}
	return report
}

// rollouts leaves out a pool whose steps would hold nothing back.
func (c *checker) rollouts() (rollouts []Rollout) {
	chosen := map[string]int{}
	for _, t := range c.targets {
		chosen[t.pool.Name]++
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		pool, size := c.Snapshot.Pools().NamedOrDefault(name), chosen[name]
		if pool.StartsAtOnce(c.request, c.now) || c.request.Spec.Together || c.isKnownToWork(pool) {
			continue
		}
		if c.revision != "" {
			// A revision's steps count the nodes that run it already too.
			size = max(size, int(pool.Status.Nodes))
		}
		sized := steps.Sized(pool.Spec.Rollout.Steps, size)
		if slices.ContainsFunc(sized, func(step steps.Step) bool { return step.Nodes < size || step.BakeSeconds > 0 || step.Pause }) {
			rollouts = append(rollouts, Rollout{Pool: pool.Name, Steps: sized})
		}
	}
	return rollouts
}

// isKnownToWork is true of a revision that a pool goes back to, or has proved. That has no steps.
func (c *checker) isKnownToWork(pool *cluster.Pool) bool {
	roll := pool.RevisionRollout()
	return c.revision != "" && (c.revision == pool.Status.PreviousRevision ||
		roll != nil && v1.WithoutRound(roll.Revision) == c.revision && (roll.GoesBack || roll.Phase == v1.RolloutCompleted))
}

// recordRegressions records each regression that halts a node's pool, unless the revision that is being checked ends it.
func (c *checker) recordRegressions(t target) {
	for _, roll := range steps.Stopped(c.Snapshot, t.pool) {
		if roll.Halts() && (roll.Request != "" || c.revision == "" || c.revision == v1.WithoutRound(roll.Revision)) {
			remedy := roll.Remedies()[0]
			c.record(v1.Finding{
				Reason: v1.FindingStaysQueued, Severity: v1.SeverityRisk, Subject: t.pool.Name + "/" + roll.Subject(),
				Message: "the drain would stay queued. " + strings.TrimSuffix(roll.Summary(), "."), Remedy: remedy.Purpose, Command: remedy.Command,
			}, t.Name)
		}
	}
}
