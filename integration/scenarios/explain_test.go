package scenarios

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/internal/cli/explain"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// awaitExplained waits until explain says a phrase, and returns all that it says, on one line.
func awaitExplained(t *testing.T, s *harness.Scenario, node, phrase string) string {
	t.Helper()
	var printed string
	s.Await("explain to say: "+phrase, func() bool {
		printed = s.Plugin("explain", node).Stdout
		return strings.Contains(unwrapped(printed), phrase)
	})
	return unwrapped(printed)
}

func TestExplainFollowsKubectlsCordonToACrashingReplica(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), NoDaemons: true})
	held := fixture.Pod("held", fixture.On("n1"))
	held.Finalizers = []string{"example.com/backup"}
	s.Given(fixture.Deployment("cart", 2, fixture.On("n1")), fixture.Pod("cart", fixture.On("n2"), fixture.CrashLoops()), fixture.MinAvailable("cart", 2), held)
	s.Kubectl("cordon", "n1")
	s.Delete(held)

	said := awaitExplained(t, s, "n1", "finalizer example.com/backup")
	assert.Contains(t, said, "Node n1 was cordoned by kubectl")
	assert.Contains(t, said, "2 pods wait for PDB default/cart")
	assert.Contains(t, said, "kubectl logs cart -n default -c main --previous --context=")

	var explanation explain.Explanation
	require.NoError(t, json.Unmarshal([]byte(s.Succeeds("explain", "node/n1", "-o", "json")), &explanation))
	assert.Contains(t, explanation.Causes[0].Because[0].Because[0].Message, "CrashLoopBackOff")

	assert.Equal(t, 2, s.Plugin("explain", "n1", "n2").Code)
	assert.Equal(t, 2, s.Plugin("explain", "n11").Code)
}

func TestExplainFollowsALiveDrainFromItsQuestionToItsRecovery(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2")})
	s.Given(fixture.Deployment("quorum", 2, fixture.OnePerNode(), fixture.WithEmptyDir()))
	s.Create(fixture.Drain("first", "n1"))
	s.AwaitReason("n1", v1.PhaseQueued, v1.ReasonNeedsDecision)

	awaitExplained(t, s, "n1", "kubectl nodedrain resolve n1 --action localStorage=Evict")
	assert.Equal(t, 1, s.Plugin("explain", "n1").Code)
	s.Patch(fixture.Drain("first"), `{"spec": {"actions": {"localStorage": "Evict"}}}`)

	said := awaitExplained(t, s, "n1", "didn't match pod anti-affinity rules")
	s.AwaitReason("n1", v1.PhaseDrained, v1.ReasonRecovering)
	assert.Contains(t, said, "Deployment default/quorum has 1 of 2 pods Ready")
	assert.Contains(t, said, "resolve n1 --accept-unrecovered")

	s.Create(fixture.Request("second", v1.DrainRequestSpec{Nodes: []string{"n2"}, Actions: v1.Actions{v1.KindLocalStorage: v1.ActionSkip}}))
	assert.Contains(t, awaitExplained(t, s, "n2", "Node n1 holds a slot for request first"), "kubectl nodedrain explain n1")
	s.Succeeds("explain", "n2")
}

func TestExplainSaysWhenNoCoordinatorMovesADrainOn(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1"), NoDaemons: true})
	s.Create(&v1.NodeDrain{
		ObjectMeta: metav1.ObjectMeta{Name: "forsaken"},
		Spec:       v1.NodeDrainSpec{NodeName: "n1", NodeUID: s.Node("n1").UID, Request: "gone", Mode: v1.ModeDrain},
	})
	outcome := s.Plugin("explain", "n1")
	assert.Equal(t, 1, outcome.Code)
	assert.Contains(t, outcome.Stdout, "No coordinator is running")
}
