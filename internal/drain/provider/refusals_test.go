package provider_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/drain/provider"
	"github.com/nodedrain/nodedrain/internal/testutil"
)

func TestATaintThatWouldBeRefusedIsLeftOutAndNamed(t *testing.T) {
	for _, c := range []struct {
		label, taint string
		repeated     bool
	}{
		{gke, "sandbox.gke.io/runtime=gvisor", false},
		{gke, "kubernetes.io/arch=arm64", false},
		{gke, "nvidia.com/gpu=present", false},
		{gke, "google.com/tpu=present", false},
		{gke, "cloud.google.com/gke-queued=true", false},
		{gke, "nvidia.com/gpu=reserved", true},
		{gke, "cloud.google.com/gke-spot=true", true},
		{gke, "dedicated=", true},
		{aks, "dedicated=", false},
		{aks, "kubernetes.azure.com/other=true", false},
		{aks, "kubernetes.azure.com/scalesetpriority=spot", true},
		{aks, "nvidia.com/gpu=present", true},
	} {
		group := groupOf(t, tainted(in(c.label, "ml"), "team=ml", c.taint))
		key, _, _ := strings.Cut(c.taint, "=")
		want := "--node-taints=team=ml:NoSchedule,"
		if c.repeated {
			want += c.taint + ":NoSchedule,"
		}
		assert.Contains(t, strings.Join(group.TaintCommands, "\n"), want+"nodedrain.dev/retiring=true:NoSchedule", c)
		assert.Equal(t, !c.repeated, strings.Contains(group.Advice, "It leaves out "+key+", "), c)
	}
}

func TestAGroupThatItsProviderOwnsGetsAReasonAndNoCommand(t *testing.T) {
	auto := func(pool string) testutil.NodeBuilder {
		return in(karpenter, pool).Label("eks.amazonaws.com/compute-type", "auto")
	}
	for _, c := range []struct {
		node   testutil.NodeBuilder
		reason string
	}{
		{testutil.Node("gk3-prod-pool-1-x7k2").Label(gke, "pool-1"), "Autopilot"},
		{auto("system"), "Auto Mode"},
		{auto("general-purpose"), "Auto Mode"},
		{inSystemPool("n1", "main"), "system pool"},
	} {
		group := groupOf(t, c.node)
		assert.Empty(t, group.TaintCommands, c.reason)
		assert.False(t, group.Tainted, c.reason)
		assert.Contains(t, group.Advice, c.reason)
	}
	assert.NotEmpty(t, commandsFor(t, auto("batch")), "a person's NodePool on Auto Mode")
	assert.NotEmpty(t, commandsFor(t, in(karpenter, "system")), "a NodePool of that name elsewhere")
}

func inSystemPool(node, pool string) testutil.NodeBuilder {
	return testutil.Node(node).Label(aks, pool).Label("kubernetes.azure.com/mode", "system")
}

func TestASystemPoolBecomesAUserPoolOnlyWhereAnotherRemains(t *testing.T) {
	commands := func(other testutil.NodeBuilder, chosen ...string) string {
		groups, _ := provider.GroupsOf(testutil.Cluster(t, inSystemPool("n1", "a"), other), chosen)
		require.Equal(t, "a", groups[0].Name)
		return strings.Join(groups[0].TaintCommands, "\n")
	}
	assert.Regexp(t, `^az .* --name=a --mode=User\naz .* --name=a --node-taints=nodedrain`, commands(inSystemPool("n2", "b"), "n1"))
	assert.Empty(t, commands(inSystemPool("n2", "b"), "n1", "n2"), "the other system pool goes too")
	assert.Empty(t, commands(inSystemPool("n2", "a"), "n1"), "the other node is in the same pool")
	assert.Empty(t, commands(testutil.Node("n2").Label(aks, "b"), "n1"), "the other pool is a user pool")
}

func TestAStartupTaintIsNoListToAddTo(t *testing.T) {
	for _, key := range []string{"node.cilium.io/agent-not-ready", "ebs.csi.aws.com/agent-not-ready", "startup-taint.cluster-autoscaler.kubernetes.io/gpu"} {
		assert.NotContains(t, commandsFor(t, in(karpenter, "ml").Taint(key))[0], "taints/-", key)
	}
}
