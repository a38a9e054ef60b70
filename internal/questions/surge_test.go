package questions_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/forecast"
	"github.com/nodedrain/nodedrain/internal/given"
	"github.com/nodedrain/nodedrain/internal/inspect"
	"github.com/nodedrain/nodedrain/internal/questions"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestSurgingAnswersForThePodsThatItCanHelp(t *testing.T) {
	for _, byPool := range []v1.Action{"", v1.ActionAsk} {
		facts, err := inspect.Of([]*corev1.Node{given.Worker("n1").Node}, given.Plain(
			given.Worker("n2"), given.Deployment("web", 1), given.ReplicaSet("web-1", "web", 1),
			given.Pool(v1.DefaultPool).With(func(spec *v1.DrainPoolSpec) { spec.Actions = v1.Actions{v1.KindStrictBudget: byPool} }),
			given.Pod("web-a").Of("ReplicaSet", "web-1").Label("app", "web"), given.Budget("web").MinAvailable("1").Counting(1, 1),
			given.Pod("db-0").Of("StatefulSet", "db"), given.Budget("db").Over("db").MinAvailable("1").Counting(1, 1),
		)...)
		require.NoError(t, err)
		i := &questions.Interview{
			View: facts.View, Nodes: []string{"n1"}, Request: &v1.DrainRequest{}, Now: given.Now, Forecaster: forecast.New(facts, given.Now),
		}
		both := i.Next()
		require.Len(t, both.Pods, 2)
		require.Len(t, both.Surgeable, 1)

		i.Surge(both)
		assert.Equal(t, v1.SurgeWhenNeeded, i.Request.Spec.Surge)
		rest := i.Next()
		assert.Equal(t, []string{"shop/db-0"}, rest.PodNames())
		assert.Empty(t, rest.Surgeable)
	}
}
