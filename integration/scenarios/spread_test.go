package scenarios

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestADeploymentThatIsRestartedInMidRollSpreadsOut(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Zoned("a1", "a2", "b1", "b2", "c1", "c2")})
	s.Given(fixture.Deployment("plain", 3), fixture.Deployment("spread", 3, prefersOnePerZone))
	s.Create(fixture.Workers(v1.DrainPoolSpec{Revision: "v2"}))
	// One node is updated, and the roll stands still at the second.
	s.MarkUpdated("v2", s.AwaitTurn("v2"))
	s.AwaitTurn("v2")

	nodes, zones := map[string]sets.Set[string]{}, map[string]sets.Set[byte]{}
	for _, app := range []string{"plain", "spread"} {
		s.Kubectl("rollout", "restart", "deployment/"+app)
		s.Kubectl("rollout", "status", "--timeout=1m", "deployment/"+app)
		nodes[app], zones[app] = sets.New[string](), sets.New[byte]()
		for _, pod := range s.Pods(app) {
			if harness.IsServing(pod) {
				nodes[app].Insert(pod.Spec.NodeName)
				zones[app].Insert(pod.Spec.NodeName[0])
			}
		}
		assert.Len(t, nodes[app], 3, app)
	}
	assert.Len(t, zones["spread"], 3, "it is on %v", sets.List(nodes["spread"]))
}

// prefersOnePerZone counts only the pods of one rollout, so that it does not matter where the old ones are.
func prefersOnePerZone(pod *corev1.PodTemplateSpec) {
	pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
		TopologyKey: corev1.LabelTopologyZone, MaxSkew: 1, WhenUnsatisfiable: corev1.ScheduleAnyway,
		LabelSelector:  &metav1.LabelSelector{MatchLabels: map[string]string{fixture.AppLabel: pod.Labels[fixture.AppLabel]}},
		MatchLabelKeys: []string{appsv1.DefaultDeploymentUniqueLabelKey},
	}}
}

// toleratesHardTaints is how Calico's operator is installed. It tolerates a cordon, but not a PreferNoSchedule taint.
func toleratesHardTaints(pod *corev1.PodTemplateSpec) {
	pod.Spec.Tolerations = []corev1.Toleration{
		{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule},
		{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute},
	}
}

// startWithOperator puts such a pod on n1. That node has far more room than n2, so the scheduler chooses it again
// unless something steers the pod away. fixture.On would outweigh any taint.
func startWithOperator(t *testing.T) *harness.Scenario {
	t.Helper()
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1")})
	s.Given(fixture.Deployment("operator", 1, toleratesHardTaints, fixture.NeedsCPU("1")))
	s.AddNodes(fixture.Node("n2", fixture.CPUs(2)))
	return s
}

func TestAPodThatToleratesTheCordonIsSteeredOffADrainingNode(t *testing.T) {
	s := startWithOperator(t)
	request := fixture.Drain("patch", "n1")
	s.Create(request)

	s.AwaitRequest(request, v1.RequestSucceeded)
	assert.Len(t, s.Evicted(), 1)
	assert.Empty(t, s.PodsOn("n1"))
}

func TestAPodThatToleratesTheCordonDoesNotBlockARoll(t *testing.T) {
	s := startWithOperator(t)
	pool := fixture.Workers(v1.DrainPoolSpec{Revision: "v2"})
	s.Create(pool)

	for range 2 {
		node := s.AwaitTurn("v2")
		assert.Empty(t, s.PodsOn(node))
		s.MarkUpdated("v2", node)
	}
	s.AwaitPool(pool, v1.ConditionUpdated, true)
	assert.LessOrEqual(t, len(s.Evicted()), 2, "it leaves each node at most once")
}

func TestCheckNamesAPodThatToleratesEverything(t *testing.T) {
	s := startWithOperator(t)
	s.Given(fixture.Deployment("anywhere", 1, fixture.On("n1"), fixture.ToleratesEverything()))

	named := slices.DeleteFunc(causesIn(checkReport(t, s, 0, "n1")), func(cause string) bool {
		return !strings.HasPrefix(cause, string(v1.FindingToleratesCordon)+" ")
	})
	if assert.Len(t, named, 1, "the operator can be steered away") {
		assert.Contains(t, named[0], "anywhere")
	}
}
