package scenarios

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// The other scenarios mean something only if the sandbox behaves like a cluster.

func TestSandboxPodsFollowTheirAnnotations(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1"), NoDaemons: true})
	job := fixture.Job("report", fixture.RunsFor(100*time.Millisecond))
	slow := fixture.Pod("slow", fixture.StartsIn(time.Hour))
	crashing := fixture.Pod("crashing", fixture.CrashLoops())
	unready := fixture.Pod("unready", fixture.NeverReady())
	lingering := fixture.Pod("lingering", fixture.Lingers())
	s.Create(slow)
	s.Given(job, crashing, unready, lingering)

	s.Await("the job to succeed", func() bool { return harness.Get(s, job).Status.Succeeded == 1 })
	assert.Equal(t, "CrashLoopBackOff", harness.Get(s, crashing).Status.ContainerStatuses[0].State.Waiting.Reason)
	assert.False(t, ready(harness.Get(s, unready)))
	assert.True(t, ready(harness.Get(s, lingering)))

	s.Delete(lingering)
	s.Keeps("slow pods are slow", func() bool {
		return harness.Get(s, slow).Status.Phase == corev1.PodPending && len(s.Pods("lingering")) == 1
	})

	s.LetStop("lingering")
	s.Patch(unready, `{"metadata": {"annotations": null}}`)
	s.Await("the changed annotations to count", func() bool {
		return len(s.Pods("lingering")) == 0 && ready(harness.Get(s, unready))
	})
}

func TestSandboxNodesFailAndReturn(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), NoDaemons: true})
	web := fixture.Pod("web", fixture.On("n1"))
	s.Given(web)

	require.NoError(t, s.Cluster.MakeNotReady(t.Context(), "n2"))
	require.NoError(t, s.Cluster.MakeUnreachable(t.Context(), "n1"))
	s.Keeps("the pod is unready and both nodes are tainted", func() bool {
		return !ready(harness.Get(s, web)) && len(s.Node("n1").Spec.Taints) > 0 && len(s.Node("n2").Spec.Taints) > 0
	})

	require.NoError(t, s.Cluster.Revive(t.Context(), "n1"))
	require.NoError(t, s.Cluster.Revive(t.Context(), "n2"))
	s.Await("the pod to be Ready again", func() bool { return ready(harness.Get(s, web)) })
}

func TestSandboxResetRemovesEverythingOrRefuses(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1"), NoDaemons: true})
	held := fixture.Drain("held", "n1")
	held.Finalizers = []string{v1.Finalizer}
	s.Create(held)
	s.Given(fixture.Deployment("web", 2, fixture.Lingers()))

	require.NoError(t, s.Cluster.Reset(t.Context()))
	assert.Empty(t, s.Kubectl("get", "nodes,deployments,pods,drainrequests", "--output=name"))

	s.Kubectl("label", "clusterrole", sandbox.Agent, "edited=yes")
	require.ErrorIs(t, s.Cluster.Reset(t.Context()), sandbox.ErrAltered)
}

func TestASandboxThatHasAttachedVolumesIsNotReused(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: []*corev1.Node{fixture.Node("n1", fixture.TakesVolumes())}, NoDaemons: true})
	s.Delete(fixture.Node("n1"))
	require.ErrorIs(t, s.Cluster.Reset(t.Context()), sandbox.ErrAltered)
}

// The checker's own tests use made-up records. This shows that a real one carries what it needs.
func TestARealRecordShowsBreaches(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), NoDaemons: true})
	recorder, err := promises.StartRecorder(t.Context(), s.Cluster)
	require.NoError(t, err)
	s.Given(fixture.Pod("web", fixture.On("n1")))
	s.Cordon("n2")

	as := "--as=" + sandbox.CoordinatorUser
	s.Kubectl(as, "delete", "pod", "web", "--wait=false")
	s.Kubectl(as, "uncordon", "n2")
	s.Kubectl(as, "annotate", "node", "n1", v1.AppliedAnnotation+"=drain")

	record, err := recorder.Record(t.Context())
	require.NoError(t, err)
	var broken []promises.Promise
	for _, breach := range append(promises.Check(record, promises.Allowed{}), promises.Leftovers(record)...) {
		broken = append(broken, breach.Promise)
	}
	assert.Subset(t, broken, []promises.Promise{
		promises.BudgetsHold, promises.CordonComesFirst, promises.UndoOnlyOurs, promises.DrainedIsTrue, promises.NothingLeftBehind,
	})
}

func ready(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
