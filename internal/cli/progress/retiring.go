package progress

import (
	"fmt"
	"slices"

	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func waitsForJobs(drain *v1.NodeDrain) bool {
	return drain.Status.Phase == v1.PhaseDraining && drain.Status.Reason == v1.ReasonWaitingForJobs
}

// onlyJobsLeft reports, once, that a Retire has nothing more to move. From then on it may be silent for days.
func (t *Tracker) onlyJobsLeft(drains []*v1.NodeDrain) []Message {
	if t.reportedJobs || !slices.ContainsFunc(drains, waitsForJobs) || slices.ContainsFunc(drains, func(drain *v1.NodeDrain) bool {
		return !waitsForJobs(drain) && (goesOn(drain) || needsPerson(drain))
	}) {
		return nil
	}
	t.reportedJobs = true
	return []Message{{Tone: terminal.Good, Text: "Only jobs are left, however long they take. You can leave: the retirement goes on in the cluster."}}
}

// finishing is one section for all the nodes that only wait for jobs, which may be a whole pool.
func (t *Tracker) finishing(drains []*v1.NodeDrain) terminal.Frame {
	var section terminal.Section
	nodes, pods := 0, 0
	for _, drain := range drains {
		if !waitsForJobs(drain) || requests.IsDegraded(drain) {
			continue
		}
		track := t.nodes[drain.Name]
		nodes, pods = nodes+1, pods+len(track.pods)+track.unlisted
		for _, pod := range sorted(track.pods) {
			section.Rows = append(section.Rows, []string{drain.Spec.NodeName, nameOf(pod)})
		}
	}
	if nodes == 0 {
		return nil
	}
	section.Heading = fmt.Sprintf("%s only %s for %s to finish", text.Count(nodes, "node"), text.Plural(nodes, "waits", "wait"), text.Count(pods, "pod"))
	return terminal.Frame{section}
}
