package promises

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// stories are by name. Each breaks one promise, or none.
type stories map[string]struct {
	tell    func(*story)
	allowed Allowed
	breaks  Promise
}

func checkStories(t *testing.T, tests stories) {
	t.Helper()
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			test.tell(s)
			breaches := Check(s.Record, test.allowed)
			assert.Equal(t, test.breaks != "", len(breaches) > 0, "got %v", breaches)
			for _, breach := range breaches {
				assert.Equal(t, test.breaks, breach.Promise, breach.Detail)
			}
		})
	}
}

func TestCheck(t *testing.T) {
	timeout := Allowed{Warnings: []string{v1.EventDrainTimedOut}}
	drained := func(s *story) { s.condition(v1.ConditionDrained, metav1.ConditionTrue) }
	urgent := fixture.Request("a2", v1.DrainRequestSpec{Urgent: true})

	checkStories(t, stories{
		"a drain by the book": {tell: func(s *story) { s.drain(); s.pass(time.Hour) }},

		"a deleted node's slot freed with no replacement": {breaks: LossMadeGood, tell: func(s *story) { s.deleteDrained(); s.freeSlot() }},
		"a deleted node's slot freed once it is replaced": {tell: func(s *story) { s.deleteDrained(); s.store(ready(fixture.Node("new"))); s.freeSlot() }},
		"a deleted node's slot freed while its pod is down": {breaks: LossMadeGood, tell: func(s *story) {
			s.web.OwnerReferences = []metav1.OwnerReference{{Kind: "ReplicaSet", UID: "web", Controller: new(true)}}
			s.web.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
			s.store(s.web)
			s.deleteDrained()
			s.store(ready(fixture.Node("new")))
			s.freeSlot()
		}},
		"a start beside a deleted node's slot": {breaks: LimitsHold, tell: func(s *story) { s.deleteDrained(); s.start("a2") }},

		"Drained with a pod left": {breaks: DrainedIsTrue, tell: func(s *story) { s.start("a1"); drained(s) }},
		"Drained with no cordon":  {breaks: DrainedIsTrue, tell: func(s *story) { s.remove(s.web); drained(s) }},
		"applied with a pod left": {breaks: DrainedIsTrue, tell: func(s *story) {
			s.start("a1")
			s.editNode(us, "a1", func(node *corev1.Node) { node.Annotations = map[string]string{v1.AppliedAnnotation: "drain-7"} })
		}},
		"Drained with a listed exception": {tell: func(s *story) {
			s.start("a1")
			s.editDrain("a1", func(status *v1.NodeDrainStatus) {
				status.Exceptions = &v1.PodList{Pods: []v1.PodEntry{{UID: s.web.UID}}}
			})
			drained(s)
		}},
		"Drained kept after a pod lands": {breaks: DrainedIsTrue, tell: func(s *story) { s.drain(); s.pod("late"); s.pass(time.Minute) }},
		"Drained kept after an uncordon": {breaks: DrainedIsTrue, tell: func(s *story) { s.drain(); s.cordon(them, "a1", false); s.pass(time.Minute) }},
		"Drained withdrawn only after our own uncordon": {breaks: DrainedIsTrue, tell: func(s *story) {
			s.drain()
			s.cordon(us, "a1", false)
			s.condition(v1.ConditionDrained, metav1.ConditionFalse)
		}},
		"Drained withdrawn before our own uncordon": {tell: func(s *story) {
			s.drain()
			s.condition(v1.ConditionDrained, metav1.ConditionFalse)
			s.cordon(us, "a1", false)
		}},
		"Drained withdrawn in time": {tell: func(s *story) {
			s.drain()
			s.pod("late")
			s.pass(time.Second)
			s.condition(v1.ConditionDrained, metav1.ConditionFalse)
			s.pass(time.Minute)
		}},

		"Drained with a volume attached": {breaks: DrainedIsTrue, tell: func(s *story) { s.attach(s.web); s.drain() }},
		"Drained once it has detached": {tell: func(s *story) {
			attachment := s.attach(s.web)
			s.start("a1")
			s.evict()
			s.remove(attachment)
			drained(s)
		}},
		"Drained with a volume that a staying pod shares": {tell: func(s *story) {
			static := s.pod("static")
			static.Annotations[corev1.MirrorPodAnnotationKey] = "mirror"
			s.attach(s.web, static)
			s.drain()
		}},

		"a scaled Deployment":    {breaks: WorkloadsUntouched, tell: func(s *story) { s.call("update", "deployments/scale", "") }},
		"a deleted pod":          {breaks: BudgetsHold, tell: func(s *story) { s.call("delete", "pods", "{}") }},
		"an expected delete":     {allowed: Allowed{Deletes: true}, tell: func(s *story) { s.call("delete", "pods", "{}") }},
		"an edited budget":       {breaks: BudgetsHold, tell: func(s *story) { s.call("patch", "poddisruptionbudgets", "") }},
		"a grace period of zero": {breaks: BudgetsHold, tell: func(s *story) { s.call("create", "pods/eviction", `{"gracePeriodSeconds":0}`) }},

		"an eviction with no cordon":         {breaks: CordonComesFirst, tell: func(s *story) { s.evict() }},
		"an eviction after our own uncordon": {breaks: CordonComesFirst, tell: func(s *story) { s.start("a1"); s.cordon(us, "a1", false); s.evict() }},
		"an eviction that races an uncordon": {tell: func(s *story) { s.start("a1"); s.cordon(them, "a1", false); s.evict() }},

		"two nodes where one is allowed": {breaks: LimitsHold, tell: func(s *story) { s.start("a1"); s.start("a2") }},
		"a cordon with no slot to spare": {breaks: LimitsHold, tell: func(s *story) { s.start("a1"); s.cordon(us, "a2", true) }},
		"two nodes of one zone":          {tell: func(s *story) { s.pool(2, v1.OneDomain); s.start("a1"); s.start("a2") }},
		"two zones":                      {breaks: LimitsHold, tell: func(s *story) { s.pool(2, v1.OneDomain); s.start("a1"); s.start("b1") }},
		"two in a zone under OnePerDomain": {breaks: LimitsHold, tell: func(s *story) {
			s.pool(2, v1.OnePerDomain)
			s.start("a1")
			s.start("a2")
		}},
		"a second node beside one that waits for jobs": {tell: func(s *story) { s.waitForJobs(v1.ModeRetire); s.start("a2") }},
		"the same, but no Retire":                      {breaks: LimitsHold, tell: func(s *story) { s.waitForJobs(v1.ModeDrain); s.start("a2") }},
		"an eviction by a Retire with no slot":         {breaks: LimitsHold, tell: func(s *story) { s.waitForJobs(v1.ModeRetire); s.evict() }},
		"an urgent second node":                        {tell: func(s *story) { s.store(urgent); s.start("a1"); s.start("a2") }},
		"an urgent second control-plane node": {breaks: LimitsHold, tell: func(s *story) {
			s.store(urgent)
			for _, node := range []string{"a1", "a2"} {
				s.editNode(them, node, fixture.ControlPlane())
				s.start(node)
			}
		}},

		"a Warning":                  {breaks: Quiet, allowed: timeout, tell: func(s *story) { s.warn(v1.EventDrainError) }},
		"an expected timeout":        {allowed: timeout, tell: func(s *story) { s.start("a1"); s.pass(time.Hour); s.warn(v1.EventDrainTimedOut) }},
		"an expected timeout, early": {breaks: Quiet, allowed: timeout, tell: func(s *story) { s.start("a1"); s.warn(v1.EventDrainTimedOut) }},
		"Degraded":                   {breaks: Quiet, tell: func(s *story) { s.condition(v1.ConditionDegraded, metav1.ConditionTrue) }},
		"an ordinary log":            {tell: func(s *story) { s.Logs = []string{`{"level":"INFO"}`} }},
		"an error log":               {breaks: Quiet, tell: func(s *story) { s.Logs = []string{`{"level":"ERROR"}`} }},
		"a data race":                {breaks: Quiet, tell: func(s *story) { s.Logs = []string{"WARNING: DATA RACE"} }},
		"a panic":                    {breaks: Quiet, tell: func(s *story) { s.Logs = []string{"panic: oops"} }},

		"our own cordon lifted":    {tell: func(s *story) { s.cordon(us, "a1", true); s.cordon(us, "a1", false) }},
		"an earlier cordon lifted": {breaks: UndoOnlyOurs, tell: func(s *story) { s.cordon(them, "a1", true); s.start("a1"); s.cordon(us, "a1", false) }},
		"someone's label removed": {breaks: UndoOnlyOurs, tell: func(s *story) {
			s.editNode(us, "a1", func(node *corev1.Node) { delete(node.Labels, corev1.LabelHostname) })
		}},
	})
}

func TestLeftoversAreOnlyOurs(t *testing.T) {
	s := newStory()
	s.cordon(them, "b1", true)
	s.drain()
	assert.Len(t, Leftovers(s.Record), 2, "the cordon and the drain")

	s.cordon(us, "a1", false)
	s.remove(s.drains["a1"])
	assert.Empty(t, Leftovers(s.Record))
}

func TestASurgedPodIsALeftoverUntilItLeaves(t *testing.T) {
	s := newStory()
	s.web.OwnerReferences = []metav1.OwnerReference{{Kind: "Deployment", Controller: new(true)}}
	s.store(s.web)
	assert.Len(t, Leftovers(s.Record), 1)

	s.remove(s.web)
	assert.Empty(t, Leftovers(s.Record))
}

func TestAWriteIsOursThoughAnIdleOneIsLoggedBeforeIt(t *testing.T) {
	s := newStory()
	s.cordon(us, "a1", true)
	ours := s.Calls[0]
	ours.Body, s.Calls[0].User = []byte(`{"metadata": {"resourceVersion": "0"}}`), them
	s.Calls = append(s.Calls, ours)
	assert.Len(t, Leftovers(s.Record), 1)
}
