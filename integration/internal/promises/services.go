package promises

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// defaultKeepOneReady applies in a cluster that has no pool.
const defaultKeepOneReady = 2 * time.Minute

// An eviction is one of the coordinator's, with what it may have known when it decided on it.
type eviction struct {
	*replay
	window

	pod *corev1.Pod
}

// checkEviction looks at what an eviction does to a service. It leaves deletions to checkCalls: a person chose those.
func (r *replay) checkEviction(before runtime.Object, change Change) {
	pod := leaving(before, change)
	if pod == nil || !r.facts.evicted(pod) {
		return
	}
	node := pod.Spec.NodeName
	if slices.ContainsFunc(r.drainsOf(node), func(drain *v1.NodeDrain) bool { return r.facts.withDeadline.Has(drain.Spec.Request) }) {
		return
	}
	e := eviction{r, r.sinceAsked(node), pod}
	// A pod that is down already, or whose node is, has nothing to lose.
	if !lifeOf(e.window, pod).always(isServing) || !always(e.window, func(n *corev1.Node) bool { return n.Name == node && isReady(n) }) {
		return
	}
	e.checkDetached()
	if owner := metav1.GetControllerOf(pod); owner != nil && slices.Contains([]string{"Deployment", "ReplicaSet", "StatefulSet"}, owner.Kind) {
		e.checkLastReady()
		e.checkWebhooks()
		e.checkSharedClaims()
	}
}

func (f facts) evicted(pod *corev1.Pod) bool {
	return slices.ContainsFunc(f.removals[nameOf(pod)], func(call sandbox.Call) bool {
		return call.Resource == "pods/eviction" && isAbout(call, pod)
	})
}

func (e eviction) checkLastReady() {
	workloads := workloadsIn(e.window)
	workload := workloads.of(e.pod)
	isSibling := func(other *corev1.Pod) bool { return workloads.of(other) == workload }
	// A group's workers have a StatefulSet of their own, and none of them serves without the rest.
	if _, inGang := e.pod.Labels["leaderworkerset.sigs.k8s.io/group-index"]; inGang {
		return
	}
	if workloads.fewestReplicas[workload] < 2 || e.hasBudget(e.pod) || e.anotherSeemsReady(isSibling) || e.movesWithItsSiblings() {
		return
	}
	limit, started := e.keepOneReady()
	needsThisNode := ever(e.window, func(other *corev1.Pod) bool {
		return other.Spec.NodeName == "" && isUnschedulable(other) && isSibling(other)
	})
	comesBack := slices.ContainsFunc(e.drainsOf(e.pod.Spec.NodeName), func(drain *v1.NodeDrain) bool { return drain.Spec.Mode != v1.ModeRetire })
	if limit > 0 && (!needsThisNode || !comesBack || e.now.Before(started.Add(limit))) {
		e.breach(CanComeBack, "%s was evicted as the last Ready pod of its workload", nameOf(e.pod))
	}
}

// anotherSeemsReady counts a pod that has only just failed, but not one that nodedrain itself has removed.
func (e eviction) anotherSeemsReady(matches func(*corev1.Pod) bool) bool {
	return slices.ContainsFunc(lives[*corev1.Pod](e.window), func(l life[*corev1.Pod]) bool {
		other := l.last()
		isRemoved := (l.deleted || other.DeletionTimestamp != nil) && e.facts.removed(other)
		return other.UID != e.pod.UID && !isRemoved && l.ever(func(version *corev1.Pod) bool { return matches(version) && isServing(version) })
	})
}

// movesWithItsSiblings is true where no sibling can start elsewhere while this pod runs here.
func (e eviction) movesWithItsSiblings() bool {
	affinity := ptr.Deref(ptr.Deref(e.pod.Spec.Affinity, corev1.Affinity{}).PodAffinity, corev1.PodAffinity{})
	workloads := workloadsIn(e.window)
	sharesDevice := slices.ContainsFunc(e.pod.Spec.ResourceClaims, func(claim corev1.PodResourceClaim) bool { return claim.ResourceClaimName != nil })
	return len(affinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0 || sharesDevice || ever(e.window, func(other *corev1.Pod) bool {
		return other.UID != e.pod.UID && workloads.of(other) == workloads.of(e.pod) && e.sharesOneNodeVolume(other)
	})
}

func (e eviction) sharesOneNodeVolume(other *corev1.Pod) bool {
	return slices.ContainsFunc(e.volumesOf(e.pod).Intersection(e.volumesOf(other)).UnsortedList(), func(name string) bool {
		modes := e.volumes[name].Spec.AccessModes
		return !slices.Contains(modes, corev1.ReadWriteMany) && !slices.Contains(modes, corev1.ReadOnlyMany)
	})
}

// keepOneReady returns the shortest limit that may have applied, and the earliest time from which it may have counted.
func (e eviction) keepOneReady() (limit time.Duration, started time.Time) {
	var limits []time.Duration
	started = e.now
	for _, drain := range e.drainsOf(e.pod.Spec.NodeName) {
		if at := drain.Status.StartedAt; at != nil && at.Time.Before(started) {
			started = at.Time
		}
		for _, spec := range e.settingsOf(drain, e.window) {
			length, _ := spec.KeepOneReady.Parse() // the API server has filled it in, and checked it
			limits = append(limits, length)
		}
	}
	if len(limits) == 0 {
		return defaultKeepOneReady, started
	}
	return slices.Min(limits), started
}

func isUnschedulable(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse
	})
}

