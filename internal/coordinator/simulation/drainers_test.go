package simulation

import (
	"context"
	"maps"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/coordinator"
	"github.com/nodedrain/nodedrain/internal/coordinator/webhook"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// drainer is another program that drains nodes.
type drainer struct {
	// taints makes it like Karpenter, which sets no cordon and deletes the Node. Otherwise it is like kubectl.
	taints bool
	// nodes are those that it has yet to finish. It works on the first.
	nodes []*corev1.Node
	// only is the one app whose pods it evicts, or empty.
	only     string
	interval time.Duration
	// afterwards is what it does with a node that it has emptied.
	afterwards func(*corev1.Node)

	// pods are those that it found on the present node, and are nil until it has looked.
	pods    map[types.UID]bool
	askedAt time.Time
	// hasEvicted is about the present node.
	hasEvicted bool
}

// outsiders is the part of a world that is about other programs' drains.
type outsiders struct {
	hasDrainers, hasWebhook bool
	drainers                []*drainer
	// standby is the replica that does not lead. It has no term, and is nil while it is dead.
	standby *leader
	// occasions counts, by node, what may each be the reason for one outside request, and requested those requests.
	occasions, requested map[string]int
	// onAsk, if set, is told of each eviction that a drainer asks for, before that takes effect.
	onAsk func(d *drainer, pod *corev1.Pod, refusal *webhook.Refusal)
}

var drainerActions = []action{
	{"another program begins a drain", 0, (*world).startAnyDrainer},
	{"another program begins a drain", 0, (*world).startAnyDrainer},
	{"another program stops", 0, func(w *world) {
		if len(w.drainers) > 0 {
			w.stopDrainer(pick(w, w.drainers), w.chance(40))
		}
	}},
	{"the standby dies, or starts", 0, func(w *world) {
		if w.standby == nil {
			w.startStandby()
		} else {
			w.stopStandby()
		}
	}},
	{"some seconds pass", 0, func(w *world) { w.wait(pick(w, []time.Duration{5 * time.Second, 25 * time.Second, 70 * time.Second})) }},
}

func (w *world) installWebhook() {
	w.hasWebhook = true
	w.workloads = append(slices.Clone(w.workloads), &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: names.Webhook}})
}

func (w *world) configureOutsideDrains(spec *v1.DrainPoolSpec) {
	if w.hasDrainers {
		spec.OutsideDrains = pick(w, []v1.OutsideDrains{v1.OutsideObserve, v1.OutsideProtect, v1.OutsideProtect, v1.OutsideQueue, v1.OutsideQueue})
		spec.MaxHold = pick(w, []v1.Duration{"0s", "30s", "3m", "3m", "10m"})
	}
}

func (l *leader) newQueue(controller string, _ func(string) bool) coordinator.Queue {
	return queue{leader: l, controller: controller}
}

func (l *leader) startGuard() {
	l.guard = coordinator.NewGuard(clients, l, l.newQueue)
	l.guard.Use(l.store)
}

// startStandby gives it none of the workloads, which the shipped one does not watch.
func (w *world) startStandby() {
	if w.hasWebhook {
		w.standby = &leader{world: w, watches: make([]watch, len(w.watched)), store: cluster.NewStore(nil)}
		for i, kind := range w.watched {
			w.standby.deliver(i, len(kind.log))
		}
		w.standby.startGuard()
	}
}

func (w *world) stopStandby() {
	if standby := w.standby; standby != nil {
		w.standby = nil
		standby.die()
	}
}

// startAnyDrainer prefers the nodes that have a workload's pods.
func (w *world) startAnyDrainer() {
	if len(w.nodes.rows) == 0 || len(w.drainers) > 2 {
		return
	}
	among := preferably(w.nodes.rows, func(node *corev1.Node) bool { return len(w.stragglers(node, nil)) > 0 })
	nodes := slices.Compact([]*corev1.Node{pick(w, among), pick(w, among)}[:1+w.dice.IntN(2)])
	w.startDrainer(nodes, pick(w, []string{"", "", "", "web"}))
}

