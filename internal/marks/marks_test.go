package marks_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/given"
	"github.com/nodedrain/nodedrain/internal/marks"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func row(t *testing.T, node given.NodeBuilder) *cluster.Node {
	return given.Cluster(t, node).Node("n1")
}

func TestWhatDesiredAsksFor(t *testing.T) {
	for want, values := range map[marks.Wish][]string{
		marks.WishNothing:  {"", " "},
		marks.WishDrain:    {"drain", "drain-rendered-worker-1", " Drain\n"},
		marks.WishUncordon: {"uncordon", "UNCORDON-a"},
		marks.WishInvalid:  {"drian", "drain-", "drained", "cordon", "drain-" + strings.Repeat("x", 248)},
	} {
		for _, value := range values {
			desired := marks.DesiredOf(row(t, given.Node("n1").Annotate(v1.DesiredAnnotation, value)))
			assert.Equal(t, marks.Desired{Wish: want, Value: value}, desired)
			assert.LessOrEqual(t, len(desired.Token()), 253)
		}
	}
}

func TestWhoseCordonItIs(t *testing.T) {
	held := func() given.NodeBuilder { return given.Node("n1").HeldBy(marks.Hold{Drain: "d"}) }
	lifted := held()
	lifted.Spec.Unschedulable = false
	for rule, test := range map[string]struct {
		node given.NodeBuilder
		ours bool
	}{
		"ours where the marks say so":       {held(), true},
		"not without marks":                 {given.Node("n1").Cordoned(), false},
		"not with unreadable ones":          {held().Annotate(marks.Annotation, `{"cordoned":true,"holds":1}`), false},
		"not once it is lifted":             {lifted, false},
		"not once someone has set it again": {held().CordonedBy("kubectl"), false},
		"ours where the API server says so": {given.Node("n1").CordonedBy(names.FieldManager), true},
	} {
		assert.Equal(t, test.ours, marks.Of(row(t, test.node)).Cordoned, rule)
	}
}

func TestTheStoredFormat(t *testing.T) {
	const stored = `{"cordoned":true,"holds":[{"drain":"d","since":"2030-01-01T12:00:00Z","lasting":true}],"refused":"drain"}`
	assert.JSONEq(t, stored, marks.Of(row(t, given.Node("n1").Cordoned().Annotate(marks.Annotation, stored))).Encode())
	assert.Empty(t, marks.Marks{}.Encode())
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
		node := row(t, given.Node("n1").Cordoned().Annotate(v1.DesiredAnnotation, value).Annotate(marks.Annotation, value))
		desired := marks.DesiredOf(node)
		assert.Equal(t, value, desired.Value)
		assert.LessOrEqual(t, len(desired.Token()), 253)
		if desired.Wish == marks.WishDrain {
			assert.Contains(t, strings.ToLower(value), "drain")
		}

		// If what is written back did not settle, every pass would write the Node again.
		rewrite := func(encoded string) string {
			return marks.Of(row(t, given.Node("n1").Cordoned().Annotate(marks.Annotation, encoded))).Encode()
		}
		settled := rewrite(rewrite(value))
		assert.Equal(t, settled, rewrite(settled))
	})
}
