//go:build e2e

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func drains(t *testing.T, c *cluster) {
	// A surge would keep the second pod from waiting for its budget.
	require.NoError(t, c.Patch(t.Context(), fixture.Pool(v1.DefaultPool, v1.DrainPoolSpec{}), `{"spec": {"surge": "Never"}}`))
	web := fixture.Deployment("web", 2, fixture.On("n1"), served)
	require.NoError(t, c.Create(t.Context(), web))
	c.letStart(t, "n1", 2)
	require.NoError(t, c.Settle(t.Context(), web))
	require.NoError(t, c.Provide(t.Context(), fixture.MaxUnavailable("web", 1)))

	var story strings.Builder
	run := c.Command(t.Context(), c.KubectlPath(), "nodedrain", "run", "n1", "--yes")
	run.Stdout, run.Stderr = &story, &story
	require.NoError(t, run.Start())
	ended := make(chan error, 1)
	go func() { ended <- run.Wait() }()

	c.await(t, "a pod to get SIGTERM", func() bool { return len(c.stopping(t)) > 0 })
	// The admission policy lets this through only with a token that is bound to a pod on n1.
	c.await(t, "the agent to tell of the budget", func() bool { return c.agentSaid(t, "n1", "PDB default/web") })
	require.Len(t, c.stopping(t), 1, "the replacement is not ready, so the budget holds the other pod")

	c.letStart(t, "n2", 1)
	c.await(t, "the other pod to get SIGTERM", func() bool { return len(c.stopping(t)) == 2 })
	c.letStart(t, "n2", 2)
	require.NoError(t, c.Settle(t.Context(), web))
	for _, pod := range c.stopping(t) {
		require.False(t, isDrained(c.node(t, "n1")), "%s still runs", pod.Name)
		require.True(t, answers(t, "POST", &pod, "stop"), "%s was killed within its grace period", pod.Name)
	}
	c.await(t, "the plugin to end", func() bool { return len(ended) > 0 })
	t.Logf("kubectl nodedrain run n1 --yes\n%s", &story)
	require.NoError(t, <-ended)

	assert.True(t, isDrained(c.node(t, "n1")))
	for _, pod := range c.pods(t, metav1.NamespaceAll) {
		if pod.Spec.NodeName == "n1" && !strings.HasPrefix(pod.Name, sandbox.Agent) {
			// A kubelet reports that a pod has stopped a moment before it deletes it.
			assert.Equal(t, corev1.PodSucceeded, pod.Status.Phase, "%s is still on n1", pod.Name)
		}
	}
	t.Log(c.kubectl(t, "nodedrain", "uncordon", "n1", "--yes"))
	assert.False(t, c.node(t, "n1").Spec.Unschedulable)

	c.kubectl(t, "delete", "deployment/web", "poddisruptionbudget/web")
	c.await(t, "the workload to go", func() bool {
		for _, pod := range c.stopping(t) {
			answers(t, "POST", &pod, "stop")
		}
		return len(c.pods(t, fixture.Namespace)) == 0
	})
}

// served makes a pod run "standin serve", which the test starts and stops.
func served(pod *corev1.PodTemplateSpec) {
	pod.Spec.NodeSelector = nil
	pod.Spec.TerminationGracePeriodSeconds = new(int64(1800))
	main := &pod.Spec.Containers[0]
	main.Image, main.Args = standinImage, []string{"serve"}
	main.ReadinessProbe = &corev1.Probe{
		PeriodSeconds: 1, TimeoutSeconds: 10,
		ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/ready", Port: intstr.FromInt32(8080)}},
	}
}

// letStart makes this many of a node's served pods ready.
func (c *cluster) letStart(t *testing.T, node string, count int) {
	t.Helper()
	c.await(t, "pods to run on "+node, func() bool {
		started := 0
		for _, pod := range c.pods(t, fixture.Namespace) {
			if started < count && pod.Spec.NodeName == node && answers(t, "POST", &pod, "ready") {
				started++
			}
		}
		return started == count
	})
}

// stopping returns the served pods that have had SIGTERM, and still run.
func (c *cluster) stopping(t *testing.T) []corev1.Pod {
	t.Helper()
	return slices.DeleteFunc(c.pods(t, fixture.Namespace), func(pod corev1.Pod) bool { return !answers(t, "GET", &pod, "stopping") })
}

// answers reports whether a pod's own process says yes to a request.
func answers(t *testing.T, method string, pod *corev1.Pod, path string) bool {
	t.Helper()
	if pod.Status.PodIP == "" {
		return false
	}
	request := must(http.NewRequestWithContext(t.Context(), method, "http://"+pod.Status.PodIP+":8080/"+path, nil))(t)
	direct := http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}} // with no proxy
	reply, err := direct.Do(request)
	if err != nil {
		return false
	}
	defer reply.Body.Close()
	return reply.StatusCode == http.StatusOK
}

func (c *cluster) agentSaid(t *testing.T, node, text string) bool {
	t.Helper()
	events := must(c.Client.CoreV1().Events(metav1.NamespaceDefault).List(t.Context(), metav1.ListOptions{}))(t).Items
	return slices.ContainsFunc(events, func(event corev1.Event) bool {
		return event.InvolvedObject.Name == node && event.Source.Component == sandbox.Agent && strings.Contains(event.Message, text)
	})
}

func isDrained(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == v1.ConditionDrained && condition.Status == corev1.ConditionTrue
	})
}
