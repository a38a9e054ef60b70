package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func configMap(name, health string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: fixture.Namespace, Name: name, Labels: map[string]string{"app": "db"}}, Data: map[string]string{"health": health}}
}

func TestNothingStartsUntilEachHealthCheckIsTrue(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3"), Pool: v1.DrainPoolSpec{HealthChecks: []v1.HealthCheck{{
		APIVersion: "v1", Kind: "ConfigMap", Selector: fixture.Matching("app", "db"),
		Expression: `object.data.health.lowerAscii() == 'ok' && timestamp(object.data.?at.orValue('1971-01-01T00:00:00Z')) > lastReturn`,
	}}}})
	s.Desire("drain", "n1", "n2")
	_, role, found := strings.Cut(s.AwaitMessage("n1", "may not list ConfigMap").Status.Message, "To allow it: ")
	require.True(t, found)
	assert.Contains(t, oneLine(s.Plugin("doctor").Stdout), "--verb=list")
	for command := range strings.SplitSeq(role, " && ") {
		s.Kubectl(strings.Fields(command)[1:]...)
	}
	s.AwaitMessage("n1", "matches no object: there is no ConfigMap with the labels app=db")

	s.Create(configMap("a", "OK"), configMap("b", "rebalancing"))
	s.AwaitMessage("n1", "health check 1 is false for ConfigMap default/b")
	assert.Contains(t, oneLine(s.Succeeds("check", "n3")), "is false for ConfigMap default/b")
	assert.Empty(t, s.Cordons())
	s.Delete(configMap("b", ""))
	s.AwaitApplied("n1", "drain")

	s.Desire("uncordon", "n1")
	s.AwaitMessage("n2", "is false for ConfigMap default/a")
	s.Succeeds("run", "n3", "--urgent", "--yes")
	s.Succeeds("uncordon", "n3", "--yes")
	s.Patch(configMap("a", ""), fmt.Sprintf(`{"data": {"at": %q}}`, time.Now().Add(time.Hour).Format(time.RFC3339)))
	s.AwaitApplied("n2", "drain")
}

func TestAHealthCheckThatStaysFalseRaisesDegraded(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Nodes("n1"), Allow: promises.Allowed{Degraded: true, Warnings: []string{v1.EventDrainTimedOut}},
		Pool: v1.DrainPoolSpec{Timeout: "3s", HealthChecks: []v1.HealthCheck{{APIVersion: "v1", Kind: "Node", Name: "n1", Expression: "object.status.health == 'fine'"}}},
	})
	s.Desire("drain", "n1")
	assert.Contains(t, s.AwaitEvent("n1", v1.EventDrainTimedOut).Message, "cannot be evaluated for Node n1: no such key: health")
	assert.Empty(t, s.Cordons())
}

func TestCheckSaysWhatIsWrongWithAHealthCheck(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1"), NoDaemons: true})
	// Otherwise nodedrain's own pods may or may not have landed, and with them a risk.
	s.Await("the coordinator's pods", func() bool { return strings.Contains(s.Plugin("check", "n1").Stdout, "Nothing would stop") })
	const costly = "lists.range(1000).all(a, lists.range(1000).all(b, lists.range(1000).all(c, a + b + c >= 0)))"
	for check, want := range map[string]struct {
		code int
		says string
	}{
		`{apiVersion: v1, kind: node, expression: "quantity(object.status.allocatable.cpu).isGreaterThan(quantity('0'))"}`: {0, "Nothing would stop"},
		`{apiVersion: v1, kind: Node, expression: "true &&\n  objekt.ready"}`:                                              {1, "does not compile, at line 2, column 3: undeclared reference to 'objekt'"},
		`{apiVersion: v1, kind: Node, expression: "1 + 1"}`:                                                                {1, "its result is of type int"},
		`{apiVersion: v1, kind: Node, expression: object.metadata.name}`:                                                   {0, "its result is of type string"},
		`{apiVersion: v1, kind: Node, expression: "` + costly + `"}`:                                                       {0, "cost limit exceeded"},
		`{apiVersion: v1, kind: Node, namespace: a, expression: "true"}`:                                                   {1, "a Node is in none"},
		`{apiVersion: example.com/v1, kind: Ring, expression: "true"}`:                                                     {1, "which the cluster does not serve"},
		`{apiVersion: v1, kind: Node, name: a, selector: {matchLabels: {a: b}}, expression: "true"}`:                       {2, "not both"},
	} {
		file := filepath.Join(t.TempDir(), "pool.yaml")
		require.NoError(t, os.WriteFile(file, []byte("apiVersion: nodedrain.dev/v1\nkind: DrainPool\nmetadata: {name: default}\nspec: {healthChecks: ["+check+"]}"), 0o600))
		outcome := s.Plugin("check", "n1", "-f", file)
		assert.Equal(t, want.code, outcome.Code, check)
		assert.Contains(t, oneLine(outcome.Stdout+outcome.Stderr), want.says)
	}
}

func TestARevisionRollsOnlyAfterTheEarlierPools(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: []*corev1.Node{fixture.Node("n1", fixture.Labelled("tier", "first")), fixture.Node("n2", fixture.Labelled("tier", "last"))}})
	tier := func(name string, after ...string) *v1.DrainPool {
		return fixture.Pool(name, v1.DrainPoolSpec{NodeSelector: fixture.Matching("tier", name), After: after})
	}
	first, last := tier("first"), tier("last", "middle")
	s.Given(first, last)
	s.SetRevision(last, "v2")
	assert.Contains(t, s.AwaitPool(last, v1.ConditionMisconfigured, true).Status.Message, `"middle", and there is no such pool`)

	s.SetRevision(first, "v2")
	assert.Equal(t, "n1", s.AwaitTurn("v2"))
	s.Given(tier("middle", "first"))
	assert.Contains(t, s.AwaitQueued("n2", v1.ReasonWaitingForPool).Status.Message, "comes after pool first")
	s.Patch(first, `{"spec": {"after": ["last"]}}`)
	s.AwaitMessage("n2", "a cycle: last after middle after first after last")
	s.Patch(first, `{"spec": {"after": null}}`)

	s.MarkUpdated("v2", "n1")
	assert.Equal(t, "n2", s.AwaitTurn("v2"))
	assert.Equal(t, []string{"n1", "n2"}, s.Cordons())
}
