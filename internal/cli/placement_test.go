package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/prompt"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestDeadlockedAndUnjudgedPodsAreShown(t *testing.T) {
	facts, err := inspect.Of([]*corev1.Node{testutil.Worker("n1").Node}, testutil.Plain(
		testutil.Pod("a"), testutil.Pod("b"), testutil.Budget("web").MaxUnavailable("1").Counting(2, 2),
		testutil.Pod("c").Of("StatefulSet", "ml").Edit(func(pod *corev1.Pod) { pod.Spec.SchedulerName = "volcano" }),
	)...)
	require.NoError(t, err)
	request := &v1.DrainRequest{Spec: v1.DrainRequestSpec{Mode: v1.ModeRetire}}
	report := check.Check(facts, request, testutil.Now)

	var out strings.Builder
	s := newSession(Streams{Out: &out})
	s.out = terminal.NewPrinter(&out)
	s.printGaps(report.Gaps)
	s.printRetirement(&prompt.Interview{Snapshot: facts.Snapshot, Nodes: []string{"n1"}, Request: request, Now: testutil.Now}, report)

	printed := strings.Join(strings.Fields(out.String()), " ")
	assert.Contains(t, printed, "UNCHECKED Could not check where StatefulSet shop/ml can go: the scheduler volcano has rules of its own.")
	assert.Contains(t, printed, "no other pool to go to: shop/a, shop/b")
}
