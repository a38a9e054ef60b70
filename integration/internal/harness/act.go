package harness

import (
	"fmt"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const uncordon = `{"spec": {"unschedulable": null}}`

// AddNodes adds nodes, and waits until they take pods.
func (s *Scenario) AddNodes(nodes ...*corev1.Node) {
	s.t.Helper()
	require.NoError(s.t, s.Cluster.AddNodes(s.ctx, nodes...))
}

// Given creates objects in order, and waits for each to settle: see sandbox.Cluster.Settle.
func (s *Scenario) Given(objects ...sandbox.Object) {
	s.t.Helper()
	require.NoError(s.t, s.Cluster.Provide(s.ctx, objects...))
}

// Create creates objects, and waits for nothing.
func (s *Scenario) Create(objects ...sandbox.Object) {
	s.t.Helper()
	for _, object := range objects {
		require.NoError(s.t, s.Cluster.Create(s.ctx, object))
	}
}

// Patch applies a JSON merge patch to the object of that type and name.
func (s *Scenario) Patch(object sandbox.Object, patch string) {
	s.t.Helper()
	require.NoError(s.t, s.Cluster.Patch(s.ctx, object, patch))
}

// PatchPool patches the default pool, and waits until the coordinator has seen the change.
func (s *Scenario) PatchPool(patch string) {
	s.t.Helper()
	s.Patch(s.Pool(v1.DefaultPool), patch)
	require.NoError(s.t, s.Cluster.Settle(s.ctx, s.Pool(v1.DefaultPool)))
}

// Delete deletes the object of that type and name, and waits for nothing.
func (s *Scenario) Delete(object sandbox.Object) {
	s.t.Helper()
	require.NoError(s.t, s.Cluster.Delete(s.ctx, object))
}

// Desire sets the nodes' desired annotation.
func (s *Scenario) Desire(value string, nodes ...string) {
	s.t.Helper()
	for _, node := range nodes {
		s.Patch(fixture.Node(node), annotation(v1.DesiredAnnotation, value))
	}
}

// Cordon cordons a node, as someone other than nodedrain.
func (s *Scenario) Cordon(node string) {
	s.t.Helper()
	s.Patch(fixture.Node(node), `{"spec": {"unschedulable": true}}`)
}

// Uncordon uncordons a node, as someone other than nodedrain.
func (s *Scenario) Uncordon(node string) {
	s.t.Helper()
	s.Patch(fixture.Node(node), uncordon)
}

// SetCondition gives nodes a condition, as a problem detector would.
func (s *Scenario) SetCondition(name string, status corev1.ConditionStatus, nodes ...string) {
	s.t.Helper()
	for _, node := range nodes {
		require.NoError(s.t, s.Cluster.SetCondition(s.ctx, node, name, status, "seen in the kernel's log"))
	}
}

// LetStop lets the workload's present pods shut down at once: see fixture.Lingers.
func (s *Scenario) LetStop(app string) {
	s.t.Helper()
	s.AnnotatePods(app, sandbox.StopAfter, "0s")
}

// GivenGated is Given for Deployments whose later pods become Ready only with LetStart. That holds a move
// open for as long as a test needs, however busy the machine is.
func (s *Scenario) GivenGated(deployments ...*appsv1.Deployment) {
	s.t.Helper()
	for _, deployment := range deployments {
		fixture.NeverReady()(&deployment.Spec.Template)
		s.Create(deployment)
	}
	for _, deployment := range deployments {
		s.Await("the pods of "+deployment.Name, func() bool { return len(s.Pods(deployment.Name)) == int(*deployment.Spec.Replicas) })
		s.LetStart(deployment.Name)
		require.NoError(s.t, s.Cluster.Settle(s.ctx, deployment))
	}
}

// LetStart lets the workloads' present pods become Ready: see GivenGated.
func (s *Scenario) LetStart(apps ...string) {
	s.t.Helper()
	for _, app := range apps {
		s.AnnotatePods(app, sandbox.Fault, sandbox.NoFault)
	}
}

// AnnotatePods annotates the workload's present pods, for instance to change how kwok treats them.
func (s *Scenario) AnnotatePods(app, key, value string) {
	s.t.Helper()
	for _, pod := range s.Pods(app) {
		s.unlessGone(s.Cluster.Patch(s.ctx, &pod, annotation(key, value)))
	}
}

// Kubectl runs the real kubectl, and returns what it printed.
func (s *Scenario) Kubectl(args ...string) string {
	s.t.Helper()
	return must(s.Cluster.Kubectl(s.ctx, args...))(s)
}

func annotation(key, value string) string {
	return fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, key, value)
}
