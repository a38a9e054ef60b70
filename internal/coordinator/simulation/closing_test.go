package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const (
	// nodeCPUs is what a testutil.Worker has. Only jobs request any.
	nodeCPUs = 4
	// excessTime is how long too much capacity may be idle on closed nodes, with a moment to open them.
	excessTime = time.Minute + 2*time.Second
)

// jobActions can happen in every history whose nodes begin full of jobs.
var jobActions = []action{
	{name: "a job ends", do: on(jobPods, (*world).finishPod)},
	{name: "a node's jobs end", do: on(nodes, (*world).finishJobsOn)},
	{name: "waiting jobs start", do: (*world).fillWithJobs},
	{name: "closeAhead is edited", do: onPool(func(w *world, spec *v1.DrainPoolSpec) {
		spec.CloseAhead = new(intstr.Parse(pick(w, []string{"0", "1", "50%", "100%"})))
	})},
	{name: "rolls go on for a while", do: (*world).goOn},
}

// closingStates are those that every run has to reach, and rareClosingStates those that a long one has to.
var (
	closingStates     = []string{"a node is closed ahead", "a closed node is opened", "a closed node is cordoned", "Queued WaitingForJobs"}
	rareClosingStates = []string{"a closed node is opened for its capacity", "a job lands on a closed node", "a drain stands aside"}
)

// becomeBusy fills every node with jobs, and asks for all of them, so that they compete for slots.
func (w *world) becomeBusy() {
	w.tell("the nodes are full of jobs")
	for _, node := range w.nodes.rows {
		w.offerCPUs(node)
	}
	w.fillWithJobs()
	w.askForAll()
}

func (w *world) offerCPUs(node *corev1.Node) {
	w.nodes.edit(node, func(node *corev1.Node) { node.Status.Allocatable = testutil.Worker(node.Name).Status.Allocatable })
}

// makeRoom takes away the nodes' sizes, so that no pod waits for room. A Retire would wait for ever, since it cannot see the node elsewhere.
func (w *world) makeRoom() {
	for _, node := range w.nodes.rows {
		if node.Status.Allocatable != nil {
			w.nodes.edit(node, func(node *corev1.Node) { node.Status.Allocatable = nil })
		}
	}
}

func (w *world) fillWithJobs() {
	for _, node := range w.nodes.rows {
		for isOpen(node) && w.idleShare(node) > 0 {
			w.startJob(node, nodeCPUs/2, w.now)
		}
	}
}

func (w *world) startJob(node *corev1.Node, cpus int, at time.Time, edits ...func(*corev1.Pod)) *corev1.Pod {
	name := "batch-" + strconv.Itoa(w.version)
	pod := testutil.Pod(name).OfJob(name).Label("app", "lone").CPU(strconv.Itoa(cpus)).On(node.Name)
	pod.Finalizers, pod.Status = []string{running}, runningSince(at.Truncate(time.Second), 0)
	for _, edit := range edits {
		pod.Edit(edit)
	}
	must(w.pods.create(pod.Pod))
	return pod.Pod
}

func jobPods(w *world) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(w.pods.rows), func(pod *corev1.Pod) bool { return !isRunningJob(pod) })
}

func isRunningJob(pod *corev1.Pod) bool {
	return ownerKind(pod) == "Job" && pod.Status.Phase != corev1.PodSucceeded
}

func (w *world) finishPod(pod *corev1.Pod) {
	w.pods.edit(pod, func(pod *corev1.Pod) { pod.Status = corev1.PodStatus{Phase: corev1.PodSucceeded} })
}

func (w *world) finishJobsOn(node *corev1.Node) {
	for _, pod := range w.podsOn(node.Name) {
		if isRunningJob(pod) {
			w.finishPod(pod)
		}
	}
}

// idleShare is the part of a node's CPUs that no job has.
func (w *world) idleShare(node *corev1.Node) float64 {
	free := node.Status.Allocatable.Cpu().Value()
	for _, pod := range w.pods.rows {
		if pod.Spec.NodeName == node.Name && isRunningJob(pod) && len(pod.Spec.Containers) > 0 {
			free -= pod.Spec.Containers[0].Resources.Requests.Cpu().Value()
		}
	}
	return float64(max(0, free)) / nodeCPUs
}

func isClosedAhead(node *corev1.Node) bool { return hasTaint(node, v1.ClosedTaint) }

func (p *reconcile) noteClosing(before, after *corev1.Node) {
	switch was, is := isClosedAhead(before), isClosedAhead(after); {
	case was == is:
	case is:
		p.reach("a node is closed ahead")
	case after.Spec.Unschedulable:
		p.reach("a closed node is cordoned")
	default:
		p.reach("a closed node is opened")
	}
}

