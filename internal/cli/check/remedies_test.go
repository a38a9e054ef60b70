package check_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func TestARollsPreCheckNeverSuggestsRun(t *testing.T) {
	facts, err := inspect.Of([]*corev1.Node{testutil.Node("n1").Node}, testutil.Plain(testutil.Node("n2"), testutil.Pod("bare").Bare())...)
	require.NoError(t, err)
	request := testutil.Request("r").Maintain().DrainRequest

	assert.Equal(t, "kubectl nodedrain roll --all --exec ./patch --action unmanaged=Evict",
		check.Roll(facts, request, testutil.Now, "roll --all --exec ./patch").Findings[0].Command)
	assert.Equal(t, "kubectl nodedrain resolve n1 --action unmanaged=Evict", check.Each(facts, request, testutil.Now).Findings[0].Command)
}

func TestThePoolIsOfferedOnlyWhereItWouldSettleTheQuestion(t *testing.T) {
	for annotation, offered := range map[string]int{"": 1, "Ask": 0} {
		pod := testutil.Pod("db").EmptyDirAt("data", "/data").Annotate(v1.ActionAnnotation, annotation)
		facts, err := inspect.Of([]*corev1.Node{testutil.Node("n1").Node}, testutil.Plain(testutil.Node("n2"), testutil.Pool(v1.DefaultPool), pod)...)
		require.NoError(t, err)
		request := testutil.Request("r").DrainRequest
		assert.Len(t, check.Check(facts, request, testutil.Now).With(v1.SeverityQuestion)[0].PoolCommands, offered)

		stored := precheck.Check(facts.Snapshot, facts.Snapshot.Node("n1"), precheck.Policy{Pool: facts.Snapshot.Pools().Default()}, testutil.Now)
		assert.Equal(t, offered, strings.Count(stored.Findings[0].Remedy, "the pool"), stored.Findings[0].Remedy)
	}
}
