package hostwork_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestWhenAHostMayBeTouched(t *testing.T) {
	type state struct {
		node    testutil.NodeBuilder
		drain   testutil.DrainBuilder
		request testutil.RequestBuilder
	}
	for rule, test := range map[string]struct {
		edit           func(*state)
		begin, carryOn bool
	}{
		"drained":                  {func(*state) {}, true, true},
		"the Node does not say so": {func(s *state) { s.node.Status.Conditions = s.node.Status.Conditions[:1] }, false, true},
		"a pod has landed":         {func(s *state) { s.drain.InPhase(v1.PhaseDraining) }, false, true},
		"released":                 {func(s *state) { s.drain.Spec.Release = true }, false, true},
		"cancelled":                {func(s *state) { s.drain.Spec.Cancel = true }, false, true},
		"its request is cancelled": {func(s *state) { s.request.Spec.Cancel = true }, false, true},
		"its request is deleted":   {func(s *state) { s.request.DeletionTimestamp = new(testutil.Ago(0)) }, false, true},
		"its request is gone":      {func(s *state) { s.request.DrainRequest = nil }, false, true},
		"uncordoned":               {func(s *state) { s.node.Spec.Unschedulable = false }, false, false},
		"returning":                {func(s *state) { s.drain.InPhase(v1.PhaseReturning) }, false, false},
		"another node of its name": {func(s *state) { s.node.UID = "other" }, false, false},
		"deleted":                  {func(s *state) { s.node = testutil.Node("n2") }, false, false},
	} {
		request := testutil.Request("r", "n1").Maintain()
		s := &state{node: testutil.Node("n1").Cordoned(), drain: request.Drain("n1").InPhase(v1.PhaseDrained), request: request}
		s.node.SaysDrained()
		test.edit(s)
		node := testutil.Cluster(t, s.node).Node("n1")
		assert.Equal(t, test.begin, hostwork.MayBegin(node, s.drain.NodeDrain, s.request.DrainRequest), rule)
		assert.Equal(t, test.carryOn, hostwork.MayContinue(node, s.drain.NodeDrain), rule)
	}
}

func TestOnlyARollsCommandBeginsOnAPartlyDrainedNode(t *testing.T) {
	for rule, test := range map[string]struct {
		source  string
		drained metav1.ConditionStatus
		begin   bool
	}{
		"a roll's command":       {v1.SourceCLI, metav1.ConditionTrue, true},
		"once that is withdrawn": {v1.SourceCLI, metav1.ConditionFalse, false},
		"a revision's update":    {v1.SourceRevision, metav1.ConditionTrue, false},
		"the agent's reboot":     {v1.SourceAnnotation, metav1.ConditionTrue, false},
	} {
		request := testutil.Request("r", "n1").Maintain().From(test.source).With(func(spec *v1.DrainRequestSpec) { spec.PodResource = "nvidia.com/gpu" })
		drain, node := request.Drain("n1").InPhase(v1.PhaseDrained), testutil.Node("n1").Cordoned()
		drain.Status.Conditions = []metav1.Condition{{Type: v1.ConditionDrained, Status: test.drained}}
		if !test.begin {
			// Not even another drain's word helps.
			node.SaysDrained()
		}
		assert.Equal(t, test.begin, hostwork.MayBegin(testutil.Cluster(t, node).Node("n1"), drain.NodeDrain, request.DrainRequest), rule)
	}
}

func TestALeaseThatCannotBeReadIsNotHeld(t *testing.T) {
	for _, stored := range []string{"", "rubbish", "null", `{"renewTime": 7}`, `{"id": "1"}`} {
		request := testutil.Request("r").DrainRequest
		request.Annotations = map[string]string{hostwork.LeaseAnnotation: stored}
		assert.False(t, hostwork.LeaseOf(request).IsHeld(testutil.Now), stored)
	}
}
