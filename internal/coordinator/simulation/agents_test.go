package simulation

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/agent"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
)

// nodeAgent runs the shipped agent.DrainWatcher for one node. Updates of the host are the actors' part.
type nodeAgent struct {
	*world
	node string
	// stale means that its watches have stopped while its requests get through. hung means that it does nothing.
	stale, hung bool

	snapshot cluster.Snapshot
	// seen is what the snapshot was made of, and due when it asked to look again.
	seen    []runtime.Object
	due     time.Time
	drain   string
	watcher *agent.DrainWatcher
}

func isAgent(pod *corev1.Pod) bool { return pod.Labels[names.AppLabel] == names.Agent }

// startAgent does what the DaemonSet would. A pod's namespace is not part of its name here.
func (w *world) startAgent(node string) {
	w.agents[node] = &nodeAgent{world: w, node: node}
	if w.pods.get("agent-"+node) == nil {
		w.startPod(testutil.Pod("agent-"+node).In(config.Namespace).Of("DaemonSet", names.Agent).Label(names.AppLabel, names.Agent), node)
	}
}

func (w *world) runAgents() {
	for _, node := range w.nodes.rows {
		if a := w.agents[node.Name]; a != nil && isReady(node) && (w.calm || !a.hung && w.chance(70)) {
			a.run(node)
		}
	}
}

func (a *nodeAgent) run(node *corev1.Node) {
	isCurrent := a.calm || !a.stale
	if named := node.Annotations[v1.DrainAnnotation]; isCurrent && named != a.drain {
		a.drain, a.seen = named, nil
		a.watcher = agent.NewDrainWatcher(agent.API{Drains: a, Events: events.NewRecorder(a, "agent"), ReadDrain: a.readDrain, Now: func() time.Time { return a.now }}, config.ProgressInterval)
	}
	switch {
	case a.drain == "":
		return
	case isCurrent && a.refresh(node):
	case a.due.IsZero() || a.now.Before(a.due):
		return
	}
	own, drain := a.snapshot.Node(a.node), a.snapshot.Drain(a.drain)
	if a.due = (time.Time{}); drain != nil && drain.Spec.NodeUID == own.UID && drain.Status.Phase != "" {
		a.due = a.watcher.Reconcile(context.Background(), a.snapshot, own, drain)
	}
}

// refresh gives the agent what its rights let it see, and reports whether any of that has changed.
func (a *nodeAgent) refresh(node *corev1.Node) bool {
	objects := []runtime.Object{node, a.budgets.rows[0]}
	if drain := a.drains.get(a.drain); drain != nil {
		objects = append(objects, drain)
		if request := a.requests.get(drain.Spec.Request); request != nil {
			objects = append(objects, request)
		}
	}
	for _, pool := range a.pools.rows {
		objects = append(objects, pool)
	}
	for _, pod := range a.podsOn(a.node) {
		objects = append(objects, pod)
	}
	if slices.Equal(objects, a.seen) {
		return false
	}
	snapshot, err := cluster.NewSnapshot(objects...)
	must(err)
	a.snapshot, a.seen = snapshot, objects
	return true
}

func (a *nodeAgent) readDrain(_ context.Context, name string) (*v1.NodeDrain, error) {
	return a.drains.get(name), nil
}

// Patch stores a report, and leaves the update in it as the actors have set it.
func (a *nodeAgent) Patch(_ context.Context, name string, _ types.PatchType, body []byte, _ metav1.PatchOptions, _ ...string) (*v1.NodeDrain, error) {
	drain := a.drains.get(name)
	if drain == nil {
		return nil, errStale
	}
	a.reach("an agent reports")
	report := decode[[]struct{ Value *v1.Report }](body)[0].Value
	if stored := drain.Status.Report; stored != nil {
		report.Update = stored.Update
	}
	return a.drains.edit(drain, func(drain *v1.NodeDrain) { drain.Status.Report = report }), nil
}

// Create holds an agent's Warning to the drain as it really is, however stale the agent's watches are.
func (a *nodeAgent) Create(_ context.Context, event *corev1.Event, _ metav1.CreateOptions) (*corev1.Event, error) {
	if event.Type == corev1.EventTypeWarning {
		a.reach("an agent warns")
		a.lifeOf(a.drain, a.node).warned = true
		if drain := a.drains.get(a.drain); drain == nil || !drain.Status.Wait.IsOverdue(a.now) {
			a.breach("4: an agent's Warning comes with nothing wrong", a.drain+": "+event.Message)
		}
	}
	event.Name = a.node
	a.agentEvents.put(event)
	return event, nil
}

func onAgent(change func(*nodeAgent)) func(*world) {
	return on(nodes, func(w *world, node *corev1.Node) {
		if a := w.agents[node.Name]; a != nil {
			change(a)
		}
	})
}

// isHeardFrom is false of an agent that has died with its node. The coordinator gives that a while to speak.
func (w *world) isHeardFrom(name string) bool {
	node := w.nodes.get(name)
	return w.agents[name] == nil || node != nil && isReady(node)
}
