package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

// A fleet is a number of workers in three zones, with as many Deployments and budgets.
type fleet int

const (
	// replicas is each Deployment's, and so also each worker's number of pods.
	replicas                = 10
	deploymentsPerNamespace = 100
	// writers keep the API server busy while the fleet is made.
	writers = 16
)

// onSystemNode is a patch for the daemons. A process for each worker would not fit on one machine, so the
// coordinator stands in for the agents.
var onSystemNode = fmt.Sprintf(`{"spec": {"template": {"spec": {"nodeSelector": {%q: %q}}}}}`, corev1.LabelHostname, systemNode)

func (f fleet) node(i int) string { return fmt.Sprintf("worker-%04d", i%int(f)) }

func namespaceOf(deployment int) string {
	return fmt.Sprint("team-", deployment/deploymentsPerNamespace)
}

// fill makes what the controllers, the scheduler and kwok would, in a fraction of their time.
func (f fleet) fill(ctx context.Context, c *sandbox.Cluster) error {
	err := errors.Join(
		c.Patch(ctx, &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.Namespace, Name: sandbox.Agent}}, onSystemNode),
		c.Patch(ctx, &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.Namespace, Name: sandbox.Coordinator}}, onSystemNode),
		c.Create(ctx, fixture.Node(systemNode, fixture.NoWorkloads())),
	)
	for i := 0; i < int(f) && err == nil; i += deploymentsPerNamespace {
		err = errors.Join(
			c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespaceOf(i)}}),
			c.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespaceOf(i), Name: "default"}}),
		)
	}
	if err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	for i := range int(f) {
		group.Go(func() error {
			node := fixture.Node(f.node(i), fixture.Labelled(corev1.LabelTopologyZone, fmt.Sprint("zone-", i%3)))
			node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastHeartbeatTime: metav1.Now()}}
			return errors.Join(c.Create(ctx, node), f.deploy(ctx, c, i))
		})
	}
	return group.Wait()
}

// deploy spreads a Deployment's pods evenly, so that each node has pods of many namespaces.
func (f fleet) deploy(ctx context.Context, c *sandbox.Cluster, i int) error {
	namespace, name := namespaceOf(i), fmt.Sprintf("checkout-api-%04d", i)
	deployment, budget := fixture.Deployment(name, replicas, realistic), fixture.MaxUnavailable(name, 1)
	deployment.Namespace, budget.Namespace = namespace, namespace
	deployment, err := c.Client.AppsV1().Deployments(namespace).Create(ctx, deployment, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	set, err := c.Client.AppsV1().ReplicaSets(namespace).Create(ctx, replicaSetOf(deployment), metav1.CreateOptions{})
	if err != nil {
		return err
	}
	for replica := range replicas {
		pod := &corev1.Pod{ObjectMeta: set.Spec.Template.ObjectMeta, Spec: set.Spec.Template.Spec}
		pod.GenerateName, pod.OwnerReferences = set.Name+"-", ownedBy(set, "ReplicaSet")
		pod.Spec.NodeName = f.node(i + replica*int(f)/replicas)
		if pod, err = c.Client.CoreV1().Pods(namespace).Create(ctx, pod, metav1.CreateOptions{}); err != nil {
			return err
		}
		markRunning(pod)
		if _, err := c.Client.CoreV1().Pods(namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	return c.Create(ctx, budget)
}

// realistic makes a pod about 7 KB as JSON, with the managed fields that the API server adds.
func realistic(pod *corev1.PodTemplateSpec) {
	pod.Labels["app.kubernetes.io/version"], pod.Annotations["prometheus.io/scrape"] = "1.42.7", "true"
	main := &pod.Spec.Containers[0]
	main.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("250m"), corev1.ResourceMemory: resource.MustParse("1Gi")}
	for i := range 20 {
		main.Env = append(main.Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_NUMBER_", i), Value: strings.Repeat("x", 56)})
	}
}

// replicaSetOf returns one that the Deployment's controller takes for its current one, whatever the hash.
func replicaSetOf(deployment *appsv1.Deployment) *appsv1.ReplicaSet {
	const hash = "5d8f7c9b64"
	spec := deployment.Spec.DeepCopy()
	spec.Template.Labels[appsv1.DefaultDeploymentUniqueLabelKey], spec.Selector.MatchLabels[appsv1.DefaultDeploymentUniqueLabelKey] = hash, hash
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Name: deployment.Name + "-" + hash, Labels: spec.Template.Labels, OwnerReferences: ownedBy(deployment, "Deployment")},
		Spec:       appsv1.ReplicaSetSpec{Replicas: spec.Replicas, Selector: spec.Selector, Template: spec.Template},
	}
}

func ownedBy(owner metav1.Object, kind string) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))}
}

func markRunning(pod *corev1.Pod) {
	now, main := metav1.Now(), pod.Spec.Containers[0]
	pod.Status.Phase, pod.Status.StartTime = corev1.PodRunning, &now
	for _, kind := range []corev1.PodConditionType{corev1.PodScheduled, corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady} {
		// With this reason, kwok finds nothing to do.
		pod.Status.Conditions = append(pod.Status.Conditions,
			corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, Reason: sandbox.NoFault, LastTransitionTime: now})
	}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
		Name: main.Name, Image: main.Image, Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}},
	}}
}

// isSettled reports whether the controllers have written all that they have to say about the fleet.
func (f fleet) isSettled(ctx context.Context, c *sandbox.Cluster) (bool, error) {
	nodes, nodesErr := c.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	deployments, deploymentsErr := c.Client.AppsV1().Deployments("").List(ctx, metav1.ListOptions{})
	budgets, budgetsErr := c.Client.PolicyV1().PodDisruptionBudgets("").List(ctx, metav1.ListOptions{})
	if err := errors.Join(nodesErr, deploymentsErr, budgetsErr); err != nil {
		return false, err
	}
	return !slices.ContainsFunc(nodes.Items, func(n corev1.Node) bool { return len(n.Spec.Taints) > 0 }) &&
		!slices.ContainsFunc(deployments.Items, func(d appsv1.Deployment) bool { return d.Status.AvailableReplicas != *d.Spec.Replicas }) &&
		!slices.ContainsFunc(budgets.Items, func(b policyv1.PodDisruptionBudget) bool { return b.Status.DisruptionsAllowed == 0 }), nil
}
