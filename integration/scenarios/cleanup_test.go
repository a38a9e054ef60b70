package scenarios

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const scaleDownDisabled = "cluster-autoscaler.kubernetes.io/scale-down-disabled"

func TestCleanupBesideACoordinator(t *testing.T) {
	s := startWithEveryMark(t)

	preview := s.Succeeds("cleanup", "--dry-run=server")
	assert.Contains(t, preview, "On n1: the cordon, the taint nodedrain.dev/upcoming, the label")
	assert.Contains(t, preview, "It stays cordoned")
	assert.Equal(t, 1, s.Plugin("cleanup").Code, "it asks first")
	assert.True(t, s.Cordoned("n1"))

	t.Log(s.Succeeds("cleanup", "--yes"))
	assertNoTrace(t, s)
	s.Keeps("nothing is asked for again", func() bool { return len(s.Requests())+len(s.Drains()) == 0 })
	assert.NotContains(t, s.Cordons(), "queued")
	assert.Equal(t, 1, s.FewestReady()["solo"])
}

func TestCleanupFinishesAnUninstallThatHangs(t *testing.T) {
	s := startWithEveryMark(t)
	s.Finish()
	s.Kubectl("delete", "-k", "manifests", "--wait=false")

	s.Succeeds("cleanup", "--yes")
	assertNoTrace(t, s)
	s.Await("the uninstall to finish", func() bool { return s.Kubectl("get", "crds", "-o", "name") == "" })
	assert.Contains(t, s.Succeeds("cleanup"), "nothing to undo")
}

// startWithEveryMark stops in the middle of drains that have set each thing that nodedrain can set.
func startWithEveryMark(t *testing.T) *harness.Scenario {
	t.Helper()
	s := startWithSurge(t, v1.DrainPoolSpec{LoadBalancerDelay: "1s"})
	s.AddNodes(fixture.Node("queued"), fixture.Node("retired"), fixture.Node("theirs", fixture.Labelled("pool", "rolled")))
	s.Create(fixture.Request("retire", v1.DrainRequestSpec{Nodes: []string{"retired"}, Mode: v1.ModeRetire}))
	s.AwaitReason("retired", v1.PhaseDrained, v1.ReasonEmpty)
	s.Cordon("theirs")
	s.Create(fixture.Pool("rolled", v1.DrainPoolSpec{NodeSelector: fixture.Matching("pool", "rolled"), Revision: "v2", FailureDomain: v1.FailureDomain{Policy: v1.NoDomains}}))
	s.AwaitTurn("v2")

	s.Kubectl("annotate", "node", "n1", scaleDownDisabled+"=false")
	s.GivenGated(fixture.Deployment("solo", 1, fixture.On("n1")))
	s.Given(fixture.MaxUnavailable("solo", 0))
	s.Desire("drain", "n1")
	s.AwaitMessage("n1", "for its replacement")
	s.Desire("drain", "queued")
	s.AwaitPhase("queued", v1.PhaseQueued)
	require.True(t, slices.ContainsFunc(s.Node("n1").Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == v1.UpcomingTaint }))
	return s
}

func assertNoTrace(t *testing.T, s *harness.Scenario) {
	t.Helper()
	for _, name := range []string{"n1", "queued", "retired", "theirs"} {
		node := s.Node(name)
		assert.Equal(t, name == "theirs", node.Spec.Unschedulable, name)
		assert.NotContains(t, node.Labels, corev1.LabelNodeExcludeBalancers, name)
		assert.NotContains(t, node.Annotations, "karpenter.sh/do-not-disrupt", name)
		for key := range node.Annotations {
			assert.NotContains(t, key, "nodedrain.dev/", name)
		}
		for _, taint := range node.Spec.Taints {
			assert.NotContains(t, taint.Key, "nodedrain.dev/", name)
		}
		assert.False(t, slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
			return strings.HasPrefix(string(condition.Type), "Drain") || strings.HasPrefix(string(condition.Type), "Maintenance")
		}), name)
	}
	assert.Equal(t, "false", s.Node("n1").Annotations[scaleDownDisabled])
	assert.False(t, slices.ContainsFunc(s.Pods("solo"), promises.IsSurged))
}
