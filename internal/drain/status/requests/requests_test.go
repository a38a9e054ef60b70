package requests_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func next(t *testing.T, request testutil.RequestBuilder, objects ...runtime.Object) requests.Plan {
	snapshot := testutil.Cluster(t, append(objects, request, testutil.Node("n1").Zone("a"), testutil.Node("n2"))...)
	plan := requests.Next(snapshot, request.DrainRequest, nil, testutil.Now)
	plan.PruneAfter(v1.DefaultKeepRequests, snapshot, request.DrainRequest, testutil.Now)
	return plan
}

func inZone(zone string) testutil.RequestBuilder {
	return testutil.Request("r").With(func(spec *v1.DrainRequestSpec) { spec.NodeSelector = testutil.Selector(corev1.LabelTopologyZone, zone) })
}

func cancel(spec *v1.DrainRequestSpec) { spec.Cancel = true }

func forGPUs(spec *v1.DrainRequestSpec) { spec.PodResource = "nvidia.com/gpu" }

func TestResolving(t *testing.T) {
	for rule, test := range map[string]struct {
		request testutil.RequestBuilder
		phase   v1.RequestPhase
		reason  v1.Reason
		nodes   int
	}{
		"each node counts once, however it is typed":   {testutil.Request("r", "n1", " node/N1", "n2"), v1.RequestPending, v1.ReasonPreChecking, 2},
		"a selector finds its nodes":                   {inZone("a"), v1.RequestPending, v1.ReasonPreChecking, 1},
		"one missing name fails all":                   {testutil.Request("r", "n1", "n9"), v1.RequestFailed, v1.ReasonNodeNotFound, 0},
		"so does matching nothing":                     {inZone("z"), v1.RequestFailed, v1.ReasonNoNodesMatched, 0},
		"and a resource that no node has":              {testutil.Request("r", "n1").With(forGPUs), v1.RequestFailed, v1.ReasonNoNodesMatched, 0},
		"an annotated node that is gone is no failure": {testutil.Request("r", "n9").From(v1.SourceAnnotation), v1.RequestCancelled, v1.ReasonNodeDeleted, 0},
		"it can be cancelled before it begins":         {testutil.Request("r", "n1").With(cancel), v1.RequestCancelled, v1.ReasonCancelled, 0},
	} {
		t.Run(rule, func(t *testing.T) {
			plan := next(t, test.request)
			assert.Equal(t, test.phase, plan.Status.Phase)
			assert.Equal(t, test.reason, plan.Status.Reason)
			assert.Len(t, plan.Status.Targets, test.nodes)
			assert.Equal(t, test.nodes > 0, plan.Finalizer)
			assert.Empty(t, plan.Create, "the nodes are written down first")
		})
	}
}

func TestAFailureCannotBeAcknowledgedBeforehand(t *testing.T) {
	assert.True(t, next(t, testutil.Request("r", "n9").With(func(spec *v1.DrainRequestSpec) { spec.Acknowledged = true })).Unacknowledge)
}

func TestDrainsAreCreatedInBatchesAndOnce(t *testing.T) {
	request := inZone("big")
	var objects testutil.Objects
	for i := range 70 {
		objects = append(objects, testutil.Node(fmt.Sprintf("%0253d", i)).Zone("big"))
	}
	var batches []int
	for range 4 {
		plan := next(t, request, objects...)
		request.Status, batches = plan.Status, append(batches, len(plan.Create))
		for _, drain := range plan.Create {
			require.Empty(t, validation.IsDNS1123Subdomain(drain.Name))
			objects = append(objects, drain)
		}
	}
	assert.Equal(t, []int{0, 50, 20, 0}, batches)
	assert.Empty(t, request.Status.Targets)
	assert.Equal(t, v1.RequestPending, request.Status.Phase)
}

func TestARequestsPhase(t *testing.T) {
	two := func() testutil.RequestBuilder { return testutil.Request("r", "n1", "n2").InPhase(v1.RequestInProgress) }
	for rule, test := range map[string]struct {
		request       testutil.RequestBuilder
		first, second v1.Phase
		want          v1.RequestPhase
	}{
		"Drained is the end of mode Drain":            {two(), v1.PhaseDrained, v1.PhaseCompleted, v1.RequestSucceeded},
		"but not of Maintain":                         {two().Maintain(), v1.PhaseReturning, v1.PhaseCompleted, v1.RequestInProgress},
		"a failure waits for the other nodes":         {two(), v1.PhaseFailed, v1.PhaseQueued, v1.RequestInProgress},
		"Failed beats Cancelled":                      {two(), v1.PhaseCancelled, v1.PhaseFailed, v1.RequestFailed},
		"Cancelled beats Succeeded":                   {two(), v1.PhaseCancelled, v1.PhaseDrained, v1.RequestCancelled},
		"a cancel waits until every node is restored": {two().With(cancel), v1.PhaseCancelled, v1.PhaseDrained, v1.RequestInProgress},
		"a finished request stays finished":           {two().InPhase(v1.RequestSucceeded), v1.PhaseQueued, v1.PhaseDrained, v1.RequestSucceeded},
	} {
		plan := next(t, test.request, test.request.Drain("n1").InPhase(test.first), test.request.Drain("n2").InPhase(test.second))
		assert.Equal(t, test.want, plan.Status.Phase, rule)
		assert.Equal(t, !test.want.Finished(), plan.Finalizer, rule)
	}
}

