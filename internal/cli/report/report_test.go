package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/cli/report"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const hostile = "</td><script>alert(1)</script><img src=x> | [a](b) `c` @all \"onmouseover=\"x \x1b[2J\nnext"

// roll is a finished roll of three zones, in which every third node waits for a PDB.
func roll(t testing.TB, nodes int, words string) report.Report {
	request := testutil.Request("r").Maintain().InPhase(v1.RequestSucceeded).With(func(spec *v1.DrainRequestSpec) { spec.Reason = words })
	request.Annotations = map[string]string{v1.RequestedByAnnotation: words}
	objects := []runtime.Object{request}
	for i := range nodes {
		at := func(seconds int) metav1.Time { return testutil.Ago(time.Duration((nodes-i)*100-seconds) * time.Second) }
		drain := request.Drain(fmt.Sprint("n", i)).InPhase(v1.PhaseCompleted)
		awaited := v1.Awaited{Cause: "WaitsForBudget", Subject: v1.Subject{Kind: v1.KindBudget, Namespace: "shop", Name: words}}
		if i%3 > 0 {
			awaited = v1.Awaited{Cause: "Finishing", Subject: v1.Subject{Kind: "Job", Namespace: "ml", Name: "train"}}
		}
		drain.CreationTimestamp, drain.Status.StartedAt, drain.Status.Domain = at(-100*i), new(at(0)), fmt.Sprint(words, 3*i/nodes)
		drain.Status.History = &v1.History{
			Waits: []v1.WaitTotal{{Awaited: awaited, Milliseconds: 60_000}},
			Timeline: []v1.Stretch{
				{Since: drain.CreationTimestamp, Phase: v1.PhaseQueued, Cause: "WaitingForSlot"}, {Since: at(0), Phase: v1.PhaseDraining, Cause: awaited.Cause},
				{Since: at(60), Phase: v1.PhaseDrained, Cause: "Updating"}, {Since: at(100), Phase: v1.PhaseCompleted},
			},
		}
		objects = append(objects, drain)
	}
	return report.OfPeriod(testutil.Cluster(t, objects...), 7*24*time.Hour, testutil.Now)
}

func page(t *testing.T, r report.Report) string {
	var out strings.Builder
	require.NoError(t, r.HTML(&out))
	return out.String()
}

func TestCostsAddUpByBudgetJobAndNamespace(t *testing.T) {
	r := roll(t, 6, "db")
	assert.Equal(t, []report.Cost{{Name: "PDB shop/db", Seconds: 120, Nodes: 2}}, r.Budgets)
	assert.Equal(t, []report.Cost{{Name: "Job ml/train", Seconds: 240, Nodes: 4}}, r.Jobs)
	assert.Equal(t, []report.Cost{{Name: "ml", Seconds: 240, Nodes: 4}, {Name: "shop", Seconds: 120, Nodes: 2}}, r.Namespaces)
	assert.Equal(t, 10*time.Minute, r.Until.Sub(r.From))
	assert.Contains(t, r.Markdown(), "| n3 | db1 | Completed | 5m | 1m | 0 | PDB shop/db, 1m |")
}

func TestTextFromTheClusterStaysText(t *testing.T) {
	shape := func(words string) (tags []string, content string) {
		root, err := html.Parse(strings.NewReader(page(t, roll(t, 3, words))))
		require.NoError(t, err)
		for node := range root.Descendants() {
			if node.Type == html.TextNode {
				content += node.Data
				continue
			}
			tags = append(tags, fmt.Sprint(node.Data, len(node.Attr)))
		}
		return tags, content
	}
	plain, _ := shape("db")
	tags, content := shape(hostile)
	assert.Equal(t, plain, tags)
	assert.Contains(t, content, text.Plain(hostile))

	markdown, harmless := roll(t, 3, hostile).Markdown(), roll(t, 3, "db").Markdown()
	assert.Equal(t, strings.Count(harmless, "\n"), strings.Count(markdown, "\n"))
	assert.Equal(t, strings.Count(harmless, "|"), strings.Count(markdown, "|")-strings.Count(markdown, `\|`))
	assert.NotRegexp(t, "<|\x1b|@all|[^\\\\][`\\[]", markdown)
}

func TestAPageOfAThousandNodesIsSmallAndLoadsNothing(t *testing.T) {
	written := page(t, roll(t, 1000, "zone-"))
	assert.Less(t, len(written), 1<<20)
	assert.Equal(t, 1000, strings.Count(written, `class="row"`))
	assert.NotRegexp(t, `<script|<link|src=|href=|url\(|ZgotmplZ`, written)
}

func TestADrainWithoutAHistoryHasItsPhasesAndAnOldOneIsLeftOut(t *testing.T) {
	request := testutil.Request("r").InPhase(v1.RequestSucceeded)
	request.Status.FinishedAt = new(testutil.Ago(time.Hour))
	drain := request.Drain("n1").InPhase(v1.PhaseDrained)
	drain.CreationTimestamp, drain.Status.StartedAt, drain.Status.DrainedAt = testutil.Ago(4*time.Hour), new(testutil.Ago(3*time.Hour)), request.Status.FinishedAt
	snapshot := testutil.Cluster(t, request, drain)
	assert.Contains(t, report.OfPeriod(snapshot, 2*time.Hour, testutil.Now).Markdown(), "| Drained | 1h | 2h |")
	assert.Empty(t, report.OfPeriod(snapshot, time.Minute, testutil.Now).Requests)
}

func TestTheTimelineHasOneNamedRowForEachNode(t *testing.T) {
	r := roll(t, 127, "zone-")
	for i := range r.Nodes {
		node := i % 27
		r.Nodes[i].Name, r.Nodes[i].Pool, r.Nodes[i].Domain = fmt.Sprint("node-", node), fmt.Sprint("pool-", node%2), fmt.Sprint("zone-", node%3)
	}
	slices.SortStableFunc(r.Nodes, func(a, b report.Node) int { return strings.Compare(a.Domain, b.Domain) })
	printed := page(t, r)
	assert.Equal(t, 27, strings.Count(printed, `<b title="node-`))
	assert.Equal(t, 6, strings.Count(printed, "<summary>Pool pool-"))
	assert.Equal(t, 127, strings.Count(printed, `<i class="maintenance" style`))
}
