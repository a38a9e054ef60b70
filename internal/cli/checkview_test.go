package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gotest.tools/v3/golden"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/explain"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// troubledCluster has a little of everything on n1. The first few of its nodes are the chosen ones.
func troubledCluster(t *testing.T, chosen int, more testutil.Objects) *inspect.Facts {
	t.Helper()
	of := func(app, name string) testutil.PodBuilder { return testutil.Pod(name).Of("StatefulSet", app) }
	nodes := []*corev1.Node{testutil.Worker("n1").Zone("a").CordonedBy("kubectl").Node, testutil.Worker("n2").Zone("a").Node, testutil.Worker("n3").Zone("b").Node}
	facts, err := inspect.Of(nodes[:chosen], testutil.Plain(append(testutil.Objects{
		nodes[1], nodes[2], testutil.Pool("default").MaxUnavailable("2"),
		of("db", "db-0"), testutil.Budget("db").Over("db").MinAvailable("1").Counting(1, 1),
		of("cart", "cart-0"), of("cart", "cart-1").On("n2").CrashLooping(), of("cart", "cart-2").Unschedulable("0/3 nodes are available: \x1b[2J3 Insufficient cpu."),
		testutil.Budget("cart").Over("cart").MaxUnavailable("1").Counting(1, 3),
		of("cache", "cache-0").EmptyDir("tmp", "").CPU("5"),
		testutil.Pod("logs-x7k2p").Of("DaemonSet", "logs"),
		of("queue", "queue-0").Edit(func(pod *corev1.Pod) {
			pod.DeletionTimestamp, pod.Finalizers = new(testutil.Ago(time.Hour)), []string{"example.com/backup"}
		}),
	}, more...)...)...)
	require.NoError(t, err)
	return facts
}

// assertLooksLike compares what a session prints with a golden file.
func assertLooksLike(t *testing.T, file string, format output, show func(*session)) {
	t.Helper()
	var printed strings.Builder
	s := newSession(Streams{Out: &printed})
	s.out, s.output, s.connection.contextName = terminal.NewPrinter(&printed), format, "prod"
	show(s)
	golden.Assert(t, printed.String(), file)
	for line := range strings.Lines(printed.String()) {
		// A quoted argument cannot be broken, or the command could not be pasted.
		isOneWord := strings.HasPrefix(strings.TrimSpace(line), "'")
		assert.True(t, format != "" || isOneWord || len(line) <= 80+len("\n"), "too wide: %s", line)
	}
}

func TestHowACheckLooks(t *testing.T) {
	var singles testutil.Objects
	for i := range risksShown + 2 {
		singles = append(singles, testutil.Pod(fmt.Sprint("solo", i)).Of("StatefulSet", fmt.Sprint("app", i)).On("n2"))
	}
	unread, err := inspect.Of([]*corev1.Node{testutil.Worker("n1").Node})
	require.NoError(t, err)
	unread.Gaps = []inspect.Gap{{Resource: "pods", Unchecked: "anything about pods"}}

	one := check.Check(troubledCluster(t, 1, nil), &v1.DrainRequest{}, testutil.Now)
	for file, report := range map[string]check.Report{
		"check-one.golden":    one,
		"check-all.golden":    check.Each(troubledCluster(t, 3, singles), &v1.DrainRequest{}, testutil.Now),
		"check-unread.golden": check.Check(unread, &v1.DrainRequest{}, testutil.Now),
	} {
		t.Run(file, func(t *testing.T) { assertLooksLike(t, file, "", func(s *session) { s.printCheck(report) }) })
	}
	assertLooksLike(t, "check-wide.golden", "wide", func(s *session) { s.printCheck(one) })
	assertLooksLike(t, "check-json.golden", "json", func(s *session) { require.NoError(t, s.report(s.pinCheck(one), nil)) })
}

func TestHowAnExplanationLooks(t *testing.T) {
	for file, format := range map[string]output{"explain.golden": "", "explain-json.golden": "json"} {
		assertLooksLike(t, file, format, func(s *session) {
			explanation := explain.Node(troubledCluster(t, 1, nil), testutil.Now)
			explanation.Causes = s.pinCauses(explanation.Causes)
			require.NoError(t, s.report(explanation, func() { s.printExplanation(explanation) }))
		})
	}
}
