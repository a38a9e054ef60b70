package scenarios

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// assertPluginNames runs the plugin, and expects these words whatever the line breaks.
func assertPluginNames(t *testing.T, s *harness.Scenario, words string, code int, args ...string) {
	t.Helper()
	outcome := s.Plugin(args...)
	assert.Contains(t, strings.Join(strings.Fields(outcome.Stdout+outcome.Stderr), " "), words, args)
	assert.Equal(t, code, outcome.Code, "%v printed:\n%s%s", args, outcome.Stdout, outcome.Stderr)
}

func TestMistakesInAPoolShowInItsStatusDoctorAndCheck(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Zoned("a1", "b1", "c1"),
		Pool:  v1.DrainPoolSpec{MaxUnavailable: new(intstr.FromInt32(3)), FailureDomain: v1.FailureDomain{Label: "topology.kubernetes.io/zoen"}},
	})
	named := func(pool, words string, code int) {
		t.Helper()
		s.Await("pool "+pool+" to say "+words, func() bool { return strings.Contains(s.Pool(pool).Status.Message, words) })
		s.AwaitPool(s.Pool(pool), v1.ConditionMisconfigured, true)
		assertPluginNames(t, s, words, code, "doctor")
		assertPluginNames(t, s, words, code, "check", "a1")
	}

	t.Log("A mistyped label starts nothing.")
	request := fixture.Drain("zones", "a1", "b1", "c1")
	s.Create(request)
	s.AwaitQueued("a1", v1.ReasonDomainLabelMissing)
	named(v1.DefaultPool, "none of its nodes has its failureDomain.label, topology.kubernetes.io/zoen", 1)
	assertPluginNames(t, s, "kubectl edit drainpool default", 1, "explain", "a1")

	t.Log("Nor does a gate that nobody can answer.")
	s.PatchPool(`{"spec": {"failureDomain": {"label": null}, "gate": "up == 0"}}`)
	named(v1.DefaultPool, "the coordinator has no --prometheus-url", 1)
	assert.Empty(t, s.Cordons())
	s.PatchPool(`{"spec": {"gate": null}}`)
	s.AwaitRequest(request, v1.RequestSucceeded)
	s.AwaitPool(s.Pool(v1.DefaultPool), v1.ConditionMisconfigured, false)

	t.Log("A revision that reaches no node is not Updated.")
	s.Create(fixture.Pool("web", v1.DrainPoolSpec{NodeSelector: fixture.Matching("pool", "wbe"), Revision: "v2"}))
	named("web", "Revision v2 of pool web reaches no node", 0)
	assert.True(t, meta.IsStatusConditionFalse(s.Pool("web").Status.Conditions, v1.ConditionUpdated))
	assertPluginNames(t, s, "pool web has no node to roll", 2, "roll", "--pool", "web", "--to", "v3", "--yes")
	assert.Equal(t, "v2", s.Pool("web").Spec.Revision)
}

func TestAFailedUpdateOutlivesItsRevision(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Nodes("n1", "n2"),
		Allow: promises.Allowed{Warnings: []string{v1.EventDrainFailed}, Degraded: true},
	})
	pool := fixture.Workers(v1.DrainPoolSpec{Revision: "v2"})
	s.Create(pool)
	failThenRemoveRevision := func() {
		t.Helper()
		require.Equal(t, "n1", s.AwaitTurn("v2"))
		s.Patch(s.Drain("n1"), `{"spec": {"fail": "the disk is full"}}`)
		s.AwaitPool(pool, v1.ConditionHalted, true)
		s.SetRevision(pool, "")
		s.Await("the pool to name the failure", func() bool { return strings.Contains(s.Pool(pool.Name).Status.Message, "The update of n1 failed") })
	}

	failThenRemoveRevision()
	s.Keeps("the pool is halted, and not Updated", func() bool {
		conditions := s.Pool(pool.Name).Status.Conditions
		return meta.IsStatusConditionTrue(conditions, v1.ConditionHalted) && meta.IsStatusConditionFalse(conditions, v1.ConditionUpdated)
	})
	assertPluginNames(t, s, "the disk is full", 1, "explain", "n1")
	assertPluginNames(t, s, "the disk is full", 0, "doctor")
	assertPluginNames(t, s, "the disk is full", 0, "check", "n2")

	t.Log("Asking for the same revision again takes an acknowledgement, as if it had never been removed.")
	s.Succeeds("roll", "--pool", pool.Name, "--to", "v2", "--yes", "--acknowledge", "--no-wait")
	failThenRemoveRevision()

	s.Succeeds("resume", pool.Name)
	s.AwaitPool(pool, v1.ConditionUpdated, true)
	s.Succeeds("uncordon", "n1")
}

func TestAParkedNodeHoldsUpNoDrainAndIsLeftOutOfARoll(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "off")})
	require.NoError(t, s.Cluster.MakeNotReady(t.Context(), "off"))
	s.Desire("drain", "n1")
	s.AwaitReason("n1", v1.PhaseQueued, v1.ReasonOutsideFailures)
	s.Kubectl("label", "node", "off", v1.ParkedLabel+"=true")
	s.AwaitApplied("n1", "drain")
	s.Desire("uncordon", "n1")
	s.AwaitPhase("n1", v1.PhaseCompleted)

	t.Log("A node that is parked while it waits leaves the roll, and joins it again without the label.")
	pool := fixture.Workers(v1.DrainPoolSpec{Revision: "v2"})
	s.Create(pool)
	require.Equal(t, "n1", s.AwaitTurn("v2"))
	s.Kubectl("label", "node", "n2", v1.ParkedLabel+"=true")
	s.AwaitReason("n2", v1.PhaseCancelled, v1.ReasonParked)
	s.MarkUpdated("v2", "n1")
	assert.Contains(t, s.AwaitPool(pool, v1.ConditionUpdated, true).Status.Message, "Parked, and not updated: n2, off.")
	s.Kubectl("label", "node", "n2", v1.ParkedLabel+"-")
	assert.Equal(t, "n2", s.AwaitTurn("v2"))
	assert.Equal(t, []string{"n1", "n1", "n2"}, s.Cordons())
}

func TestARequestThatHaltsAPoolWithoutANodeGetsAWarning(t *testing.T) {
	s := harness.Start(t, harness.Setup{})
	s.Create(fixture.Drain("typo", "n9"))
	var warning *corev1.Event
	s.Await("a Warning", func() bool {
		for _, event := range harness.History[*corev1.Event](s) {
			if event.InvolvedObject.Kind == "DrainRequest" {
				warning = event
			}
		}
		return warning != nil
	})
	assert.Equal(t, []string{corev1.EventTypeWarning, v1.EventDrainFailed}, []string{warning.Type, warning.Reason})
	assert.Contains(t, warning.Message, "Pool default is halted")
	assert.Contains(t, s.Kubectl("describe", "drainrequest", "typo"), warning.Message)
}
