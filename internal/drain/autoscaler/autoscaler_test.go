package autoscaler_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/autoscaler"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func TestTheEvidenceOfAnAutoscaler(t *testing.T) {
	status := func(age time.Duration, text string) []*cluster.AutoscalerStatus {
		return []*cluster.AutoscalerStatus{{Updated: testutil.Now.Add(-age).UTC().String(), Status: text}}
	}
	deleted := func(ago time.Duration, text string) []*cluster.AutoscalerStatus {
		statuses := status(ago, text)
		statuses[0].Deleted = testutil.Now.Add(-ago)
		return statuses
	}
	const full = "autoscalerStatus: Running\nnodeGroups:\n- name: a\n  health: {cloudProviderTarget: 3, minSize: 1, maxSize: 3}\n"
	const roomy = full + "- name: b\n  health: {cloudProviderTarget: 0, maxSize: 1}\n"
	const prose = "Cluster-autoscaler status at 2024-01-01 10:00:00 +0000 UTC:\nCluster-wide:\n  Health:      Healthy (ready=3)\n               LastProbeTime:      2024-01-01 10:00:00\n"
	for name, c := range map[string]struct {
		label    string
		statuses []*cluster.AutoscalerStatus
		want     string
	}{
		"a cloud's node group":          {label: "eks.amazonaws.com/nodegroup"},
		"a node of Karpenter's":         {label: "karpenter.sh/nodepool", want: "Karpenter"},
		"any other, by our label":       {label: "nodedrain.dev/autoscaled", want: "the autoscaler"},
		"a group that can grow":         {statuses: status(time.Minute, roomy), want: "the Cluster Autoscaler"},
		"groups at their maximum":       {statuses: status(time.Minute, full)},
		"one that is getting there":     {statuses: status(time.Minute, full+"  scaleUp: {status: InProgress}\n"), want: "the Cluster Autoscaler"},
		"a status that was left":        {statuses: status(2*time.Hour, roomy)},
		"one that is restarting":        {statuses: deleted(9*time.Minute, roomy), want: "the Cluster Autoscaler"},
		"but could not grow before":     {statuses: deleted(time.Minute, full)},
		"one that was uninstalled":      {statuses: deleted(10*time.Minute, roomy)},
		"one that is starting":          {statuses: status(time.Minute, "autoscalerStatus: Initializing\n"), want: "the Cluster Autoscaler"},
		"an older one that is starting": {statuses: status(time.Minute, "Cluster-autoscaler status at 2024-01-01 10:00:00 +0000 UTC:\nInitializing"), want: "the Cluster Autoscaler"},
		"one that runs with no groups":  {statuses: status(time.Minute, "autoscalerStatus: Running\n")},
		"the status of an older one":    {statuses: status(time.Minute, prose), want: "the Cluster Autoscaler"},
	} {
		nodes := []*cluster.Node{{Labels: map[string]string{c.label: "true"}}}
		assert.Equal(t, c.want, autoscaler.CouldAddNode(nodes, c.statuses, testutil.Now), name)
	}
}
