package audit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/audit"
	"github.com/nodedrain/nodedrain/internal/given"
	"github.com/nodedrain/nodedrain/internal/inspect"
)

func TestARollsPreCheckNeverSuggestsRun(t *testing.T) {
	facts, err := inspect.Of([]*corev1.Node{given.Node("n1").Node}, given.Plain(given.Node("n2"), given.Pod("bare").Bare())...)
	require.NoError(t, err)
	request := given.Request("r").Maintain().DrainRequest

	assert.Equal(t, "kubectl nodedrain roll --all --exec ./patch --action unmanaged=Evict",
		audit.CheckRoll(facts, request, given.Now, "roll --all --exec ./patch").Findings[0].Command)
	assert.Equal(t, "kubectl nodedrain resolve n1 --action unmanaged=Evict", audit.CheckEach(facts, request, given.Now).Findings[0].Command)
}
