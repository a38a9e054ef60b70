package scenarios

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// The annotations that keep an autoscaler from removing a node.
const (
	autoscalerKeeps = "cluster-autoscaler.kubernetes.io/scale-down-disabled"
	karpenterKeeps  = "karpenter.sh/do-not-disrupt"
)

func TestMaintainWardsOffLoadBalancersAndAutoscalersAndThenRestoresTheNode(t *testing.T) {
	marked := fixture.Node("marked", fixture.Labelled(corev1.LabelNodeExcludeBalancers, "theirs"))
	marked.Annotations = map[string]string{autoscalerKeeps: "false", karpenterKeeps: "true"}
	s := harness.Start(t, harness.Setup{
		Nodes: append(fixture.Nodes("plain", "spare"), marked),
		Pool:  v1.DrainPoolSpec{MaxUnavailable: new(intstr.FromInt32(2)), LoadBalancerDelay: "30m"},
	})
	s.Given(fixture.Deployment("web", 2, fixture.On("plain")))
	markers := func(name string) []string {
		node := s.Node(name)
		return []string{node.Labels[corev1.LabelNodeExcludeBalancers], node.Annotations[autoscalerKeeps], node.Annotations[karpenterKeeps]}
	}
	s.Desire("drain", "plain", "marked")

	started := s.AwaitReason("plain", v1.PhaseDraining, v1.ReasonWaitingForLoadBalancers).Status.StartedAt
	s.AwaitReason("marked", v1.PhaseDraining, v1.ReasonWaitingForLoadBalancers)
	assert.Equal(t, []string{"true", "true", "true"}, markers("plain"))
	assert.Empty(t, s.Evicted())

	// The delay is set to end a little from now, so that nothing but time starts the evictions.
	delay := time.Since(started.Time).Truncate(time.Second) + 3*time.Second
	s.PatchPool(`{"spec": {"loadBalancerDelay": "` + delay.String() + `"}}`)
	s.AwaitApplied("plain", "drain")
	s.AwaitApplied("marked", "drain")
	assert.False(t, s.Calls(sandbox.CoordinatorUser, "create", "pods/eviction")[0].At.Before(started.Add(delay)))
	assert.Equal(t, []string{"true", "true", "true"}, markers("plain"))
	assert.Equal(t, []string{"theirs", "true", "true"}, markers("marked"))

	s.Desire("uncordon", "plain", "marked")
	s.AwaitPhase("plain", v1.PhaseCompleted)
	s.AwaitPhase("marked", v1.PhaseCompleted)
	assert.Equal(t, []string{"", "", ""}, markers("plain"))
	assert.Equal(t, []string{"theirs", "false", "true"}, markers("marked"))
	assert.Equal(t, map[string]int{"web": 1}, s.FewestReady())
}

// The checker fails this on any Warning, Degraded or error log.
func TestAWebhooksDenialIsWaitingAndItsSilenceIsAnError(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2")})
	s.Given(fixture.StatefulSet("vm", 1, fixture.On("n1")), fixture.StatefulSet("kafka", 1, fixture.On("n1")), fixture.MaxUnavailable("kafka", 1))
	var down, relents atomic.Bool
	s.GivenEvictionWebhook(func(pod string) *metav1.Status {
		switch {
		case down.Load():
			panic(http.ErrAbortHandler)
		case relents.Load():
			return nil
		case pod == "vm-0":
			return &metav1.Status{Code: http.StatusTooManyRequests, Message: "the VM is being migrated"}
		default:
			return &metav1.Status{Code: http.StatusInternalServerError, Message: "the operator will roll the broker"}
		}
	})
	request := midDrain(s)

	s.AwaitMessage("n1", "the VM is being migrated")
	s.AwaitMessage("n1", "the operator will roll the broker")
	s.Await("an Event with the webhook's words", func() bool { return isTold(s, "n1", "the VM is being migrated") })
	// An operator moves its pod without an eviction.
	s.Delete(fixture.Pod("kafka-0"))
	s.AwaitMessage("n1", "1 pod remaining. 1 waits for a webhook")
	for _, drain := range harness.History[*v1.NodeDrain](s) {
		require.Nil(t, drain.Status.Error)
	}

	down.Store(true)
	failure := s.AwaitReason("n1", v1.PhaseDraining, v1.ReasonError).Status.Error
	require.NotNil(t, failure)
	assert.Contains(t, failure.Message, `failed calling webhook "evictions.example.com"`)

	relents.Store(true)
	down.Store(false)
	s.AwaitRequest(request, v1.RequestSucceeded)
	assert.Nil(t, s.Drain("n1").Status.Error)
	assert.Equal(t, []string{"vm-0"}, s.Evicted())
	assert.Equal(t, map[string]int{"vm": 0, "kafka": 0}, s.FewestReady())
}

func TestAPodThatAWebhookHeldBackDoesNotLeaveWithItsLastSibling(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Pool: v1.DrainPoolSpec{KeepOneReady: "1h"}})
	s.GivenGated(fixture.Deployment("web", 2, fixture.On("n1")))
	var denied atomic.Bool
	s.GivenEvictionWebhook(func(string) *metav1.Status {
		if denied.CompareAndSwap(false, true) {
			return &metav1.Status{Code: http.StatusTooManyRequests, Message: "not just now"}
		}
		return nil
	})
	request := midDrain(s)

	s.Await("an eviction", func() bool { return len(s.Evicted()) > 0 })
	s.Keeps("the other pod stays", func() bool { return len(s.Evicted()) == 1 })
	s.LetStart("web")
	s.AwaitRequest(request, v1.RequestSucceeded)
	assert.Equal(t, map[string]int{"web": 1}, s.FewestReady())
}

// isTold reports whether one of a node's progress Events has a text in it.
func isTold(s *harness.Scenario, node, text string) bool {
	for _, event := range s.Events(node, v1.EventDrainProgressing) {
		if strings.Contains(event.Message, text) {
			return true
		}
	}
	return false
}
