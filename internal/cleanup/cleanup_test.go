package cleanup

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/given"
	"github.com/nodedrain/nodedrain/internal/marks"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestOnlyWhatWeDidIsUndone(t *testing.T) {
	marked := func(node given.NodeBuilder, ours marks.Marks) given.NodeBuilder {
		ours.Holds = []marks.Hold{{Drain: "gone"}}
		return node.Annotate(marks.Annotation, ours.Encode())
	}
	drained := func(node given.NodeBuilder) given.NodeBuilder {
		node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: v1.NodeDrained})
		return node
	}
	n1 := func() given.NodeBuilder { return given.Node("n1") }
	const excluded = corev1.LabelNodeExcludeBalancers

	for rule, each := range map[string]struct {
		node given.NodeBuilder
		want []string
	}{
		"an untouched node is clean":            {n1().Cordoned().Label(excluded, "true").Taint(v1.RetiringTaint), nil},
		"our cordon goes":                       {marked(n1().Cordoned(), marks.Marks{Cordoned: true}), []string{"the cordon", "1 annotation"}},
		"even when its marks were stripped":     {n1().CordonedBy(names.FieldManager), []string{"the cordon"}},
		"an earlier cordon stays":               {marked(n1().CordonedBy("kubectl"), marks.Marks{}), []string{"1 annotation"}},
		"our label goes":                        {marked(n1().Label(excluded, "true"), marks.Marks{Excluded: true}), []string{"the label " + excluded, "1 annotation"}},
		"our taint goes":                        {marked(n1().Taint(v1.RetiringTaint), marks.Marks{Tainted: true}), []string{"the taint " + v1.RetiringTaint, "1 annotation"}},
		"the soft taint is always ours":         {n1().Taint(v1.UpcomingTaint), []string{"the taint " + v1.UpcomingTaint}},
		"another tool's condition stays":        {drained(n1()), nil},
		"our condition goes":                    {drained(n1().Annotate(v1.StateAnnotation, "Drained")), []string{"1 annotation", "1 condition"}},
		"OpenShift's own answer stays":          {n1().Annotate(names.OpenShiftApplied, "drain-1"), nil},
		"our answer to OpenShift's daemon goes": {marked(n1().Annotate(names.OpenShiftApplied, "drain-1"), marks.Marks{}), []string{"2 annotations"}},
	} {
		var undone []string
		for _, node := range Survey(given.Cluster(t, each.node)).Nodes {
			undone = node.Undone
		}
		assert.Equal(t, each.want, undone, rule)
	}
}

func TestQueuedDrainsAreWithdrawnBeforeASlotIsFreed(t *testing.T) {
	first, second := given.Request("first", "n1"), given.Request("second", "n2")
	plan := Survey(given.Cluster(t,
		given.Node("n1").Annotate(v1.DesiredAnnotation, "drain"), given.Node("n2").Annotate(v1.DesiredAnnotation, "drain"),
		first, first.Drain("n1").Holding(v1.Slot{}), second, second.Drain("n2").Queued(v1.OutlookHeld),
	))

	assert.Equal(t, []string{"second", "n2"}, []string{plan.Waiting.Requests[0].Name, plan.Waiting.Annotated[0].Name})
	assert.Equal(t, []string{"first", "n1"}, []string{plan.Running.Requests[0].Name, plan.Running.Annotated[0].Name})
}
