package check_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/testutil"
)

func TestARollsPreCheckNeverSuggestsRun(t *testing.T) {
	facts, err := inspect.Of([]*corev1.Node{testutil.Node("n1").Node}, testutil.Plain(testutil.Node("n2"), testutil.Pod("bare").Bare())...)
	require.NoError(t, err)
	request := testutil.Request("r").Maintain().DrainRequest

	assert.Equal(t, "kubectl nodedrain roll --all --exec ./patch --action unmanaged=Evict",
		check.Roll(facts, request, testutil.Now, "roll --all --exec ./patch").Findings[0].Command)
	assert.Equal(t, "kubectl nodedrain resolve n1 --action unmanaged=Evict", check.Each(facts, request, testutil.Now).Findings[0].Command)
}
