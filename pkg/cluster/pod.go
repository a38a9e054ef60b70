package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/operators"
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
	// ReadySince is when a Ready pod last became so, or last started a container, by its node's clock.
	ReadySince time.Time
	// UnreadySince is since when a pod that the kubelet has taken has not been Ready, by its node's clock, or zero.
	UnreadySince time.Time
	// IdleSince is since when a pod has been Pending on its node with only sidecars running, or zero.
	IdleSince time.Time
	// StopBy is when a terminating pod's grace period ends, or zero.
	StopBy time.Time
	// StopGrace is the grace period that a terminating pod was given, which may differ from its own GracePeriod.
	StopGrace   time.Duration
	GracePeriod time.Duration
	// Claims names the pod's PersistentVolumeClaims.
	Claims []string
	Needs  Needs
	// NotReadyReason is the scheduler's or a container's own reason why the pod is not Ready, if there is one.
	NotReadyReason string
	// LastFailure is kept for a hook's pod only.
	LastFailure *Exit
	// Restarts is nil unless a container has been restarted.
	Restarts *Restarts
	// Leftover is nil unless the pod's work has ended, and only proxies keep it running.
	Leftover *Leftover

	Ready       bool
	Terminating bool
	// Evicted means that the Eviction API has accepted a request for the pod. It is Terminating a moment later.
	Evicted bool
	// Unschedulable means that the scheduler has tried, and found no node.
	Unschedulable bool
	// Static pods belong to the kubelet. The API holds only a mirror of them.
	Static bool
	// RunsToCompletion goes by the table of operators, and for any other pod by its restartPolicy.
	RunsToCompletion bool
	// KnownJob means that more than its restartPolicy says so.
	KnownJob bool
	// ByKubectl means that the pod has no controller, and comes from kubectl run or kubectl debug.
	ByKubectl bool
	// Disposable pods may be evicted whatever they tell the Cluster Autoscaler, and their controller ends with them.
	Disposable bool
	// CannotStart means that the pod is idle, that the kubelet has failed to pull or create a container, and
	// that no init container has done much work.
	CannotStart bool
	// Crashing means that the pod is not Ready, and that a container has ended soon after its start several times over.
	Crashing          bool
	HasReadinessProbe bool
	SystemCritical    bool
	// NodeCritical pods have the priority of system-node-critical.
	NodeCritical bool
	// BoundToNode pods serve their node, and their operator does not replace them on another.
	BoundToNode bool
	// Migrates means that its operator may answer an eviction by moving it while it runs.
	Migrates          bool
	ToleratesCordon   bool
	ToleratesRetiring bool
	// ToleratesUpcoming means that the soft taint does not steer the pod away.
	ToleratesUpcoming bool
	// Placeholder pods only ask for room, on behalf of the NodeDrain that owns them. PodsOn leaves them out.
	Placeholder bool
	// HasLocalData means that one of its LocalVolumes holds data.
	HasLocalData bool

	// claimsDevices means that it has a ResourceClaim, of its own or from the scheduler for an extended resource.
	claimsDevices bool
	// admission is zero for a DaemonSet's or a static pod.
	admission admission
	// localVolumes is zero for a pod that has none.
	localVolumes localVolumes
	// indexFailures is how often its index of an Indexed Job has failed before.
	indexFailures int32
	// runningAfter is how many seconds after Started the last container of a Running pod that is not Ready began to run.
	runningAfter int32
	// ranFor is how many seconds after Started the last container of a pod that has succeeded ended.
	ranFor int32
	// group is its workload, where that outlives the UID of its controller. Otherwise it is nil.
	group *Owner
	// gang is zero for a pod that is in none.
	gang unique.Handle[string]
	// lifetime is its activeDeadlineSeconds, or zero.
	lifetime time.Duration
	// unscheduled is nil once the pod has a node.
	unscheduled *unscheduled
}

type unscheduled struct {
	// affinity is nil unless it restricts the choice of a node.
	affinity    *nodeaffinity.RequiredNodeAffinity
	tolerations []corev1.Toleration
	// since is when the scheduler first found no node.
	since time.Time
}

// UnschedulableSince returns when the scheduler first found no node for the pod, or zero.
func (p *Pod) UnschedulableSince() time.Time {
	if p.unscheduled == nil {
		return time.Time{}
	}
	return p.unscheduled.since
}

// Finished reports whether all of the pod's containers have stopped for good.
func (p *Pod) Finished() bool { return p.Phase == corev1.PodSucceeded || p.Phase == corev1.PodFailed }

