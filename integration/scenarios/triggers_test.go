package scenarios

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	"github.com/nodedrain/nodedrain/internal/cli/check"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func fallSick(s *harness.Scenario, nodes ...string) {
	s.SetCondition(fixture.KernelDeadlock, corev1.ConditionTrue, nodes...)
}

func heal(s *harness.Scenario, nodes ...string) {
	s.SetCondition(fixture.KernelDeadlock, corev1.ConditionFalse, nodes...)
}

func TestASickNodeIsDrainedAndReturnsOnceItHasHealed(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Pool: v1.DrainPoolSpec{
		Triggers: []v1.Trigger{fixture.KernelTrigger("4s")},
		Windows:  []v1.Window{{Start: time.Now().UTC().Add(6 * time.Hour).Format("15:04"), Duration: "1h"}},
	}})
	s.Given(fixture.Deployment("web", 2, fixture.On("n1")), fixture.MaxUnavailable("web", 1))

	began := time.Now()
	fallSick(s, "n1")
	assert.Contains(t, s.AwaitEvent("n1", v1.EventDrainQueued).Message, "trigger kernel matches KernelDeadlock=True")
	assert.Greater(t, time.Since(began), 4*time.Second)
	s.AwaitReason("n1", v1.PhaseDrained, v1.ReasonEmpty)
	assert.Contains(t, oneLine(s.Succeeds("explain", "n1")), "KernelDeadlock=True (seen in the kernel's log), which trigger kernel matches")

	heal(s, "n1")
	require.True(t, s.Runner.Kill(runner.Selector{Pod: s.Leader().Pod}))
	s.AwaitReason("n1", v1.PhaseCompleted, v1.ReasonReturned)
	assert.False(t, s.Cordoned("n1"))
}

func oneLine(printed string) string { return strings.Join(strings.Fields(printed), " ") }

func TestAFlappingSignalDoesNotCycleItsNodeAndAnUncordonWins(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1"), Pool: v1.DrainPoolSpec{Triggers: []v1.Trigger{fixture.KernelTrigger("1h")}}})
	isMarked := func(word string) func() bool {
		return func() bool { return strings.Contains(s.Node("n1").Annotations["nodedrain.dev/marks"], word) }
	}
	setFor := func(lasts string) {
		s.PatchPool(`{"spec": {"triggers": [{"name": "kernel", "condition": {"type": "KernelDeadlock", "status": true}, "for": "` + lasts + `"}]}}`)
	}
	fallSick(s, "n1")
	s.Await("the signal to be seen", isMarked("kernel"))
	assert.Empty(t, s.Requests())
	setFor("0s")
	s.AwaitPhase("n1", v1.PhaseDrained)
	setFor("1h")
	for range 3 {
		heal(s, "n1")
		s.Await("the signal to be missed", isMarked("goneAt"))
		fallSick(s, "n1")
		s.Await("the signal to be back", func() bool { return !isMarked("goneAt")() })
	}

	setFor("0s")
	s.Uncordon("n1")
	s.AwaitPhase("n1", v1.PhaseCompleted)
	s.Delete(&s.Requests()[0])
	s.Keeps("n1 stays in service", func() bool { return !s.Cordoned("n1") })
	assert.Equal(t, []string{"n1"}, s.Cordons())

	heal(s, "n1")
	s.Await("the signal to be forgotten", func() bool { return !isMarked("kernel")() })
	fallSick(s, "n1")
	s.AwaitPhase("n1", v1.PhaseDrained)
}

func TestAStormOpensTheBreaker(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Nodes("n1", "n2", "n3", "n4"), Pool: v1.DrainPoolSpec{Triggers: []v1.Trigger{fixture.KernelTrigger("1s")}},
		Allow: promises.Allowed{Warnings: []string{v1.EventTooManyTriggered}},
	})
	fallSick(s, "n1")
	s.AwaitPhase("n1", v1.PhaseDrained)
	fallSick(s, "n2", "n3", "n4")
	s.AwaitQueued("n4", v1.ReasonTooManyTriggered)
	s.AwaitPool(s.Pool(v1.DefaultPool), v1.ConditionTooManyTriggered, true)
	assert.Contains(t, oneLine(s.Succeeds("check", "--all")), "kernel default KernelDeadlock=True n1, n2, n3, n4 (held: over maxTriggered)")

	heal(s, "n1")
	s.AwaitReason("n1", v1.PhaseCompleted, v1.ReasonReturned)
	heal(s, "n2", "n3")
	s.AwaitPhase("n4", v1.PhaseDrained)
	s.AwaitPool(s.Pool(v1.DefaultPool), v1.ConditionTooManyTriggered, false)
	assert.Equal(t, []string{"n1", "n4"}, s.Cordons())
	warnings := s.Kubectl("get", "events", "-n", "default", "-o", "name", "--field-selector", "type=Warning,involvedObject.kind=DrainPool")
	assert.Len(t, strings.Fields(warnings), 1)
}

