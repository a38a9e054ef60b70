package scenarios

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func (o *standIns) runningOnN1() (apps []string) {
	for _, pod := range o.PodsOn("n1") {
		if pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
			apps = append(apps, pod.Labels[fixture.AppLabel])
		}
	}
	slices.Sort(apps)
	return apps
}

// The checker fails this on any Warning, Degraded, error log, or way around a budget.
func TestAnAnnotationDrainsANodeWithEveryKindOfOperator(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3")})
	o := &standIns{Scenario: s}
	o.webhooks()
	o.longhorn("vm", "pg", "training")
	o.kubeVirt()
	o.cloudNativePG()
	healCeph := o.rook()
	o.strimzi()
	o.leaderWorkerSet()
	o.longRunners()
	s.Given(
		fixture.Deployment("meshed", 1, fixture.On("n1"), fixture.PodLabel("service.istio.io/canonical-name", "meshed"), fixture.EmptyDirs("istio-data", "workload-socket")),
		fixture.Deployment("mounter", 1, fixture.On("n1"), fixture.NodeCritical()),
		fixture.Job("training", fixture.On("n1")))
	s.Create(fixture.Job("typo", fixture.On("n1"), fixture.CannotPull()))
	s.Await("a pod that cannot be pulled", func() bool { return len(s.Pods("typo")) == 1 && len(s.Pods("typo")[0].Status.ContainerStatuses) > 0 })
	require.Len(t, o.runningOnN1(), 14)

	check := harness.Unwrapped(s.Succeeds("check", "n1", "-o", "wide"))
	assert.Contains(t, check, "its operator opens it by switching over")
	assert.Contains(t, check, "Job default/training is left to finish, and has no deadline")
	assert.NotContains(t, check, "patch pdb")

	s.Desire("drain", "n1")
	stays := []string{"instance-manager-n1", "mounter", "rook-ceph-osd", "training"}
	o.await("all to have left that can", func() bool { return slices.Equal(stays, o.runningOnN1()) })
	s.AwaitMessage("n1", "it can run only on this node, which waits for Job default/training")
	s.Keeps("what serves the job stays, and so does the OSD", func() bool { return slices.Equal(stays, o.runningOnN1()) })

	s.AnnotatePods("training", sandbox.RunFor, "0s")
	s.AwaitMessage("n1", "its operator opens it once Ceph has healed")
	healCeph()
	o.await("the node to be drained", func() bool { return s.Node("n1").Annotations[v1.AppliedAnnotation] == "drain" })
	assert.Empty(t, o.runningOnN1())
	s.Desire("uncordon", "n1")
	o.await("the node to be back", func() bool { return s.Drain("n1").Status.Phase == v1.PhaseCompleted })

	assert.Empty(t, s.Events("n1", v1.EventDrainBlocked))
	for _, drain := range harness.History[*v1.NodeDrain](s) {
		assert.NotContains(t, []v1.Reason{v1.ReasonNeedsDecision, v1.ReasonBlocked}, drain.Status.Reason)
	}
	assert.False(t, slices.ContainsFunc(s.Evicted(), func(pod string) bool { return strings.HasPrefix(pod, "training") }))
	fewest := s.FewestReady()
	assert.Equal(t, []int{1, 1, 1}, []int{fewest["vm"], fewest["pg"], fewest["kafka"]})
}

func TestAJobThatCannotStartIsNotFailedForGood(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2")})
	job := fixture.Job("typo", fixture.On("n1"), fixture.CannotPull())
	job.Spec.BackoffLimit = new(int32(0))
	s.Create(job)
	s.Await("its pod", func() bool { return len(s.PodsOn("n1")) == 1 })
	request := midDrain(s)

	// The agent reports this, and cannot read Jobs.
	s.Await("the blocker", func() bool {
		report := s.Drain("n1").Status.Report
		return report != nil && len(report.Findings) == 1 && strings.Contains(report.Findings[0].Message, "would fail its Job for good (0 failed, backoffLimit 0)")
	})
	assert.Empty(t, s.Evicted())
	assert.Contains(t, harness.Unwrapped(s.Plugin("explain", "n1").Stdout), `kubectl patch job typo -n default --type=merge -p '{"spec":{"backoffLimit":1}}'`)

	s.Patch(job, `{"spec":{"backoffLimit":1}}`)
	s.AwaitRequest(request, v1.RequestSucceeded)
	s.Await("the Job to count the eviction", func() bool { return harness.Get(s, job).Status.Failed == 1 })
	assert.Empty(t, harness.Get(s, job).Status.Conditions)
}

