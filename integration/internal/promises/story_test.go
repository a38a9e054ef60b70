package promises

import (
	"fmt"
	"time"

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

	nodes  map[string]*corev1.Node
	drains map[string]*v1.NodeDrain
	web    *corev1.Pod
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
	s.store(fixture.Pool(v1.DefaultPool, v1.DrainPoolSpec{
		MaxUnavailable: new(intstr.FromInt32(maxUnavailable)),
		FailureDomain:  v1.FailureDomain{Label: corev1.LabelTopologyZone, Policy: policy},
	}))
}

func (s *story) pod(name string) *corev1.Pod {
	pod := fixture.Pod(name)
	pod.UID, pod.Spec.NodeName = types.UID(name), "a1"
	s.store(pod)
	return pod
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
		status.Phase = v1.PhaseDraining
		status.Slot, status.Deadline = &v1.Slot{}, &metav1.Time{Time: s.End.Add(time.Hour)}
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
