package promises

import (
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// facts are drawn from the whole record beforehand. nodedrain writes several
// objects for one decision, and promises no order among those writes.
type facts struct {
	byCoordinator     map[string]bool                  // by a Node's resourceVersion
	removals          map[string][]sandbox.Call        // by namespace/name: the coordinator's calls that removed a pod
	exceptions        map[types.UID]sets.Set[string]   // by pod: the requests whose drains listed it as staying
	settings          map[string][]v1.DrainPoolSpec    // every spec of each pool
	requests          map[string][]v1.DrainRequestSpec // and of each request
	repairs           sets.Set[string]                 // drains that were repairs at some time
	partial           sets.Set[string]                 // requests with a podSelector or a podResource
	deleting          sets.Set[string]                 // requests that may delete pods
	urgent, together  sets.Set[string]                 // requests
	withDeadline      sets.Set[string]                 // requests
	rushes            map[string]time.Time             // the earliest at which each request's completeBy may pass the limits
	deadlines         map[string]time.Time             // the earliest that each node had
	lastMoments       map[string]time.Time             // by namespace/name
	acceptUnconfirmed bool
	acceptUnrecovered bool
	overridesGrace    bool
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
		removals:      map[string][]sandbox.Call{},
		exceptions:    map[types.UID]sets.Set[string]{},
		settings:      map[string][]v1.DrainPoolSpec{},
		requests:      map[string][]v1.DrainRequestSpec{},
		repairs:       sets.New[string](),
		partial:       sets.New[string](),
		deleting:      sets.New[string](),
		urgent:        sets.New[string](),
		together:      sets.New[string](),
		withDeadline:  sets.New[string](),
		rushes:        map[string]time.Time{},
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
			f.removals[pod] = append(f.removals[pod], call)
		}
	}
	f.creditUnanswered(record)
	f.noteReportedExceptions(record)
	for _, change := range record.Changes {
		switch object := change.Object.(type) {
		case *v1.DrainRequest:
			f.noteRequest(object)
		case *v1.DrainPool:
			f.settings[object.Name] = append(f.settings[object.Name], object.Spec)
			if spec, isRolledBack := rolledBackSpec(object); isRolledBack {
				f.settings[object.Name] = append(f.settings[object.Name], spec)
			}
			limit, _ := object.Spec.MaxGracePeriod.Parse() // one that is not set counts as 0
			f.overridesGrace = f.overridesGrace || limit > 0
		case *v1.NodeDrain:
			f.noteDrain(object)
			f.acceptUnconfirmed = f.acceptUnconfirmed || object.Spec.AcceptUnconfirmed
			f.acceptUnrecovered = f.acceptUnrecovered || object.Spec.AcceptUnrecovered
		}
	}
	return f
}

func (f *facts) noteRequest(request *v1.DrainRequest) {
	f.requests[request.Name] = append(f.requests[request.Name], request.Spec)
	if request.Spec.Urgent {
		f.urgent.Insert(request.Name)
	}
	if request.Spec.Together {
		f.together.Insert(request.Name)
	}
	if lost := request.Spec.CompleteBy; lost != nil {
		lower(f.rushes, request.Name, lost.Add(-max(lost.Sub(request.CreationTimestamp.Time)/2, leastReserve)))
		f.withDeadline.Insert(request.Name)
	}
	f.acceptUnconfirmed = f.acceptUnconfirmed || request.Spec.AcceptUnconfirmed
	f.acceptUnrecovered = f.acceptUnrecovered || request.Spec.AcceptUnrecovered
	f.overridesGrace = f.overridesGrace || request.Spec.GracePeriodSeconds != nil
	if request.Spec.PodSelector != nil || request.Spec.PodResource != "" {
		f.partial.Insert(request.Name)
	}
	if spec := request.Spec; spec.CompleteBy != nil || spec.DisableEviction || hasDelete(spec.Actions) || hasDelete(spec.PodActions) {
		f.deleting.Insert(request.Name)
	}
}

func (f facts) isException(pod *corev1.Pod) bool { return f.exceptions[pod.UID].Len() > 0 }

func (f facts) noteExceptions(drain *v1.NodeDrain, list *v1.PodList) {
	if list == nil {
		return
	}
	for _, pod := range list.Pods {
		f.exceptions[pod.UID] = sets.New(drain.Spec.Request).Union(f.exceptions[pod.UID])
	}
}

// noteReportedExceptions is for a drain whose status never said Drained. The Node says so first, and if the write of the
// status then meets a conflict, a quick updater has released the node before the next. Only the report lists its exceptions.
func (f facts) noteReportedExceptions(record Record) {
	for _, l := range lives[*v1.NodeDrain](window{changes: record.Changes}) {
		if l.ever(func(drain *v1.NodeDrain) bool { return drain.Status.Phase == v1.PhaseDrained }) {
			continue
		}
		for _, drain := range l.versions {
			if report := drain.Status.Report; report != nil {
				f.noteExceptions(drain, report.Exceptions)
			}
		}
	}
}

func (f *facts) noteDrain(drain *v1.NodeDrain) {
	f.noteExceptions(drain, drain.Status.Exceptions)
	if isRepair(drain) {
		f.repairs.Insert(drain.Name)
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