func (p *reconcile) noteClosingStates(was, is v1.NodeDrainStatus) {
	switch {
	case was.Slot != nil && is.Slot == nil && is.Reason == v1.ReasonWaitingForJobs:
		p.reach("a drain stands aside")
	case is.Closing == nil:
	case is.Closing.Futile:
		p.reach("a job lands on a closed node")
	case is.Closing.Reopened:
		p.reach("a closed node is opened for its capacity")
	}
}

// judgeClosings is for a cluster at rest. A closing can be taken back at no cost, so a reconcile may make one on a stale verdict.
func (w *world) judgeClosings() {
	for pool, closed := range w.closedByPool() {
		for _, node := range closed {
			if why := w.whyOpen(node, pool); why != "" {
				w.breach("25: a node stays closed "+why, node.Name)
			}
		}
		if len(closed) > w.present().closeAheadOf(pool) {
			w.breach("25: more nodes are closed than closeAhead allows", pool.Name)
		}
	}
}

// judgeClosingsInTime lets the minute pass for which too much capacity may be idle.
func (w *world) judgeClosingsInTime() {
	if w.judgeClosings(); w.poolOverItsBound() == "" || w.skewed {
		return
	}
	w.wait(excessTime)
	if w.rest(func() {}); w.poolOverItsBound() != "" {
		w.breach("25: more than maxUnavailable stays idle on closed nodes", w.poolOverItsBound())
	}
}

// present describes the moment to the checks that take a grant.
func (w *world) present() *grant {
	return &grant{snapshot: w.leaders[0].store.Snapshot(), clock: w.now}
}

// closedByPool leaves out the nodes of drains that pass the limits, and of those that have their slots and are about to cordon.
func (w *world) closedByPool() map[*cluster.Pool][]*corev1.Node {
	closed, pools := map[*cluster.Pool][]*corev1.Node{}, map[string]*cluster.Pool{}
	for _, node := range w.nodes.rows {
		if !isClosedAhead(node) {
			continue
		}
		g, slots := w.present(), slotsIn(w.ledger.get(names.Ledger))
		isExempt := func(drain *v1.NodeDrain) bool {
			_, hasSlot := slots[drain.Name]
			request := g.snapshot.RequestOf(drain)
			return drain.Status.Closing.IsClosed() && (hasSlot || request != nil && (request.Spec.Urgent || request.Spec.CompleteBy != nil))
		}
		if pool := g.poolOf(node.Name); !slices.ContainsFunc(g.snapshot.DrainsOn(node.Name), isExempt) {
			pools[pool.Name] = cmp.Or(pools[pool.Name], pool)
			closed[pools[pool.Name]] = append(closed[pools[pool.Name]], node)
		}
	}
	return closed
}

// whyOpen says why a node should not be closed, or is empty.
func (w *world) whyOpen(node *corev1.Node, pool *cluster.Pool) string {
	g := w.present()
	waiting := slices.DeleteFunc(g.snapshot.DrainsOn(node.Name), func(drain *v1.NodeDrain) bool {
		request := g.snapshot.RequestOf(drain)
		return drain.Status.Phase != v1.PhaseQueued || drain.Spec.Cancel || request == nil || request.Spec.Cancel
	})
	mayGoOn := func(drain *v1.NodeDrain) bool {
		roll := rolloutIn(pool.Status.Rollouts, drain.Status.Revision, drain.Spec.Request)
		return drain.Spec.Mode != v1.ModeMaintain || roll.Phase != v1.RolloutBaking && roll.Phase != v1.RolloutPaused
	}
	switch {
	case len(waiting) == 0:
		return "with no drain in the queue"
	case isControlPlane(node.Labels):
		return "in the control plane"
	case g.isOutsideWindow(pool):
		return "outside its window"
	case !slices.ContainsFunc(waiting, mayGoOn):
		return "while its roll bakes or pauses"
	default:
		return g.stoppage(pool)
	}
}

func (g *grant) closeAheadOf(pool *cluster.Pool) int {
	if pool.Spec.CloseAhead.String() == "0" {
		return 0
	}
	return g.shareOf(pool, pool.Spec.CloseAhead)
}

// poolOverItsBound names a pool with more idle capacity on its closed nodes than maxUnavailable, or is empty.
func (w *world) poolOverItsBound() string {
	for pool, closed := range w.closedByPool() {
		idle := 0.0
		for _, node := range closed {
			idle += w.idleShare(node)
		}
		if idle > float64(w.present().limitOf(pool)) {
			return fmt.Sprintf("%s has %.2f nodes idle", pool.Name, idle)
		}
	}
	return ""
}
