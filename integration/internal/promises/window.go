package promises

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// A window is the stretch of a record that nodedrain's watches may not have delivered when it acted. It may have
// decided on any version in it. So an excuse counts if it held at some point in the window, and a reason to hold
// back only if it held throughout.
type window struct {
	// changes end just before the one that is being judged.
	changes []Change
	// start is the index of the first change that nodedrain may have missed.
	start int
}

// lately returns the window of the last reactionTime.
func (r *replay) lately() window {
	changes := r.record.Changes[:r.position]
	start := slices.IndexFunc(changes, func(change Change) bool { return r.now.Sub(change.At) < reactionTime })
	if start < 0 {
		start = len(changes)
	}
	return window{changes, start}
}

// notBefore shortens a window to begin at a change from which nodedrain needed several round trips to get to its
// action. Most scenarios are over within reactionTime, and would otherwise not be checked at all.
func (w window) notBefore(position int) window {
	w.start = max(w.start, position)
	return w
}

// sinceAsked is lately, but no further back than the creation of a node's oldest drain.
func (r *replay) sinceAsked(node string) window {
	oldest := r.position
	for _, drain := range r.drainsOf(node) {
		oldest = min(oldest, r.asked[drain.Name])
	}
	return r.lately().notBefore(oldest)
}

// A life is one object's versions in a window, beginning with the one that it had at the start.
type life[T metav1.Object] struct {
	versions []T
	// createdInside and deleted say that it was not there for the whole window.
	createdInside, deleted bool
}

func (l life[T]) last() T { return l.versions[len(l.versions)-1] }

func (l life[T]) ever(holds func(T) bool) bool { return slices.ContainsFunc(l.versions, holds) }

func (l life[T]) always(holds func(T) bool) bool {
	return len(l.versions) > 0 && !l.createdInside && !l.deleted && !l.ever(func(version T) bool { return !holds(version) })
}

// lives returns the objects of one type that existed at some point in a window.
func lives[T metav1.Object](w window) (found []life[T]) {
	type identity struct {
		name string
		uid  types.UID
	}
	places := map[identity]int{}
	for position, change := range w.changes {
		object, is := change.Object.(T)
		if !is {
			continue
		}
		id := identity{object.GetName(), object.GetUID()}
		if _, known := places[id]; !known {
			places[id] = len(found)
			found = append(found, life[T]{createdInside: position >= w.start})
		}
		l := &found[places[id]]
		if position < w.start {
			l.versions = nil
		}
		if l.deleted = change.Deleted; position >= w.start || !change.Deleted {
			l.versions = append(l.versions, object)
		}
	}
	return slices.DeleteFunc(found, func(l life[T]) bool { return len(l.versions) == 0 })
}

// lifeOf returns one object's life, which has no versions if the window does not know it.
func lifeOf[T metav1.Object](w window, object T) life[T] {
	for _, l := range lives[T](w) {
		if l.last().GetName() == object.GetName() && l.last().GetUID() == object.GetUID() {
			return l
		}
	}
	return life[T]{}
}

// ever reports whether something held of some version of some object.
func ever[T metav1.Object](w window, holds func(T) bool) bool {
	return slices.ContainsFunc(lives[T](w), func(l life[T]) bool { return l.ever(holds) })
}

// always reports whether there is one object of which something held throughout.
func always[T metav1.Object](w window, holds func(T) bool) bool {
	return slices.ContainsFunc(lives[T](w), func(l life[T]) bool { return l.always(holds) })
}

func (w window) hasBudget(pod *corev1.Pod) bool {
	return ever(w, func(budget *policyv1.PodDisruptionBudget) bool {
		return budget.Namespace == pod.Namespace && selects(budget.Spec.Selector, pod.Labels)
	})
}

func selects(selector *metav1.LabelSelector, set map[string]string) bool {
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && compiled.Matches(labels.Set(set))
}
