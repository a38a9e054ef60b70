package agent

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/internal/kube/lean"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

const (
	// heartbeat is how often the report is repeated while the host's check keeps a drain queued. That wait has no Events
	// and no timeout, so nothing else would tell the coordinator a slow check from an agent that has frozen. It lets two
	// reports go missing before the coordinator takes over.
	heartbeat = 5 * time.Second
	// reportGap keeps a node whose pods all leave at once from writing a report for each.
	reportGap = time.Second
	// queuedGap is for a queued node's list of pods, which changes whenever another drain moves a pod or closes a PDB. It is
	// shorter than the 15 s after which the coordinator takes over.
	queuedGap      = 10 * time.Second
	requestTimeout = 10 * time.Second
)

// reporter keeps one drain's status.report current.
type reporter struct {
	drains lean.Patcher[*v1.NodeDrain]

	// mu is held through each write, so that an older update never lands after a newer one.
	mu     sync.Mutex
	sentAt time.Time
	// last is the latest pre-check, and update the truth about the host, whatever the status says.
	last   v1.Report
	update *v1.Update
}

// currentUpdate starts from what an earlier life of the agent stored.
func (r *reporter) currentUpdate(drain *v1.NodeDrain) v1.Update {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.update == nil && drain.Status.Report != nil {
		r.update = drain.Status.Report.Update
	}
	return ptr.Deref(r.update, v1.Update{})
}

// stage puts an update in the next report.
func (r *reporter) stage(update v1.Update) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.update = &update
}

// store writes an update at once.
func (r *reporter) store(ctx context.Context, drain string, update v1.Update, now time.Time) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	report := r.last
	report.Update, report.Heartbeat = &update, metav1.NewTime(now)
	if err := r.write(ctx, drain, &report); err != nil {
		return err
	}
	r.update = &update
	return nil
}

// report writes the result if it differs from the stored one, and returns when to look again.
func (r *reporter) report(ctx context.Context, drain *v1.NodeDrain, result precheck.Result, now time.Time) (time.Time, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	report := result.Report(v1.ReporterAgent)
	report.Update, r.last = r.update, *report
	gap, isDue := gapBefore(*report, &drain.Status)
	if !isDue {
		return when.Never, nil
	}
	// A clock that has been put back is no reason to fall silent.
	if due := r.sentAt.Add(gap); now.Before(due) && !now.Before(r.sentAt) {
		return due, nil
	}
	r.sentAt, report.Heartbeat = now, metav1.NewTime(now)
	return now.Add(reportGap), r.write(ctx, drain.Name, report)
}

// gapBefore returns how long after the last report this one is to be written, if at all.
func gapBefore(report v1.Report, status *v1.NodeDrainStatus) (gap time.Duration, isDue bool) {
	stored := status.Report
	if stored == nil {
		return reportGap, true
	}
	hasSamePods := equality.Semantic.DeepEqual(report.Remaining, stored.Remaining)
	report.Heartbeat, report.Remaining = stored.Heartbeat, stored.Remaining
	switch {
	case !equality.Semantic.DeepEqual(&report, stored):
		return reportGap, true
	case status.AwaitsUpdateCheck():
		return heartbeat, true
	case status.Phase == v1.PhaseQueued:
		return queuedGap, !hasSamePods
	default:
		return reportGap, !hasSamePods
	}
}

func (r *reporter) write(ctx context.Context, name string, report *v1.Report) error {
	// A merge patch would keep the findings that the new report no longer has.
	patch, err := json.Marshal([]map[string]any{{"op": "add", "path": "/status/report", "value": report}})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err = r.drains.Patch(ctx, name, types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: names.Agent}, "status")
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
