package scenarios

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
)

func TestADriverUpdateMovesOnlyTheGPUsPods(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: []*corev1.Node{fixture.Node("n1", fixture.GPUs(1)), fixture.Node("n2", fixture.GPUs(1))}, Pool: withoutSteps(atOnce(1)),
	})
	s.Given(fixture.StatefulSet("model", 1, fixture.On("n1"), fixture.NeedsGPU()),
		fixture.StatefulSet("db", 1, fixture.On("n1")), fixture.MaxUnavailable("db", 0))

	ran := filepath.Join(t.TempDir(), "ran")
	expectExit(t, 2, s.Plugin("roll", "n1", "--pod-resource", "nvidia.com/gpus", "--yes", "--exec", "touch "+ran), "they have nvidia.com/gpu")
	assert.NoFileExists(t, ran)
	s.Succeeds("plan", "n1", "--pod-resource", fixture.GPU)

	condition := s.Cluster.KubectlPath() + " --kubeconfig " + s.Cluster.Kubeconfig +
		` get node "$NODE" -o 'jsonpath=the Node says {.status.conditions[?(@.type=="Drained")].reason}'`
	expectExit(t, 0, s.Plugin("roll", "n1", "--pod-resource", fixture.GPU, "--yes", "--exec", condition),
		"Staying: default/db-0", "the Node says PartlyDrained")
	assert.Equal(t, "model-0", strings.Join(s.Evicted(), " "))
	assert.False(t, s.Cordoned("n1"))
}

func TestCheckOfOneNodeFindsTheRestOfAGang(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), NoDaemons: true})
	inGang := fixture.PodLabel("jobset.sigs.k8s.io/jobset-name", "train")
	s.Given(fixture.StatefulSet("leader", 1, fixture.On("n1"), inGang), fixture.StatefulSet("worker", 1, fixture.On("n2"), inGang))
	expectExit(t, 0, s.Plugin("check", "n1"), "JobSet default/train is a gang", "on n1, n2")
}
