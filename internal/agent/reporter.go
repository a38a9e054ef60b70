package agent

import (
	"context"
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/gentype"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

const (
	// heartbeat lets two reports go missing before the coordinator takes over, after 15 s.
	heartbeat = 5 * time.Second
	// reportGap keeps a node whose pods all leave at once from writing a report for each.
	reportGap      = time.Second
	requestTimeout = 10 * time.Second
)

// reporter keeps one drain's status.report current.
type reporter struct {
	drains *gentype.ClientWithList[*v1.NodeDrain, *v1.NodeDrainList]
	sentAt time.Time
}

// report writes the result if it is due, and returns when the next may be.
func (r *reporter) report(ctx context.Context, drain *v1.NodeDrain, result precheck.Result, now time.Time) (again time.Time, err error) {
	report := result.Report(v1.ReporterAgent)
	due := r.sentAt.Add(reportGap)
	if stored := drain.Status.Report; stored != nil {
		if report.Heartbeat = stored.Heartbeat; equality.Semantic.DeepEqual(report, stored) {
			due = r.sentAt.Add(heartbeat)
		}
	}
	if now.Before(due) {
		return due, nil
	}
	r.sentAt, report.Heartbeat = now, metav1.NewTime(now)
	return now.Add(reportGap), r.write(ctx, drain.Name, report)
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
