package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var failingHooks = promises.Allowed{Degraded: true, Warnings: []string{v1.EventDrainFailed}}

// withHooks returns a cluster in which n1 alone is in a pool with these hooks.
func withHooks(t *testing.T, hooks v1.Hooks, allow promises.Allowed) (*harness.Scenario, *v1.DrainPool) {
	s := harness.Start(t, harness.Setup{Nodes: []*corev1.Node{fixture.Node("n1", fixture.Labelled("os", "patched")), fixture.Node("n2")}, Allow: allow})
	s.GivenHooks(hooks)
	pool := fixture.Pool("patched", v1.DrainPoolSpec{NodeSelector: fixture.Matching("os", "patched"), Hooks: hooks})
	s.Given(pool, fixture.Deployment("web", 1, fixture.On("n1")))
	return s, pool
}

func TestARevisionRunsEachHookInItsPlace(t *testing.T) {
	s, pool := withHooks(t, fixture.EveryHook, promises.Allowed{})
	s.SetRevision(pool, "v2")

	pod, drain := s.AwaitHook("n1", v1.HookBeforeDrain), s.AwaitQueued("n1", v1.ReasonRunningHook)
	assert.Contains(t, []string{"n2", "system"}, pod.Spec.NodeName)
	assert.Equal(t, []corev1.EnvVar{{Name: "NODE", Value: "n1"}, {Name: "REVISION", Value: "v2"}, {Name: "DRAIN", Value: drain.Name}}, pod.Spec.Containers[0].Env)
	assert.NotNil(t, drain.Status.Slot)
	assert.Contains(t, s.Plugin("explain", "n1").Stdout, "logs -n nodedrain-hooks job/"+pod.OwnerReferences[0].Name)
	require.True(t, s.Runner.Kill(runner.Selector{Pod: s.Leader().Pod}))
	require.NoError(t, s.DeleteLease())
	s.LetSucceed("n1", v1.HookBeforeDrain)

	assert.Equal(t, "n1", s.AwaitHook("n1", v1.HookUpdate).Spec.NodeName)
	assert.Empty(t, s.PodsOn("n1"))
	s.Keeps("n1 is drained", func() bool { return s.Is("n1", v1.ConditionDrained) })
	assert.NotContains(t, s.Node("n1").Annotations, v1.DesiredRevisionAnnotation, "no other updater is to begin")
	assert.Contains(t, s.Plugin("uncordon", "n1", "--yes").Stderr, "an update or reboot is under way")
	s.LetSucceed("n1", v1.HookUpdate)

	assert.Equal(t, "n1", s.AwaitHook("n1", v1.HookBeforeReturn).Spec.NodeName)
	assert.Equal(t, "v2", s.Node("n1").Annotations[v1.RevisionAnnotation])
	s.LetSucceed("n1", v1.HookBeforeReturn)

	s.AwaitHook("n1", v1.HookAfterReturn)
	s.Keeps("n1 keeps its slot", func() bool { return s.Drain("n1").Status.Slot != nil && !s.Cordoned("n1") })
	s.LetSucceed("n1", v1.HookAfterReturn)

	s.AwaitPool(pool, v1.ConditionUpdated, true)
	assert.Equal(t, []string{"beforeDrain n1", "update n1", "beforeReturn n1", "afterReturn n1"}, s.HooksRun())
	s.Await("the Jobs to be pruned", func() bool { return len(s.HookJobs()) == 0 })
}

func TestAFailedHookHaltsItsPoolUntilResumeRetriesIt(t *testing.T) {
	s, pool := withHooks(t, fixture.EveryHook, failingHooks)
	fails := func(point v1.HookPoint, cordoned bool) {
		t.Helper()
		s.LetFail("n1", point, "starting\n\x1b[31mno space left\n")
		s.AwaitPool(pool, v1.ConditionHalted, true)
		s.Await("the output", func() bool {
			return slices.ContainsFunc(s.Drains(), func(drain v1.NodeDrain) bool {
				run := drain.Status.FailedHook()
				return run != nil && run.Hook == point && run.Output == "starting\n[31mno space left"
			})
		})
		s.Keeps("the cordon is as it was", func() bool { return s.Cordoned("n1") == cordoned })
	}
	s.Desire("drain", "n1")

	fails(v1.HookBeforeDrain, false)
	s.LetSucceed("n1", v1.HookAfterReturn)
	assert.Empty(t, s.Cordons())
	s.Await("explain to show the output", func() bool { return strings.Contains(oneLine(s.Plugin("explain", "n1").Stdout), "no space left") })
	s.Succeeds("resume")
	s.LetSucceed("n1", v1.HookBeforeDrain)
	s.AwaitApplied("n1", "drain")
	s.Desire("uncordon", "n1")

	fails(v1.HookBeforeReturn, true)
	assert.NotContains(t, s.Node("n1").Annotations, v1.AppliedAnnotation)
	s.Succeeds("resume")
	s.LetSucceed("n1", v1.HookBeforeReturn)

	fails(v1.HookAfterReturn, false)
	s.Succeeds("resume")
	s.LetSucceed("n1", v1.HookAfterReturn)
	s.AwaitRequest(&s.Requests()[0], v1.RequestSucceeded)

	s.SetRevision(pool, "v2")
	s.LetSucceed("n1", v1.HookBeforeDrain)
	fails(v1.HookUpdate, true)
	s.Succeeds("resume")
	for _, point := range v1.HookPoints {
		s.LetSucceed("n1", point)
	}
	s.AwaitPool(pool, v1.ConditionUpdated, true)
	assert.Len(t, s.HooksRun(), 13)
	s.Await("only each hook's failure to be kept", func() bool {
		jobs := s.HookJobs()
		return len(jobs) == 4 && !slices.ContainsFunc(jobs, func(job batchv1.Job) bool { return job.Status.Failed == 0 })
	})
}

