package testutil

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func template(app string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": app}}}
}

// StatefulSet returns one whose pods have the label app=name.
func StatefulSet(name string, replicas int32) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: named(Namespace, name), Spec: appsv1.StatefulSetSpec{Replicas: &replicas, Template: template(name)}}
}

// Deployment returns one whose pods have the label app=name.
func Deployment(name string, replicas int32) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: named(Namespace, name), Spec: appsv1.DeploymentSpec{Replicas: &replicas, Template: template(name)}}
}

// ReplicaSet returns one that belongs to a Deployment.
func ReplicaSet(name, deployment string, replicas int32) *appsv1.ReplicaSet {
	set := &appsv1.ReplicaSet{ObjectMeta: named(Namespace, name), Spec: appsv1.ReplicaSetSpec{Replicas: &replicas, Template: template(deployment)}}
	set.OwnerReferences = controlledBy("apps/v1", "Deployment", deployment)
	return set
}

// DaemonSet returns one that wants a pod on this many nodes.
func DaemonSet(name string, nodes int32) *appsv1.DaemonSet {
	return &appsv1.DaemonSet{
		ObjectMeta: named(Namespace, name),
		Spec:       appsv1.DaemonSetSpec{Template: template(name)},
		Status:     appsv1.DaemonSetStatus{DesiredNumberScheduled: nodes},
	}
}

// Job returns one that has had this many failures.
func Job(name string, failed, backoffLimit int32) *batchv1.Job {
	return &batchv1.Job{ObjectMeta: named(Namespace, name), Spec: batchv1.JobSpec{BackoffLimit: &backoffLimit}, Status: batchv1.JobStatus{Failed: failed}}
}

// BudgetBuilder builds a PodDisruptionBudget.
type BudgetBuilder struct{ *policyv1.PodDisruptionBudget }

// Budget starts a budget over the pods with the label app=web. It sets no limit, and counts no pods.
func Budget(name string) BudgetBuilder {
	return BudgetBuilder{&policyv1.PodDisruptionBudget{
		ObjectMeta: named(Namespace, name),
		Status:     policyv1.PodDisruptionBudgetStatus{ObservedGeneration: 1},
	}}.Over("web")
}

// Over selects the pods with the label app.
func (b BudgetBuilder) Over(app string) BudgetBuilder {
	b.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
	return b
}

// OwnedBy gives the budget a controller.
func (b BudgetBuilder) OwnedBy(apiVersion, kind, name string) BudgetBuilder {
	b.OwnerReferences = controlledBy(apiVersion, kind, name)
	return b
}

// MinAvailable takes a number or a percentage.
func (b BudgetBuilder) MinAvailable(value string) BudgetBuilder {
	b.Spec.MinAvailable = new(intstr.Parse(value))
	return b
}

// MaxUnavailable takes a number or a percentage.
func (b BudgetBuilder) MaxUnavailable(value string) BudgetBuilder {
	b.Spec.MaxUnavailable = new(intstr.Parse(value))
	return b
}

// Counting sets the status as the disruption controller would for these counts. Set the limit first.
func (b BudgetBuilder) Counting(healthy, expected int32) BudgetBuilder {
	scaled := func(value *intstr.IntOrString) int32 {
		// A value that is neither a number nor a percentage counts as 0.
		n, _ := intstr.GetScaledValueFromIntOrPercent(value, int(expected), true)
		return int32(n)
	}
	needed := scaled(b.Spec.MinAvailable)
	if b.Spec.MaxUnavailable != nil {
		needed = max(0, expected-scaled(b.Spec.MaxUnavailable))
	}
	b.Status.CurrentHealthy, b.Status.ExpectedPods, b.Status.DesiredHealthy = healthy, expected, needed
	b.Status.DisruptionsAllowed = max(0, min(healthy, expected)-needed)
	return b
}

// Stale makes the spec newer than the status.
func (b BudgetBuilder) Stale() BudgetBuilder {
	b.Generation++
	return b
}

// SyncFailed makes the disruption controller give up on the budget.
func (b BudgetBuilder) SyncFailed(why string) BudgetBuilder {
	b.Status.DisruptionsAllowed = 0
	b.Status.Conditions = []metav1.Condition{{
		Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, Reason: policyv1.SyncFailedReason, Message: why,
	}}
	return b
}

// Volume returns the volume pv-claim, which is bound to that claim.
func Volume(claim string, mode corev1.PersistentVolumeAccessMode) *corev1.PersistentVolume {
	return &corev1.PersistentVolume{ObjectMeta: named("", "pv-"+claim), Spec: corev1.PersistentVolumeSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{mode}, ClaimRef: &corev1.ObjectReference{Namespace: Namespace, Name: claim},
	}}
}
