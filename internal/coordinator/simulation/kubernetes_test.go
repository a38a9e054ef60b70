package simulation

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// Every cluster has the Deployment web, under a budget, and the StatefulSet db, whose pod has a volume.
// Some also have the Deployment api, under none.
const (
	replicas = 2
	// elsewhere is a node that is never drained.
	elsewhere = "elsewhere"
	// running is a finalizer that stands in for a pod's grace period.
	running = "running"
)

var workloads = testutil.Objects{
	testutil.Deployment("web", replicas), testutil.ReplicaSet("web-1", "web", replicas), testutil.StatefulSet("db", 1),
	testutil.Deployment("api", replicas), testutil.ReplicaSet("api-1", "api", replicas),
	&corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: "data"},
		Spec: corev1.PersistentVolumeSpec{
			ClaimRef:    &corev1.ObjectReference{Namespace: testutil.Namespace, Name: "data"},
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		},
	},
}

// runControllers lets each of Kubernetes' controllers take one step.
func (w *world) runControllers() {
	w.attachVolumes()
	w.runPods()
	w.showDefects()
	w.runJobs()
	w.replacePods()
	w.countBudget("web", replicas)
	for _, drain := range w.drains.rows {
		if owner := w.requests.get(drain.Spec.Request); owner == nil || !metav1.IsControlledBy(drain, owner) {
			w.drains.delete(drain)
		}
	}
}

func (w *world) runPods() {
	for _, pod := range w.pods.rows {
		switch node := w.nodes.get(pod.Spec.NodeName); {
		case pod.Spec.NodeName == "" && pod.DeletionTimestamp == nil:
			w.bind(pod)
		case node == nil && pod.Spec.NodeName != elsewhere:
			w.pods.purge(pod)
		case node != nil && !isReady(node):
		case pod.DeletionTimestamp != nil:
			w.pods.purge(pod)
		case pod.Status.Phase == corev1.PodPending:
			if defect := w.brokenApps[pod.Labels["app"]]; defect != "" {
				w.brokenPods[pod.UID] = defect
			}
			w.pods.edit(pod, func(pod *corev1.Pod) { w.setState(pod, w.stateFor(pod, node)) })
		}
	}
}

func (w *world) bind(pod *corev1.Pod) {
	if node := w.place(); node != "" {
		w.pods.edit(pod, func(pod *corev1.Pod) { pod.Spec.NodeName, pod.Status.Conditions = node, nil })
	}
}

// place returns a node for a pod, or nothing.
func (w *world) place() string {
	if w.calm {
		return elsewhere
	}
	open := slices.DeleteFunc(slices.Clone(w.nodes.rows), func(node *corev1.Node) bool {
		return !isOpen(node)
	})
	if len(open) == 0 || w.full {
		return ""
	}
	return pick(w, open).Name
}

func isOpen(node *corev1.Node) bool {
	return !isClosed(node) && isReady(node) && !hasTaint(node, v1.RetiringTaint) && !hasPressure(node) && !hasTaint(node, startupTaint) &&
		!hasTaint(node, v1.RegressedTaint) && !isClosedAhead(node)
}

func (w *world) replacePods() {
	if w.pods.get("db-0") == nil {
		pod := testutil.Pod("db-0").Of("StatefulSet", "db")
		pod.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}}
		w.startPod(pod, w.place())
	}
	w.scale("web")
	if w.hasAPI {
		w.scale("api")
	}
}

// scale is a Deployment's ReplicaSet.
func (w *world) scale(app string) {
	live := 0
	for _, pod := range w.pods.rows {
		if ownerKind(pod) == "ReplicaSet" && pod.Labels["app"] == app && pod.DeletionTimestamp == nil {
			if live++; live > replicas {
				w.pods.delete(pod)
			}
		}
	}
	for ; live < replicas; live++ {
		w.startPod(testutil.Pod(app+"-"+strconv.Itoa(w.version)).Of("ReplicaSet", app+"-1").Label("app", app), w.place())
	}
}

func (w *world) startPod(pod testutil.PodBuilder, node string) {
	pod.Status.StartTime = nil
	if pod.On(node).InPhase(corev1.PodPending); node == "" {
		pod.Unschedulable("no room")
	}
	pod.Finalizers = []string{running}
	_ = w.pods.create(pod.Pod) // Callers choose a name that is free.
}

func (w *world) attachVolumes() {
	node := ""
	if pod := w.pods.get("db-0"); pod != nil {
		node = pod.Spec.NodeName
	}
	for _, attachment := range w.attachments.rows {
		if attachment.Name != node {
			w.attachments.delete(attachment)
		}
	}
	if node != "" && w.attachments.get(node) == nil {
		_ = w.attachments.create(&storagev1.VolumeAttachment{
			ObjectMeta: metav1.ObjectMeta{Name: node},
			Spec:       storagev1.VolumeAttachmentSpec{NodeName: node, Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: new("data")}},
		})
	}
}