func TestASickNodeGoesAheadOfARollAndHoldsItUntilItHasHealed(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3")})
	pool := fixture.Workers(v1.DrainPoolSpec{Triggers: []v1.Trigger{fixture.KernelTrigger("0s")}})
	s.Given(pool)
	s.SetRevision(pool, "v2")
	require.Equal(t, "n1", s.AwaitTurn("v2"))

	fallSick(s, "n3")
	s.AwaitReason("n2", v1.PhaseQueued, v1.ReasonOutsideFailures)
	assert.False(t, s.Cordoned("n3"), "it waits for the slot")
	s.MarkUpdated("v2", "n1")
	s.Await("n3 to be drained for the revision too", func() bool { return s.Node("n3").Annotations[v1.DesiredRevisionAnnotation] == "v2" })
	s.MarkUpdated("v2", "n3")
	s.Keeps("the roll does not hand n3 back, or go on", func() bool { return s.Cordoned("n3") && !s.Cordoned("n2") })

	heal(s, "n3")
	s.Await("n2's turn", func() bool { return s.Node("n2").Annotations[v1.DesiredRevisionAnnotation] == "v2" })
	s.MarkUpdated("v2", "n2")
	s.AwaitPool(pool, v1.ConditionUpdated, true)
	assert.Equal(t, []string{"n1", "n3", "n2"}, s.Cordons())
}

// The signals are spelled as their sources do: examples/triggers names those.
func TestTheExampleTriggersMatchTheirSourcesSignals(t *testing.T) {
	s := harness.Start(t, harness.Setup{NoDaemons: true})
	signals := map[string]struct{ label, condition, reason, taint string }{
		"node-problem-detector": {condition: "ReadonlyFilesystem=True"},
		"aws":                   {taint: fixture.SpotNotice + "=spot-itn-0a1b:NoSchedule"},
		"aks":                   {condition: "PreemptionScheduled=True"},
		"gke":                   {taint: "cloud.google.com/impending-node-termination:NoSchedule"},
		"gpu":                   {label: "nvidia.com/gpu.present", condition: "AcceleratedHardwareReady=False", reason: "NvidiaXID79Error"},
	}
	files, err := filepath.Glob("../../examples/triggers/*.yaml")
	require.NoError(t, err)
	require.Len(t, files, len(signals))
	for _, file := range files {
		file = strings.TrimPrefix(file, "../../") // the programs run in the root of the repository
		node := strings.TrimSuffix(filepath.Base(file), ".yaml")
		signal := signals[node]
		s.AddNodes(fixture.Node(node, fixture.Labelled(cmp.Or(signal.label, "any"), "true")))
		if name, status, found := strings.Cut(signal.condition, "="); found {
			s.SetCondition(name, corev1.ConditionStatus(status), node)
			patch := fmt.Sprintf(`{"status": {"conditions": [{"type": %q, "reason": %q}]}}`, name, signal.reason)
			s.Kubectl("patch", "node", node, "--subresource=status", "--patch", patch)
		} else {
			s.Kubectl("taint", "node", node, signal.taint)
		}
		s.Kubectl("apply", "--dry-run=server", "-f", file)

		var report check.Report
		require.NoError(t, json.Unmarshal([]byte(s.Succeeds("check", node, "-f", file, "-o", "json")), &report))
		assert.True(t, slices.ContainsFunc(report.Triggers, func(trigger check.Trigger) bool { return slices.Contains(trigger.Nodes, node) }), file)
	}

	wrong := filepath.Join(t.TempDir(), "pool.yaml")
	require.NoError(t, os.WriteFile(wrong, []byte("apiVersion: nodedrain.dev/v1\nkind: DrainPool\nmetadata: {name: default}\nspec: {triggers: [{name: a, taint: b, for: '5'}]}"), 0o600))
	refused := s.Plugin("check", "--all", "-f", wrong)
	assert.Equal(t, 2, refused.Code)
	assert.Contains(t, refused.Stderr, "spec.triggers[0].for")
}
