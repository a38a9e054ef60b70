package harness

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Get returns the stored version of the object of that type and name.
func Get[T sandbox.Object](s *Scenario, object T) T {
	s.t.Helper()
	return must(sandbox.Get(s.ctx, s.Cluster, object))(s)
}

// Node reads a Node.
func (s *Scenario) Node(name string) *corev1.Node {
	s.t.Helper()
	return must(s.Cluster.Client.CoreV1().Nodes().Get(s.ctx, name, metav1.GetOptions{}))(s)
}

// Cordoned reports whether a node is cordoned.
func (s *Scenario) Cordoned(node string) bool {
	s.t.Helper()
	return s.Node(node).Spec.Unschedulable
}

// Pool reads a DrainPool.
func (s *Scenario) Pool(name string) *v1.DrainPool {
	s.t.Helper()
	return must(s.Cluster.Client.Pools.Get(s.ctx, name, metav1.GetOptions{}))(s)
}

// Requests lists the DrainRequests.
func (s *Scenario) Requests() []v1.DrainRequest {
	s.t.Helper()
	return must(s.Cluster.Client.Requests.List(s.ctx, metav1.ListOptions{}))(s).Items
}

// Drains lists the NodeDrains, oldest first.
func (s *Scenario) Drains() []v1.NodeDrain {
	s.t.Helper()
	drains := must(s.Cluster.Client.Drains.List(s.ctx, metav1.ListOptions{}))(s).Items
	slices.SortStableFunc(drains, func(a, b v1.NodeDrain) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return drains
}

// Drain returns a node's unfinished NodeDrain, else its latest, else an empty one.
func (s *Scenario) Drain(node string) *v1.NodeDrain {
	s.t.Helper()
	var found *v1.NodeDrain
	for _, drain := range s.Drains() {
		if drain.Spec.NodeName == node && (found == nil || found.Status.Phase.Finished() && !s.endedEarlier(&drain, found)) {
			found = &drain
		}
	}
	return cmp.Or(found, &v1.NodeDrain{})
}

// endedEarlier tells apart two drains that were created in the same second.
func (s *Scenario) endedEarlier(drain, other *v1.NodeDrain) bool {
	return drain.Status.Phase.Finished() && drain.CreationTimestamp.Equal(&other.CreationTimestamp) && s.compareVersions(drain, other) < 0
}

func (s *Scenario) compareVersions(a, b metav1.Object) int {
	return must(resourceversion.CompareResourceVersion(a.GetResourceVersion(), b.GetResourceVersion()))(s)
}

// Is reports whether the node's drain has a condition of this type that is True.
func (s *Scenario) Is(node, condition string) bool {
	s.t.Helper()
	return meta.IsStatusConditionTrue(s.Drain(node).Status.Conditions, condition)
}

// Pods lists a workload's pods, including those that are shutting down.
func (s *Scenario) Pods(app string) []corev1.Pod {
	s.t.Helper()
	options := metav1.ListOptions{LabelSelector: fixture.AppLabel + "=" + app}
	return must(s.Cluster.Client.CoreV1().Pods(fixture.Namespace).List(s.ctx, options))(s).Items
}

// PodsOn lists the workloads' pods on a node.
func (s *Scenario) PodsOn(node string) []corev1.Pod {
	s.t.Helper()
	options := metav1.ListOptions{FieldSelector: "spec.nodeName=" + node}
	return must(s.Cluster.Client.CoreV1().Pods(fixture.Namespace).List(s.ctx, options))(s).Items
}

// Events lists a node's Events that have one of these reasons, oldest first.
func (s *Scenario) Events(node string, reasons ...string) []corev1.Event {
	s.t.Helper()
	options := metav1.ListOptions{FieldSelector: "involvedObject.kind=Node,involvedObject.name=" + node}
	events := must(s.Cluster.Client.CoreV1().Events(metav1.NamespaceDefault).List(s.ctx, options))(s).Items
	events = slices.DeleteFunc(events, func(event corev1.Event) bool { return !slices.Contains(reasons, event.Reason) })
	// Timestamps have whole seconds.
	slices.SortFunc(events, func(a, b corev1.Event) int { return s.compareVersions(&a, &b) })
	return events
}

// Calls lists a user's calls with this verb and resource, such as "create" and "pods/eviction".
func (s *Scenario) Calls(user, verb, resource string) []sandbox.Call {
	s.t.Helper()
	return slices.DeleteFunc(must(s.Cluster.Calls())(s), func(call sandbox.Call) bool {
		return call.User != user || call.Verb != verb || call.Resource != resource
	})
}

// Evicted lists the pods whose eviction the coordinator was granted, in order.
func (s *Scenario) Evicted() (pods []string) {
	s.t.Helper()
	for _, call := range s.Calls(sandbox.CoordinatorUser, "create", "pods/eviction") {
		if call.Succeeded() {
			pods = append(pods, call.Name)
		}
	}
	return pods
}

// History returns every version so far of the nodes, pods, Events or nodedrain objects of one type, in order.
func History[T sandbox.Object](s *Scenario) (versions []T) {
	s.t.Helper()
	for _, change := range must(s.recorder.Record(s.ctx))(s).Changes {
		if object, ok := change.Object.(T); ok {
			versions = append(versions, object)
		}
	}
	return versions
}

// Cordons lists each cordon so far by its node's name, in order, whoever made it.
func (s *Scenario) Cordons() (nodes []string) {
	s.t.Helper()
	cordoned := map[string]bool{}
	for _, node := range History[*corev1.Node](s) {
		if node.Spec.Unschedulable && !cordoned[node.Name] {
			nodes = append(nodes, node.Name)
		}
		cordoned[node.Name] = node.Spec.Unschedulable
	}
	return nodes
}
