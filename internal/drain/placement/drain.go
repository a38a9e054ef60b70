package placement

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Move is a pod that has to leave its node.
type Move struct {
	Pod *cluster.Pod
	// Budget counts the pod, or is nil. Unless the pod is Forced, it leaves only while that allows a disruption.
	Budget *cluster.Budget
	Forced bool
	// Surges means that the pod runs on until its replacement has a node, if there is one for it then.
	Surges bool
	// Wave holds the pod back until its node has none of an earlier wave.
	Wave int32
}

// Outcome is the result of a trial. Its maps are by the pods that were to move.
type Outcome struct {
	// Stranded says why each replacement that found no node found none. Pods that a deadlock holds are
	// included, as if their budget had let them go.
	Stranded map[types.UID]Obstacle
	// Unsurged says why a replacement could not start beside its pod.
	Unsurged map[types.UID]Obstacle
	// Preempted holds the pods that a replacement has to push out.
	Preempted map[types.UID][]*cluster.Pod
	// Unjudged says why the real scheduler may decide otherwise. Such a pod causes no deadlock.
	Unjudged  map[types.UID]string
	Deadlocks []Deadlock
	// Used names the nodes that took a pod.
	Used sets.Set[string]
}

// Deadlock is a budget that closes for good while some of its pods still have to leave.
type Deadlock struct {
	Budget *cluster.Budget
	// Held are the pods that it keeps on their nodes.
	Held []*cluster.Pod
	// Stuck is a pod whose replacement keeps it closed, and Obstacle says why. Of several, it is one that a
	// new node would not help, if there is one.
	Stuck    *cluster.Pod
	Obstacle Obstacle
}

// Move is Drain for pods that all leave at once.
func (p *Planner) Move(pods []*cluster.Pod, from sets.Set[string]) Outcome {
	return p.Drain(movesOf(pods, false), from)
}

// Surge is Drain for pods that all surge.
func (p *Planner) Surge(pods []*cluster.Pod, from sets.Set[string]) Outcome {
	return p.Drain(movesOf(pods, true), from)
}

func movesOf(pods []*cluster.Pod, surge bool) []Move {
	all := make([]Move, len(pods))
	for i, pod := range pods {
		all[i] = Move{Pod: pod, Surges: surge}
	}
	return all
}

// Drain cordons nodes, and evicts pods as their budgets open. The order matters: a pod that is still on its
// node counts there when a sibling's replacement is placed. It passes over the pods that belong to a node.
func (p *Planner) Drain(all []Move, from sets.Set[string]) Outcome {
	t := newTrial(p, from)
	defer t.rollBackTo(0)
	d := &drain{trial: t, allowed: map[*cluster.Budget]int{}}
	d.begin(all)
	for {
		switch {
		case d.evict(), d.surge(), d.retry():
		case len(d.staying) > 0:
			d.noteDeadlocks()
		default:
			return d.end()
		}
	}
}

// drain is the order of events in a trial.
type drain struct {
	*trial
	// staying have yet to leave. pending are the replacements that have found no node so far.
	staying []*Move
	pending []*podInfo
	// allowed has the disruptions that each budget allows at this point. A budget that is missing holds no pod back.
	allowed map[*cluster.Budget]int
}

func (d *drain) begin(all []Move) {
	var waiting []*podInfo
	for _, move := range all {
		if d.existing[move.Pod.UID] == nil || move.Pod.Static || move.Pod.OfDaemonSet() {
			continue
		}
		d.staying = append(d.staying, &move)
		if _, known := d.allowed[move.Budget]; known || move.Budget == nil {
			continue
		}
		if allowed, limited := d.disruptionsAllowedBy(move.Budget); limited {
			d.allowed[move.Budget] = allowed
			for _, pod := range d.unschedulable[move.Budget] {
				waiting = append(waiting, d.replacementOf(pod, move.Budget))
			}
		}
	}
	// A pod with an affinity goes after the pods that it may have to join. Large pods go early, or small ones would
	// fragment the free space that they need.
	slices.SortStableFunc(d.staying, func(first, second *Move) int {
		a, b := d.existing[first.Pod.UID], d.existing[second.Pod.UID]
		return cmp.Or(
			cmp.Compare(len(a.affinity), len(b.affinity)),
			cmp.Compare(b.priority, a.priority),
			cmp.Compare(b.amounts[corev1.ResourceMemory], a.amounts[corev1.ResourceMemory]),
			cmp.Compare(b.amounts[corev1.ResourceCPU], a.amounts[corev1.ResourceCPU]))
	})
	d.schedule(waiting)
}