func TestACancelWaitsOnlyForAHookOnTheHost(t *testing.T) {
	s, pool := withHooks(t, fixture.EveryHook, promises.Allowed{})
	for i, point := range v1.HookPoints {
		s.SetRevision(pool, fmt.Sprint("v", i))
		for _, earlier := range v1.HookPoints[:i] {
			s.LetSucceed("n1", earlier)
		}
		s.AwaitHook("n1", point)
		request := &v1.DrainRequest{ObjectMeta: metav1.ObjectMeta{Name: s.Drain("n1").Spec.Request}}
		s.Patch(request, `{"spec": {"cancel": true}}`)
		if point.IsOnHost() {
			s.AwaitMessage("n1", "cancelled once that has an outcome")
			s.LetSucceed("n1", point)
		}
		s.AwaitHook("n1", v1.HookAfterReturn)
		assert.False(t, s.Cordoned("n1"), point)
		assert.NotNil(t, s.Drain("n1").Status.Slot, point)
		s.LetSucceed("n1", v1.HookAfterReturn)
		s.AwaitRequest(request, v1.RequestCancelled)
	}
	assert.Len(t, s.HooksRun(), 2+3+4+4)
}

func TestCleanupWaitsForAHookAndItsAfterReturn(t *testing.T) {
	s, pool := withHooks(t, v1.Hooks{Update: "patch", AfterReturn: "restore"}, promises.Allowed{})
	s.SetRevision(pool, "v2")
	s.AwaitHook("n1", v1.HookUpdate)
	cleanup := s.StartPlugin("cleanup", "--yes")
	s.Await("cleanup to wait", func() bool { return strings.Contains(cleanup.Printed(), "Waiting for the hooks of n1") })
	s.Keeps("n1 is cordoned", func() bool { return s.Cordoned("n1") })
	s.LetSucceed("n1", v1.HookUpdate)
	s.LetSucceed("n1", v1.HookAfterReturn)
	assert.Zero(t, cleanup.Wait().Code, cleanup.Printed())
	assert.Empty(t, s.Drains())
}

func TestAHookThatCannotRunStartsNothingButANotice(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3"), Pool: v1.DrainPoolSpec{Hooks: v1.Hooks{BeforeDrain: "prepare"}}})
	says := func(mistake string) {
		t.Helper()
		s.AwaitMessage("n1", mistake)
		s.Await("the pool to say so", func() bool { return strings.Contains(s.Pool(v1.DefaultPool).Status.Message, mistake) })
		for _, command := range [][]string{{"doctor"}, {"check", "n2"}} {
			outcome := s.Plugin(command...)
			assert.Equal(t, 1, outcome.Code, command)
			assert.Contains(t, oneLine(outcome.Stdout), mistake, command)
		}
	}
	s.Desire("drain", "n1")
	says(`the component "hooks" is not installed`)
	s.GrantHookRights()
	says("CronJob nodedrain-hooks/prepare, which does not exist")
	cronJob := fixture.Hook("prepare")
	cronJob.Spec.Suspend = nil
	s.Create(cronJob)
	says("which is not suspended")
	assert.Empty(t, s.Cordons())

	s.Succeeds("run", "n3", "--complete-by=2m", "--yes")
	assert.Empty(t, s.HooksRun())

	s.Patch(cronJob, `{"spec": {"suspend": true}}`)
	s.LetSucceed("n1", v1.HookBeforeDrain)
	s.AwaitApplied("n1", "drain")
	for namespace, allowed := range map[string]bool{v1.HookNamespace: true, fixture.Namespace: false, sandbox.Namespace: false} {
		_, err := s.Cluster.Kubectl(t.Context(), "auth", "can-i", "create", "jobs", "-n", namespace, "--as", sandbox.CoordinatorUser)
		assert.Equal(t, allowed, err == nil, namespace)
	}
}

