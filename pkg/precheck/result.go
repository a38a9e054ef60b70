package precheck

import (
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Result is the plan for one node.
type Result struct {
	// Pods has every pod of the node, in order of namespace and name.
	Pods []Plan
	// Findings are merged by cause, blockers first.
	Findings []v1.Finding
	// AwaitedBudgets do not allow their Exposed pods to go down yet. The node is not drained until they do.
	AwaitedBudgets []*cluster.Budget
	// CompleteBy is when the node will be lost, or zero.
	CompleteBy time.Time
	// ChangesAt is when time alone will change the result, or zero.
	ChangesAt time.Time
}

// Leaves reports whether the node is not drained while the pod is there.
func (p Plan) Leaves() bool {
	return !p.isException() && p.State != v1.PodResident && p.State != v1.PodFinished
}

// isException reports whether the pod stays by choice.
func (p Plan) isException() bool { return p.State == v1.PodSkipped || p.State == v1.PodLeaderStays }

// Moves reports whether it is for the drain to remove the pod.
func (p Plan) Moves() bool {
	return p.Leaves() && (p.Action == v1.ActionEvict || p.Action == v1.ActionDelete)
}

// IsImminent reports whether the pod may be removed at any moment. A webhook that denied its eviction
// may well allow the next try.
func (p Plan) IsImminent() bool {
	return p.State == v1.PodNext || p.State == v1.PodDenied || p.Forced && !p.Pod.Terminating
}

// IsDue reports whether nothing keeps the pod but its PDB, its wave or a webhook.
func (p Plan) IsDue() bool {
	return p.IsImminent() || p.State == v1.PodWaitsForBudget || p.State == v1.PodWaitsForWave
}

// Remaining returns the pods that still have to leave.
func (r Result) Remaining() []Plan { return r.where(Plan.Leaves) }

// Exceptions returns the pods that stay by choice.
func (r Result) Exceptions() []Plan { return r.where(Plan.isException) }

// In returns the pods in one state.
func (r Result) In(state v1.PodState) []Plan {
	return r.where(func(plan Plan) bool { return plan.State == state })
}

func (r Result) where(is func(Plan) bool) []Plan {
	var plans []Plan
	for _, plan := range r.Pods {
		if is(plan) {
			plans = append(plans, plan)
		}
	}
	return plans
}

// Obstacles returns the blockers and questions: the findings that waiting will not clear.
func (r Result) Obstacles() []v1.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(finding v1.Finding) bool { return finding.Severity == v1.SeverityRisk })
}

// IsBlocked reports whether one of the blockers is about a pod.
func (r Result) IsBlocked(plan Plan) bool {
	return slices.ContainsFunc(r.Findings, func(finding v1.Finding) bool {
		return finding.Severity == v1.SeverityBlocker && slices.Contains(finding.Pods, plan.Pod.String())
	})
}

// PoolCanAnswer reports whether the pool's actions would settle the question about a kind of pod.
func (r Result) PoolCanAnswer(kind v1.PodKind) bool {
	return !slices.ContainsFunc(r.In(v1.PodNeedsDecision), func(plan Plan) bool {
		return slices.Contains(plan.Answers, Answer{Kind: kind, Action: v1.ActionAsk, OutranksPool: true})
	})
}

// Outlook says what to expect of the drain. A budget that is closed for now does not count: budgets
// open and close all the time, and each change of outlook is a write for every queued node.
func (r Result) Outlook() v1.Outlook {
	switch {
	case len(r.In(v1.PodNeedsDecision)) > 0:
		return v1.OutlookHeld
	case len(r.In(v1.PodFinishing)) > 0 || len(r.Obstacles()) > 0:
		return v1.OutlookSlow
	default:
		return v1.OutlookClear
	}
}

// The schema's limits on a report.
const (
	maxListedPods     = 128
	maxFindings       = 20
	maxPodsPerFinding = 10
	maxSubject        = 512
	maxText           = 1024
)

// Report returns the result as a status can hold it, without a heartbeat.
func (r Result) Report(reporter v1.Reporter) *v1.Report {
	report := &v1.Report{Reporter: reporter, Remaining: List(r.Remaining()), FindingCount: int32(len(r.Findings))}
	if exceptions := r.Exceptions(); len(exceptions) > 0 {
		report.Exceptions = new(List(exceptions))
	}
	for _, finding := range r.Findings[:min(maxFindings, len(r.Findings))] {
		finding.Subject = text.Line(finding.Subject, maxSubject)
		finding.Message = text.Line(finding.Message, maxText)
		finding.Pods = finding.Pods[:min(maxPodsPerFinding, len(finding.Pods))]
		report.Findings = append(report.Findings, finding)
	}
	return report
}

// List returns pods as a status can hold them.
func List(plans []Plan) v1.PodList {
	list := v1.PodList{Count: int32(len(plans))}
	for _, plan := range plans[:min(maxListedPods, len(plans))] {
		list.Pods = append(list.Pods, v1.PodEntry{
			Namespace: plan.Pod.Namespace, Name: plan.Pod.Name, UID: plan.Pod.UID, Action: plan.Action, State: plan.State,
		})
	}
	return list
}