// checkSharedClaims looks for a Job that is left to finish, and would keep the pod's volume from following it.
func (e eviction) checkSharedClaims() {
	if always(e.window, func(other *corev1.Pod) bool {
		owner := metav1.GetControllerOf(other)
		runsHere := other.Spec.NodeName == e.pod.Spec.NodeName && other.Status.Phase == corev1.PodRunning && other.DeletionTimestamp == nil
		// Pods that both have to go may go in either order, and a pod that stays for good is not waited for.
		isLeftToFinish := !e.facts.removed(other) && !e.facts.isException(other)
		return owner != nil && owner.Kind == "Job" && runsHere && isLeftToFinish && e.sharesOneNodeVolume(other)
	}) {
		e.breach(CanComeBack, "%s was evicted while a Job on its node had its ReadWriteOnce volume", nameOf(e.pod))
	}
}

// checkDetached holds a storage driver on its node until it has detached the volumes of the pods that were evicted.
func (e eviction) checkDetached() {
	if !isNodeCritical(e.pod) || e.hasWaveRules() {
		return
	}
	node := e.pod.Spec.NodeName
	due, inUse := sets.New[string](), e.volumesOf(e.pod)
	sinceCordon := window{e.changes, e.cordonedAt[node]}
	for _, l := range lives[*corev1.Pod](sinceCordon) {
		switch other := l.last(); {
		case other.Spec.NodeName != node:
		case (l.deleted || other.DeletionTimestamp != nil) && e.facts.removed(other) && !isNodeCritical(other):
			due = due.Union(e.volumesOf(other))
		case !l.deleted && !isFinished(other):
			inUse = inUse.Union(e.volumesOf(other))
		}
	}
	for _, volume := range sets.List(due.Difference(inUse)) {
		if always(e.window, func(attachment *storagev1.VolumeAttachment) bool {
			return attachment.Spec.NodeName == node && ptr.Deref(attachment.Spec.Source.PersistentVolumeName, "") == volume
		}) {
			e.breach(CanComeBack, "%s, which is critical to %s, was evicted before the volume %s had detached", nameOf(e.pod), node, volume)
		}
	}
}

// hasWaveRules is true where the pool sets its own order, which may put the driver first.
func (e eviction) hasWaveRules() bool {
	return slices.ContainsFunc(e.drainsOf(e.pod.Spec.NodeName), func(drain *v1.NodeDrain) bool {
		return slices.ContainsFunc(e.settingsOf(drain, e.window), func(spec v1.DrainPoolSpec) bool {
			return slices.ContainsFunc(spec.Rules, func(rule v1.Rule) bool { return rule.Wave != nil })
		})
	})
}

func isNodeCritical(pod *corev1.Pod) bool {
	return pod.Spec.PriorityClassName == "system-node-critical"
}

// workloads are the Deployments, StatefulSets and ReplicaSets of a window.
type workloads struct {
	deployments    map[types.UID]types.UID // by ReplicaSet
	fewestReplicas map[types.UID]int32
}

func workloadsIn(w window) workloads {
	found := workloads{map[types.UID]types.UID{}, map[types.UID]int32{}}
	note := func(uid types.UID, replicas *int32, deleted bool) {
		count := ptr.Deref(replicas, 1)
		if deleted {
			count = 0
		}
		if fewest, known := found.fewestReplicas[uid]; !known || count < fewest {
			found.fewestReplicas[uid] = count
		}
	}
	for _, l := range lives[metav1.Object](w) {
		for _, version := range l.versions {
			switch object := version.(type) {
			case *appsv1.Deployment:
				note(object.UID, object.Spec.Replicas, l.deleted)
			case *appsv1.StatefulSet:
				note(object.UID, object.Spec.Replicas, l.deleted)
			case *appsv1.ReplicaSet:
				note(object.UID, object.Spec.Replicas, l.deleted)
				if owner := metav1.GetControllerOf(object); owner != nil && owner.Kind == "Deployment" {
					found.deployments[object.UID] = owner.UID
				}
			}
		}
	}
	return found
}

// of returns the UID of a pod's workload, or is empty.
func (w workloads) of(pod *corev1.Pod) types.UID {
	owner := metav1.GetControllerOf(pod)
	if owner == nil {
		return ""
	}
	if deployment, has := w.deployments[owner.UID]; has {
		return deployment
	}
	return owner.UID
}