// Live reports whether the pod counts towards its controller's replicas.
func (p *Pod) Live() bool { return !p.Terminating && !p.Finished() }

// Serving reports whether the pod is Ready and is not on its way out.
func (p *Pod) Serving() bool { return p.Ready && p.Live() }

// CountServing returns how many of the pods are Serving.
func CountServing(pods []*Pod) (count int32) {
	for _, pod := range pods {
		if pod.Serving() {
			count++
		}
	}
	return count
}

// Failing reports whether the pod cannot pull or create a container, or keeps crashing. Waiting seldom cures either.
func (p *Pod) Failing() bool { return p.Live() && (p.CannotStart || p.Crashing) }

// longestStartup tells a slow start from a pod that has restarted or been unready since. Its status shows only the last time.
const longestStartup = time.Hour

// Startup returns how long the pod took to become Ready, if that is known.
func (p *Pod) Startup() (startup time.Duration, known bool) {
	if startup = p.ReadySince.Sub(p.Started); p.Started.IsZero() || startup > longestStartup {
		return 0, false
	}
	return max(0, startup), true
}

// Idle reports whether the pod is Pending on its node, with only sidecars running.
func (p *Pod) Idle() bool { return !p.IdleSince.IsZero() }

// OwnsClaim reports whether one of the pod's claims is that of an ephemeral volume, which goes with the pod.
func (p *Pod) OwnsClaim(claim string) bool { return strings.HasPrefix(claim, p.Name+"-") }

// OfDaemonSet reports whether a DaemonSet owns the pod.
func (p *Pod) OfDaemonSet() bool { return p.Owner.Kind == "DaemonSet" }

// Controller returns the pod's owner as people know it, which for a Deployment's pod is the Deployment. It
// needs no other object, and so gives no UID for that.
func (p *Pod) Controller() Owner {
	hash := p.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	if name, isHashed := strings.CutSuffix(p.Owner.Name, "-"+hash); isHashed && p.Owner.Kind == "ReplicaSet" {
		return Owner{APIVersion: p.Owner.APIVersion, Kind: "Deployment", Name: name}
	}
	return *cmp.Or(p.group, &p.Owner)
}

// The values of the priority classes system-cluster-critical and system-node-critical.
const (
	clusterCriticalPriority = 2_000_000_000
	nodeCriticalPriority    = clusterCriticalPriority + 1000
)

var markerPrefixes = []string{"nodedrain.dev/", "karpenter.sh/do-not-", "cluster-autoscaler.kubernetes.io/safe-to-evict"}

func podFrom(object *corev1.Pod) *Pod {
	spec, known := &object.Spec, operators.OfPod(&object.ObjectMeta)
	_, static := object.Annotations[corev1.MirrorPodAnnotationKey]
	pod := &Pod{
		Meta:   metaFrom(object),
		Labels: object.Labels,
		Markers: keep(object.Annotations, func(key string) bool {
			return slices.ContainsFunc(markerPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
		}),
		Owner:             ownerIn(cmp.Or(metav1.GetControllerOfNoCopy(object), known.Owner)),
		Node:              spec.NodeName,
		GracePeriod:       seconds(cmp.Or(spec.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))),
		Static:            static,
		HasReadinessProbe: hasOwnReadinessProbe(spec, known),
		SystemCritical:    ptr.Deref(spec.Priority, 0) >= clusterCriticalPriority,
		NodeCritical:      ptr.Deref(spec.Priority, 0) >= nodeCriticalPriority,
		Disposable:        known.Disposable,
		BoundToNode:       known.BoundToNode,
		Migrates:          known.Migrates,
		ToleratesCordon:   tolerates(spec, corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule),
		ToleratesRetiring: tolerates(spec, v1.RetiringTaint, corev1.TaintEffectNoSchedule),
		ToleratesUpcoming: tolerates(spec, v1.UpcomingTaint, corev1.TaintEffectPreferNoSchedule),
		claimsDevices:     len(spec.ResourceClaims) > 0 || object.Status.ExtendedResourceClaimStatus != nil,
		indexFailures:     countIn(object.Annotations, batchv1.JobIndexFailureCountAnnotation),
		lifetime:          seconds(spec.ActiveDeadlineSeconds),
	}
	pod.Needs = needsFrom(spec, pod.OfDaemonSet())
	if !static && !pod.OfDaemonSet() {
		pod.admission = admissionFrom(spec)
	}
	pod.Placeholder = spec.PriorityClassName == names.Placeholder && pod.Owner.Kind == "NodeDrain" && pod.Owner.APIGroup() == v1.GroupVersion.Group
	mayEnd := spec.RestartPolicy == corev1.RestartPolicyNever || spec.RestartPolicy == corev1.RestartPolicyOnFailure
	pod.RunsToCompletion = known.Runs == operators.AsJob || known.Runs == "" && mayEnd
	pod.KnownJob = pod.RunsToCompletion && (known.Runs == operators.AsJob || pod.Owner.IsJob())
	pod.ByKubectl = pod.Owner.UID == "" && isByKubectl(object)
	if mayEnd {
		pod.Leftover = leftoverIn(object)
	}
	if object.DeletionTimestamp != nil {
		pod.Terminating, pod.StopBy, pod.StopGrace = true, object.DeletionTimestamp.Time, seconds(object.DeletionGracePeriodSeconds)
	}
	if spec.NodeName == "" {
		pod.unscheduled = &unscheduled{tolerations: spec.Tolerations}
		if restrictsNodes(spec) {
			pod.unscheduled.affinity = new(nodeaffinity.GetRequiredNodeAffinity(object))
		}
	}
	pod.joinGroup(known.Workload)
	pod.joinGang(object)
	pod.readClaims(spec.Volumes)
	pod.judgeLocalVolumes(object, known)
	pod.readStatus(&object.Status, known)
	if pod.HookOf() != "" {
		pod.LastFailure = lastFailureIn(&object.Status)
	}
	return pod
}