// take offers each pod whose wave has come to a function, which reports whether the pod has left.
func (d *drain) take(leaves func(*Move) bool) (anyLeft bool) {
	current := map[string]int32{}
	for _, move := range d.staying {
		if wave, known := current[move.Pod.Node]; !known || move.Wave < wave {
			current[move.Pod.Node] = move.Wave
		}
	}
	before := len(d.staying)
	d.staying = slices.DeleteFunc(d.staying, func(move *Move) bool { return move.Wave == current[move.Pod.Node] && leaves(move) })
	return len(d.staying) < before
}

// evict removes every pod that may go now, and then schedules their replacements.
func (d *drain) evict() bool {
	var created []*podInfo
	anyLeft := d.take(func(move *Move) bool {
		if allowed, limited := d.allowed[move.Budget]; move.Surges || limited && allowed <= 0 && !move.Forced {
			return false
		}
		pod := d.existing[move.Pod.UID]
		d.remove(pod, d.nodeInfos[pod.Node])
		d.credit(move.Budget, -1)
		created = append(created, d.replacementOf(pod, move.Budget))
		return true
	})
	d.schedule(created)
	return anyLeft
}

// surge leaves a pod whose replacement finds no node to be evicted, as the coordinator does.
func (d *drain) surge() (anyTried bool) {
	d.take(func(move *Move) bool {
		if !move.Surges {
			return false
		}
		anyTried, move.Surges = true, false
		pod := d.existing[move.Pod.UID]
		replacement := d.replacementOf(pod, move.Budget)
		if !d.start(replacement) {
			d.Unsurged[pod.UID] = d.obstacleTo(replacement)
			return false
		}
		d.remove(pod, d.nodeInfos[pod.Node])
		return true
	})
	return anyTried
}

// retry schedules the pending replacements again, once nothing else can happen. It skips those whose filters do not
// depend on other pods, since they would fail in the same way.
func (d *drain) retry() bool {
	var again []*podInfo
	d.pending = slices.DeleteFunc(d.pending, func(pod *podInfo) bool {
		depends := len(pod.affinity)+len(pod.antiAffinity)+len(pod.matchedBy)+len(pod.spreads)+len(pod.claims)+len(d.freed) > 0
		if depends {
			again = append(again, pod)
		}
		return depends
	})
	return d.schedule(again)
}

func (d *drain) schedule(pods []*podInfo) (anyStarted bool) {
	for _, pod := range pods {
		started := d.start(pod)
		if !started {
			d.pending = append(d.pending, pod)
		}
		if anyStarted = anyStarted || started; started || d.Unjudged[pod.UID] != "" {
			d.credit(pod.replaces.budget, 1)
			if !started {
				pod.replaces.budget = nil
			}
		}
	}
	return anyStarted
}

// start places a replacement. Another that it preempts has to look for a node again.
func (d *drain) start(pod *podInfo) bool {
	victims, placed := d.place(pod)
	for _, victim := range victims {
		if victim.replaces == nil {
			d.Preempted[pod.UID] = append(d.Preempted[pod.UID], victim.Pod)
			continue
		}
		d.credit(victim.replaces.budget, -1)
		d.pending = append(d.pending, victim)
	}
	return placed
}

func (d *drain) credit(budget *cluster.Budget, delta int) {
	if _, limited := d.allowed[budget]; limited {
		d.allowed[budget] += delta
	}
}

// noteDeadlocks records the budgets that hold the remaining pods for good. It then lifts those budgets, so that the trial
// goes on and finds whatever else would go wrong.
func (d *drain) noteDeadlocks() {
	d.take(func(next *Move) bool {
		if _, limited := d.allowed[next.Budget]; !limited {
			return false
		}
		delete(d.allowed, next.Budget)
		deadlock := Deadlock{Budget: next.Budget}
		for _, pod := range d.pending {
			if pod.replaces.budget == next.Budget && (deadlock.Stuck == nil || deadlock.Obstacle.NewNodeHelps) {
				deadlock.Stuck, deadlock.Obstacle = pod.Pod, d.obstacleTo(pod)
			}
		}
		for _, move := range d.staying {
			if move.Budget == next.Budget && !move.Forced {
				deadlock.Held = append(deadlock.Held, move.Pod)
			}
		}
		d.Deadlocks = append(d.Deadlocks, deadlock)
		return false
	})
}

func (d *drain) end() Outcome {
	for _, pod := range d.pending {
		if pod.Node != "" && moves(pod.Pod) && !pod.replaces.mayFitAnyway {
			d.Stranded[pod.UID] = d.obstacleTo(pod)
		}
	}
	return d.Outcome
}
