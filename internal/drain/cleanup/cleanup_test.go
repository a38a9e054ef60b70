package cleanup

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestOnlyWhatWeDidIsUndone(t *testing.T) {
	marked := func(node testutil.NodeBuilder, ours nodestate.Marks) testutil.NodeBuilder {
		ours.Holds = []nodestate.Hold{{Drain: "gone"}}
		return node.Annotate(nodestate.Annotation, ours.Encode())
	}
	n1 := func() testutil.NodeBuilder { return testutil.Node("n1") }
	const excluded = corev1.LabelNodeExcludeBalancers

	for rule, each := range map[string]struct {
		node testutil.NodeBuilder
		want []string
	}{
		"an untouched node is clean":            {n1().Cordoned().Label(excluded, "true").Taint(v1.RetiringTaint), nil},
		"our cordon goes":                       {marked(n1().Cordoned(), nodestate.Marks{Cordoned: true}), []string{"the cordon", "1 annotation"}},
		"even when its marks were stripped":     {n1().CordonedBy(names.FieldManager), []string{"the cordon"}},
		"an earlier cordon stays":               {marked(n1().CordonedBy("kubectl"), nodestate.Marks{}), []string{"1 annotation"}},
		"our label goes":                        {marked(n1().Label(excluded, "true"), nodestate.Marks{Excluded: true}), []string{"the label " + excluded, "1 annotation"}},
		"our taint goes":                        {marked(n1().Taint(v1.RetiringTaint), nodestate.Marks{Tainted: true}), []string{"the taint " + v1.RetiringTaint, "1 annotation"}},
		"the soft taint is always ours":         {n1().Taint(v1.UpcomingTaint), []string{"the taint " + v1.UpcomingTaint}},
		"another tool's condition stays":        {n1().Condition("Drained", corev1.ConditionTrue), nil},
		"our condition goes":                    {n1().Annotate(v1.StateAnnotation, "Drained").SaysDrained(), []string{"1 annotation", "1 condition"}},
		"OpenShift's own answer stays":          {n1().Annotate(names.OpenShiftApplied, "drain-1"), nil},
		"our answer to OpenShift's daemon goes": {marked(n1().Annotate(names.OpenShiftApplied, "drain-1"), nodestate.Marks{}), []string{"2 annotations"}},
	} {
		var undone []string
		for _, node := range Survey(testutil.Cluster(t, each.node)).Nodes {
			undone = node.Undone
		}
		assert.Equal(t, each.want, undone, rule)
	}
}

func TestQueuedDrainsAreWithdrawnBeforeASlotIsFreed(t *testing.T) {
	first, second := testutil.Request("first", "n1"), testutil.Request("second", "n2")
	plan := Survey(testutil.Cluster(t,
		testutil.Node("n1").Annotate(v1.DesiredAnnotation, "drain"), testutil.Node("n2").Annotate(v1.DesiredAnnotation, "drain"),
		first, first.Drain("n1").Holding(v1.Slot{}), second, second.Drain("n2").Queued(v1.OutlookHeld),
	))

	assert.Equal(t, []string{"second", "n2"}, []string{plan.Waiting.Requests[0].Name, plan.Waiting.Annotated[0].Name})
	assert.Equal(t, []string{"first", "n1"}, []string{plan.Running.Requests[0].Name, plan.Running.Annotated[0].Name})
}
