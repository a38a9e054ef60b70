package harness

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

// Autoscaler stands in for the Cluster Autoscaler. It acts only when the test lets it, so machines boot for as long
// as the test needs.
type Autoscaler struct {
	s     *Scenario
	added int
}

// expendableBelow is the default of the Cluster Autoscaler's --expendable-pods-priority-cutoff.
const expendableBelow = -10

// GivenAutoscaler writes the status of a Cluster Autoscaler whose node group can grow.
func (s *Scenario) GivenAutoscaler() *Autoscaler {
	s.t.Helper()
	s.Create(autoscalerStatus(runningStatus))
	return &Autoscaler{s: s}
}

const runningStatus = "autoscalerStatus: Running\nnodeGroups:\n- health: {cloudProviderTarget: 3, maxSize: 9}\n"

func autoscalerStatus(status string) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "cluster-autoscaler-status", Annotations: map[string]string{
			"cluster-autoscaler.kubernetes.io/last-updated": time.Now().UTC().String(),
		}},
		Data: map[string]string{"status": status},
	}
}

// Stop deletes the status, as the Cluster Autoscaler does when it is told to end.
func (a *Autoscaler) Stop() {
	a.s.t.Helper()
	a.s.Delete(autoscalerStatus(""))
}

// Start writes the first status after Stop, which has no node groups.
func (a *Autoscaler) Start() {
	a.s.t.Helper()
	a.s.Create(autoscalerStatus("autoscalerStatus: Initializing\n"))
}

// FinishStarting writes the status of the first scan after Start.
func (a *Autoscaler) FinishStarting() {
	a.s.t.Helper()
	a.s.Patch(autoscalerStatus(""), fmt.Sprintf(`{"data": {"status": %q}}`, runningStatus))
}

// AwaitDemand waits until this many pods call for a new node, and returns them. Like the Cluster Autoscaler, it
// counts the unschedulable ones that are not expendable and are not waiting to preempt.
func (a *Autoscaler) AwaitDemand(count int) (pods []corev1.Pod) {
	a.s.t.Helper()
	a.s.Await(fmt.Sprint(count, " pods to call for a node"), func() bool {
		pods = slices.DeleteFunc(must(a.s.Cluster.Client.CoreV1().Pods("").List(a.s.ctx, metav1.ListOptions{}))(a.s).Items, func(pod corev1.Pod) bool {
			return pod.Status.NominatedNodeName != "" || ptr.Deref(pod.Spec.Priority, 0) < expendableBelow ||
				!slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable })
		})
		return len(pods) == count
	})
	return pods
}

// ScaleUp adds a node for each of this many pods, with the labels that the pod selects.
func (a *Autoscaler) ScaleUp(count int, options ...fixture.NodeOption) {
	a.s.t.Helper()
	for _, pod := range a.AwaitDemand(count) {
		a.added++
		node := fixture.Node(fmt.Sprint("new", a.added), options...)
		maps.Copy(node.Labels, pod.Spec.NodeSelector)
		a.s.AddNodes(node)
	}
}

// Placeholders returns the pods that ask for room.
func (s *Scenario) Placeholders() []corev1.Pod {
	s.t.Helper()
	pods := must(s.Cluster.Client.CoreV1().Pods(sandbox.Namespace).List(s.ctx, metav1.ListOptions{}))(s).Items
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !promises.IsPlaceholder(pod.Name) })
}
