package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// fleet is a cluster whose pods take time to start, and need room.
type fleet struct {
	*world
	apps []*app
	// capacity is how many pods a node has room for, besides those of apps that run one on each of their nodes.
	capacity int
	// packed means that pods start out on the first node with room, and not on a random one.
	packed   bool
	nodeTime time.Duration
	// maintain does the work on a node that has been drained for nodeTime.
	maintain func(*v1.NodeDrain)
	// beforeStep, if set, is what else happens. It asks isDue of each time at which it has something to do.
	beforeStep func(isDue func(time.Time) bool)
	// replaced has the pods whose replacements have been created.
	replaced map[types.UID]bool
}

// app is a Deployment under a PDB of its own.
type app struct {
	name           string
	replicas, size int32
	startup        time.Duration
	// onEachOf names the nodes on each of which it runs one pod, or is nil if its pods can go anywhere.
	onEachOf []string
	// pinned means that each of those pods says which node it needs, as its local volume would.
	pinned bool
	// grace is its pods' grace period, or zero for the default, and shutdown how much of that they would use.
	grace, shutdown time.Duration
	// hasData gives its pods an emptyDir that a person is asked about.
	hasData bool
	// hasNoBudget leaves its PDB out.
	hasNoBudget bool
}

// add starts an app.
func (f *fleet) add(a *app) {
	f.apps = append(f.apps, a)
	f.workloads = append(f.workloads, testutil.Deployment(a.name, a.replicas), testutil.ReplicaSet(a.name+"-1", a.name, a.replicas))
	if !a.hasNoBudget {
		must(f.budgets.create(testutil.Budget(a.name).Over(a.name).MaxUnavailable(fmt.Sprint(a.size)).Stale().PodDisruptionBudget))
	}
	for range a.replicas {
		open := f.nodesFor(a)
		if f.packed {
			open = open[:1]
		}
		node := pick(f.world, open).Name
		pod := a.newPod(f.version, node).On(node)
		pod.Status = runningSince(f.now.Add(-time.Hour), a.startup)
		must(f.pods.create(pod.Pod))
	}
	f.countBudget(a.name, a.replicas)
}

// newPod takes the node that the pod needs if it is pinned.
func (a *app) newPod(serial int, home string) testutil.PodBuilder {
	pod := testutil.Pod(fmt.Sprint(a.name, "-", serial)).Of("ReplicaSet", a.name+"-1").Label("app", a.name)
	pod.Finalizers = []string{running}
	if a.grace > 0 {
		pod.Spec.TerminationGracePeriodSeconds = new(int64(a.grace.Seconds()))
	}
	if a.hasData {
		pod.EmptyDir("data", "")
	}
	if a.pinned {
		pod.Spec.NodeSelector = map[string]string{corev1.LabelHostname: home}
	}
	return pod
}

// homeOf names the node that a pod is pinned to, or is empty.
func homeOf(pod *corev1.Pod) string { return pod.Spec.NodeSelector[corev1.LabelHostname] }

func runningSince(started time.Time, startup time.Duration) corev1.PodStatus {
	return corev1.PodStatus{Phase: corev1.PodRunning, StartTime: new(metav1.NewTime(started)), Conditions: []corev1.PodCondition{
		{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(started.Add(startup))},
	}}
}

// appOf returns nil for a DaemonSet's pod.
func (f *fleet) appOf(pod *corev1.Pod) *app {
	if i := slices.IndexFunc(f.apps, func(a *app) bool { return a.name == pod.Labels["app"] }); i >= 0 {
		return f.apps[i]
	}
	return nil
}

// nodesFor returns the schedulable nodes that have room for one more of an app's pods.
func (f *fleet) nodesFor(a *app) []*corev1.Node {
	taken := map[string]int{}
	for _, pod := range f.pods.rows {
		if other := f.appOf(pod); other == a || a.onEachOf == nil && other != nil && other.onEachOf == nil {
			taken[pod.Spec.NodeName]++
		}
	}
	return slices.DeleteFunc(slices.Clone(f.nodes.rows), func(node *corev1.Node) bool {
		if a.onEachOf != nil {
			return !isOpen(node) || taken[node.Name] > 0 || !slices.Contains(a.onEachOf, node.Name)
		}
		return !isOpen(node) || taken[node.Name] >= f.capacity
	})
}