func TestAPoolBoundsItsWaitsAndNamesAnOwner(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Pool: v1.DrainPoolSpec{MaxGracePeriod: "7s", Rules: []v1.Rule{
		{Owner: &v1.OwnerKind{APIGroup: new("search.example.com"), Kind: "IndexCluster"}, Action: v1.ActionEvict},
		{PodSelector: fixture.Matching(fixture.AppLabel, "runner"), MaxWait: "2s"},
	}}})
	o := &standIns{Scenario: s}
	o.keep("index", "index", fixture.On("n1"), fixture.NeverRestarts(), fixture.OwnedBy(fixture.CustomOwner("search.example.com/v1", "IndexCluster", "index")))
	s.Given(fixture.Job("runner", fixture.On("n1")))
	request := midDrain(s)

	o.await("the request to succeed", func() bool { return harness.Get(s, request).Status.Phase == v1.RequestSucceeded })
	calls := s.Calls(sandbox.CoordinatorUser, "create", "pods/eviction")
	require.Len(t, calls, 2)
	assert.Equal(t, "index", calls[0].Name)
	assert.GreaterOrEqual(t, calls[1].At.Sub(s.Drain("n1").Status.StartedAt.Time).Seconds(), 2.0)
	assert.Contains(t, string(calls[1].Body), `"gracePeriodSeconds":7`)
}

func TestABudgetThatHasJustBegunToFailIsNotBypassed(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Pool: v1.DrainPoolSpec{Actions: v1.Actions{v1.KindStrictBudget: v1.ActionDelete}}})
	budget := fixture.MaxUnavailable("web", 1)
	s.Given(fixture.Deployment("web", 3, fixture.On("n1")), budget)
	stray := podOf("web", "stray", fixture.On("n2"), fixture.OwnedBy(fixture.CustomOwner("example.com/v1", "Unscalable", "stray")))
	s.Given(stray)
	s.Await("the PDB to fail", func() bool {
		return slices.ContainsFunc(harness.Get(s, budget).Status.Conditions, func(condition metav1.Condition) bool { return condition.Reason == "SyncFailed" })
	})
	// As if the budget had been closed for long before: its condition then does not tell when it began to fail.
	s.Kubectl("patch", "pdb", "web", "--subresource=status", "--type=json", `-p=[{"op": "replace", "path": "/status/conditions/0/lastTransitionTime", "value": "2020-01-01T00:00:00Z"}]`)
	request := midDrain(s)

	s.AwaitReason("n1", v1.PhaseDraining, v1.ReasonBlocked)
	s.Keeps("every pod stays", func() bool { return len(s.PodsOn("n1")) == 3 })
	s.Delete(stray)
	s.AwaitRequest(request, v1.RequestSucceeded)
	assert.Len(t, s.Evicted(), 3)
}

func TestTheRemedyForUnhealthyPodsUnderABudgetWorks(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2")})
	s.Create(fixture.Deployment("web", 2, fixture.On("n1"), fixture.CrashLoops()), fixture.MaxUnavailable("web", 1))
	s.Await("two crashing pods", func() bool {
		return len(slices.DeleteFunc(s.PodsOn("n1"), func(pod corev1.Pod) bool { return pod.Status.Phase != corev1.PodRunning })) == 2
	})
	request := midDrain(s)
	s.AwaitMessage("n1", "unhealthyPodEvictionPolicy: AlwaysAllow")

	const patch = `{"spec":{"unhealthyPodEvictionPolicy":"AlwaysAllow"}}`
	assert.Contains(t, harness.Unwrapped(s.Plugin("explain", "n1").Stdout), "kubectl patch pdb web -n default --type=merge -p '"+patch+"'")
	s.Patch(fixture.MaxUnavailable("web", 1), patch)
	s.AwaitRequest(request, v1.RequestSucceeded)
}
