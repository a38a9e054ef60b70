package scenarios

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// The harness fails a scenario for any Warning on a node or a pool, Degraded condition or error log that it does not allow.
func TestARollOfAMixedClusterRunsToItsEndWithNoWarning(t *testing.T) {
	nodes := strings.Fields("a1 a2 b1 b2 c1 c2")
	s := harness.Start(t, harness.Setup{Nodes: fixture.Zoned(nodes...)})
	for _, zone := range []string{"a", "b", "c"} {
		s.Given(fixture.StatefulSet("store-"+zone, 2, fixture.Selects(corev1.LabelTopologyZone, zone), fixture.PodLabel("part-of", "store")))
	}
	storeBudget := fixture.MaxUnavailable("store", 1)
	storeBudget.Spec.Selector.MatchLabels = map[string]string{"part-of": "store"}
	s.Given(
		storeBudget,
		fixture.Deployment("web", 4), fixture.MaxUnavailable("web", 1),
		fixture.Deployment("api", 2, fixture.On("a1")),
		fixture.Deployment("cache", 2, fixture.OnePerNode(), fixture.Annotated(v1.ActionAnnotation, "Skip")), fixture.MaxUnavailable("cache", 1),
		fixture.Deployment("driver", 2, fixture.NodeCritical()),
		fixture.Deployment("operator", 1, toleratesHardTaints),
		fixture.DaemonSet("network"),
		fixture.Job("report", fixture.On("b1")),
	)
	pool := fixture.Workers(v1.DrainPoolSpec{Revision: "v2"})
	s.Create(pool)

	for range nodes {
		s.Await("a node to be cordoned for its update", func() bool {
			return slices.ContainsFunc(nodes, func(node string) bool {
				return s.Cordoned(node) && s.Node(node).Annotations[v1.RevisionAnnotation] == ""
			})
		})
		if s.Cordoned("b1") {
			s.AnnotatePods("report", sandbox.RunFor, "0s")
		}
		s.MarkUpdated("v2", s.AwaitTurn("v2"))
	}
	s.AwaitPool(pool, v1.ConditionUpdated, true)

	assert.ElementsMatch(t, nodes, s.Cordons())
	assert.Equal(t, corev1.PodSucceeded, s.Pods("report")[0].Status.Phase)
	fewest := s.FewestReady()
	for app, want := range map[string]int{"web": 3, "api": 1, "store-a": 1, "store-b": 1, "store-c": 1, "cache": 2, "driver": 1, "network": 6} {
		assert.Equal(t, want, fewest[app], app)
	}
	assert.True(t, slices.ContainsFunc(s.Pods("operator"), harness.IsServing), "the operator is back")
	for _, event := range harness.History[*corev1.Event](s) {
		if strings.Contains(event.Source.Component+event.ReportingController, "nodedrain") {
			assert.Equal(t, corev1.EventTypeNormal, event.Type, "%s on %s: %s", event.Reason, event.InvolvedObject.Name, event.Message)
		}
	}
}
