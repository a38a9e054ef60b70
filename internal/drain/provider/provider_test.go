package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/provider"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
)

const (
	gke       = "cloud.google.com/gke-nodepool"
	eks       = "eks.amazonaws.com/nodegroup"
	aks       = "kubernetes.azure.com/agentpool"
	karpenter = "karpenter.sh/nodepool"
)

func in(label, group string) testutil.NodeBuilder { return testutil.Node("n1").Label(label, group) }

// tainted adds NoSchedule taints, each given as key=value.
func tainted(node testutil.NodeBuilder, taints ...string) testutil.NodeBuilder {
	for _, taint := range taints {
		key, value, _ := strings.Cut(taint, "=")
		node = node.Taint(key)
		node.Spec.Taints[len(node.Spec.Taints)-1].Value = value
	}
	return node
}

// groupOf returns the group of which a node is the only one.
func groupOf(t *testing.T, node testutil.NodeBuilder) provider.Group {
	t.Helper()
	groups, _ := provider.GroupsOf(testutil.Cluster(t, node), []string{node.Name})
	return append(groups, provider.Group{})[0]
}

func commandsFor(t *testing.T, node testutil.NodeBuilder) []string {
	t.Helper()
	return groupOf(t, node).TaintCommands
}

func TestTheCommands(t *testing.T) {
	for rule, c := range map[string]struct {
		node testutil.NodeBuilder
		want string
	}{
		"GKE stops autoscaling around the taint": {in(gke, "ml"), `--no-enable-autoscaling\n.*--node-taints=nodedrain.dev/retiring=true:NoSchedule\n.*--enable-autoscaling `},
		"GKE repeats the pool's taints":          {in(gke, "ml").Taint("gpu"), `--node-taints=gpu=:NoSchedule,nodedrain.dev/retiring=true:NoSchedule\n`},
		"AKS too":                                {tainted(in(aks, "ml"), "sku=gpu"), `--name=ml --node-taints=sku=gpu:NoSchedule,nodedrain`},
		"but none that tells of a node's state": {
			in(gke, "ml").Taint(corev1.TaintNodeUnschedulable).Taint(v1.RetiringTaint).Taint("ToBeDeletedByClusterAutoscaler"),
			`--node-taints=nodedrain.dev/retiring=true:NoSchedule\n`,
		},
		"EKS takes what the labels tell": {
			in(eks, "ml").Label("alpha.eksctl.io/cluster-name", "prod").Label(corev1.LabelTopologyRegion, "eu-west-1"),
			`--cluster-name=prod --nodegroup-name=ml --region=eu-west-1 --taints 'addOrUpdateTaints=`,
		},
		"Karpenter's guard comes first, in the same patch": {in(karpenter, "ml").Label(aks, "x"), `^kubectl patch .*"nodes":"0", "reasons":\["Drifted".*retiring.*'$`},
		"Karpenter's taints are added to":                  {in(karpenter, "ml").Taint("gpu"), `"/spec/template/spec/taints/-"`},
		"and never replaced unseen":                        {in(karpenter, "ml"), `"op":"test".*"op":"add"`},
		"a label is quoted":                                {in(aks, "a b;c"), `--name='a b;c' `},
		"no label, no command":                             {testutil.Node("n1"), `^$`},
	} {
		assert.Regexp(t, c.want, strings.Join(commandsFor(t, c.node), "\n"), rule)
	}
}

func TestAGroupThatIsTaintedNeedsNoCommand(t *testing.T) {
	node := in(gke, "ml").Taint(v1.RetiringTaint)
	node.Spec.Taints[0].Value = "true"
	assert.Empty(t, commandsFor(t, node))
}

func TestOneNodesTaintDoesNotSpreadToItsGroup(t *testing.T) {
	snapshot := testutil.Cluster(t, in(gke, "ml").Taint("gpu").Taint("broken"), testutil.Node("n2").Label(gke, "ml").Taint("gpu"), testutil.Node("n3"))
	groups, ungrouped := provider.GroupsOf(snapshot, []string{"n1", "n3"})
	require.Len(t, groups, 1)
	assert.Equal(t, []string{"n1", "n2"}, groups[0].Nodes)
	assert.Contains(t, groups[0].TaintCommands[1], "--node-taints=gpu=:NoSchedule,nodedrain")
	assert.Equal(t, []string{"n3"}, ungrouped)
}

func TestAnEventHasWholeCommandsAndSpreadsNoNodesTaint(t *testing.T) {
	long := strings.Repeat("x", 63)
	for _, label := range []string{gke, eks, aks, karpenter} {
		node := in(label, long)
		for i := range 20 {
			commands := provider.CommandsFor(testutil.Cluster(t, node).Node(node.Name))
			require.NotEmpty(t, commands)
			assert.NotContains(t, strings.Join(commands, " "), "example.com/taint-")
			assert.Contains(t, fmt.Sprint(events.New(v1.EventDrainQueued, wording.Joined(testutil.Request(long).Drain(long+long).NodeDrain, commands))), strings.Join(commands, " && "), label)
			node = tainted(node, fmt.Sprint("example.com/taint-", i, "=yes"))
		}
	}
}
