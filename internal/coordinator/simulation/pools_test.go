package simulation

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// poolLabel is what every pool but default selects nodes by.
const poolLabel = "pool"

var (
	poolNames = []string{v1.DefaultPool, "blue", "green"}
	// otherNames has what each pool is renamed to. Of two pools that select a node the first by name takes it, so azure
	// takes over as soon as it is created, and jade only once green is deleted.
	otherNames = map[string]string{"blue": "azure", "azure": "blue", "green": "jade", "jade": "green"}
	// layouts are the values of poolLabel that a history's nodes are drawn from. Four nodes that were always spread over
	// three pools would seldom compete for a slot.
	layouts = [][]string{{"blue", "none", "none"}, {"blue", "blue", "green", "none"}, {"green", "green", "green", "green", "blue", "none"}}
)

func (w *world) addPool(name string) {
	pool := testutil.Pool(name).DrainPool
	w.configurePool(&pool.Spec)
	pool.Spec.Revision = pick(w, w.firstRevisions)
	w.createPool(pool)
}

func (w *world) createPool(pool *v1.DrainPool) {
	if w.pools.create(pool) == nil {
		w.tell("  pool %s %v", pool.Name, asJSON{pool.Spec})
	}
}

// rename does the first half of a rename, which is the create or the delete, or else the half that is left.
func (w *world) rename() {
	if rest := w.restOfRename; rest != nil {
		w.restOfRename = nil
		rest()
		return
	}
	on(poolsToRename, func(w *world, old *v1.DrainPool) {
		create := func() {
			pool := testutil.Pool(otherNames[old.Name]).DrainPool
			pool.Spec = *old.Spec.DeepCopy()
			w.createPool(pool)
		}
		remove := func() {
			if pool := w.pools.get(old.Name); pool != nil {
				w.tell("  pool %s is deleted", pool.Name)
				w.pools.delete(pool)
			}
		}
		first, second, order := create, remove, "created first"
		if w.chance(50) {
			first, second, order = remove, create, "deleted first"
		}
		first()
		w.restOfRename = func() {
			second()
			if slices.ContainsFunc(w.drains.rows, func(drain *v1.NodeDrain) bool { return drain.Status.Pool == old.Name && drain.Status.Slot != nil }) {
				w.reach("a pool is renamed in mid-drain, " + order)
			}
		}
	})(w)
}

// poolsToRename prefers the pools in which a drain is under way.
func poolsToRename(w *world) []*v1.DrainPool {
	pools := slices.DeleteFunc(slices.Clone(w.pools.rows), func(pool *v1.DrainPool) bool { return pool.Name == v1.DefaultPool })
	return preferably(pools, func(pool *v1.DrainPool) bool {
		return slices.ContainsFunc(w.drains.rows, func(drain *v1.NodeDrain) bool { return drain.Status.Pool == pool.Name && drain.Status.Slot != nil })
	})
}

// poolFor returns the pool of a node with these labels. It relies on each pool selecting one value of poolLabel.
func poolFor(snapshot cluster.Snapshot, labels map[string]string) *cluster.Pool {
	pools := snapshot.Pools()
	for _, pool := range pools {
		if selector := pool.Spec.NodeSelector; selector != nil && string(selector.MatchLabels[poolLabel]) == labels[poolLabel] {
			return pool
		}
	}
	return pools.NamedOrDefault(v1.DefaultPool)
}

// settings has a drain's pool as it was seen when the drain was written at a version. That is nil if the drain had not started.
type settings struct {
	version int
	pool    *cluster.Pool
}

func hasStarted(drain *v1.NodeDrain) bool {
	return drain.Status.StartedAt != nil || drain.Status.Slot != nil
}

// noteSettings remembers what a started drain's pool was last known to be like.
func (p *reconcile) noteSettings(drain *v1.NodeDrain, l *life) {
	if !hasStarted(drain) {
		l.settings = append(l.settings, settings{version: versionOf(drain)})
	} else if _, orphaned := p.settingsOf(drain); !orphaned {
		l.settings = append(l.settings, settings{versionOf(drain), p.snapshot.Pools().Named(drain.Status.Pool)})
	}
}

// settingsOf returns the settings that a drain has to follow. orphaned means that it has outlived their pool. A new pool of the
// same name takes the old one's place, but for default, which comes back by itself with no settings.
func (p *reconcile) settingsOf(drain *v1.NodeDrain) (spec v1.DrainPoolSpec, orphaned bool) {
	var last *cluster.Pool
	for _, each := range p.lifeOf(drain.Name, drain.Spec.NodeName).settings {
		if each.version <= versionOf(drain) {
			last = each.pool
		}
	}
	pools, isDefault := p.snapshot.Pools(), drain.Status.Pool == v1.DefaultPool
	switch present := pools.Named(drain.Status.Pool); {
	case !hasStarted(drain):
	case last != nil && (present == nil || isDefault && present.UID != last.UID):
		return last.Spec, true
	case present == nil && !isDefault:
		// Its pool went between its cordon and its first record. The pool default's settings are still not its own.
		return v1.DrainPoolSpec{}, true
	}
	return pools.NamedOrDefault(drain.Status.Pool).Spec, false
}

// judgeSettings holds a started drain to its own pool's revision and afterReturn.
func (p *reconcile) judgeSettings(before, after *v1.NodeDrain) {
	was, is := before.Status, after.Status
	if !hasStarted(before) || !hasStarted(after) || was.StartedAt == nil && is.Phase.Finished() {
		return
	}
	own, orphaned := p.settingsOf(before)
	if orphaned {
		p.reach("a drain outlives its pool")
	}
	// A failure names the revision whose update has failed.
	if is.Revision != was.Revision && is.Revision != own.Revision && is.Reason != v1.ReasonUpdateFailed {
		p.breach("15: a drain takes another pool's revision", after.Name)
	}
	node := p.snapshot.Node(after.Spec.NodeName)
	skips := is.Hook(v1.HookAfterReturn).Is(v1.HookSkipped) && !was.Hook(v1.HookAfterReturn).Is(v1.HookSkipped)
	// A node that is about to be lost runs no hook, and another drain of the node runs this one later.
	if skips && own.Hooks.AfterReturn != "" && p.lostAt(after).IsZero() && len(p.snapshot.DrainsOn(after.Spec.NodeName)) == 1 && (node == nil || !node.Cordoned) {
		p.breach("15: a drain skips its pool's afterReturn", after.Name)
	}
}

// judgeJobsPool goes by the drain as the reconcile knew it, so it needs no excuse for a create that was on its way.
func (p *reconcile) judgeJobsPool(job *batchv1.Job) {
	for _, drain := range p.drainsAsKnown() {
		if drain.Name != job.Annotations[v1.DrainAnnotation] || drain.Status.StartedAt == nil {
			continue
		}
		own, orphaned := p.settingsOf(drain)
		if job.Labels[v1.CronJobLabel] != own.Hooks.At(pointOf(job)) {
			p.breach("15: a drain runs another pool's hook", job.Name)
		} else if orphaned {
			p.reach("a deleted pool's hook starts")
		}
	}
}
