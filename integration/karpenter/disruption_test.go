//go:build karpenter

package karpenter

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// These drains are Karpenter's own.

const slowStart = 8 * time.Second

func (c cluster) drift() {
	c.Kubectl("patch", "nodepool", "blue", "--type=merge", "-p", `{"spec": {"template": {"metadata": {"labels": {"image": "new"}}}}}`)
}

func (c cluster) areGone(nodes []string) func() bool {
	return func() bool {
		return !slices.ContainsFunc(c.nodesOf("blue"), func(node string) bool { return slices.Contains(nodes, node) })
	}
}

func TestDriftCostsNoOutage(t *testing.T) {
	for _, policy := range []v1.OutsideDrains{v1.OutsideProtect, v1.OutsideObserve} {
		t.Run(string(policy), func(t *testing.T) {
			c := startWith(t, harness.Setup{Webhook: true, Pool: v1.DrainPoolSpec{OutsideDrains: policy}})
			c.Given(fixture.Deployment("web", 1, onKarpenter, fixture.NeedsCPU("3"), fixture.StartsIn(slowStart)))
			old := c.nodesOf("blue")
			c.drift()

			c.outageUntil("the node to be replaced", c.areGone(old), "web")
			assert.Equal(t, policy == v1.OutsideProtect, c.FewestReadyOnceClosed()["web"] == 1)
			assert.Contains(t, c.AwaitPhase(old[0], v1.PhaseCompleted).Status.Message, "Karpenter")
		})
	}
}

func TestConsolidationCostsNoOutage(t *testing.T) {
	c := startWith(t, harness.Setup{Webhook: true})
	ballast := fixture.Deployment("ballast", 1, onKarpenter, fixture.NeedsCPU("2"))
	c.Given(fixture.Deployment("web", 1, onKarpenter, fixture.NeedsCPU("1"), fixture.StartsIn(slowStart)), ballast)
	c.Given(fixture.Deployment("api", 1, onKarpenter, fixture.NeedsCPU("2"), fixture.StartsIn(slowStart)))
	require.Len(t, c.nodesOf("blue"), 2)
	c.Delete(ballast)
	c.Kubectl("patch", "nodepool", "blue", "--type=merge", "-p", `{"spec": {"disruption": {"consolidationPolicy": "WhenEmptyOrUnderutilized"}}}`)

	c.outageUntil("one node to be left", func() bool { return len(c.nodesOf("blue")) == 1 }, "web", "api")
	fewest := c.FewestReadyOnceClosed()
	assert.Equal(t, []int{1, 1}, []int{fewest["web"], fewest["api"]})
	assert.Len(t, c.Drains(), 1, "no spare machine was bought, to be consolidated onto in turn")
}

// The checker fails this if two zones hold slots at once.
func TestQueuedDriftGoesOneZoneAtATime(t *testing.T) {
	c := startWith(t, harness.Setup{Webhook: true, Pool: v1.DrainPoolSpec{OutsideDrains: v1.OutsideQueue, Paused: true}})
	zones := []string{"test-zone-a", "test-zone-b", "test-zone-c"}
	c.Kubectl("patch", "nodepool", "blue", "--type=json", "-p", `[
		{"op": "replace", "path": "/spec/template/spec/requirements/1/values", "value": ["test-zone-a", "test-zone-b", "test-zone-c"]},
		{"op": "add", "path": "/spec/template/spec/requirements/-", "value": {"key": "karpenter.sh/capacity-type", "operator": "In", "values": ["on-demand"]}}]`)
	for _, zone := range zones {
		c.Given(fixture.StatefulSet(zone, 1, onKarpenter, fixture.Selects("topology.kubernetes.io/zone", zone), fixture.StartsIn(3*time.Second)))
	}
	old := c.nodesOf("blue")
	require.Len(t, old, 3)
	c.drift()

	c.AwaitAfter(2*time.Minute, "Karpenter to be evicting in every zone", func() bool {
		return len(slices.DeleteFunc(c.Drains(), func(drain v1.NodeDrain) bool { return drain.Status.Reason != v1.ReasonPaused })) == 3
	})
	c.PatchPool(`{"spec": {"paused": false}}`)
	mostDown := 0
	c.AwaitAfter(2*time.Minute, "every node to be replaced", func() bool {
		down := slices.DeleteFunc(slices.Clone(zones), func(app string) bool { return slices.ContainsFunc(c.Pods(app), harness.IsServing) })
		mostDown = max(mostDown, len(down))
		return c.areGone(old)() && len(down) == 0
	})
	assert.Equal(t, 1, mostDown)
}
