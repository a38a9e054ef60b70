package scenarios

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
)

// What nodedrain assumes about Kubernetes. If one of these fails on a new
// version, the code that rests on it needs another look.

func TestAnEvictionIsAcceptedBeforeThePodIsGone(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1"), NoDaemons: true})
	web := fixture.Pod("web", fixture.Lingers())
	s.Given(web)

	require.NoError(t, evict(t, s.Cluster.Client, web, nil))
	stored := harness.Get(s, web)
	assert.Equal(t, web.Spec.TerminationGracePeriodSeconds, stored.DeletionGracePeriodSeconds, "an omitted grace period is the pod's own")

	s.LetStop("web")
	s.Await("the pod to go", func() bool { return len(s.Pods("web")) == 0 })
	assert.True(t, apierrors.IsNotFound(evict(t, s.Cluster.Client, web, nil)))
}

func TestAClosedBudgetRefusesWithItsName(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1"), NoDaemons: true})
	s.Given(fixture.Deployment("cache", 1), fixture.MinAvailable("cache", 1))

	err := evict(t, s.Cluster.Client, &s.Pods("cache")[0], nil)
	require.True(t, apierrors.IsTooManyRequests(err), "got %v", err)
	cause, found := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause)
	require.True(t, found)
	assert.Contains(t, cause.Message, "cache")
}

func TestTwoBudgetsOnOnePodAreAServerError(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1"), NoDaemons: true})
	second := fixture.MinAvailable("cache", 0)
	second.Name = "second"
	s.Given(fixture.Deployment("cache", 1), fixture.MinAvailable("cache", 0), second)

	err := evict(t, s.Cluster.Client, &s.Pods("cache")[0], nil)
	assert.True(t, apierrors.IsInternalError(err), "got %v", err)
	assert.ErrorContains(t, err, "more than one PodDisruptionBudget")
}

func TestAStaleUIDSpendsTheBudgetAndADryRunDoesNot(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1"), NoDaemons: true})
	s.Given(fixture.Deployment("cache", 2), fixture.MaxUnavailable("cache", 1))
	pods, dryRun := s.Pods("cache"), &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}

	for _, pod := range pods {
		require.NoError(t, evict(t, s.Cluster.Client, &pod, dryRun))
	}

	err := evict(t, s.Cluster.Client, &pods[0], metav1.NewPreconditionDeleteOptions("stale"))
	require.True(t, apierrors.IsConflict(err), "got %v", err)
	assert.Nil(t, harness.Get(s, &pods[0]).DeletionTimestamp)
	assert.True(t, apierrors.IsTooManyRequests(evict(t, s.Cluster.Client, &pods[1], dryRun)))
}

func TestWhichPodsPassAClosedBudget(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1"), NoDaemons: true})
	pending := fixture.Pod("pending", fixture.StartsIn(time.Hour))
	finished := fixture.Pod("finished", fixture.RunsFor(0))
	leaving := fixture.Pod("leaving", fixture.Lingers())
	unready := fixture.Pod("unready", fixture.NeverReady())
	budget := fixture.MinAvailable("everything", 10)
	budget.Spec.Selector = &metav1.LabelSelector{}
	s.Create(pending)
	s.Given(finished, leaving, unready, budget)
	s.Delete(leaving)
	s.Await("a pod to finish", func() bool { return harness.Get(s, finished).Status.Phase == corev1.PodSucceeded })

	for _, pod := range []*corev1.Pod{pending, finished, leaving} {
		require.NoError(t, evict(t, s.Cluster.Client, pod, nil), pod.Name)
	}
	require.True(t, apierrors.IsTooManyRequests(evict(t, s.Cluster.Client, unready, nil)), "an empty selector matches every pod")

	s.Patch(budget, `{"spec": {"unhealthyPodEvictionPolicy": "AlwaysAllow"}}`)
	require.NoError(t, evict(t, s.Cluster.Client, unready, nil))
}

func TestAnUnreadyPodGoesFreeWhileItsBudgetIsMet(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1"), NoDaemons: true})
	unready := fixture.Pod("cache", fixture.NeverReady())
	s.Given(fixture.Deployment("cache", 1), unready, fixture.MinAvailable("cache", 1))

	require.NoError(t, evict(t, s.Cluster.Client, unready, nil))
}

func TestABudgetsPercentageRoundsUp(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1"), NoDaemons: true})
	budget := fixture.MinAvailable("cache", 0)
	budget.Spec.MinAvailable = new(intstr.FromString("70%"))
	s.Given(fixture.Deployment("cache", 3), budget)

	assert.EqualValues(t, 3, harness.Get(s, budget).Status.DesiredHealthy)
}

func TestMaxUnavailableNeverOpensOverAnOwnerWithNoScale(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1"), NoDaemons: true})
	budget := fixture.MaxUnavailable("report", 1)
	s.Given(fixture.Job("report"))
	s.Create(budget)

	s.Await("the PDB to fail", func() bool {
		allowed := meta.FindStatusCondition(harness.Get(s, budget).Status.Conditions, policyv1.DisruptionAllowedCondition)
		return allowed != nil && allowed.Reason == policyv1.SyncFailedReason
	})
	assert.True(t, apierrors.IsTooManyRequests(evict(t, s.Cluster.Client, &s.Pods("report")[0], nil)))
}

func TestAStatefulSetDoesNotReplaceAPodOnADeadNode(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), NoDaemons: true})
	s.Given(fixture.StatefulSet("db", 1, fixture.On("n1")))
	pod := s.Pods("db")[0]
	require.NoError(t, s.Cluster.MakeUnreachable(t.Context(), "n1"))

	require.NoError(t, evict(t, s.Cluster.Client, &pod, nil))
	s.Keeps("the pod is there", func() bool { return harness.Get(s, &pod).UID == pod.UID })
}

// evict asks once. The typed client would silently retry an answer that has Retry-After.
func evict(t *testing.T, client kubernetes.Interface, pod *corev1.Pod, options *metav1.DeleteOptions) error {
	t.Helper()
	eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}, DeleteOptions: options}
	return client.PolicyV1().RESTClient().Post().AbsPath("/api/v1").
		Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").
		MaxRetries(0).Body(eviction).Do(t.Context()).Error()
}
