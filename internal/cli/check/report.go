package check

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/drain/room"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Report is the result of a check. Its JSON is public: add fields, and never change one.
type Report struct {
	Verdict Verdict `json:"verdict"`
	// Installed means that the cluster has nodedrain's resources. Otherwise the default pool is assumed.
	Installed bool `json:"installed"`
	// Findings are merged by cause: blockers, then questions, then risks.
	Findings []Finding `json:"findings"`
	// Room is what the other nodes lack. Where nodes are judged one at a time, it is for the one that lacks most.
	Room *room.Missing `json:"room,omitempty"`
	// Triggers has every trigger of every pool.
	Triggers []Trigger `json:"triggers,omitempty"`
	// Policies has the DrainPolicies of the namespace, where one is checked.
	Policies []Policy `json:"policies,omitempty"`
	// Gaps are what could not be checked.
	Gaps []inspect.Gap `json:"gaps"`
	// Order has at most 50 steps, and is as it would be once no pool is paused, halted or outside its windows. It is empty for a single node.
	Order []Stage `json:"order"`
	// Rollouts has the pools' steps, where the nodes are judged as for a roll. Order does not allow for them.
	Rollouts []Rollout `json:"rollouts,omitempty"`
	Nodes    []Node    `json:"nodes"`
}

// Verdict sums up a Report. It is the first of these that applies.
type Verdict string

// The verdicts.
const (
	Blocked       Verdict = "Blocked"
	NeedsDecision Verdict = "NeedsDecision"
	Incomplete    Verdict = "Incomplete"
	// Clear allows for risks.
	Clear Verdict = "Clear"
)

// Finding is one cause, on every node where it occurs.
type Finding struct {
	v1.Finding
	Nodes []string `json:"nodes"`
	// Volumes has a line for each workload in the question about local storage, with its volumes that hold data.
	Volumes []string `json:"volumes,omitempty"`
	// PoolCommands answer a question for every later drain, one for each of the nodes' pools.
	PoolCommands []string `json:"poolCommands,omitempty"`
}

// Node is the plan for one node.
type Node struct {
	Name   string `json:"name"`
	Pool   string `json:"pool"`
	Domain string `json:"domain,omitempty"`
	// Verdict is the node's own.
	Verdict Verdict `json:"verdict"`
	Pods    []Pod   `json:"pods"`
}

// Pod is the plan for one pod.
type Pod struct {
	// Name is namespace/name.
	Name   string       `json:"name"`
	Kinds  []v1.PodKind `json:"kinds,omitempty"`
	Action v1.Action    `json:"action"`
	State  v1.PodState  `json:"state"`
	// LocalVolumes are its emptyDirs and writable hostPaths.
	LocalVolumes []LocalVolume `json:"localVolumes,omitempty"`
}

// LocalVolume is the verdict on one volume.
type LocalVolume struct {
	Name string `json:"name"`
	// HostPath is empty for an emptyDir.
	HostPath string `json:"hostPath,omitempty"`
	// Data means that a move would lose its contents, or leave them behind, and that they may matter.
	Data bool `json:"data"`
	// Reason is the evidence for that, and Message words it.
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// Stage is the nodes of one pool that take their turn together.
type Stage struct {
	// Step counts from 1. Stages of the same step run side by side.
	Step int    `json:"step"`
	Pool string `json:"pool"`
	// Policy is the pool's. Only under OneDomain is a stage confined to one Domain.
	Policy v1.DomainPolicy `json:"policy"`
	Domain string          `json:"domain,omitempty"`
	// Nodes are in the order in which they start, AtOnce at a time.
	Nodes  []string `json:"nodes"`
	AtOnce int      `json:"atOnce"`
}

// With returns the findings of one severity.
func (r Report) With(severity v1.Severity) []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(finding Finding) bool { return finding.Severity != severity })
}

func verdictOf(findings []v1.Finding, gaps []inspect.Gap) Verdict {
	has := func(severity v1.Severity) bool {
		return slices.ContainsFunc(findings, func(finding v1.Finding) bool { return finding.Severity == severity })
	}
	switch {
	case has(v1.SeverityBlocker):
		return Blocked
	case has(v1.SeverityQuestion):
		return NeedsDecision
	case len(gaps) > 0:
		return Incomplete
	default:
		return Clear
	}
}
