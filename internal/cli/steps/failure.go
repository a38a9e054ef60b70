package steps

import (
	"github.com/nodedrain/nodedrain/internal/drain/hooks"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// AfterFailure returns the ways on from a drain's failed update or hook, each with what it risks. The one that shows the
// cause comes first.
func AfterFailure(drain *v1.NodeDrain, isCordoned bool) []Remedy {
	const plugin = "kubectl nodedrain "
	status, hook := &drain.Status, drain.Status.FailedHook()
	logs := Remedy{Purpose: "first see what failed; an updater outside the cluster has its own log", Command: "kubectl describe nodedrain " + drain.Name}
	switch {
	case hook != nil && hook.Job != "":
		logs = Remedy{Purpose: "first read its logs", Command: hooks.LogsCommand(hook)}
	case status.Report != nil && status.Report.Update != nil && status.Report.Update.Output != "":
		logs = Remedy{Purpose: "first read its output", Command: "kubectl get nodedrain " + drain.Name + " -o 'jsonpath={.status.report.update.output}'"}
	}
	retry := "once the cause is fixed, let the pool go on; other nodes then follow, and may fail in the same way"
	if hook != nil || status.Revision != "" {
		retry = "once the cause is fixed, try this node again; if it passes, the other nodes follow"
	}
	ways := []Remedy{logs, {Purpose: retry, Command: plugin + "resume " + status.Pool}}
	if previous := status.PreviousRevision; v1.IsRevision(previous) && status.Revision != "" && previous != v1.WithoutRound(status.Revision) {
		ways = append(ways, Remedy{
			Purpose: "take the pool back to " + previous + "; that fails too if its updater cannot go back",
			Command: plugin + "roll --pool " + status.Pool + " --to " + previous,
		})
	}
	if isCordoned {
		ways = append(ways, Remedy{
			Purpose: "return the node as it is; pods then land on a host that may be half updated", Command: plugin + "uncordon " + drain.Spec.NodeName,
		})
	}
	return ways
}
