package plugin

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/nodedrain/nodedrain/internal/progress"
	"github.com/nodedrain/nodedrain/internal/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// outputShown is how many of a failed hook's last lines are printed.
const outputShown = 10

// printFailedUpdate is the last words of a roll that has stopped at a bad node.
func (f *follower) printFailedUpdate() {
	drain := f.drains[slices.IndexFunc(f.drains, progress.HasFailedUpdate)]
	node := drain.Spec.NodeName
	f.out.Say(terminal.Bad, "%s", drain.Status.Message)
	if report := drain.Status.Report; report != nil && report.Update != nil && report.Update.Output != "" {
		lines := strings.Split(report.Update.Output, "\n")
		for _, line := range lines[max(0, len(lines)-outputShown):] {
			f.out.Item(terminal.Faint, "  | ", "%s", line)
		}
	}
	switch {
	case f.crew != nil:
		f.hint("Once that is mended, do "+node+" again, and then run this roll again for any nodes that are left:",
			"roll %s --exec %s%s --acknowledge", node, shellescape.Quote(f.crew.Command), map[bool]string{true: " --wait-for-reboot"}[f.crew.WaitForReboot])
	case drain.Status.Revision != "":
		f.hint("To try it again:", "resume %s", drain.Status.Pool)
		f.hint("To roll back, or on to a mended revision:", "roll --pool %s --to REVISION", drain.Status.Pool)
	default:
		f.hint("Once that is mended, return it:", "uncordon %s", node)
		f.hint("And let the pool go on:", "resume %s", drain.Status.Pool)
	}
}

// hasMadeGood is true of a roll whose only failures were acknowledged, and their nodes seen to since.
func (f *follower) hasMadeGood() bool {
	failed := slices.DeleteFunc(slices.Clone(f.drains), func(drain *v1.NodeDrain) bool { return drain.Status.Phase != v1.PhaseFailed })
	return f.crew != nil && f.request.Status.Cancelled == 0 && !slices.ContainsFunc(failed, func(drain *v1.NodeDrain) bool {
		return drain.Status.Reason != v1.ReasonUpdateFailed || !drain.Status.Acknowledged || drain.Status.Slot != nil
	})
}

func (f *follower) printRolled() {
	status := f.request.Status
	if f.pool != "" {
		f.out.Say(terminal.Good, "%s is done: every node runs it, and is back in service.", f.subject.title)
		return
	}
	f.out.Say(terminal.Good, "%s is done: %s back in service.", f.subject.title, text.Count(status.Succeeded, "node")+text.Plural(status.Succeeded, " is", " are"))
	if status.Failed > 0 {
		f.out.Say(terminal.Caution, "%s failed earlier, and had been seen to since.", text.Count(status.Failed, "other"))
	}
}
