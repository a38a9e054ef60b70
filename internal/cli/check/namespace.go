package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// longGrace is the shortest grace period that a namespace's check reports, whatever the pool's timeout.
const longGrace = 10 * time.Minute

// teamRisks need nothing from outside the namespace.
var teamRisks = []func(*nodeCheck){closedBudgets, allReplicasLeave, lastAttempts, stoppedGangs, endlessWaits, slowShutdowns, toleratesCordon}

// teamRemedies replace those that only an operator could apply.
var teamRemedies = map[v1.FindingReason]string{
	v1.FindingNeedsDecision: "if they may be evicted, annotate them " + v1.ActionAnnotation + "=Evict, in the pod template",
	v1.FindingBudgetClosed:  findings.OpenBudget,
	v1.FindingNoKnownEnd:    "give it an activeDeadlineSeconds; if it may be evicted, annotate its pods " + v1.ActionAnnotation + "=Evict",
	v1.FindingStopsGang:     "have it write checkpoints if it is a job, or give it a second replica if it serves",
	v1.FindingLastAttempt:   "raise its backoffLimit, or give it a podFailurePolicy that ignores the condition DisruptionTarget",
}

// Namespace judges one namespace's pods, as if each of their nodes were drained in turn.
func Namespace(facts *inspect.Facts, now time.Time) Report {
	c := newChecker(facts, &v1.DrainRequest{}, now)
	c.risks, c.place = teamRisks, "on one node"
	// Whether a surge would work depends on nodes that a team cannot see.
	c.add(c.forecaster.CheckChosen(&v1.DrainRequest{Spec: v1.DrainRequestSpec{Surge: v1.SurgeNever}}))
	report := Report{Installed: facts.Installed, Findings: []Finding{}, Gaps: append([]inspect.Gap{}, facts.Gaps...), Order: []Stage{}, Nodes: []Node{}}
	for alone := range slices.Chunk(c.targets, 1) {
		c.assess(alone)
		report.Nodes = append(report.Nodes, c.planOf(alone[0], report.Gaps))
	}
	report.Policies = policiesIn(facts.Snapshot, now)
	report.Verdict = verdictOf(c.findings, report.Gaps)
	for _, finding := range c.merged() {
		if findings.IsAboutLocalStorage(finding.Finding) {
			finding.Message = findings.LocalStorageMessage(c.Snapshot, finding.Pods)
		}
		// A command that edits one of the team's own objects goes with a remedy that the team can apply.
		if remedy := teamRemedies[finding.Reason]; remedy != "" && (finding.Reason != v1.FindingBudgetClosed || finding.Remedy == awaitBudget) {
			finding.Remedy, finding.Command = remedy, ""
		}
		report.Findings = append(report.Findings, finding)
	}
	return report
}

func slowShutdowns(t *nodeCheck) {
	for _, plan := range t.removed {
		if grace, subject := plan.Pod.GracePeriod, t.workloadOf(plan.Pod); grace >= longGrace {
			t.warn(v1.Finding{
				Reason: v1.FindingLongGracePeriod, Subject: subject,
				Message: fmt.Sprintf("%s has a grace period of %s, and can hold up each of its nodes for that long", subject, text.Duration(grace)),
				Remedy:  "lower its terminationGracePeriodSeconds to what it needs",
			}, plan)
		}
	}
}
