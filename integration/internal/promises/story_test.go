package promises

import (
	"cmp"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	us   = sandbox.CoordinatorUser
	them = "admin"
)

// A story makes up a record, one step at a time. It starts with nodes a1, a2
// and b1 in zones a and b, a default pool, and a pod named web on a1.
type story struct {
	Record

	nodes       map[string]*corev1.Node
	drains      map[string]*v1.NodeDrain
	defaultPool *v1.DrainPool
	web         *corev1.Pod
}

func newStory() *story {
	s := &story{nodes: map[string]*corev1.Node{}, drains: map[string]*v1.NodeDrain{}}
	s.End = time.Unix(0, 0)
	for _, node := range fixture.Zoned("a1", "a2", "b1") {
		s.nodes[node.Name] = node
		s.store(ready(node))
	}
	s.pool(1, v1.OneDomain)
	s.web = s.pod("web")
	return s
}

func (s *story) store(object sandbox.Object) {
	object.SetResourceVersion(fmt.Sprint(len(s.Changes) + 1))
	s.Changes = append(s.Changes, Change{At: s.End, Object: object.DeepCopyObject()})
}

func (s *story) remove(object sandbox.Object) {
	s.store(object)
	s.Changes[len(s.Changes)-1].Deleted = true
}

func (s *story) pass(d time.Duration) { s.End = s.End.Add(d) }

func (s *story) pool(maxUnavailable int32, policy v1.DomainPolicy) {
	s.defaultPool = fixture.Pool(v1.DefaultPool, v1.DrainPoolSpec{
		MaxUnavailable: new(intstr.FromInt32(maxUnavailable)),
		KeepOneReady:   "2m",
		FailureDomain:  v1.FailureDomain{Label: corev1.LabelTopologyZone, Policy: policy},
	})
	s.store(s.defaultPool)
}

func (s *story) editPool(edit func(*v1.DrainPool)) {
	edit(s.defaultPool)
	s.store(s.defaultPool)
}

func (s *story) pod(name string) *corev1.Pod { return s.podOn("a1", name) }

// podOn adds a pod that is not Ready.
func (s *story) podOn(node, name string, options ...fixture.PodOption) *corev1.Pod {
	pod := fixture.Pod(name, options...)
	pod.UID, pod.Spec.NodeName = types.UID(name), node
	s.store(pod)
	return pod
}

func (s *story) setReady(is corev1.ConditionStatus, pods ...*corev1.Pod) {
	for _, pod := range pods {
		pod.Status.Phase, pod.Status.Conditions = corev1.PodRunning, []corev1.PodCondition{{Type: corev1.PodReady, Status: is}}
		s.store(pod)
	}
}

// take has the coordinator remove a pod, through "pods" or "pods/eviction".
func (s *story) take(pod *corev1.Pod, verb, resource string) {
	s.Calls = append(s.Calls, sandbox.Call{At: s.End, User: us, Verb: verb, Resource: resource, Namespace: pod.Namespace, Name: pod.Name, Code: 200})
	s.remove(pod)
}

func (s *story) evictPod(pod *corev1.Pod) { s.take(pod, "create", "pods/eviction") }

func (s *story) deletePod(pod *corev1.Pod) { s.take(pod, "delete", "pods") }

// hook starts a hook's pod for the drain of a1, and returns its Job.
func (s *story) hook(point v1.HookPoint, cronJob string) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: cronJob, UID: "job"}}
	s.store(job)
	s.store(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace: v1.HookNamespace, Name: cronJob, UID: types.UID(cronJob),
		Labels:          map[string]string{v1.HookLabel: string(point), v1.CronJobLabel: cronJob},
		Annotations:     map[string]string{v1.NodeAnnotation: "a1", v1.DrainAnnotation: "a1"},
		OwnerReferences: []metav1.OwnerReference{{Kind: "Job", UID: job.UID, Controller: new(true)}},
	}})
	return job
}

func (s *story) editNode(user, name string, edit func(*corev1.Node)) {
	node := s.nodes[name]
	edit(node)
	s.store(node)
	s.Calls = append(s.Calls, sandbox.Call{User: user, Verb: "patch", Resource: "nodes", Code: 200, ResourceVersion: node.ResourceVersion})
}

