package nodestate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func row(t *testing.T, node testutil.NodeBuilder) *cluster.Node {
	return testutil.Cluster(t, node).Node("n1")
}

func TestWhatDesiredAsksFor(t *testing.T) {
	for want, values := range map[nodestate.DesiredState][]string{
		nodestate.DesiredNone:     {"", " "},
		nodestate.DesiredDrain:    {"drain", "drain-rendered-worker-1", " Drain\n"},
		nodestate.DesiredUncordon: {"uncordon", "UNCORDON-a"},
		nodestate.DesiredInvalid:  {"drian", "drain-", "drained", "cordon", "drain-" + strings.Repeat("x", 248)},
	} {
		for _, value := range values {
			desired := nodestate.DesiredOf(row(t, testutil.Node("n1").Annotate(v1.DesiredAnnotation, value)))
			assert.Equal(t, nodestate.Desired{State: want, Value: value}, desired)
			assert.LessOrEqual(t, len(desired.Token()), 253)
		}
	}
}

func TestWhoseCordonItIs(t *testing.T) {
	held := func() testutil.NodeBuilder { return testutil.Node("n1").HeldBy(nodestate.Hold{Drain: "d"}) }
	lifted := held()
	lifted.Spec.Unschedulable = false
	for rule, test := range map[string]struct {
		node testutil.NodeBuilder
		ours bool
	}{
		"ours where the marks say so":       {held(), true},
		"not without marks":                 {testutil.Node("n1").Cordoned(), false},
		"not with unreadable ones":          {held().Annotate(nodestate.Annotation, `{"cordoned":true,"holds":1}`), false},
		"not once it is lifted":             {lifted, false},
		"not once someone has set it again": {held().CordonedBy("kubectl"), false},
		"ours where the API server says so": {testutil.Node("n1").CordonedBy(names.FieldManager), true},
	} {
		assert.Equal(t, test.ours, nodestate.MarksOf(row(t, test.node)).Cordoned, rule)
	}
}

func TestTheStoredFormat(t *testing.T) {
	const stored = `{"cordoned":true,"holds":[{"drain":"d","since":"2030-01-01T12:00:00Z","lasting":true}],"refused":"drain"}`
	assert.JSONEq(t, stored, nodestate.MarksOf(row(t, testutil.Node("n1").Cordoned().Annotate(nodestate.Annotation, stored))).Encode())
	assert.Empty(t, nodestate.Marks{}.Encode())
}

func FuzzAnyAnnotationCanBeRead(f *testing.F) {
	for _, seed := range []string{
		"", "drain", " Uncordon-1\n", "drain-\x1b[2J", "null", "[]", `{"holds": [null, {}], "replaced": {"": ""}}`, `{"cordoned": "yes"}`,
		`{"cordoned":true,"holds":[{"drain":"a","since":"2030-01-01T00:00:00Z","lasting":true}],"refused":"x"}`,
		`{"holds":[{"drain":"a","since":"0000-01-01T00:00:00+01:00"}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		node := row(t, testutil.Node("n1").Cordoned().Annotate(v1.DesiredAnnotation, value).Annotate(nodestate.Annotation, value))
		desired := nodestate.DesiredOf(node)
		assert.Equal(t, value, desired.Value)
		assert.LessOrEqual(t, len(desired.Token()), 253)
		if desired.State == nodestate.DesiredDrain {
			assert.Contains(t, strings.ToLower(value), "drain")
		}

		// If what is written back did not settle, every reconcile would write the Node again.
		rewrite := func(encoded string) string {
			return nodestate.MarksOf(row(t, testutil.Node("n1").Cordoned().Annotate(nodestate.Annotation, encoded))).Encode()
		}
		settled := rewrite(rewrite(value))
		assert.Equal(t, settled, rewrite(settled))
	})
}
