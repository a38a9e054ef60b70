package hooks

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// maxOutput is the most that the kubelet takes from a container's log.
const maxOutput = 2048

// Trouble says why a Job that has no outcome is not getting on, or is empty.
func Trouble(snapshot cluster.Snapshot, job *cluster.Job) string {
	pods := snapshot.PodsOf(job.UID)
	if len(pods) == 0 {
		return "it has no pod yet"
	}
	for _, pod := range pods {
		if pod.Live() && pod.NotReadyReason != "" {
			return text.Line(pod.NotReadyReason, 300)
		}
	}
	return ""
}

// Output returns the end of what a Job's last failed container printed, and its exit code, or nothing.
func Output(snapshot cluster.Snapshot, job *cluster.Job) string {
	var last *cluster.Exit
	for _, pod := range snapshot.PodsOf(job.UID) {
		if exit := pod.LastFailure; exit != nil && (last == nil || exit.At.After(last.At)) {
			last = exit
		}
	}
	if last == nil {
		return ""
	}
	var lines []string
	for line := range strings.Lines(last.Output[max(0, len(last.Output)-maxOutput):]) {
		if plain := text.Plain(line); plain != "" {
			lines = append(lines, plain)
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), fmt.Sprintf("(nothing; the exit code was %d)", last.Code))
}

// Describe says where a run that is under way stands.
func Describe(run *v1.HookRun) string {
	described := fmt.Sprintf("Waiting for hook %s: Job %s/%s.", run.Hook, v1.HookNamespace, run.Job)
	return strings.TrimSpace(described + " " + text.Sentence(run.Message))
}

// LogsCommand shows all that a run's pods have printed.
func LogsCommand(run *v1.HookRun) string {
	return "kubectl logs -n " + v1.HookNamespace + " job/" + run.Job + " --all-containers"
}

// Reason is that of a drain which waits for a hook.
func Reason(point v1.HookPoint) v1.Reason {
	if point == v1.HookUpdate {
		return v1.ReasonUpdating
	}
	return v1.ReasonRunningHook
}