// isByKubectl goes by several signs, since --labels replaces the label of kubectl run, and kubectl debug labels only a
// node's pod, and only in recent releases.
func isByKubectl(object *corev1.Pod) bool {
	return object.Labels["run"] == object.Name ||
		slices.ContainsFunc(object.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == "kubectl-run" }) ||
		object.Labels["app.kubernetes.io/managed-by"] == "kubectl-debug" ||
		strings.HasPrefix(object.Name, "node-debugger-") ||
		slices.ContainsFunc(object.Spec.Containers, func(container corev1.Container) bool { return strings.HasPrefix(container.Name, "debugger-") })
}

// hasOwnReadinessProbe leaves out the probe that a service mesh gives every pod, jobs included.
func hasOwnReadinessProbe(spec *corev1.PodSpec, known operators.Pod) bool {
	return slices.ContainsFunc(spec.Containers, func(container corev1.Container) bool {
		return container.ReadinessProbe != nil && !known.IsSidecar(container.Name)
	})
}

// joinGroup makes up a UID that stays the same when the pod's controller is created anew.
func (p *Pod) joinGroup(workload *operators.Workload) {
	if workload == nil || p.Owner.UID == "" {
		return
	}
	name := cmp.Or(p.Labels[workload.NameLabel], p.Owner.Name)
	p.group = &Owner{APIVersion: workload.APIVersion, Kind: workload.Kind, Name: name, UID: types.UID(workload.Kind + "/" + p.Namespace + "/" + name)}
}

func (p *Pod) readClaims(volumes []corev1.Volume) {
	for _, volume := range volumes {
		switch {
		case volume.PersistentVolumeClaim != nil:
			p.Claims = append(p.Claims, volume.PersistentVolumeClaim.ClaimName)
		case volume.Ephemeral != nil:
			p.Claims = append(p.Claims, p.Name+"-"+volume.Name)
		}
	}
}

// tolerates is for a taint without a value.
func tolerates(spec *corev1.PodSpec, key string, effect corev1.TaintEffect) bool {
	return schedulinghelpers.TolerationsTolerateTaint(logr.Discard(), spec.Tolerations, &corev1.Taint{Key: key, Effect: effect}, false)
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

// PodsNamed returns the pods of these names, which are given as namespace/name.
func (s Snapshot) PodsNamed(names []string) []*Pod {
	var found []*Pod
	for _, name := range names {
		if pod := first[Pod](s, pods, byID, name); pod != nil {
			found = append(found, pod)
		}
	}
	return found
}

// UnstartedPodsOf returns a controller's live pods that cannot pull or create a container.
func (s Snapshot) UnstartedPodsOf(controller types.UID) []*Pod {
	return all[Pod](s, pods, byUnstarted, string(controller))
}

// UnschedulablePods returns the pods for which the scheduler has found no node.
func (s Snapshot) UnschedulablePods() []*Pod {
	return all[Pod](s, pods, byUnschedulable, unschedulable)
}
