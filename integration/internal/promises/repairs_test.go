package promises

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// repair gives a node a further drain with a repair's slot, and cordons it.
func (s *story) repair(node string) {
	drain := &v1.NodeDrain{
		ObjectMeta: metav1.ObjectMeta{Name: "repair-" + node, Labels: map[string]string{v1.SourceLabel: v1.SourceRevision}},
		Spec:       v1.NodeDrainSpec{NodeName: node},
	}
	s.store(drain)
	drain.Status = v1.NodeDrainStatus{Phase: v1.PhaseDraining, Pool: v1.DefaultPool, Slot: &v1.Slot{Pool: v1.DefaultPool, Repair: true}}
	s.store(drain)
	s.cordon(us, node, true)
}

// crashUnderBudget adds an unready pod that a budget covers.
func (s *story) crashUnderBudget(node string) *corev1.Pod {
	s.store(fixture.MaxUnavailable("db-"+node, 1))
	return s.podOn(node, "db-"+node)
}

func TestRepairsKeepTheirOwnLimits(t *testing.T) {
	checkStories(t, stories{
		"a repair past another drain's slot and turn": {tell: func(s *story) { s.start("a1"); s.repair("b1") }},
		"a repair that is for no revision": {breaks: LimitsHold, tell: func(s *story) {
			s.editDrain("a1", func(status *v1.NodeDrainStatus) { status.Slot = &v1.Slot{Pool: v1.DefaultPool, Repair: true} })
		}},
		"two where one is allowed":              {breaks: LimitsHold, tell: func(s *story) { s.repair("a1"); s.repair("a2") }},
		"two in one zone":                       {tell: func(s *story) { s.pool(2, v1.OneDomain); s.repair("a1"); s.repair("a2") }},
		"two zones":                             {breaks: LimitsHold, tell: func(s *story) { s.pool(2, v1.OneDomain); s.repair("a1"); s.repair("b1") }},
		"a second once the first is uncordoned": {tell: func(s *story) { s.repair("a1"); s.cordon(us, "a1", false); s.repair("b1") }},
		"a second that was out already":         {tell: func(s *story) { s.start("b1"); s.repair("a1"); s.repair("b1") }},
		"a second that keeps a budget closed":   {tell: func(s *story) { s.crashUnderBudget("b1"); s.repair("a1"); s.repair("b1") }},
		"a second whose pod is Pending": {tell: func(s *story) {
			pod := s.crashUnderBudget("pinned")
			pod.Spec.NodeName, pod.Status.Conditions = "", []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse}}
			s.store(pod)
			s.repair("a1")
			s.repair("b1")
		}},
		"a third that keeps a budget closed": {breaks: LimitsHold, tell: func(s *story) {
			for _, node := range []string{"a1", "a2", "b1"} {
				s.crashUnderBudget(node)
				s.repair(node)
			}
		}},
		"a repair beside another control-plane node": {breaks: LimitsHold, tell: func(s *story) {
			s.editNode(them, "a1", fixture.ControlPlane())
			s.editNode(them, "a2", fixture.ControlPlane())
			s.start("a1")
			s.repair("a2")
		}},
		"an ordinary start that races a repair": {tell: func(s *story) { s.repair("a1"); s.start("a2") }},
		"a second drain of a node that has a slot": {tell: func(s *story) {
			s.start("a2")
			s.repair("a1")
			s.pass(time.Minute)
			s.store(&v1.NodeDrain{Spec: v1.NodeDrainSpec{NodeName: "a2"}, Status: s.drains["a2"].Status})
		}},
		"an ordinary start long after it": {breaks: LimitsHold, tell: func(s *story) { s.repair("a1"); s.pass(time.Minute); s.start("a2") }},
	})
}

func TestARepairDeletesOnlyBrokenPodsUnderABudget(t *testing.T) {
	checkStories(t, stories{
		"such a pod":         {tell: func(s *story) { pod := s.crashUnderBudget("a1"); s.repair("a1"); s.deletePod(pod) }},
		"one with no budget": {breaks: BudgetsHold, tell: func(s *story) { s.repair("a1"); s.deletePod(s.web) }},
		"no repair":          {breaks: BudgetsHold, tell: func(s *story) { pod := s.crashUnderBudget("a1"); s.start("a1"); s.deletePod(pod) }},
		"a running drain that becomes a repair": {tell: func(s *story) {
			pod := s.crashUnderBudget("a1")
			s.start("a1")
			s.deletePod(pod)
			s.editDrain("a1", func(status *v1.NodeDrainStatus) { status.Slot.Repair = true })
		}},
		"a Ready one": {breaks: BudgetsHold, tell: func(s *story) {
			pod := s.crashUnderBudget("a1")
			s.setReady(corev1.ConditionTrue, pod)
			s.repair("a1")
			s.deletePod(pod)
		}},
		"one that has just become Ready": {tell: func(s *story) {
			pod := s.crashUnderBudget("a1")
			s.repair("a1")
			s.setReady(corev1.ConditionTrue, pod)
			s.deletePod(pod)
		}},
	})
}
