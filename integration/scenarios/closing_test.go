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

func smallNodes(names ...string) (nodes []*corev1.Node) {
	for _, name := range names {
		nodes = append(nodes, fixture.Node(name, fixture.CPUs(4)))
	}
	return nodes
}

func awaitClosed(s *harness.Scenario, all []string, closed ...string) {
	s.Await("just some nodes to be closed", func() bool {
		isOpen := func(node string) bool {
			return !slices.ContainsFunc(s.Node(node).Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == v1.ClosedTaint })
		}
		return slices.Equal(closed, slices.DeleteFunc(slices.Clone(all), isOpen))
	})
}

func TestFullNodesWaitForTheirJobsWithoutASlot(t *testing.T) {
	nodes := []string{"n1", "n2", "n3", "n4"}
	s := harness.Start(t, harness.Setup{Nodes: smallNodes(nodes...), Pool: v1.DrainPoolSpec{Timeout: "4s"}, Allow: promises.Allowed{Degraded: true}})
	for _, node := range nodes {
		s.Given(fixture.Job("on-"+node, fixture.On(node), fixture.NeedsCPU("3")))
	}
	assert.Contains(t, s.Succeeds("plan", "n1", "n2", "n3", "n4"), "4 nodes would be closed")
	roll := s.StartPlugin("roll", "n1", "n2", "n3", "n4", "--yes", "--exec", "true")
	awaitClosed(s, nodes, nodes...)
	assert.Contains(t, s.AwaitEvent("n1", v1.EventDrainProgressing).Message, "on-n1")
	assert.Contains(t, s.Succeeds("explain", "n1"), "closed it to new pods")

	t.Log("There is one Warning, on the request.")
	warnings := func() string {
		return s.Kubectl("get", "events", "-A", "--field-selector=reason="+v1.EventDrainTimedOut, "-o", "jsonpath={range .items[*]}{.involvedObject.kind} {.message};{end}")
	}
	s.Await("the Warning", func() bool { return warnings() != "" })
	assert.Regexp(t, `^DrainRequest [^;]*Job default/on-n[^;]*;$`, warnings())
	s.PatchPool(`{"spec": {"timeout": "1h"}}`)

	t.Log("A pause opens them.")
	s.Succeeds("pause", "default")
	awaitClosed(s, nodes)
	s.Succeeds("resume", "default")
	awaitClosed(s, nodes, nodes...)

	t.Log("A service that fits nowhere else gets in.")
	s.AnnotatePods("on-n3", sandbox.RunFor, "1ms")
	s.AwaitPhase("n3", v1.PhaseCompleted)
	s.Given(fixture.Deployment("small", 1, fixture.NeedsCPU("500m"), fixture.Selects(corev1.LabelHostname, "n1")))

	for _, node := range []string{"n2", "n4", "n1"} {
		s.AnnotatePods("on-"+node, sandbox.RunFor, "1ms")
		s.AwaitPhase(node, v1.PhaseCompleted)
	}
	outcome := roll.Wait()
	require.Zero(t, outcome.Code, outcome.Stdout+outcome.Stderr)
	t.Log(outcome.Stdout)
	assert.Equal(t, []string{"n3", "n2", "n4", "n1"}, s.Cordons())
	assert.Len(t, s.Evicted(), 1, "only the service")
}

func TestANodeThatWaitsForAJobGivesUpItsSlotWhenAnotherWantsIt(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Zoned("a1", "b1", "c1")})
	s.Given(fixture.Job("train", fixture.On("a1")), fixture.Deployment("web", 2, fixture.On("a1")))
	s.Desire("drain", "a1")
	s.AwaitMessage("a1", "1 pod remaining")
	s.Keeps("its slot, which nobody wants", func() bool { return s.Drain("a1").Status.Slot != nil })

	s.Desire("drain", "b1")
	s.AwaitApplied("b1", "drain")
	assert.Equal(t, v1.ReasonWaitingForJobs, s.Drain("a1").Status.Reason)

	s.AnnotatePods("train", sandbox.RunFor, "1ms")
	s.AwaitPhase("a1", v1.PhaseQueued)
	s.Keeps("a1 short of Drained", func() bool { return s.Node("a1").Annotations[v1.AppliedAnnotation] == "" })
	s.Desire("uncordon", "b1")
	s.AwaitApplied("a1", "drain")
}

func TestAGangIsStoppedOnceInARoll(t *testing.T) {
	nodes := []string{"n1", "n2", "n3", "n4", "n5", "n6", "n7", "n8"}
	s := harness.Start(t, harness.Setup{Nodes: smallNodes(nodes...), Pool: v1.DrainPoolSpec{Actions: v1.Actions{v1.KindJob: v1.ActionEvict}}})
	gang := fixture.Job("train", fixture.NeedsCPU("3"), fixture.PodLabel("training.kubeflow.org/job-name", "train"))
	gang.Spec.Parallelism, gang.Spec.Completions, gang.Spec.BackoffLimit = new(int32(4)), new(int32(4)), new(int32(100))
	s.Given(gang)
	s.Await("its pods", func() bool {
		return len(slices.DeleteFunc(s.Pods("train"), func(pod corev1.Pod) bool { return !harness.IsServing(pod) })) == 4
	})

	s.Succeeds(append([]string{"roll", "--yes", "--exec", "true"}, nodes...)...)

	evictions := slices.DeleteFunc(s.Calls(sandbox.CoordinatorUser, "create", "pods/eviction"), func(call sandbox.Call) bool { return !call.Succeeded() })
	require.Len(t, evictions, 4, "no pod of its second run is evicted")
	assert.WithinDuration(t, evictions[0].At, evictions[3].At, 5*time.Second)
}
