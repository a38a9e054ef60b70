package promises

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// setCondition writes a condition of a1, with the message that this user would give it. An empty status removes it.
func (s *story) setCondition(user string, kind corev1.NodeConditionType, status corev1.ConditionStatus) {
	s.editNode(user, "a1", func(node *corev1.Node) {
		node.Status.Conditions = slices.DeleteFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == kind })
		if message := map[string]string{us: "See NodeDrain a1.", them: "The host is due."}[user]; status != "" {
			node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: kind, Status: status, Message: message})
		}
	})
}

func TestTheNodesDrainedIsAboutTheWholeNode(t *testing.T) {
	leaveWeb := func(s *story, selector *v1.Selector) {
		s.store(fixture.Request("a1", v1.DrainRequestSpec{PodSelector: selector}))
		s.start("a1")
		s.editDrain("a1", func(status *v1.NodeDrainStatus) {
			status.Phase, status.Exceptions = v1.PhaseDrained, &v1.PodList{Pods: []v1.PodEntry{{UID: s.web.UID}}}
		})
		s.condition(v1.ConditionDrained, metav1.ConditionTrue)
	}
	some := fixture.Matching(fixture.AppLabel, "other")
	secondDrain := func(first v1.Mode, claim corev1.ConditionStatus) func(*story) {
		return func(s *story) {
			leaveWeb(s, nil)
			s.drains["a1"].Spec.Mode = first
			s.store(s.drains["a1"])
			s.setCondition(us, v1.NodeDrained, corev1.ConditionTrue)
			s.store(&v1.NodeDrain{Spec: v1.NodeDrainSpec{NodeName: "a1"}, Status: v1.NodeDrainStatus{Phase: v1.PhaseDraining}})
			s.setCondition(us, v1.NodeDrained, claim)
			s.pass(time.Minute)
			s.evict()
		}
	}
	onlyReported := func(next v1.Phase) func(*story) {
		return func(s *story) {
			s.start("a1")
			s.editDrain("a1", func(status *v1.NodeDrainStatus) {
				status.Report = &v1.Report{Exceptions: &v1.PodList{Pods: []v1.PodEntry{{UID: s.web.UID}}}}
			})
			s.setCondition(us, v1.NodeDrained, corev1.ConditionTrue)
			s.editDrain("a1", func(status *v1.NodeDrainStatus) { status.Phase = next })
		}
	}
	checkStories(t, stories{
		"True with a reported exception, and released at once": {tell: onlyReported(v1.PhaseReturning)},
		"True with one that the drained status leaves out":     {breaks: DrainedIsTrue, tell: onlyReported(v1.PhaseDrained)},
		"True with a pod that is skipped":                      {tell: func(s *story) { leaveWeb(s, nil); s.setCondition(us, v1.NodeDrained, corev1.ConditionTrue) }},
		"True with a pod outside a podSelector":                {breaks: DrainedIsTrue, tell: func(s *story) { leaveWeb(s, some); s.setCondition(us, v1.NodeDrained, corev1.ConditionTrue) }},
		"False with that pod": {tell: func(s *story) {
			leaveWeb(s, some)
			s.setCondition(us, v1.NodeDrained, corev1.ConditionFalse)
			s.pass(time.Minute)
		}},
		"True while a second drain has a pod to remove": {breaks: DrainedIsTrue, tell: secondDrain(v1.ModeDrain, corev1.ConditionTrue)},
		"the same, for a Maintain":                      {tell: secondDrain(v1.ModeMaintain, corev1.ConditionTrue)},
		"False meanwhile":                               {tell: secondDrain(v1.ModeDrain, corev1.ConditionFalse)},
		"someone else's Drained":                        {tell: func(s *story) { s.setCondition(them, v1.NodeDrained, corev1.ConditionTrue); s.pass(time.Minute) }},
	})
}

func TestOthersMaintenanceConditionsStay(t *testing.T) {
	writtenBy := func(last corev1.ConditionStatus, users ...string) func(*story) {
		return func(s *story) {
			for _, user := range users {
				s.setCondition(user, v1.NodeMaintenancePlanned, corev1.ConditionTrue)
			}
			s.setCondition(us, v1.NodeMaintenancePlanned, last)
		}
	}
	checkStories(t, stories{
		"ours changed":                       {tell: writtenBy(corev1.ConditionFalse, us)},
		"ours removed":                       {tell: writtenBy("", us)},
		"theirs overwritten":                 {breaks: UndoOnlyOurs, tell: writtenBy(corev1.ConditionTrue, them)},
		"theirs removed":                     {breaks: UndoOnlyOurs, tell: writtenBy("", them)},
		"one that they took over is removed": {breaks: UndoOnlyOurs, tell: writtenBy("", us, them)},
	})
}