func (s *story) cordon(user, node string, on bool) {
	s.editNode(user, node, func(node *corev1.Node) { node.Spec.Unschedulable = on })
}

func (s *story) editDrain(node string, edit func(*v1.NodeDrainStatus)) {
	if s.drains[node] == nil {
		s.drains[node] = &v1.NodeDrain{ObjectMeta: metav1.ObjectMeta{Name: node}, Spec: v1.NodeDrainSpec{NodeName: node, Request: node}}
	}
	edit(&s.drains[node].Status)
	s.store(s.drains[node])
}

func (s *story) start(node string) {
	s.editDrain(node, func(status *v1.NodeDrainStatus) {
		status.Phase, status.Pool, status.StartedAt = v1.PhaseDraining, cmp.Or(status.Pool, v1.DefaultPool), s.time()
		status.Slot, status.Deadline = &v1.Slot{Pool: status.Pool}, &metav1.Time{Time: s.End.Add(time.Hour)}
	})
	s.cordon(us, node, true)
}

func (s *story) condition(kind string, is metav1.ConditionStatus) {
	s.editDrain("a1", func(status *v1.NodeDrainStatus) {
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{Type: kind, Status: is})
	})
}

func (s *story) call(verb, resource, body string) {
	s.Calls = append(s.Calls, sandbox.Call{
		User: us, Verb: verb, Resource: resource, Namespace: s.web.Namespace, Name: s.web.Name, Code: 200, Body: []byte(body),
	})
}

func (s *story) evict() {
	s.call("create", "pods/eviction", "{}")
	s.remove(s.web)
}

// drain takes a1 as far as Drained, by the book.
func (s *story) drain() {
	s.start("a1")
	s.evict()
	s.condition(v1.ConditionDrained, metav1.ConditionTrue)
}

// deleteDrained deletes a1 once it is drained for maintenance.
func (s *story) deleteDrained() {
	s.editDrain("a1", func(status *v1.NodeDrainStatus) { status.Pool = v1.DefaultPool })
	s.drains["a1"].Spec.Mode = v1.ModeMaintain
	s.start("a1")
	s.evict()
	s.editDrain("a1", func(status *v1.NodeDrainStatus) {
		status.Phase, status.DrainedAt = v1.PhaseReturning, &metav1.Time{Time: s.End}
	})
	s.remove(s.nodes["a1"])
}

func (s *story) freeSlot() {
	s.editDrain("a1", func(status *v1.NodeDrainStatus) { status.Phase, status.Slot = v1.PhaseCompleted, nil })
}

func ready(node *corev1.Node) *corev1.Node {
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	return node
}

func (s *story) warn(reason string) {
	s.store(&corev1.Event{Type: corev1.EventTypeWarning, Reason: reason, InvolvedObject: corev1.ObjectReference{Kind: "Node", Name: "a1"}})
}

// waitForJobs leaves a1 Draining without a slot.
func (s *story) waitForJobs(mode v1.Mode) {
	s.start("a1")
	s.drains["a1"].Spec.Mode = mode
	s.editDrain("a1", func(status *v1.NodeDrainStatus) { status.Slot = nil })
}

// attach gives pods one volume, which is attached to a1.
func (s *story) attach(pods ...*corev1.Pod) *storagev1.VolumeAttachment {
	for _, pod := range pods {
		pod.Spec.Volumes = fixture.Pod(pod.Name, fixture.Mounts("data")).Spec.Volumes
		s.store(pod)
	}
	s.store(fixture.Volume("data", corev1.ReadWriteOnce))
	attachment := &storagev1.VolumeAttachment{Spec: storagev1.VolumeAttachmentSpec{
		NodeName: "a1", Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: new("data")},
	}}
	s.store(attachment)
	return attachment
}

func (s *story) time() *metav1.Time { return &metav1.Time{Time: s.End} }

func (s *story) join(name string, options ...fixture.NodeOption) {
	s.nodes[name] = ready(fixture.Node(name, options...))
	s.store(s.nodes[name])
}

func (s *story) kill(name string) {
	s.editNode(them, name, func(node *corev1.Node) { node.Status.Conditions = nil })
}