func TestAnUrgentDrainThatWaitsForAMissingComponentCanBeCancelled(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Pool: v1.DrainPoolSpec{Hooks: v1.Hooks{BeforeDrain: "prepare"}}})
	s.Succeeds("run", "n1", "--urgent", "--no-wait", "--yes")
	s.AwaitMessage("n1", `component "hooks" is not installed`)
	require.NotNil(t, s.Drain("n1").Status.Slot)
	s.Succeeds("cancel", "n1", "--yes")
	s.Await("the slot to be freed", func() bool {
		status := s.Drain("n1").Status
		return status.Phase == v1.PhaseCancelled && status.Slot == nil
	})
}

func TestAnUpdateThatFailsAfterItsRequestWasDeletedHaltsItsPool(t *testing.T) {
	s, pool := withHooks(t, v1.Hooks{Update: "patch"}, failingHooks)
	s.SetRevision(pool, "v2")
	s.AwaitHook("n1", v1.HookUpdate)
	name := s.Drain("n1").Spec.Request
	s.Kubectl("delete", "drainrequest", name, "--wait=false")
	s.AwaitMessage("n1", "cancelled once that has an outcome")
	s.LetFail("n1", v1.HookUpdate, "no space left")
	s.AwaitPool(pool, v1.ConditionHalted, true)
	s.Keeps("the pool is halted", func() bool { return s.Pool(pool.Name).Status.HaltedBy == name && len(s.HooksRun()) == 1 })

	s.Succeeds("resume", pool.Name)
	s.LetSucceed("n1", v1.HookUpdate)
	s.AwaitPool(pool, v1.ConditionUpdated, true)
	s.Await("the deleted request to go", func() bool {
		return !slices.ContainsFunc(s.Requests(), func(request v1.DrainRequest) bool { return request.DeletionTimestamp != nil })
	})
}

func TestANodeThatDiesUnderItsUpdateHaltsItsPoolAtTheJobsDeadline(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Allow: failingHooks})
	hooks := v1.Hooks{Update: "patch"}
	s.GivenHooks(hooks, fixture.Lingers())
	pool := fixture.Workers(v1.DrainPoolSpec{Hooks: hooks})
	s.Given(pool)
	s.SetRevision(pool, "v2")
	pod := s.AwaitHook("n1", v1.HookUpdate)
	job := pod.OwnerReferences[0].Name

	require.NoError(t, s.Cluster.MakeUnreachable(t.Context(), "n1"))
	s.Kubectl("patch", "job", "-n", v1.HookNamespace, job, "-p", `{"spec": {"activeDeadlineSeconds": 1}}`)
	s.AwaitPool(pool, v1.ConditionHalted, true)
	assert.Contains(t, s.AwaitReason("n1", v1.PhaseFailed, v1.ReasonUpdateFailed).Status.Message, "longer than specified deadline")
	assert.False(t, s.Cordoned("n2"))

	t.Log("The node comes back, and the next attempt waits until the first one's pod has stopped.")
	require.NoError(t, s.Cluster.Revive(t.Context(), "n1"))
	s.Succeeds("resume", pool.Name)
	s.AwaitMessage("n1", pod.Name+", of an earlier hook")
	s.Keeps("no second hook runs", func() bool { return len(s.HooksRun()) == 1 })
	s.Kubectl("annotate", "pod", "-n", v1.HookNamespace, pod.Name, "--overwrite", sandbox.StopAfter+"=0s")
	s.LetSucceed("n1", v1.HookUpdate)
	s.LetSucceed("n2", v1.HookUpdate)
	s.AwaitPool(pool, v1.ConditionUpdated, true)
}

func TestANodeThatIsOutForWeeksStillGetsItsAfterReturn(t *testing.T) {
	s, _ := withHooks(t, v1.Hooks{AfterReturn: "restore"}, promises.Allowed{})
	s.Succeeds("run", "n1", "--yes")
	request := s.AwaitRequest(&s.Requests()[0], v1.RequestSucceeded)
	s.AwaitReason("n1", v1.PhaseDrained, v1.ReasonEmpty)
	longAgo := fmt.Sprintf(`{"status": {"finishedAt": %q}}`, time.Now().AddDate(0, 0, -30).UTC().Format(time.RFC3339))
	s.Kubectl("patch", "drainrequest", request.Name, "--subresource=status", "--type=merge", "-p", longAgo)
	isKept := func() bool { return len(s.Requests()) == 1 && s.Requests()[0].DeletionTimestamp == nil }
	s.Keeps("the request is kept", isKept)

	s.Uncordon("n1")
	s.LetSucceed("n1", v1.HookAfterReturn)
	s.AwaitPhase("n1", v1.PhaseCompleted)
	s.Keeps("the record of the return is kept", isKept)
}