func (w *world) startDrainer(nodes []*corev1.Node, only string) {
	// Karpenter does not take its nodes in turn.
	d := &drainer{nodes: nodes, only: only, taints: only == "" && len(nodes) == 1 && w.chance(50)}
	d.interval = pick(w, []time.Duration{5 * time.Second, 5 * time.Second, 20 * time.Second, 90 * time.Second, 4 * time.Minute})
	ends := []func(*corev1.Node){func(*corev1.Node) {}, w.uncordon, w.deleteNode}
	end := w.dice.IntN(len(ends))
	if d.taints {
		end = 2
	} else if only != "" {
		end %= 2
	}
	d.afterwards, w.drainers = ends[end], append(w.drainers, d)
	closesFirst := w.chance(50)
	for _, node := range nodes {
		w.tell("  a drainer of %s: taints: %v, only: %q, every %s, ending: %d, closes first: %v", node.Name, d.taints, only, d.interval, end, closesFirst)
		if closesFirst {
			w.closeNode(d, w.nodes.get(node.Name))
		}
	}
}

var taintsField = metav1.NewFieldsV1(`{"f:spec":{"f:taints":{}}}`)

func (w *world) closeNode(d *drainer, node *corev1.Node) {
	switch {
	case !d.taints:
		w.cordon(node)
	case !hasTaint(node, names.KarpenterTaint):
		w.nodes.edit(node, func(node *corev1.Node) {
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: names.KarpenterTaint, Effect: corev1.TaintEffectNoSchedule})
			manage(node, metav1.ManagedFieldsEntry{Manager: "karpenter", FieldsV1: taintsField, Time: new(w.stamp())}, true)
		})
	}
}

// stopDrainer leaves the nodes as they are unless it tidies up. A Node that is being deleted cannot be given back.
func (w *world) stopDrainer(d *drainer, tidies bool) {
	w.drainers = slices.DeleteFunc(slices.Clone(w.drainers), func(other *drainer) bool { return other == d })
	for _, was := range d.nodes {
		w.tell("  the drainer of %s stops, and tidies up: %v", was.Name, tidies)
		switch node := w.nodes.get(was.Name); {
		case !tidies || node == nil || node.UID != was.UID:
		case !d.taints:
			w.uncordon(node)
		case node.DeletionTimestamp == nil:
			w.nodes.edit(node, func(node *corev1.Node) {
				node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == names.KarpenterTaint })
			})
		}
	}
}

// removeAbandonedNodes ends what a Karpenter that has stopped began, where a maintenance waits for the node.
func (w *world) removeAbandonedNodes() {
	for _, drain := range w.drains.rows {
		node := w.nodes.get(drain.Spec.NodeName)
		isAtWork := func(d *drainer) bool { return d.taints && d.nodes[0].UID == drain.Spec.NodeUID }
		if node != nil && isOwn(drain) && drain.Status.Slot != nil && drain.Status.Phase != v1.PhaseDraining && isBeingRemoved(node) && !slices.ContainsFunc(w.drainers, isAtWork) {
			w.deleteNode(node)
		}
	}
}

func isBeingRemoved(node *corev1.Node) bool {
	return hasTaint(node, names.KarpenterTaint) || node.DeletionTimestamp != nil
}

func isClosed(node *corev1.Node) bool {
	return node.Spec.Unschedulable || hasTaint(node, names.KarpenterTaint)
}

// runDrainers lets each ask again whose time has come, and the standby record what it has been asked.
func (w *world) runDrainers() {
	for _, d := range w.drainers {
		if !w.now.Before(d.askedAt.Add(d.interval)) {
			w.runDrainer(d)
		}
	}
	if l := w.standby; l != nil {
		// Its short delays are not worth the world's time.
		for i := range l.entries {
			l.entries[i].due = w.now
		}
		l.work()
	}
}

