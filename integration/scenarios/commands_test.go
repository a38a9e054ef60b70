package scenarios

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestResolveAnswersForOneNodeOnly(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3")})
	s.Given(fixture.Pod("one", fixture.On("n1"), fixture.WithEmptyDir()), fixture.Pod("two", fixture.On("n2")))
	request := fixture.Drain("patch", "n1", "n2")
	s.Create(request)

	expectExit(t, 1, s.Plugin("watch", "patch"), "cannot go on by itself", "kubectl nodedrain resolve request/patch")
	expectExit(t, 1, s.Plugin("resolve", "n1"), "--action unmanaged=Evict")
	expectExit(t, 0, s.Plugin("resolve", "n1", "--force", "--delete-emptydir-data", "--dry-run"), "dry run")
	assert.Empty(t, harness.Get(s, request).Spec.PodActions)

	s.Succeeds("resolve", "n1", "--force", "--delete-emptydir-data")
	s.AwaitPhase("n1", v1.PhaseDrained)
	s.AwaitQueued("n2", v1.ReasonNeedsDecision)

	s.Succeeds("resolve", "patch", "--action", "unmanaged=Skip")
	expectExit(t, 0, s.Plugin("watch", "patch"), "n1, n2 are drained", "default/two")
	assert.Equal(t, []string{"one"}, s.Evicted())
}

func TestCancelStopsOneNodeOrWholeRequests(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3"), Pool: v1.DrainPoolSpec{CloseAhead: new(intstr.FromInt32(0))}})
	s.Given(fixture.Job("one", fixture.On("n1")), fixture.Job("two", fixture.On("n2")))
	running := s.StartPlugin("run", "n1,n2", "--yes")
	s.AwaitPhase("n1", v1.PhaseDraining)

	expectExit(t, 2, s.Plugin("cancel", "n1", "n11"), "the nearest is n1")
	expectExit(t, 0, s.Plugin("cancel", "n3"), "No drain of n3")
	expectExit(t, 0, s.Plugin("cancel", "n1"), "is cancelled")
	assert.False(t, s.Cordoned("n1"))
	s.AwaitPhase("n2", v1.PhaseDraining)

	expectExit(t, 1, s.Plugin("cancel", "--all"), "--yes")
	expectExit(t, 0, s.Plugin("cancel", "--all", "--dry-run"), "dry run")
	assert.False(t, s.Requests()[0].Spec.Cancel)
	s.Succeeds("cancel", "--all", "--yes")
	assert.False(t, s.Cordoned("n2"))
	expectExit(t, 4, running.Wait(), "was cancelled")
}

func TestUncordonReturnsNodesWhoeverCordonedThem(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3")})
	s.Succeeds("run", "n1", "--yes")
	s.Desire("drain", "n2")
	s.AwaitApplied("n2", "drain")
	s.Kubectl("cordon", "n3")

	s.Succeeds("uncordon", "n1", "n2", "n3", "--dry-run=server")
	assert.True(t, s.Cordoned("n1") && s.Cordoned("n2") && s.Cordoned("n3"))
	expectExit(t, 0, s.Plugin("uncordon", "-l", "node-role.kubernetes.io/worker"), "Uncordoned n1", "n3, which kubectl")
	assert.False(t, s.Cordoned("n1") || s.Cordoned("n2") || s.Cordoned("n3"))
	s.AwaitPhase("n1", v1.PhaseCompleted)
	s.AwaitApplied("n2", "uncordon")

	s.Given(fixture.Job("report", fixture.On("n1")))
	s.Succeeds("run", "n1", "--yes", "--no-wait")
	s.AwaitPhase("n1", v1.PhaseDraining)
	expectExit(t, 1, s.Plugin("uncordon", "n1"), "Cancel the unfinished drain of n1?", "--yes")
	expectExit(t, 0, s.Plugin("uncordon", "n1", "--yes"), "is cancelled")
}

func TestPauseAndResume(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2")})
	s.Given(fixture.Pool("web", v1.DrainPoolSpec{NodeSelector: fixture.Matching(corev1.LabelHostname, "n2")}))
	expectExit(t, 2, s.Plugin("pause", "web", "wbe"), "the nearest is web")
	expectExit(t, 2, s.Plugin("pause", ""), "empty")
	assert.False(t, s.Pool("web").Spec.Paused)

	expectExit(t, 0, s.Plugin("pause"), "Paused pool default", "Paused pool web")
	failed := fixture.Drain("typo", "n9")
	s.Create(failed)
	s.AwaitRequest(failed, v1.RequestFailed)
	s.Succeeds("run", "n1", "--yes", "--no-wait", "--acknowledge")
	s.AwaitQueued("n1", v1.ReasonPaused)

	again := fixture.Drain("typo-again", "n9")
	s.Create(again)
	s.AwaitRequest(again, v1.RequestFailed)
	expectExit(t, 0, s.Plugin("resume", "default"), "Acknowledged the failure of request typo-again", "Resumed pool default")
	s.AwaitPhase("n1", v1.PhaseDrained)
	assert.True(t, s.Pool("web").Spec.Paused)
}

func TestDoctorFindsWhatIsBrokenAndSaysHowToMendIt(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2")})
	healthy := s.Succeeds("doctor")
	assert.Equal(t, 9, strings.Count(healthy, "\nok "), healthy)
	assert.Contains(t, healthy, "the component webhook is not installed")
	expectExit(t, 1, s.Plugin("doctor", "--as", "nobody", "-o", "json"), `"verdict": "unknown"`, `"healthy": false`)

	for _, name := range []string{"a", "b"} {
		s.Given(fixture.Pool(name, v1.DrainPoolSpec{NodeSelector: fixture.Matching(corev1.LabelHostname, "n1")}))
	}
	expectExit(t, 0, s.Plugin("doctor"), "warning pools Pool b:", "n1 (pool a)")

	s.Kubectl("apply", "-f", "manifests/components/host/rbac.yaml")
	s.Await("doctor to miss the component's policy", func() bool { return strings.Contains(s.Plugin("doctor").Stdout, "host/policy.yaml") })

	s.Kubectl("delete", "validatingadmissionpolicybinding", "nodedrain-agent")
	s.Kubectl("delete", "rolebinding", "nodedrain-agent", "-n", "default")
	expectExit(t, 1, s.Plugin("doctor"), "failed policy", "nodedrain-agent cannot create events", "helm upgrade", "make deploy")
}

func TestCompletionKnowsCommandsFlagsAndNodes(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "other"), NoDaemons: true})
	assert.Equal(t, "run\n:4\n", s.Succeeds("__completeNoDesc", "ru"))
	assert.Equal(t, "--dry-run\n:4\n", s.Succeeds("__completeNoDesc", "run", "--dry"))
	assert.Equal(t, "n2\n:4\n", s.Succeeds("__complete", "run", "--yes", "n1", "n"))
	assert.Equal(t, ":4\n", s.Succeeds("__complete", "run", "--context", "elsewhere", ""))
}
