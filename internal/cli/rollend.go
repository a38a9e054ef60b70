package cli

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// outputShown is how many of a failed hook's last lines are printed.
const outputShown = 10

// printFailedUpdate is the last words of a roll that has stopped at a bad node.
func (f *follower) printFailedUpdate() {
	drain := f.drains[slices.IndexFunc(f.drains, progress.HasFailedUpdate)]
	f.out.Say(terminal.Bad, "%s", drain.Status.Message)
	if report := drain.Status.Report; report != nil && report.Update != nil && report.Update.Output != "" {
		lines := strings.Split(report.Update.Output, "\n")
		for _, line := range lines[max(0, len(lines)-outputShown):] {
			f.out.Item(terminal.Faint, "  | ", "%s", line)
		}
	}
	switch {
	case f.roll != nil:
	case drain.Status.Revision != "":
		f.hint("To try it again:", "resume %s", drain.Status.Pool)
		f.hint("To roll back, or on to a fixed revision:", "roll --pool %s --to REVISION", drain.Status.Pool)
	default:
		f.hint("Once that is fixed, return it:", "uncordon %s", drain.Spec.NodeName)
		f.hint("And let the pool go on:", "resume %s", drain.Status.Pool)
	}
}

func (f *follower) rollResult() progress.RollResult {
	result := progress.ResultOf(f.request, f.drains, f.roll.nodes)
	// To acknowledge a failure lets the pool go on, and does nothing for the node.
	result.Ended = append(result.Ended, difference(result.Acknowledged, f.roll.redone)...)
	result.Acknowledged = intersection(result.Acknowledged, f.roll.redone)
	return result
}

// isRolled reports whether a Maintain request has ended well. A roll that runs a command goes by what that
// did for its own nodes.
func (f *follower) isRolled() bool {
	if f.roll == nil {
		return f.request.Spec.Mode == v1.ModeMaintain && f.request.Status.Phase == v1.RequestSucceeded
	}
	return f.request.Status.Phase.Finished() && !f.request.Spec.Cancel && len(f.rollResult().NotDone()) == 0
}

func (f *follower) printRolled() {
	if f.pool != "" {
		f.printPoolRolled()
		return
	}
	nodes := f.request.Spec.Nodes
	if f.roll != nil {
		nodes = f.roll.nodes
	}
	var back, deleted int
	for _, drain := range f.drains {
		switch {
		case drain.Status.Phase != v1.PhaseCompleted || f.roll != nil && !slices.Contains(nodes, drain.Spec.NodeName):
		case drain.Status.Reason == v1.ReasonNodeDeleted:
			deleted++
		default:
			back++
		}
	}
	var outcomes []string
	if back > 0 || deleted == 0 {
		outcomes = append(outcomes, text.Count(back, "node")+text.Plural(back, " is", " are")+" back in service")
	}
	if deleted > 0 {
		outcomes = append(outcomes, text.Count(deleted, "node")+text.Plural(deleted, " was", " were")+" deleted")
	}
	f.out.Say(terminal.Good, "%s is done: %s.", f.subject.title, strings.Join(outcomes, ", and "))
}

func (f *follower) printPoolRolled() {
	// A pool is Updated without its parked nodes, and the condition's message then names them.
	if pool := f.store.Snapshot().Pools().Named(f.pool); pool != nil {
		if updated := meta.FindStatusCondition(pool.Status.Conditions, v1.ConditionUpdated); updated != nil && updated.Message != "" {
			f.out.Say(terminal.Good, "%s is done. %s", f.subject.title, updated.Message)
			return
		}
	}
	f.out.Say(terminal.Good, "%s is done: every node runs it, and is back in service.", f.subject.title)
}

// printRollResult is the last lines of a roll that runs a command, however it has ended.
func (f *follower) printRollResult(ctx context.Context) {
	stayed := f.roll.Stayed()
	for _, node := range slices.Sorted(maps.Keys(stayed)) {
		f.printPods(stayed[node], "%s stayed on %s while the command ran:", text.Count(stayed[node].Count, "pod"), node)
	}
	result := f.rollResult()
	if n := len(result.Acknowledged); n > 0 {
		f.out.Say(terminal.Caution, "%s failed earlier, and has been dealt with since: %s.", text.Count(n, "other"), strings.Join(result.Acknowledged, ", "))
	}
	if len(result.Vanished) > 0 {
		f.out.Say(terminal.Caution, "Deleted before the command ran: %s.", strings.Join(result.Vanished, ", "))
	}
	if notDone := result.NotDone(); len(notDone) > 0 {
		f.out.Say(terminal.Caution, "Not done: %s.", strings.Join(notDone, ", "))
		f.printHowToFinish(result, f.existing(ctx, result.Ended))
	}
}

// existing leaves out the nodes that are known to be gone, which no command can name.
func (f *follower) existing(ctx context.Context, nodes []string) []string {
	if len(nodes) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, firstContact)
	defer cancel()
	all, err := f.listNodes(ctx, "")
	if err != nil {
		return nodes
	}
	return intersection(nodes, namesOfNodes(all))
}

func (f *follower) printHowToFinish(result progress.RollResult, ended []string) {
	var drained []string
	var failed *v1.NodeDrain
	for _, drain := range f.drains {
		if drain.Status.StartedAt != nil {
			drained = append(drained, drain.Spec.NodeName)
		}
		if drain.Status.Phase == v1.PhaseFailed && !drain.Status.Acknowledged {
			failed = drain
		}
	}
	purpose, acknowledge := "To do just those:", ""
	if failed != nil {
		purpose, acknowledge = "Once the cause is fixed, do just those:", " --acknowledge"
	}
	switch {
	case len(ended)+len(result.Pending) == 0 && failed != nil:
		f.hint("To let the pool go on:", "resume %s", failed.Status.Pool)
	case len(ended)+len(result.Pending) == 0:
	case len(ended) > 0 && len(result.Out) > 0:
		// A new request could not take over the nodes that are out without uncordoning them.
		f.hint(purpose, "%s%s", f.roll.again(ended, drained), acknowledge)
		f.hint("And then:", "%s", f.roll.again(result.Pending, drained))
	default:
		f.hint(purpose, "%s%s", f.roll.again(slices.Sorted(slices.Values(slices.Concat(ended, result.Pending))), drained), acknowledge)
	}
}
