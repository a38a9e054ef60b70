package promises

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// trackPool notes the pool in which a drain starts, by its cordon or its beforeDrain. A drain that is queued again has none.
func (r *replay) trackPool(drain *v1.NodeDrain) {
	prepares := drain.Status.Hook(v1.HookBeforeDrain).Is(v1.HookStarting, v1.HookRunning, v1.HookSucceeded)
	hasStarted := drain.Status.StartedAt != nil || drain.Status.Slot != nil && prepares
	if _, known := r.startedIn[drain.Name]; hasStarted && !known {
		r.startedIn[drain.Name] = drain.Status.Pool
	} else if !hasStarted && drain.Status.Slot == nil {
		delete(r.startedIn, drain.Name)
	}
}

// settingsOf returns the specs that a drain's pool had in a window, or else its last.
func (r *replay) settingsOf(drain *v1.NodeDrain, w window) (specs []v1.DrainPoolSpec) {
	name, started := r.startedIn[drain.Name]
	if !started {
		name = drain.Status.Pool
	}
	for _, l := range lives[*v1.DrainPool](w) {
		for _, pool := range l.versions {
			if pool.Name == name {
				specs = append(specs, pool.Spec)
			}
		}
	}
	if all := r.facts.settings[name]; len(specs) == 0 && len(all) > 0 {
		return all[len(all)-1:]
	}
	return specs
}

// checkOwnPool looks at what a started drain does that only a pool's settings can ask for.
func (r *replay) checkOwnPool(before runtime.Object, change Change) {
	switch object := change.Object.(type) {
	case *v1.NodeDrain:
		if revision := object.Status.Revision; revision != "" && !r.mayHave(object, hasRevision(revision)) {
			r.breach(KeepsItsPool, "the drain of %s took another pool's revision, %s", object.Spec.NodeName, revision)
		}
	case *corev1.Node:
		old, _ := before.(*corev1.Node)
		revision, drains := object.Annotations[v1.DesiredRevisionAnnotation], r.drainsOf(object.Name)
		isNew := old != nil && revision != "" && revision != old.Annotations[v1.DesiredRevisionAnnotation] && r.byCoordinator(object)
		if isNew && len(drains) > 0 && !slices.ContainsFunc(drains, func(drain *v1.NodeDrain) bool { return r.mayHave(drain, hasRevision(revision)) }) {
			r.breach(KeepsItsPool, "the drain of %s took another pool's revision, %s", object.Name, revision)
		}
	case *corev1.Pod:
		point, cronJob := v1.HookPoint(object.Labels[v1.HookLabel]), object.Labels[v1.CronJobLabel]
		if drain := r.drains[object.Annotations[v1.DrainAnnotation]]; before == nil && drain != nil && cronJob != "" &&
			!r.mayHave(drain, func(spec v1.DrainPoolSpec) bool { return spec.Hooks.At(point) == cronJob }) {
			r.breach(KeepsItsPool, "the drain of %s ran another pool's %s, %s", drain.Spec.NodeName, point, cronJob)
		}
		if pod := leaving(before, change); pod != nil && r.facts.removed(pod) && !r.facts.evicted(pod) {
			r.checkForce(pod)
		}
	}
}

func hasRevision(revision string) func(v1.DrainPoolSpec) bool {
	return func(spec v1.DrainPoolSpec) bool {
		return spec.Revision == revision || spec.RepeatEvery != "" && spec.Revision == v1.WithoutRound(revision)
	}
}

// mayHave reports whether a drain has yet to start, or its own pool has had a setting at some time.
func (r *replay) mayHave(drain *v1.NodeDrain, has func(v1.DrainPoolSpec) bool) bool {
	pool, started := r.startedIn[drain.Name]
	return !started || slices.ContainsFunc(r.facts.settings[pool], has)
}

// checkForce looks at a deletion on a node that has left its drains' pools. Something of their own has to explain it.
func (r *replay) checkForce(pod *corev1.Pod) {
	node, drains := r.nodes[pod.Spec.NodeName], r.drainsOf(pod.Spec.NodeName)
	if node == nil || r.poolOf(node) == nil {
		return
	}
	hasLeft := func(drain *v1.NodeDrain) bool {
		pool, started := r.startedIn[drain.Name]
		return started && pool != r.poolOf(node).Name
	}
	mayDelete := func(drain *v1.NodeDrain) bool {
		pool, started := r.startedIn[drain.Name]
		// A pool that is gone never forces, since nobody can tell it to stop.
		forces := func(own *v1.DrainPool) bool { return own.Name == pool && own.Spec.OnTimeout == v1.OnTimeoutForce }
		return started && (isRepair(drain) || r.facts.deleting.Has(drain.Spec.Request) || r.mayHave(drain, hasActionDelete) || ever(r.lately(), forces))
	}
	if slices.ContainsFunc(drains, hasLeft) && !slices.ContainsFunc(drains, mayDelete) {
		r.breach(KeepsItsPool, "%s was deleted, which neither its drain's request nor its own pool asked for", nameOf(pod))
	}
}

func hasActionDelete(spec v1.DrainPoolSpec) bool {
	return hasDelete(spec.Actions) || slices.ContainsFunc(spec.Rules, func(rule v1.Rule) bool { return rule.Action == v1.ActionDelete })
}

func hasDelete[K comparable](actions map[K]v1.Action) bool {
	return slices.Contains(slices.Collect(maps.Values(actions)), v1.ActionDelete)
}