// step runs Kubernetes and the maintenances, and returns when they next have something to do, or zero.
func (f *fleet) step() (next time.Time) {
	isDue := func(at time.Time) bool {
		if at.After(f.now) && (next.IsZero() || at.Before(next)) {
			next = at
		}
		return !at.After(f.now)
	}
	if f.beforeStep != nil {
		f.beforeStep(isDue)
	}
	f.followSurges()
	for _, pod := range f.pods.rows {
		switch a := f.appOf(pod); {
		case a == nil:
		case pod.DeletionTimestamp != nil:
			hasStopped := isDue(terminatingSince(pod).Add(a.shutdown)) || isDue(pod.DeletionTimestamp.Time)
			if node := f.nodes.get(pod.Spec.NodeName); node == nil || isReady(node) && hasStopped {
				f.pods.purge(pod)
			}
			f.replacePod(pod)
		case pod.Spec.NodeName == "":
			f.schedule(pod)
		case pod.Status.Phase == corev1.PodPending && isDue(pod.Status.StartTime.Add(a.startup)):
			f.pods.edit(pod, func(pod *corev1.Pod) { f.setState(pod, f.stateFor(pod, f.nodes.get(pod.Spec.NodeName))) })
		}
	}
	if f.hasDefects {
		for _, node := range f.nodes.rows {
			isDue(f.hostOf(node).since.Add(f.latency))
		}
		f.showDefects()
		f.runJobs()
	}
	for _, a := range f.apps {
		f.countBudget(a.name, a.replicas)
	}
	for _, drain := range f.drains.rows {
		if drain.Status.Phase == v1.PhaseDrained && !drain.Spec.Release && isDue(drain.Status.DrainedAt.Add(f.nodeTime)) {
			f.maintain(drain)
		}
	}
	return next
}

func (f *fleet) followSurges() {
	for _, pod := range f.pods.rows {
		if f.pods.get(pod.Name) != nil {
			f.followSurge(pod)
		}
	}
}

func (f *fleet) replacePod(pod *corev1.Pod) {
	if a := f.appOf(pod); a != nil && !f.replaced[pod.UID] {
		f.replaced[pod.UID] = true
		next := a.newPod(f.version, homeOf(pod)).On("").Pod
		next.Status = corev1.PodStatus{Phase: corev1.PodPending}
		must(f.pods.create(next))
	}
}

func (f *fleet) release(drain *v1.NodeDrain) {
	f.drains.editSpec(drain, func(drain *v1.NodeDrain) { drain.Spec.Release = true })
}

// schedule prefers the nodes that are not waiting for maintenance, as their taint asks.
func (f *fleet) schedule(pod *corev1.Pod) {
	open := slices.DeleteFunc(f.nodesFor(f.appOf(pod)), func(node *corev1.Node) bool { return homeOf(pod) != "" && homeOf(pod) != node.Name })
	done := slices.DeleteFunc(slices.Clone(open), func(node *corev1.Node) bool { return hasTaint(node, v1.UpcomingTaint) })
	switch {
	case len(open) > 0:
		if len(done) > 0 {
			open = done
		}
		f.pods.edit(pod, func(pod *corev1.Pod) {
			pod.Spec.NodeName, pod.Status = pick(f.world, open).Name, corev1.PodStatus{Phase: corev1.PodPending, StartTime: new(f.stamp())}
		})
	case !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled }):
		f.pods.edit(pod, func(pod *corev1.Pod) {
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, LastTransitionTime: f.stamp()}}
		})
	}
}

// lowerBound is a time that no order could beat. Zones go one at a time, and each takes as long as its slots or its
// slowest PDB need. It takes the pods to stay where they are until their node's turn.
func (f *fleet) lowerBound(limit int) (total time.Duration) {
	zones := map[string][]*corev1.Node{}
	for _, node := range f.nodes.rows {
		zone := node.Labels[corev1.LabelTopologyZone]
		zones[zone] = append(zones[zone], node)
	}
	inRounds := func(items, atOnce int, each time.Duration) time.Duration {
		return time.Duration((items+atOnce-1)/atOnce) * each
	}
	for _, nodes := range zones {
		pods, slotTime := map[*app]int{}, time.Duration(0)
		for _, node := range nodes {
			holds := f.nodeTime
			for _, pod := range f.podsOn(node.Name) {
				pods[f.appOf(pod)]++
				holds = max(holds, f.moveTime(f.appOf(pod)))
			}
			slotTime += holds
		}
		longest := max(inRounds(len(nodes), limit, f.nodeTime), slotTime/time.Duration(limit))
		for a, count := range pods {
			longest = max(longest, inRounds(count, int(a.size), f.moveTime(a)))
		}
		total += longest
	}
	return cmp.Or(total, time.Second)
}

// moveTime is the least that an evicted pod is missing for.
func (f *fleet) moveTime(a *app) time.Duration {
	if a.onEachOf != nil {
		return f.nodeTime + a.startup
	}
	return a.startup
}
