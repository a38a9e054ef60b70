package simulation

import (
	"maps"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// faults is what goes wrong. Besides these, any reconcile may stop before any call, and any write lose its reply.
var faults = []action{
	{"a leader dies", 2, func(w *world) {
		l := pick(w, w.leaders)
		if len(l.stopped) > 0 {
			w.reach("a leader dies in the middle of a reconcile")
		}
		w.tell("  it is %d", l.id)
		if l.die(); len(w.leaders) == 0 {
			w.elect()
		} else {
			w.leaders[0].frozen = false
		}
	}},
	{"a second leader is elected", 2, func(w *world) {
		if len(w.leaders) == 1 {
			w.elect()
		}
	}},
	{"a leader freezes while another leads, or wakes", 3, func(w *world) {
		l := w.leaders[0]
		if l.frozen = !l.frozen; len(w.leaders) == 1 {
			w.elect()
		}
		w.tell("  leader %d: frozen is %v", l.id, l.frozen)
	}},
	{"a watch lags, or catches up", 4, func(w *world) {
		l, kind := pick(w, w.leaders), w.dice.IntN(len(w.watched))
		l.watches[kind].lagging = !l.watches[kind].lagging
		w.tell("  leader %d, %s: lagging is %v", l.id, w.watched[kind].kind, l.watches[kind].lagging)
	}},
	{"lagging watches move a little", 2, func(w *world) {
		l := pick(w, w.leaders)
		for kind, watch := range l.watches {
			l.deliver(kind, watch.seen+w.dice.IntN(len(w.watched[kind].log)-watch.seen+1))
		}
	}},
	{"a leader's clock jumps", 1, func(w *world) {
		l := pick(w, w.leaders)
		skew := pick(w, []time.Duration{-time.Hour, -5 * time.Second, 0, 5 * time.Second, time.Hour})
		l.setSkew(skew)
		w.skewed = true
		w.tell("  leader %d is off by %s", l.id, skew)
	}},
	{"more than a week passes", 1, func(w *world) { w.wait(8 * 24 * time.Hour) }},

	{"an agent's watches stop, or catch up", 2, onAgent(func(a *nodeAgent) { a.stale = !a.stale })},
	{"an agent hangs, or wakes", 1, onAgent(func(a *nodeAgent) { a.hung = !a.hung })},
	{"an agent restarts", 1, onAgent(func(a *nodeAgent) { a.startAgent(a.node) })},

	{"a node dies or returns", 2, onNode(func(w *world, node *corev1.Node) {
		status := corev1.ConditionTrue
		if isReady(node) {
			status = pick(w, []corev1.ConditionStatus{corev1.ConditionFalse, corev1.ConditionUnknown})
		}
		node.Status.Conditions[0].Status = status
	})},
	{"db's node dies", 1, func(w *world) {
		if db := w.pods.get("db-0"); db != nil && w.nodes.get(db.Spec.NodeName) != nil {
			w.tell("  it is %s", db.Spec.NodeName)
			w.nodes.edit(w.nodes.get(db.Spec.NodeName), func(node *corev1.Node) { node.Status.Conditions[0].Status = corev1.ConditionUnknown })
		}
	}},
	{"the nodes fill up, or have room again", 1, func(w *world) { w.full = !w.full }},
	{"a node is deleted", 1, on(nodes, (*world).deleteNode)},
	{"a node is relabelled", 1, onNode(func(w *world, node *corev1.Node) {
		node.Labels[corev1.LabelTopologyZone], node.Labels[poolLabel] = pick(w, zones), pick(w, w.layout)
		w.relabelled = true
	})},
	{"a node's annotations are stripped", 1, onNode(func(w *world, node *corev1.Node) {
		w.noteStripped(node)
		if all := w.chance(50); all {
			maps.DeleteFunc(node.Annotations, func(key, _ string) bool { return strings.HasPrefix(key, ours) })
		} else if node.Annotations[marksKey] != "" {
			node.Annotations[marksKey] = "rubbish"
		}
	})},

	{"a pool is deleted", 1, on(allPools, func(w *world, pool *v1.DrainPool) { w.pools.delete(pool) })},
	{"a pool is created", 1, func(w *world) { w.addPool(pick(w, poolNames)) }},
	{"the ledger is deleted", 1, func(w *world) {
		for _, stored := range w.ledger.rows {
			w.ledger.delete(stored)
			w.noteLostLedger(stored)
		}
	}},
	{"a drain is deleted", 1, on(drains, func(w *world, drain *v1.NodeDrain) { w.drains.delete(drain) })},
	{"a drain is deleted by force", 1, on(drains, func(w *world, drain *v1.NodeDrain) { w.drains.purge(drain) })},
	{"a request is deleted by force", 1, on(allRequests, func(w *world, request *v1.DrainRequest) { w.requests.purge(request) })},
}
