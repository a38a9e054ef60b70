package promises

import (
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// A replay steps through a record, and holds the cluster as it was at each change.
type replay struct {
	record   Record
	allowed  Allowed
	facts    facts
	breaches []Breach

	now    time.Time
	nodes  map[string]*corev1.Node
	pods   map[types.UID]*corev1.Pod
	drains map[string]*v1.NodeDrain
	pools  map[string]*v1.DrainPool

	volumes     map[string]*corev1.PersistentVolume
	attachments map[string]*storagev1.VolumeAttachment
	vacated     map[string]sets.Set[string] // the volumes of the pods that left each node while it was drained

	ours        map[string]sets.Set[mark] // what the coordinator put on each node
	uncordoned  map[string]time.Time      // when someone else last uncordoned each node
	latecomers  sets.Set[types.UID]       // pods that landed on a cordoned node
	untrueSince map[string]time.Time      // for each node that is wrongly said to be drained
}

// facts are drawn from the whole record beforehand. nodedrain writes several
// objects for one decision, and promises no order among those writes.
type facts struct {
	byCoordinator     map[string]bool      // by a Node's resourceVersion
	removals          map[string][][]byte  // by namespace/name: the bodies of the coordinator's calls that removed a pod
	exceptions        sets.Set[types.UID]  // pods that a drain listed as staying
	urgent            sets.Set[string]     // requests
	withDeadline      sets.Set[string]     // requests
	deadlines         map[string]time.Time // the earliest that each node had
	lastMoments       map[string]time.Time // by namespace/name
	acceptUnconfirmed bool
	acceptUnrecovered bool
	overridesGrace    bool
}

// A rule looks at one change, once it has been applied. before is nil for a new object.
type rule func(before runtime.Object, change Change)

func newReplay(record Record, allowed Allowed) *replay {
	return &replay{
		record:      record,
		allowed:     allowed,
		facts:       gather(record),
		nodes:       map[string]*corev1.Node{},
		pods:        map[types.UID]*corev1.Pod{},
		drains:      map[string]*v1.NodeDrain{},
		pools:       map[string]*v1.DrainPool{},
		volumes:     map[string]*corev1.PersistentVolume{},
		attachments: map[string]*storagev1.VolumeAttachment{},
		vacated:     map[string]sets.Set[string]{},
		ours:        map[string]sets.Set[mark]{},
		uncordoned:  map[string]time.Time{},
		latecomers:  sets.New[types.UID](),
		untrueSince: map[string]time.Time{},
	}
}

// sentVersion returns the resourceVersion that a write asked to replace, or is empty.
func sentVersion(call sandbox.Call) string {
	var sent metav1.PartialObjectMetadata
	if json.Unmarshal(call.Body, &sent) != nil {
		return ""
	}
	return sent.ResourceVersion
}

// surelyMadeItsVersion is true of a write that asked for one version, and was answered with another.
func surelyMadeItsVersion(call sandbox.Call) bool {
	sent := sentVersion(call)
	return sent != "" && sent != call.ResourceVersion
}

// creditUnanswered is for a coordinator that stops in mid-request. Its patch may be stored with no reply in the log, but it
// names the version that it replaces.
func (f facts) creditUnanswered(record Record) {
	replaced, previous := sets.New[string](), map[string]string{}
	for _, call := range record.Calls {
		if call.User != sandbox.CoordinatorUser || call.Verb != "patch" || call.ResourceVersion != "" {
			continue
		}
		if sent := sentVersion(call); sent != "" {
			replaced.Insert(sent)
		}
	}
	for _, change := range record.Changes {
		if node, is := change.Object.(*corev1.Node); is && !change.Deleted {
			if _, known := f.byCoordinator[node.ResourceVersion]; !known && replaced.Has(previous[node.Name]) {
				f.byCoordinator[node.ResourceVersion] = true
			}
			previous[node.Name] = node.ResourceVersion
		}
	}
}

func gather(record Record) facts {
	f := facts{
		byCoordinator: map[string]bool{},
		removals:      map[string][][]byte{},
		exceptions:    sets.New[types.UID](),
		urgent:        sets.New[string](),
		withDeadline:  sets.New[string](),
		deadlines:     map[string]time.Time{},
		lastMoments:   lastMoments(record),
	}
	for _, call := range record.Calls {
		coordinator := call.User == sandbox.CoordinatorUser
		// A write that changes nothing is answered with the version before it, so the first writer counts.
		// The log may have the two the other way round.
		if _, known := f.byCoordinator[call.ResourceVersion]; call.ResourceVersion != "" && (!known || surelyMadeItsVersion(call)) {
			f.byCoordinator[call.ResourceVersion] = coordinator
		}
		if coordinator && removesPod(call) && call.Succeeded() {
			pod := call.Namespace + "/" + call.Name
			f.removals[pod] = append(f.removals[pod], call.Body)
		}
	}
	f.creditUnanswered(record)
	for _, change := range record.Changes {
		switch object := change.Object.(type) {
		case *v1.DrainRequest:
			if object.Spec.Urgent || object.Spec.CompleteBy != nil {
				f.urgent.Insert(object.Name)
			}
			if object.Spec.CompleteBy != nil {
				f.withDeadline.Insert(object.Name)
			}
			f.acceptUnconfirmed = f.acceptUnconfirmed || object.Spec.AcceptUnconfirmed
			f.acceptUnrecovered = f.acceptUnrecovered || object.Spec.AcceptUnrecovered
			f.overridesGrace = f.overridesGrace || object.Spec.GracePeriodSeconds != nil
		case *v1.DrainPool:
			limit, _ := object.Spec.MaxGracePeriod.Parse() // one that is not set counts as 0
			f.overridesGrace = f.overridesGrace || limit > 0
		case *v1.NodeDrain:
			f.noteDrain(object)
		}
	}
	return f
}

func (f *facts) noteDrain(drain *v1.NodeDrain) {
	if list := drain.Status.Exceptions; list != nil {
		for _, pod := range list.Pods {
			f.exceptions.Insert(pod.UID)
		}
	}
	deadlines := []*metav1.Time{drain.Status.Deadline}
	if wait := drain.Status.Wait; wait != nil {
		deadlines = append(deadlines, wait.Until)
	}
	for _, deadline := range deadlines {
		if first, known := f.deadlines[drain.Spec.NodeName]; deadline != nil && (!known || deadline.Time.Before(first)) {
			f.deadlines[drain.Spec.NodeName] = deadline.Time
		}
	}
}

func (r *replay) run(rules ...rule) {
	for _, change := range r.record.Changes {
		r.now = change.At
		before := r.apply(change)
		for _, rule := range rules {
			rule(before, change)
		}
	}
}

func (r *replay) apply(change Change) (before runtime.Object) {
	switch object := change.Object.(type) {
	case *corev1.Node:
		old := r.nodes[object.Name]
		r.trackMarks(old, object)
		if old != nil && old.Spec.Unschedulable && !object.Spec.Unschedulable && !r.byCoordinator(object) {
			r.uncordoned[object.Name] = r.now
		}
		return store(r.nodes, object.Name, object, change.Deleted)
	case *corev1.Pod:
		if old := r.pods[object.UID]; (old == nil || old.Spec.NodeName == "") && r.cordoned(object.Spec.NodeName) {
			r.latecomers.Insert(object.UID)
		}
		return store(r.pods, object.UID, object, change.Deleted)
	case *v1.NodeDrain:
		return store(r.drains, object.Name, object, change.Deleted)
	case *v1.DrainPool:
		return store(r.pools, object.Name, object, change.Deleted)
	case *corev1.PersistentVolume:
		return store(r.volumes, object.Name, object, change.Deleted)
	case *storagev1.VolumeAttachment:
		return store(r.attachments, object.Name, object, change.Deleted)
	}
	return nil
}

func store[K comparable, V runtime.Object](table map[K]V, key K, object V, deleted bool) (before runtime.Object) {
	if old, ok := table[key]; ok {
		before = old
	}
	if table[key] = object; deleted {
		delete(table, key)
	}
	return before
}

func (r *replay) byCoordinator(node *corev1.Node) bool {
	return r.facts.byCoordinator[node.ResourceVersion]
}

func (r *replay) cordoned(node string) bool {
	return r.nodes[node] != nil && r.nodes[node].Spec.Unschedulable
}

// believedCordoned also holds just after someone else's uncordon, which nodedrain cannot have seen yet.
func (r *replay) believedCordoned(node string) bool {
	at, ok := r.uncordoned[node]
	return r.cordoned(node) || ok && r.now.Sub(at) < reactionTime
}

func (r *replay) drainsOf(node string) (drains []*v1.NodeDrain) {
	for _, drain := range r.drains {
		if drain.Spec.NodeName == node {
			drains = append(drains, drain)
		}
	}
	return drains
}
