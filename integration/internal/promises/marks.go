package promises

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// A mark is something that someone put on a Node, such as "the cordon" or "the label pool".
type mark string

// answers are for the coordinator alone to give, so it may put a forged one right.
var answers = sets.New[mark](
	"the annotation "+v1.StateAnnotation, "the annotation "+v1.MessageAnnotation, "the annotation "+v1.DrainAnnotation,
	"the annotation nodedrain.dev/marks",
)

// lasting are the record of a node's updates, which outlives their requests.
var lasting = sets.New[mark](
	"the annotation "+v1.RevisionAnnotation, "the annotation "+v1.UpdatedAtAnnotation, "the annotation "+v1.RebootedAtAnnotation,
)

func marksOn(node *corev1.Node) sets.Set[mark] {
	marks := sets.New[mark]()
	if node == nil {
		return marks
	}
	if node.Spec.Unschedulable {
		marks.Insert("the cordon")
	}
	for key := range node.Labels {
		marks.Insert(mark("the label " + key))
	}
	for key := range node.Annotations {
		marks.Insert(mark("the annotation " + key))
	}
	for _, taint := range node.Spec.Taints {
		marks.Insert(mark(fmt.Sprintf("the taint %s:%s", taint.Key, taint.Effect)))
	}
	for _, condition := range node.Status.Conditions {
		marks.Insert(mark("the condition " + condition.Type))
	}
	return marks
}

// trackMarks keeps note of which marks are the coordinator's. A removed mark
// stays noted until someone sets it again, so that checkUndo can ask whose it was.
func (r *replay) trackMarks(old, node *corev1.Node) {
	if old == nil {
		r.ours[node.Name] = sets.New[mark]()
	}
	added := marksOn(node).Difference(marksOn(old)).UnsortedList()
	for _, was := range rewritten(old, node) {
		// A condition belongs to whoever gave it its message.
		if now := conditionOf(node, was.Type); isSigned(was) != isSigned(now) {
			added = append(added, mark("the condition "+was.Type))
		}
	}
	if r.byCoordinator(node) {
		r.ours[node.Name].Insert(added...)
	} else {
		r.ours[node.Name].Delete(added...)
	}
}

// isSigned is true of a condition with the message that nodedrain gives all of its own.
func isSigned(condition corev1.NodeCondition) bool {
	return strings.HasPrefix(condition.Message, "See NodeDrain ")
}

// rewritten returns the earlier versions of the conditions that a change keeps, but with other content.
func rewritten(old, node *corev1.Node) (conditions []corev1.NodeCondition) {
	if old == nil {
		return nil
	}
	for _, was := range old.Status.Conditions {
		if now := conditionOf(node, was.Type); now.Type != "" && (now.Status != was.Status || now.Reason != was.Reason || now.Message != was.Message) {
			conditions = append(conditions, was)
		}
	}
	return conditions
}

func conditionOf(node *corev1.Node, kind corev1.NodeConditionType) corev1.NodeCondition {
	for _, condition := range node.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.NodeCondition{}
}

func (r *replay) checkUndo(before runtime.Object, change Change) {
	node, ok := change.Object.(*corev1.Node)
	old, _ := before.(*corev1.Node)
	if !ok || !r.byCoordinator(node) {
		return
	}
	for _, was := range rewritten(old, node) {
		if isMaintenance := was.Type == v1.NodeMaintenancePlanned || was.Type == v1.NodeMaintenanceInProgress; isMaintenance && !isSigned(was) {
			r.breach(UndoOnlyOurs, "the condition %s on %s was someone else's, and was overwritten", was.Type, node.Name)
		}
	}
	for _, removed := range sets.List(marksOn(old).Difference(marksOn(node)).Difference(r.ours[node.Name])) {
		if removed == "the annotation "+v1.RevisionAnnotation && r.hadDoubtfulUpdate(node.Name) {
			continue // it may no longer be true
		}
		if answers.Has(removed) {
			continue
		}
		r.breach(UndoOnlyOurs, "%s on %s was someone else's, and was removed", removed, node.Name)
	}
}

// Leftovers returns what nodedrain still has in the cluster at the end of a
// record. Once every request is gone and every node is back, that must be nothing, but for the lasting marks.
func Leftovers(record Record) []Breach {
	r := newReplay(record, Allowed{})
	requests := map[string]*v1.DrainRequest{}
	r.run(func(_ runtime.Object, change Change) {
		if request, ok := change.Object.(*v1.DrainRequest); ok {
			store(requests, request.Name, request, change.Deleted)
		}
	})

	for name, node := range r.nodes {
		for _, left := range sets.List(marksOn(node).Intersection(r.ours[name]).Difference(lasting)) {
			r.breach(NothingLeftBehind, "%s is still on %s", left, name)
		}
	}
	for _, pod := range r.pods {
		if IsPlaceholder(pod.Name) {
			r.breach(NothingLeftBehind, "placeholder %s remains", nameOf(pod))
		}
		if IsSurged(*pod) {
			r.breach(NothingLeftBehind, "%s is still surged", nameOf(pod))
		}
	}
	for name, request := range requests {
		r.breach(NothingLeftBehind, "request %s remains, with finalizers %v", name, request.Finalizers)
	}
	for name, drain := range r.drains {
		r.breach(NothingLeftBehind, "drain %s remains, with finalizers %v", name, drain.Finalizers)
	}
	return r.breaches
}

// IsSurged reports whether a pod that is not on its way out bears any trace of a surge.
func IsSurged(pod corev1.Pod) bool {
	owner := metav1.GetControllerOf(&pod)
	// Flink makes pods of its own with a Deployment as their controller. No ReplicaSet makes any like them.
	skipsItsSet := owner != nil && owner.Kind == "Deployment" && pod.Spec.RestartPolicy != corev1.RestartPolicyNever
	return pod.DeletionTimestamp == nil && (pod.Annotations["nodedrain.dev/surge"] != "" || skipsItsSet)
}
