package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// inNamespace lists the messages of one reason's Events in the namespace default, after their objects' kinds.
func inNamespace(s *harness.Scenario, reason string) string {
	return s.Kubectl("get", "events", "-n", "default", "--field-selector=reason="+reason, "-o", "jsonpath={range .items[*]}{.involvedObject.kind} {.message};{end}")
}

func awaitInNamespace(s *harness.Scenario, reason, pattern string) {
	s.Await("an Event "+reason+" like "+pattern, func() bool { return regexp.MustCompile(pattern).MatchString(inNamespace(s, reason)) })
}

func TestARackGoesOutTogetherAtItsTime(t *testing.T) {
	nodes, rack := fixture.Zoned("a1", "a2", "b1", "b2", "c1", "c2"), []string{"a1", "a2", "b1"}
	for _, node := range nodes[:3] {
		node.Labels["rack"] = "r7"
	}
	nodes[1].Labels["pool"] = "batch"
	s := harness.Start(t, harness.Setup{Nodes: nodes})
	s.Given(fixture.Pool("batch", v1.DrainPoolSpec{NodeSelector: fixture.Matching("pool", "batch")}),
		fixture.Deployment("web", 2, fixture.On("a1")), fixture.Job("train", fixture.On("a2")))
	schedule := func(at time.Time) string {
		typed := at.UTC().Format(time.RFC3339)
		t.Log(s.Succeeds("run", "-l", "rack=r7", "--together", "--not-before", typed, "--reason", "new switch", "--yes", "--no-wait"))
		return typed
	}

	assert.Regexp(t, `(?m)^0s +\S+ +3 `, s.Succeeds("plan", "-l", "rack=r7", "--together", "--action", "job=Evict"), "three slots at the start")

	t.Log("The owners hear of it at once, and again when it is called off or moved.")
	tuesday := schedule(time.Now().Add(72 * time.Hour))
	awaitInNamespace(s, v1.EventMaintenancePlanned, "Job [^;]*"+tuesday+"[^;]*new switch")
	awaitInNamespace(s, v1.EventMaintenancePlanned, "Deployment [^;]*"+tuesday)
	assert.Nil(t, s.AwaitQueued("a1", v1.ReasonScheduled).Status.Wait)
	assert.Contains(t, s.Succeeds("status"), "starts no node before")
	awaitClosed(s, rack)
	s.Succeeds("cancel", "--all", "--yes")
	awaitInNamespace(s, v1.EventMaintenanceCancelled, "Job Request")
	schedule(time.Now().Add(96 * time.Hour))
	s.Desire("drain", "c1")
	s.AwaitApplied("c1", "drain")
	start := time.Now().Add(8 * time.Second).Truncate(time.Second)
	awaitInNamespace(s, v1.EventMaintenancePlanned, "Deployment [^;]*"+schedule(start))

	t.Log("It is closed one job's length ahead. Then it waits for the node that is out, and holds back the next.")
	awaitClosed(s, rack, rack...)
	s.AnnotatePods("train", sandbox.RunFor, "1ms")
	s.AwaitQueued("a1", v1.ReasonWaitingTogether)
	assert.False(t, time.Now().Before(start))
	s.Desire("drain", "c2")
	s.AwaitQueued("c2", v1.ReasonWaitingTogether)
	s.Desire("uncordon", "c1")
	request := "drainrequest/" + s.AwaitPhase("a1", v1.PhaseDrained).Spec.Request
	s.Kubectl("wait", "--for=condition=Drained", request, "--timeout=1m")
	s.AwaitApplied("c2", "drain")
	cordons := s.Cordons()
	require.Len(t, cordons, 5)
	assert.ElementsMatch(t, rack, cordons[1:4])
	assert.Len(t, s.Evicted(), 2, "no pod moved onto another node of the rack")

	s.Succeeds("uncordon", "-l", "rack=r7")
	s.Kubectl("wait", "--for=condition=Drained=false", request, "--timeout=1m")
}

func TestAFreezeHoldsAPool(t *testing.T) {
	until := time.Now().Add(48 * time.Hour).UTC().Truncate(time.Second)
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Pool: v1.DrainPoolSpec{Freezes: []v1.Freeze{{Until: metav1.NewTime(until), Reason: "sale"}}}})
	s.Desire("drain", "n1")
	assert.Contains(t, s.AwaitQueued("n1", v1.ReasonOutsideWindow).Status.Message, `"sale"`)
	assert.True(t, until.Equal(s.Pool(v1.DefaultPool).Status.NextWindow.Time))
	assert.Contains(t, s.Succeeds("plan", "n2"), "A freeze (sale)")

	s.PatchPool(fmt.Sprintf(`{"spec": {"freezes": [{"until": %q}]}}`, time.Now().Add(2*time.Second).Format(time.RFC3339)))
	s.AwaitApplied("n1", "drain")
}

