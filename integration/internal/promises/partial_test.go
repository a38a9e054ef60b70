package promises

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestADrainOfSomePodsLeavesTheOthers(t *testing.T) {
	gpus := v1.DrainRequestSpec{Mode: v1.ModeMaintain, PodResource: fixture.GPU}
	named := v1.DrainRequestSpec{PodResource: fixture.GPU, PodActions: map[types.UID]v1.Action{"p": v1.ActionEvict}}
	claims := func(pod *corev1.PodTemplateSpec) { pod.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "gpu"}} }
	evicts := func(spec v1.DrainRequestSpec, options ...fixture.PodOption) func(*story) {
		return func(s *story) {
			pod := s.podOn("a1", "p", options...)
			s.store(fixture.Request("a1", spec))
			s.start("a1")
			s.evictPod(pod)
		}
	}
	checkStories(t, stories{
		"a pod with the resource": {tell: evicts(gpus, fixture.NeedsGPU())},
		"a pod with a claim":      {tell: evicts(gpus, claims)},
		"a pod that is named":     {tell: evicts(named)},
		"another pod":             {breaks: OnlyChosenPods, tell: evicts(gpus)},
		"a pod of the selector":   {tell: evicts(v1.DrainRequestSpec{PodSelector: fixture.Matching(fixture.AppLabel, "p")})},
		"one outside it":          {breaks: OnlyChosenPods, tell: evicts(v1.DrainRequestSpec{PodSelector: fixture.Matching(fixture.AppLabel, "q")})},
		"the agent reboots": {breaks: OnlyChosenPods, tell: func(s *story) {
			evicts(gpus, fixture.NeedsGPU())(s)
			s.editDrain("a1", func(status *v1.NodeDrainStatus) {
				status.Report = &v1.Report{Update: &v1.Update{State: v1.UpdateRebooting}}
			})
		}},
		"the Node says Drained": {breaks: DrainedIsTrue, tell: func(s *story) {
			evicts(gpus, fixture.NeedsGPU())(s)
			s.editDrain("a1", func(status *v1.NodeDrainStatus) {
				status.Phase, status.Exceptions = v1.PhaseDrained, &v1.PodList{Pods: []v1.PodEntry{{UID: s.web.UID}}}
			})
			s.condition(v1.ConditionDrained, metav1.ConditionTrue)
			s.setCondition(us, v1.NodeDrained, corev1.ConditionTrue)
		}},
	})
}
