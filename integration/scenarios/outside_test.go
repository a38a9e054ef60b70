package scenarios

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func kubectlDrain(s *harness.Scenario, args ...string) *harness.Run {
	return s.StartKubectl(append([]string{"drain", "--ignore-daemonsets"}, args...)...)
}

func requireSuccess(t *testing.T, run *harness.Run) {
	t.Helper()
	outcome := run.Wait()
	require.Zero(t, outcome.Code, outcome.Stdout+outcome.Stderr)
	t.Log(outcome.Stdout + outcome.Stderr)
}

func TestKubectlDrainCostsNoReadyPod(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Webhook: true})
	slow := fixture.StartsIn(2 * time.Second)
	s.Given(
		fixture.Deployment("solo", 1, fixture.On("n1"), slow), fixture.StatefulSet("pair", 2, fixture.On("n1"), slow),
		fixture.Deployment("strict", 3, fixture.On("n1")),
	)
	s.Given(fixture.MinAvailable("strict", 3))

	requireSuccess(t, kubectlDrain(s, "n1"))

	drain := s.AwaitReason("n1", v1.PhaseCompleted, v1.ReasonEmpty)
	assert.Equal(t, map[string]int{"solo": 1, "pair": 1, "strict": 3}, s.FewestReadyOnceClosed())
	assert.Empty(t, s.Evicted(), "kubectl evicts")
	assert.Empty(t, s.Calls(sandbox.CoordinatorUser, "patch", "nodes"))
	assert.Len(t, drain.Status.History.Moved, 3)
	assert.Contains(t, s.AwaitEvent("n1", v1.EventDrainStarted).Message, "by kubectl, as user ")
	assert.Contains(t, s.Succeeds("report", "--since", "1h"), "drained by kubectl")
}

func TestWhatWasBegunForAProgramThatGivesUpIsUndone(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Webhook: true})
	s.GivenGated(fixture.Deployment("solo", 1, fixture.On("n1")))
	pod := s.Pods("solo")[0]

	kubectl := kubectlDrain(s, "n1")
	awaitPrinted(s, kubectl, "waits for its replacement to be Ready")
	assert.Contains(t, s.Succeeds("explain", "n1"), "being drained by kubectl")
	kubectl.Kill()
	s.Uncordon("n1")

	s.AwaitReason("n1", v1.PhaseCancelled, v1.ReasonUncordoned)
	s.Await("the pod to be its ReplicaSet's only one again", func() bool {
		pods := s.Pods("solo")
		return len(pods) == 1 && pods[0].UID == pod.UID && !promises.IsSurged(pods[0])
	})

	t.Log("No hold outlasts maxHold.")
	s.PatchPool(`{"spec": {"maxHold": "2s"}}`)
	requireSuccess(t, kubectlDrain(s, "n1"))
	assert.False(t, slices.ContainsFunc(s.Pods("solo"), harness.IsServing))
}

func TestQueuedEvictionsObeyAPauseAndGoOneZoneAtATime(t *testing.T) {
	nodes := []string{"a1", "b1", "c1"}
	pool := v1.DrainPoolSpec{OutsideDrains: v1.OutsideQueue, Paused: true}
	s := harness.Start(t, harness.Setup{Nodes: fixture.Zoned(nodes...), Pool: pool, Webhook: true})
	s.Given(fixture.StatefulSet("db", 3, fixture.OnePerNode()))
	s.AddNodes(fixture.Zoned("a2", "b2", "c2")...)

	var runs []*harness.Run
	for _, node := range nodes {
		runs = append(runs, kubectlDrain(s, node))
	}
	for _, run := range runs {
		awaitPrinted(s, run, "Pool default is paused")
	}
	assert.Contains(t, s.Succeeds("cancel", "--all", "--yes"), "Other programs are draining 3 nodes")
	s.Succeeds("resume", "default")
	for _, run := range runs {
		requireSuccess(t, run)
	}

	assert.Equal(t, map[string]int{"db": 2}, s.FewestReadyOnceClosed())
}

func TestADrainIsObservedWithoutTheWebhook(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Zoned("a1", "b1", "b2", "c1"), Pool: v1.DrainPoolSpec{Timeout: "3s", MaxUnavailable: new(intstr.FromInt32(5))},
		Allow: promises.Allowed{Warnings: []string{v1.EventDrainTimedOut}, Degraded: true},
	})
	s.Given(fixture.Deployment("free", 1, fixture.On("a1")), fixture.Deployment("strict", 1, fixture.On("a1")), fixture.MinAvailable("strict", 1))
	s.Given(fixture.Deployment("picked", 1, fixture.On("b1")), fixture.Deployment("left", 1, fixture.On("b1")), fixture.Deployment("held", 1, fixture.On("b1")))
	s.Given(fixture.MinAvailable("held", 1), fixture.Deployment("still", 1, fixture.On("b2")))

	s.Cordon("b2")
	s.Cordon("a1")
	requireSuccess(t, kubectlDrain(s, "b1", "--pod-selector", fixture.AppLabel+"=picked"))
	s.AwaitReason("b1", v1.PhaseDraining, v1.ReasonWaitingForCaller)
	kubectl := kubectlDrain(s, "a1")

	assert.Contains(t, s.AwaitEvent("a1", v1.EventDrainTimedOut).Message, "PDB")
	assert.Len(t, s.Drains(), 2, "a plain cordon is no drain")
	assert.Empty(t, s.Events("b1", v1.EventDrainTimedOut, v1.EventDrainBlocked))
	assert.Empty(t, s.Calls(sandbox.CoordinatorUser, "patch", "pods"))
	assert.Empty(t, s.Calls(sandbox.CoordinatorUser, "patch", "nodes"))
	assert.Contains(t, s.Kubectl("get", "events", "-n", fixture.Namespace, "--field-selector=reason="+v1.EventHoldingDrain), "strict")
	assert.Contains(t, s.Kubectl("get", "events", "-n", fixture.Namespace, "--field-selector=reason="+v1.EventEvictedForDrain), "drained by kubectl")
	assert.Contains(t, s.Plugin("status").Stdout, "Being drained by kubectl")
	assert.Contains(t, s.Plugin("explain", "a1").Stdout, "kubectl nodedrain run a1")

	t.Log("It holds its zone's turn, and a drain of our own takes it over.")
	s.Uncordon("b1")
	s.Create(fixture.Drain("next", "c1"))
	s.AwaitQueued("c1", v1.ReasonWaitingForDomain)
	s.PatchPool(`{"spec": {"timeout": "1h"}}`)
	s.Succeeds("run", "a1", "--yes")
	requireSuccess(t, kubectl)
	assert.True(t, slices.ContainsFunc(s.Drains(), func(drain v1.NodeDrain) bool { return drain.Status.Reason == v1.ReasonTakenOver }))
	s.AwaitPhase("c1", v1.PhaseDrained)
}