// policyYAML is as a team would write it.
func policyYAML(app, rules string) string {
	return fmt.Sprintf("apiVersion: nodedrain.dev/v1\nkind: DrainPolicy\nmetadata: {name: %s, namespace: default}\nspec:\n  podSelector: {matchLabels: {app: %[1]s}}\n  %s\n", app, rules)
}

// teamOf returns how a user with only the role edit applies a policy.
func teamOf(t *testing.T, s *harness.Scenario) (apply func(app, rules string)) {
	s.Kubectl("create", "rolebinding", "team", "-n", "default", "--clusterrole=edit", "--user=dev")
	s.Await("the team's right", func() bool {
		return s.StartKubectl("auth", "can-i", "create", "drainpolicies", "-n", "default", "--as=dev").Wait().Code == 0
	})
	return func(app, rules string) {
		file := filepath.Join(t.TempDir(), "policy.yaml")
		require.NoError(t, os.WriteFile(file, []byte(policyYAML(app, rules)), 0o600))
		s.Kubectl("apply", "-f", file, "--as=dev")
	}
}

func TestATeamKeepsItsPodsStillButNotForEver(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3"), Pool: v1.DrainPoolSpec{Timeout: "3s", Rollout: v1.Rollout{Steps: []v1.RolloutStep{}}}})
	s.Given(fixture.Deployment("cart", 1, fixture.On("n1")))
	teamOf(t, s)("cart", `freezes: [{until: "2099-01-01T00:00:00Z", reason: release 4.2}]`)
	assert.Contains(t, unwrapped(s.Succeeds("plan", "--all")), `"release 4.2"`)

	roll := s.StartPlugin("roll", "n1", "n2", "n3", "--yes", "--exec", "true")
	s.AwaitPhase("n2", v1.PhaseCompleted)
	s.AwaitPhase("n3", v1.PhaseCompleted)
	assert.Nil(t, s.AwaitQueued("n1", v1.ReasonWaitingForTeam).Status.Wait)
	assert.Equal(t, []string{"n2", "n3"}, s.Cordons())
	for _, command := range [][]string{{"explain", "n1"}, {"status"}} {
		printed := s.Succeeds(command...)
		t.Log(printed)
		assert.Regexp(t, `default/cart.*"release 4.2"`, unwrapped(printed))
	}
	ends := s.Drain("n1").Status.Teams.Since.Add(7 * 24 * time.Hour)
	awaitInNamespace(s, v1.EventHoldingDrain, "DrainPolicy [^;]*"+ends.UTC().Format(time.RFC3339))

	s.PatchPool(`{"spec": {"timeout": "1h", "maxTeamDelay": "5s"}}`)
	outcome := roll.Wait()
	require.Zero(t, outcome.Code, outcome.Stdout+outcome.Stderr)
	assert.Regexp(t, `DrainPolicy default/cart \("release 4.2"\)`, s.Succeeds("report"))
}

func TestTwoTeamsWhoseWindowsNeverOverlap(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3"), Pool: v1.DrainPoolSpec{Rollout: v1.Rollout{Steps: []v1.RolloutStep{}}}})
	s.Given(fixture.Deployment("cart", 1, fixture.On("n1")), fixture.Deployment("search", 1, fixture.On("n1")))
	apply, now := teamOf(t, s), time.Now().UTC()
	window := func(opensIn time.Duration) string {
		return fmt.Sprintf(`windows: [{start: %q, duration: 1h}]`, now.Add(opensIn).Format("15:04"))
	}
	apply("cart", window(0))
	apply("search", window(12*time.Hour))

	roll := s.StartPlugin("roll", "n1", "n2", "--yes", "--exec", "true")
	resting := s.AwaitReason("n1", v1.PhaseDraining, v1.ReasonWaitingForTeam)
	assert.Nil(t, resting.Status.Slot)
	s.AwaitPhase("n2", v1.PhaseCompleted)
	t.Log(s.Succeeds("explain", "n1"))
	assert.Regexp(t, `^(cart\S+ ?)+$`, strings.Join(s.Evicted(), " "))

	t.Log("Twelve hours later.")
	apply("cart", window(12*time.Hour))
	apply("search", window(0))
	outcome := roll.Wait()
	require.Zero(t, outcome.Code, outcome.Stdout+outcome.Stderr)
	assert.Contains(t, s.Evicted()[len(s.Evicted())-1], "search")
}