func TestAFinishedRequestKeepsItsReasonWithoutItsDrains(t *testing.T) {
	request := testutil.Request("r", "n1").InPhase(v1.RequestSucceeded)
	request.Status.Reason = v1.ReasonEmpty
	assert.Equal(t, v1.ReasonEmpty, next(t, request).Status.Reason)
}

func TestADegradedDrainDegradesItsRequest(t *testing.T) {
	request := testutil.Request("r", "n1", "n2").InPhase(v1.RequestInProgress)
	stuck := request.Drain("n2").InPhase(v1.PhaseDraining).With(func(status *v1.NodeDrainStatus) {
		status.Message, status.Conditions = "Stuck.", []metav1.Condition{{Type: v1.ConditionDegraded, Status: metav1.ConditionTrue, Reason: "TimedOut"}}
	})
	status := next(t, request, request.Drain("n1").InPhase(v1.PhaseDrained), stuck).Status
	assert.Equal(t, "1 of 2 nodes done. n2: Stuck.", status.Message)
	assert.True(t, meta.IsStatusConditionTrue(status.Conditions, v1.ConditionDegraded))
}

func TestPruning(t *testing.T) {
	const week = 7 * 24 * time.Hour
	drain := func(phase v1.Phase) testutil.DrainBuilder { return testutil.Request("r").Drain("n1").InPhase(phase) }
	ended := func(ago time.Duration) testutil.DrainBuilder {
		return drain(v1.PhaseCompleted).With(func(status *v1.NodeDrainStatus) { status.FinishedAt = new(testutil.Ago(ago)) })
	}
	hooked := func(state v1.HookState, acknowledged bool) testutil.DrainBuilder {
		return drain(v1.PhaseCancelled).With(func(status *v1.NodeDrainStatus) {
			status.Hooks, status.Acknowledged = []v1.HookRun{{Hook: v1.HookAfterReturn, State: state}}, acknowledged
		})
	}
	for rule, test := range map[string]struct {
		source string
		age    time.Duration
		drain  testutil.DrainBuilder
		want   bool
	}{
		"ours go after a week":                {v1.SourceCLI, week, drain(v1.PhaseCompleted), true},
		"not before":                          {v1.SourceCLI, week - time.Second, drain(v1.PhaseCompleted), false},
		"other people's stay":                 {"", week, drain(v1.PhaseCompleted), false},
		"so does one that halts a pool":       {v1.SourceCLI, week, drain(v1.PhaseFailed), false},
		"or holds a slot":                     {v1.SourceCLI, week, drain(v1.PhaseCancelled).Holding(v1.Slot{}), false},
		"or has a node that is still out":     {v1.SourceCLI, 9 * week, drain(v1.PhaseDrained), false},
		"or on its way back":                  {v1.SourceCLI, 9 * week, drain(v1.PhaseReturning), false},
		"or has afterReturn to come":          {v1.SourceCLI, week, hooked(v1.HookPending, false), false},
		"or running":                          {v1.SourceCLI, week, hooked(v1.HookRunning, false), false},
		"or to retry":                         {v1.SourceCLI, week, hooked(v1.HookFailed, false), false},
		"but not one whose hook has run":      {v1.SourceCLI, week, hooked(v1.HookSucceeded, false), true},
		"or will not be retried":              {v1.SourceCLI, week, hooked(v1.HookFailed, true), true},
		"the week counts from the last drain": {v1.SourceCLI, 9 * week, ended(week - time.Second), false},
		"and then ends":                       {v1.SourceCLI, 9 * week, ended(week), true},
	} {
		request := testutil.Request("r", "n1").From(test.source).InPhase(v1.RequestCancelled)
		request.Status.FinishedAt = new(testutil.Ago(test.age))
		plan := next(t, request, test.drain)
		assert.Equal(t, test.want, plan.Prune, rule)
		assert.Equal(t, !test.want && test.source != "", plan.RequeueAt.After(testutil.Now), rule)
	}
}

func TestAStaleDeadlineFailsItsRequestAndHaltsNothing(t *testing.T) {
	request := testutil.Request("r", "n1").Aged(0).LostIn(-2 * time.Minute)
	request.Status = requests.Next(testutil.Cluster(t, testutil.Node("n1")), request.DrainRequest, nil, testutil.Now).Status
	assert.Equal(t, v1.ReasonDeadlinePassed, request.Status.Reason)
	assert.Empty(t, admission.Halts(testutil.Cluster(t, request)))
}

func TestARequestTellsOfAHaltThatOnlySomeOfItsDrainsShow(t *testing.T) {
	request := testutil.Request("r", "n1", "n2").InPhase(v1.RequestInProgress)
	request.Status.Nodes = 2
	saying := func(node string, reason v1.Reason) testutil.DrainBuilder {
		return request.Drain(node).Queued(v1.OutlookClear).With(func(status *v1.NodeDrainStatus) { status.Reason = reason })
	}
	status := next(t, request, saying("n1", v1.ReasonWaitingForSlot), saying("n2", v1.ReasonHalted)).Status
	assert.Equal(t, v1.ReasonHalted, status.Reason)
	assert.True(t, meta.IsStatusConditionTrue(status.Conditions, v1.ConditionStalled))
}