func (w *world) runDrainer(d *drainer) {
	node := w.nodes.get(d.nodes[0].Name)
	if node != nil && node.UID == d.nodes[0].UID {
		if w.askForPods(d, node) {
			return
		}
		w.tell("  the drainer of %s is done", node.Name)
		w.reach("another program finishes a node")
		d.afterwards(w.nodes.get(node.Name))
	}
	if d.nodes, d.pods, d.hasEvicted = d.nodes[1:], nil, false; len(d.nodes) == 0 {
		w.stopDrainer(d, false)
	}
}

// askForPods reports whether any is left.
func (w *world) askForPods(d *drainer, node *corev1.Node) (isAnyLeft bool) {
	if d.pods == nil {
		w.closeNode(d, node)
		if d.pods = map[types.UID]bool{}; d.taints {
			w.nodes.delete(w.nodes.edit(w.nodes.get(node.Name), func(node *corev1.Node) { node.Finalizers = []string{"karpenter.sh/termination"} }))
		}
		for _, pod := range w.podsOn(node.Name) {
			d.pods[pod.UID] = ownerKind(pod) != "DaemonSet" && (d.only == "" || d.only == pod.Labels["app"])
		}
	}
	d.askedAt = w.now
	w.occasions[node.Name]++
	for _, pod := range w.podsOn(node.Name) {
		if isAnyLeft = isAnyLeft || d.pods[pod.UID]; d.pods[pod.UID] && pod.DeletionTimestamp == nil {
			w.askFor(d, pod)
		}
	}
	return isAnyLeft
}

// askFor is the Eviction API, in which admission comes before the PDB.
func (w *world) askFor(d *drainer, pod *corev1.Pod) {
	w.occasions[pod.Spec.NodeName]++
	refusal := w.callWebhook(pod)
	if w.onAsk != nil {
		w.onAsk(d, pod, refusal)
	}
	if refusal != nil {
		w.tell("  at %s the webhook refuses %s: %s", w.now.Sub(testutil.Now), pod.Name, refusal.Message)
		w.reach("the webhook refuses an eviction")
		return
	}
	outcome := w.remove(evict.Removal{Pod: &cluster.Pod{Meta: cluster.Meta{Name: pod.Name, UID: pod.UID}, Labels: pod.Labels}})
	w.tell("  at %s a drainer asks for %s on %s: %v", w.now.Sub(testutil.Now), pod.Name, pod.Spec.NodeName, outcome)
	d.hasEvicted = d.hasEvicted || outcome == evict.Accepted
}

// callWebhook fails open: a replica that is frozen gives no answer.
func (w *world) callWebhook(pod *corev1.Pod) *webhook.Refusal {
	replicas := slices.DeleteFunc(append(slices.Clone(w.leaders), w.standby), func(l *leader) bool { return l == nil })
	if !w.hasWebhook || len(replicas) == 0 {
		return nil
	}
	l := pick(w, replicas)
	if l.frozen && !w.calm {
		return nil
	}
	// Otherwise the first eviction overtakes the watch that shows the cordon.
	if w.chance(70) {
		l.follow()
	}
	ctx := context.WithValue(context.Background(), reconcileKey{}, &reconcile{leader: l, key: key{"webhook", pod.Name}})
	return l.guard.Judge(ctx, webhook.Eviction{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, User: someone})
}

// mergeOutside is a JSON merge patch of a request's spec.outside.
func mergeOutside(request *v1.DrainRequest, change *v1.Outside) {
	known := request.Spec.Outside
	if known.Asked == nil {
		known.Asked = map[types.UID]v1.AskedPod{}
	}
	maps.Copy(known.Asked, change.Asked)
	if known.By = change.By; change.LastAskedAt != nil {
		known.LastAskedAt = change.LastAskedAt
	}
}