func (w *world) countBudget(app string, replicas int32) {
	var healthy int32
	for _, pod := range w.pods.rows {
		if pod.Labels["app"] == app && isServing(pod) {
			healthy++
		}
	}
	budget := w.budgets.get(app)
	if budget == nil {
		return
	}
	needed := replicas - budget.Spec.MaxUnavailable.IntVal
	status := policyv1.PodDisruptionBudgetStatus{
		ObservedGeneration: budget.Generation, ExpectedPods: replicas,
		CurrentHealthy: healthy, DesiredHealthy: needed, DisruptionsAllowed: max(0, healthy-needed),
	}
	if budget.Status.CurrentHealthy != healthy || budget.Status.ObservedGeneration != budget.Generation {
		w.budgets.edit(budget, func(budget *policyv1.PodDisruptionBudget) { budget.Status = status })
	}
}

// remove is the Eviction API, and a pod's deletion.
func (w *world) remove(removal evict.Removal) evict.Kind {
	// A budget has the name of its app.
	pod, budget := w.pods.get(removal.Pod.Name), w.budgets.get(removal.Pod.Labels["app"])
	switch {
	case pod == nil:
		return evict.Gone
	case pod.UID != removal.Pod.UID:
		return evict.Throttled
	case removal.Delete || budget == nil || pod.DeletionTimestamp != nil || pod.Status.Phase != corev1.PodRunning:
	case !isServing(pod) && budget.Status.CurrentHealthy >= budget.Status.DesiredHealthy && budget.Status.DesiredHealthy > 0:
		// A pod that is not Ready may go while the budget has the healthy pods that it needs.
	case budget.Status.DisruptionsAllowed == 0 || budget.Status.ObservedGeneration != budget.Generation:
		w.reach("an eviction is refused")
		return evict.HeldByBudget
	default:
		w.budgets.edit(budget, func(budget *policyv1.PodDisruptionBudget) {
			budget.Status.DisruptionsAllowed--
			budget.Status.CurrentHealthy--
		})
	}
	if !removal.Delete && pod.DeletionTimestamp == nil {
		pod = w.pods.edit(pod, func(pod *corev1.Pod) {
			pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "EvictionByEvictionAPI"})
		})
	}
	w.terminate(pod, removal.GracePeriodSeconds)
	return evict.Accepted
}

// terminate starts a pod's grace period, or shortens it. The API server counts a shorter one from the first deletion, and leaves
// 1 s where that has passed.
func (w *world) terminate(pod *corev1.Pod, override *int64) {
	grace := *cmp.Or(override, pod.Spec.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
	length := time.Duration(grace) * time.Second
	end := w.stamp().Add(length)
	if pod.DeletionTimestamp != nil {
		if pod.DeletionGracePeriodSeconds == nil || grace >= *pod.DeletionGracePeriodSeconds {
			return
		}
		w.reach("a terminating pod's grace period is cut")
		if end = terminatingSince(pod).Add(length); end.Before(w.now) {
			end, grace = w.stamp().Time, 1
		}
	}
	w.pods.editSpec(pod, func(pod *corev1.Pod) {
		pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = new(metav1.NewTime(end)), &grace
	})
}

func terminatingSince(pod *corev1.Pod) time.Time {
	return pod.DeletionTimestamp.Add(-time.Duration(*cmp.Or(pod.DeletionGracePeriodSeconds, new(int64))) * time.Second)
}

func ownerKind(pod *corev1.Pod) string {
	if len(pod.OwnerReferences) == 0 {
		return ""
	}
	return pod.OwnerReferences[0].Kind
}

func isReady(node *corev1.Node) bool { return node.Status.Conditions[0].Status == corev1.ConditionTrue }

func isControlPlane(labels map[string]string) bool {
	_, labelled := labels["node-role.kubernetes.io/control-plane"]
	return labelled
}

func conditionOf(node *corev1.Node, kind corev1.NodeConditionType) *corev1.NodeCondition {
	if i := slices.IndexFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == kind }); i >= 0 {
		return &node.Status.Conditions[i]
	}
	return nil
}

func removeCondition(node *corev1.Node, kind corev1.NodeConditionType) {
	node.Status.Conditions = slices.DeleteFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == kind })
}

// theirPlan returns the MaintenancePlanned that someone else has set, or nil.
func theirPlan(node *corev1.Node) *corev1.NodeCondition {
	if planned := conditionOf(node, v1.NodeMaintenancePlanned); planned != nil && planned.Reason == someone {
		return planned
	}
	return nil
}

func hasOurConditions(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions[1:], func(c corev1.NodeCondition) bool { return c.Type != corev1.NodeDiskPressure && c.Reason != someone })
}

func hasTaint(node *corev1.Node, key string) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == key })
}
