package cluster

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Pod is what draining needs to know of a Pod.
type Pod struct {
	Meta
	Labels map[string]string
	// Markers holds the annotations with which a pod says how it wants to be disrupted.
	Markers map[string]string
	Owner   Owner
	// Node is empty until the pod is scheduled.
	Node  string
	Phase corev1.PodPhase
	// Started is when the kubelet took the pod, or zero before that.
	Started time.Time
	// EmptyDirs names the pod's emptyDir volumes that are on disk.
	EmptyDirs []string
	// Claims names the pod's PersistentVolumeClaims.
	Claims []string
	// Trouble is the scheduler's or a container's own reason why the pod is not Ready, if there is one.
	Trouble string

	Ready       bool
	Terminating bool
	// Unschedulable means that the scheduler has tried, and found no node.
	Unschedulable bool
	// Static pods belong to the kubelet. The API holds only a mirror of them.
	Static            bool
	RunsToCompletion  bool
	SystemCritical    bool
	ToleratesCordon   bool
	ToleratesRetiring bool

	// lifetime is its activeDeadlineSeconds, or zero.
	lifetime time.Duration
	// affinity is kept only while the pod has no node, and only if it restricts the choice of one.
	affinity *nodeaffinity.RequiredNodeAffinity
}

// Finished reports whether all of the pod's containers have stopped for good.
func (p *Pod) Finished() bool { return p.Phase == corev1.PodSucceeded || p.Phase == corev1.PodFailed }

// Live reports whether the pod counts towards its controller's replicas.
func (p *Pod) Live() bool { return !p.Terminating && !p.Finished() }

// Serving reports whether the pod is Ready and is not on its way out.
func (p *Pod) Serving() bool { return p.Ready && p.Live() }

// OfDaemonSet reports whether a DaemonSet owns the pod.
func (p *Pod) OfDaemonSet() bool { return p.Owner.Kind == "DaemonSet" }

// systemCriticalPriority is the value of the priority class system-cluster-critical.
const systemCriticalPriority = 2_000_000_000

var markerPrefixes = []string{"nodedrain.dev/", "karpenter.sh/do-not-", "cluster-autoscaler.kubernetes.io/safe-to-evict"}

func podFrom(object *corev1.Pod) *Pod {
	spec := &object.Spec
	_, static := object.Annotations[corev1.MirrorPodAnnotationKey]
	pod := &Pod{
		Meta:   metaFrom(object),
		Labels: object.Labels,
		Markers: keep(object.Annotations, func(key string) bool {
			return slices.ContainsFunc(markerPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
		}),
		Owner:             ownerFrom(object),
		Node:              spec.NodeName,
		Phase:             object.Status.Phase,
		Terminating:       object.DeletionTimestamp != nil,
		Static:            static,
		RunsToCompletion:  spec.RestartPolicy == corev1.RestartPolicyNever || spec.RestartPolicy == corev1.RestartPolicyOnFailure,
		SystemCritical:    spec.Priority != nil && *spec.Priority >= systemCriticalPriority,
		ToleratesCordon:   tolerates(spec, corev1.TaintNodeUnschedulable),
		ToleratesRetiring: tolerates(spec, v1.RetiringTaint),
		lifetime:          seconds(spec.ActiveDeadlineSeconds),
	}
	if object.Status.StartTime != nil {
		pod.Started = object.Status.StartTime.Time
	}
	if spec.NodeName == "" && restrictsNodes(spec) {
		pod.affinity = new(nodeaffinity.GetRequiredNodeAffinity(object))
	}
	pod.readVolumes(spec.Volumes)
	pod.readStatus(&object.Status)
	return pod
}

func (p *Pod) readVolumes(volumes []corev1.Volume) {
	for _, volume := range volumes {
		switch {
		case volume.EmptyDir != nil && volume.EmptyDir.Medium == corev1.StorageMediumDefault:
			p.EmptyDirs = append(p.EmptyDirs, volume.Name)
		case volume.PersistentVolumeClaim != nil:
			p.Claims = append(p.Claims, volume.PersistentVolumeClaim.ClaimName)
		case volume.Ephemeral != nil:
			p.Claims = append(p.Claims, p.Name+"-"+volume.Name)
		}
	}
}

func (p *Pod) readStatus(status *corev1.PodStatus) {
	for _, condition := range status.Conditions {
		switch {
		case condition.Type == corev1.PodReady:
			p.Ready = condition.Status == corev1.ConditionTrue
		case condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse:
			p.Unschedulable = true
			// What follows is about preemption, and seldom the cause.
			p.Trouble, _, _ = strings.Cut(condition.Message, " preemption:")
			// Kubernetes 1.34 adds this to every such message.
			p.Trouble = strings.TrimSuffix(p.Trouble, " no new claims to deallocate,")
		}
	}
	if p.Ready || p.Unschedulable {
		return
	}
	for _, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		if waiting := container.State.Waiting; waiting != nil && waiting.Reason != "PodInitializing" {
			p.Trouble = strings.TrimSuffix("container "+container.Name+" is in "+waiting.Reason+": "+waiting.Message, ": ")
			return
		}
	}
}

// tolerates is for a NoSchedule taint without a value.
func tolerates(spec *corev1.PodSpec, taint string) bool {
	return slices.ContainsFunc(spec.Tolerations, func(toleration corev1.Toleration) bool {
		if toleration.Effect != "" && toleration.Effect != corev1.TaintEffectNoSchedule {
			return false
		}
		if toleration.Operator == corev1.TolerationOpExists {
			return toleration.Key == "" || toleration.Key == taint
		}
		return toleration.Key == taint && toleration.Value == ""
	})
}

func restrictsNodes(spec *corev1.PodSpec) bool {
	return len(spec.NodeSelector) > 0 || spec.Affinity != nil && spec.Affinity.NodeAffinity != nil
}

// Pod returns the pod of this name, or nil.
func (s Snapshot) Pod(namespace, name string) *Pod {
	return first[Pod](s, pods, byID, namespace+"/"+name)
}

// PodsIn returns a namespace's pods, in order of name.
func (s Snapshot) PodsIn(namespace string) []*Pod { return all[Pod](s, pods, byPrefix, namespace+"/") }
