package scenarios

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// On a busy machine, an error may last the minute after which it is raised.
var brokenUpdate = promises.Allowed{Degraded: true, Warnings: []string{v1.EventDrainError}, ErrorLogs: []string{"broken", "replacement"}}

// atV1 returns workers that all run v1, in a pool that asks for it.
func atV1(t *testing.T, names ...string) (*harness.Scenario, *v1.DrainPool) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Zoned(names...), Allow: brokenUpdate})
	s.MarkUpdated("v1", names...)
	pool := fixture.Workers(v1.DrainPoolSpec{Revision: "v1"})
	s.Given(pool)
	return s, pool
}

// setFault does to an app's pods on one node what a revision would.
func setFault(s *harness.Scenario, app, node, fault string) {
	for _, pod := range s.Pods(app) {
		if pod.Spec.NodeName == node && pod.DeletionTimestamp == nil {
			s.Patch(&pod, fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, sandbox.Fault, fault))
			s.Await(pod.Name+" to have "+fault, func() bool { return harness.IsServing(*harness.Get(s, &pod)) == (fault == sandbox.NoFault) })
		}
	}
}

func TestAnUpdateThatFillsTheDiskStopsAtTheFirstNodeAndIsRolledBack(t *testing.T) {
	s, pool := atV1(t, "a1", "b1", "c1")
	s.Given(fixture.Deployment("web", 2, fixture.OnePerNode()))
	s.SetRevision(pool, "v2")
	first := s.AwaitTurn("v2")
	s.SetCondition(string(corev1.NodeDiskPressure), corev1.ConditionTrue, first)
	s.MarkUpdated("v2", first)

	assert.Contains(t, s.AwaitReason(first, v1.PhaseReturning, v1.ReasonError).Status.Message, "DiskPressure")
	s.Keeps("no other node starts", func() bool { return len(s.Cordons()) == 1 && s.Cordoned(first) })
	assert.Contains(t, s.Plugin("explain", first).Stdout, "kubectl nodedrain roll --pool workers --to v1")

	s.SetRevision(pool, "v1")
	require.Equal(t, first, s.AwaitTurn("v1"))
	s.SetCondition(string(corev1.NodeDiskPressure), corev1.ConditionFalse, first)
	s.MarkUpdated("v1", first)
	s.AwaitPool(pool, v1.ConditionUpdated, true)
	assert.Equal(t, []string{first}, s.Cordons())
	assert.False(t, s.Cordoned(first))
}

func TestARollbackPassesTheSlotTheHealthCheckAndThePDBThatTheBadRevisionHolds(t *testing.T) {
	s, pool := atV1(t, "a1", "b1", "c1")
	s.Given(fixture.DaemonSet("cni"), &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{Name: "checks", Labels: map[string]string{v1.AggregateLabel: "true"}},
		Rules:      []rbacv1.PolicyRule{{APIGroups: []string{"apps"}, Resources: []string{"daemonsets"}, Verbs: []string{"list"}}},
	})
	s.SetRevision(pool, "v2")
	require.Equal(t, "a1", s.AwaitTurn("v2"))
	s.MarkUpdated("v2", "a1")
	require.Equal(t, "b1", s.AwaitTurn("v2"))

	// v2 breaks a pod that lands on a1 only now, and the DaemonSet on b1 at once.
	s.Given(fixture.Deployment("web", 2, fixture.OnePerNode()), fixture.MinAvailable("web", 2))
	setFault(s, "web", "a1", sandbox.CrashLoop)
	setFault(s, "cni", "b1", sandbox.NeverReady)
	s.MarkUpdated("v2", "b1")
	s.AwaitReason("b1", v1.PhaseReturning, v1.ReasonWaitingForNode)
	s.Patch(pool, `{"spec": {"healthChecks": [{"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "cni", "namespace": "default",
		"expression": "object.status.numberReady == object.status.desiredNumberScheduled"}]}}`)
	s.Await("the health check to be false", func() bool {
		gate := meta.FindStatusCondition(s.Pool(pool.Name).Status.Conditions, v1.ConditionGateClosed)
		return gate != nil && gate.Reason == string(v1.ReasonUnhealthy)
	})

	s.SetRevision(pool, "v1")
	for range 2 {
		node := s.AwaitTurn("v1")
		assert.True(t, slices.ContainsFunc(s.Drains(), func(drain v1.NodeDrain) bool {
			return drain.Spec.NodeName == node && drain.Status.Slot != nil && drain.Status.Slot.Repair
		}), node)
		setFault(s, "cni", node, sandbox.NoFault)
		s.MarkUpdated("v1", node)
	}
	s.AwaitPool(pool, v1.ConditionUpdated, true)
	require.NoError(t, s.Cluster.Settle(t.Context(), fixture.Deployment("web", 2)))
	assert.NotContains(t, s.Cordons(), "c1")
}

func TestARollThatReplacesMachinesStopsAtOneWhoseNetworkIsDown(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: []*corev1.Node{webNode("old1"), webNode("old2")}})
	cni := fixture.DaemonSet("cni", fixture.NeverReady())
	s.Create(cni)
	s.Await("the DaemonSet's pods", func() bool { return len(s.Pods("cni")) == 2 })
	s.LetStart("cni")
	require.NoError(t, s.Cluster.Settle(t.Context(), cni))
	roll := s.StartPlugin("roll", "-l", "pool=web", "--yes", "--exec", deleteTheNode)

	for i, old := range []string{"old1", "old2"} {
		s.AwaitMessage(old, "Waiting for a replacement")
		s.AddNodes(webNode(fmt.Sprint("new", i)))
		s.AwaitMessage(old, fmt.Sprintf("Node new%d is new, but DaemonSet pod default/cni-", i))
		s.Keeps("no other node starts", func() bool { return len(s.Cordons()) == i+1 })
		s.LetStart("cni")
	}
	require.Zero(t, roll.Wait().Code)
}
