package testutil

import (
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PodBuilder builds a Pod.
type PodBuilder struct{ *corev1.Pod }

// Pod starts a pod of StatefulSet web that has been Ready on node n1 for an hour.
func Pod(name string) PodBuilder {
	return PodBuilder{&corev1.Pod{
		ObjectMeta: named(Namespace, name),
		Spec:       corev1.PodSpec{NodeName: "n1", RestartPolicy: corev1.RestartPolicyAlways},
		Status: corev1.PodStatus{
			Phase:      corev1.PodRunning,
			StartTime:  new(Ago(time.Hour)),
			Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
		},
	}}.Of("StatefulSet", "web")
}

// On moves the pod to a node.
func (b PodBuilder) On(node string) PodBuilder {
	b.Spec.NodeName = node
	return b
}

// In moves the pod to a namespace.
func (b PodBuilder) In(namespace string) PodBuilder {
	b.Namespace = namespace
	return b
}

// Of gives the pod a controller from apps/v1, and the label app=name.
func (b PodBuilder) Of(kind, name string) PodBuilder {
	b.OwnerReferences = controlledBy("apps/v1", kind, name)
	return b.Label("app", name)
}

// OfOperator gives the pod a custom controller, and the label app=name.
func (b PodBuilder) OfOperator(name string) PodBuilder {
	return b.OwnedBy("example.com/v1", "Database", name)
}

// OwnedBy gives the pod any controller, and the label app=name.
func (b PodBuilder) OwnedBy(apiVersion, kind, name string) PodBuilder {
	b.OwnerReferences = controlledBy(apiVersion, kind, name)
	return b.Label("app", name)
}

// NeverRestarts gives the pod the restartPolicy Never.
func (b PodBuilder) NeverRestarts() PodBuilder {
	b.Spec.RestartPolicy = corev1.RestartPolicyNever
	return b
}

// OfJob makes the pod one that a Job runs to completion. Its labels stay.
func (b PodBuilder) OfJob(name string) PodBuilder {
	b.OwnerReferences, b.Spec.RestartPolicy = controlledBy("batch/v1", "Job", name), corev1.RestartPolicyNever
	return b
}

// Bare takes the pod's controller away.
func (b PodBuilder) Bare() PodBuilder {
	b.OwnerReferences = nil
	return b
}

// Static makes the pod the mirror of a static one.
func (b PodBuilder) Static() PodBuilder {
	return b.Bare().Annotate(corev1.MirrorPodAnnotationKey, "hash")
}

// Label sets a label.
func (b PodBuilder) Label(key, value string) PodBuilder {
	metav1.SetMetaDataLabel(&b.ObjectMeta, key, value)
	return b
}

// Annotate sets an annotation.
func (b PodBuilder) Annotate(key, value string) PodBuilder {
	metav1.SetMetaDataAnnotation(&b.ObjectMeta, key, value)
	return b
}

// EmptyDir adds an emptyDir that looks like data, as it is mounted under /var/lib. The medium "" is the node's disk.
func (b PodBuilder) EmptyDir(name string, medium corev1.StorageMedium) PodBuilder {
	return b.Mount(name, "/var/lib/app"+strconv.Itoa(len(b.Spec.Volumes)), corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: medium}})
}

// Mount adds a volume, and mounts it in the first container.
func (b PodBuilder) Mount(name, path string, source corev1.VolumeSource) PodBuilder {
	b.Spec.Volumes = append(b.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	container := b.container()
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path})
	return b
}

// container returns the first, and adds one if there is none.
func (b PodBuilder) container() *corev1.Container {
	if len(b.Spec.Containers) == 0 {
		b.Spec.Containers = []corev1.Container{{Name: "main"}}
	}
	return &b.Spec.Containers[0]
}

// EmptyDirAt adds an emptyDir on disk, mounted at a path.
func (b PodBuilder) EmptyDirAt(name, path string) PodBuilder {
	return b.Mount(name, path, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
}

// HostPath adds a directory of the node, mounted at a path.
func (b PodBuilder) HostPath(name, onHost, path string) PodBuilder {
	return b.Mount(name, path, corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: onHost}})
}

// Critical gives the pod the priority of system-cluster-critical.
func (b PodBuilder) Critical() PodBuilder {
	b.Spec.Priority = new(int32(2_000_000_000))
	return b
}

// NodeCritical gives the pod the priority of system-node-critical.
func (b PodBuilder) NodeCritical() PodBuilder {
	b.Spec.Priority = new(int32(2_000_001_000))
	return b
}

// ReadySince sets when the pod became Ready.
func (b PodBuilder) ReadySince(at time.Time) PodBuilder {
	b.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(at)}}
	return b
}

// Waiting leaves the pod Pending on its node since a minute ago, with a container that waits for this reason.
func (b PodBuilder) Waiting(reason string) PodBuilder {
	b.InPhase(corev1.PodPending).Status.StartTime = new(Ago(time.Minute))
	b.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}}}
	return b
}

// ToleratesAll lets the pod land on a cordoned node.
func (b PodBuilder) ToleratesAll() PodBuilder {
	b.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	return b
}

// Unready leaves the pod running, but not Ready.
func (b PodBuilder) Unready() PodBuilder { return b.InPhase(corev1.PodRunning) }

// InPhase puts the pod in a phase, not Ready.
func (b PodBuilder) InPhase(phase corev1.PodPhase) PodBuilder {
	b.Status.Phase, b.Status.Conditions = phase, nil
	return b
}

// Unschedulable leaves the pod without a node, for the scheduler's reason.
func (b PodBuilder) Unschedulable(why string) PodBuilder {
	b.On("").InPhase(corev1.PodPending)
	b.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Message: why}}
	return b
}

// Terminating puts the pod in its grace period.
func (b PodBuilder) Terminating() PodBuilder {
	b.DeletionTimestamp = new(Ago(0))
	return b
}

// Mounts gives the pod the volume of a claim.
func (b PodBuilder) Mounts(claim string) PodBuilder {
	source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}
	b.Spec.Volumes = append(b.Spec.Volumes, corev1.Volume{Name: claim, VolumeSource: source})
	return b
}

// StartedAgo sets when the kubelet took the pod.
func (b PodBuilder) StartedAgo(d time.Duration) PodBuilder {
	b.Status.StartTime = new(Ago(d))
	return b
}

// Selects confines the pod to the nodes with a label.
func (b PodBuilder) Selects(key, value string) PodBuilder {
	b.Spec.NodeSelector = map[string]string{key: value}
	return b
}

// InLeaderWorkerSet makes the pod one of a gang: the group of this index.
func (b PodBuilder) InLeaderWorkerSet(name, group string) PodBuilder {
	return b.Of("StatefulSet", name+"-"+group).Label("leaderworkerset.sigs.k8s.io/name", name).Label("leaderworkerset.sigs.k8s.io/group-index", group)
}
