package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	// maxRounds is far more than any history needs to come to rest.
	maxRounds = 200
	// moment is the longest that the controllers put off something that they could do now.
	moment = time.Second
)

// end stops the faults. Then people do their part, and at last withdraw all that they asked for.
func (w *world) end() {
	w.tell("the faults stop")
	w.calm = true
	for len(w.leaders) > 1 {
		w.leaders[0].die()
	}
	if w.leaders[0].skew != 0 {
		w.leaders[0].setSkew(0)
	}
	l := w.leaders[0]
	for _, p := range slices.Clone(l.stopped) {
		p.resume()
	}
	for i := range l.watches {
		l.watches[i].lagging = false
	}
	for _, d := range w.drainers {
		if w.chance(40) {
			w.stopDrainer(d, w.chance(40))
		}
	}
	for _, stage := range []func(){
		func() { w.rest(func() {}) }, w.leaveBroken, w.judgeAtRest, w.judgeSignalsAtRest, w.judgeHooksAtRest, w.judgeHealthAtRest, w.judgeClosingsInTime,
		w.helpUntilDone, w.judgeAtRest, w.judgeEnd,
		func() { w.rest(w.withdraw) }, w.judgeLeftovers, w.judgeLeftoverJobs,
	} {
		if w.broken == nil {
			stage()
		}
	}
}

// rest goes on until nothing changes any more.
func (w *world) rest(meanwhile func()) {
	for range maxRounds {
		l := w.leaders[0]
		version := w.version
		meanwhile()
		w.runDrainers()
		l.work()
		w.runAgents()
		w.judgeLimits()
		due, isBusy := l.nextDue(moment)
		if w.broken != nil || w.version == version && !isBusy {
			return
		}
		if due.After(w.now) {
			w.now = due
		}
	}
	w.breach("6: the reconciles never stop", fmt.Sprint(w.leaders[0].dueKeys()))
}

// leaveBroken lets what is broken stay so for longer than keepOneReady, and than it takes to degrade a drain.
func (w *world) leaveBroken() {
	switch {
	case w.full:
		// Kubernetes' controllers do not run, since they would now find every pod a node.
		w.wait(3 * time.Minute)
		w.rest(func() {})
	case w.hasDefects && w.chance(50):
		w.rest(w.runControllers)
		w.wait(3 * time.Minute)
		w.rest(w.runControllers)
	}
}

func (w *world) helpUntilDone() {
	w.tell("people help")
	if w.skewed {
		// A wrong clock may have stored times that are yet to come.
		w.wait(time.Hour)
	}
	w.rest(w.help)
	// A drainer may ask seldom, and be held for maxHold on each of its nodes.
	for rounds := 0; rounds < maxRounds && len(w.drainers) > 0 && w.broken == nil; rounds++ {
		w.wait(20 * time.Second)
		w.rest(w.help)
	}
	if len(w.drainers) > 0 {
		w.breach("23: another program's drain never ends", w.drainers[0].nodes[0].Name)
	}
	// One that has been seen to ask seldom is waited for up to two hours. Evictions are remembered for a minute.
	isFollowed := func(drain *v1.NodeDrain) bool { return isOutside(drain) && !drain.Status.Phase.Finished() }
	for rounds := 0; w.hasDrainers && w.broken == nil && (rounds == 0 || rounds < 25 && slices.ContainsFunc(w.drains.rows, isFollowed)); rounds++ {
		w.wait(5 * time.Minute)
		w.rest(w.help)
	}
	for rounds := 0; rounds < maxRounds/4 && w.unfinished() != "" && w.broken == nil; rounds++ {
		w.wait(20 * time.Second)
		w.rest(w.help)
	}
}

// help does what the drains' messages ask of people. It cancels nothing.
func (w *world) help() {
	w.alerting = false
	w.setBudget(1)
	w.finishLonePods()
	w.makeRoom()
	w.finishUpdates()
	w.healNodes()
	w.mend()
	w.removeAbandonedNodes()
	for _, pool := range w.pools.rows {
		if pool.Spec.Paused || pool.Spec.Windows != nil || pool.Spec.CountOutsideFailures == nil || *pool.Spec.CountOutsideFailures {
			w.pools.editSpec(pool, func(pool *v1.DrainPool) {
				pool.Spec.Paused, pool.Spec.Windows, pool.Spec.CountOutsideFailures = false, nil, new(false)
			})
		}
	}
	w.acknowledgeHalts()
	w.resumeAll()
	for _, node := range w.nodes.rows {
		if !isReady(node) {
			w.nodes.edit(node, func(node *corev1.Node) { node.Status.Conditions[0].Status = corev1.ConditionTrue })
		}
	}
	for _, drain := range w.drains.rows {
		status := drain.Status
		awaitsRelease := status.Reason == v1.ReasonAwaitingRelease && !isTriggered(drain) || status.Reason == v1.ReasonUpdateFailed && status.Slot != nil
		if awaitsRelease && !drain.Spec.Release {
			w.drains.editSpec(drain, func(drain *v1.NodeDrain) { drain.Spec.Release = true })
		}
		w.giveUpOnDeletedNode(drain)
		w.returnUnfitNode(drain)
	}
	w.runControllers()
}

func (w *world) acknowledgeHalts() {
	for _, pool := range w.pools.rows {
		if halt := w.requests.get(pool.Status.HaltedBy); halt != nil && !halt.Spec.Acknowledged {
			w.reach("a pool is halted")
			w.requests.editSpec(halt, func(request *v1.DrainRequest) { request.Spec.Acknowledged = true })
		}
	}
}

// giveUpOnDeletedNode says that no replacement will come.
func (w *world) giveUpOnDeletedNode(drain *v1.NodeDrain) {
	node, request := w.nodes.get(drain.Spec.NodeName), w.requests.get(drain.Spec.Request)
	if drain.Status.Slot != nil && (node == nil || node.UID != drain.Spec.NodeUID) && request != nil && !request.Spec.AcceptUnrecovered {
		w.reach("a deleted node keeps its slot")
		w.requests.editSpec(request, func(request *v1.DrainRequest) { request.Spec.AcceptUnrecovered = true })
	}
}

// withdraw deletes every request, and takes back every annotation and revision.
func (w *world) withdraw() {
	for _, pool := range w.pools.rows {
		if pool.Spec.Revision != "" {
			w.pools.editSpec(pool, func(pool *v1.DrainPool) { pool.Spec.Revision = "" })
		}
	}
	for _, node := range w.nodes.rows {
		if _, set := node.Annotations[v1.DesiredAnnotation]; set {
			w.nodes.edit(node, func(node *corev1.Node) { delete(node.Annotations, v1.DesiredAnnotation) })
		}
	}
	for _, request := range w.requests.rows {
		w.requests.delete(request)
	}
	w.runControllers()
}

// judgeAtRest holds every claim to the truth, since there has been time to withdraw it.
func (w *world) judgeAtRest() {
	isDrained := func(node *corev1.Node, only *v1.Selector) bool {
		return node != nil && node.Spec.Unschedulable && len(w.stragglers(node, only)) == 0
	}
	for _, node := range w.nodes.rows {
		if claimsDrained(node) && !isDrained(node, nil) {
			w.breach("1: a Node's Drained is not withdrawn", node.Name)
		}
	}
	for _, drain := range w.drains.rows {
		status, l := drain.Status, w.lifeOf(drain.Name, drain.Spec.NodeName)
		switch {
		case isOutside(drain):
			if node := w.nodes.get(drain.Spec.NodeName); status.Phase == v1.PhaseDrained && (node == nil || !isClosed(node) || len(w.stragglers(node, nil)) > 0) {
				w.breach("1: a drain's Drained is not withdrawn", drain.Name)
			}
		case status.Phase == v1.PhaseDrained && !isDrained(w.nodes.get(drain.Spec.NodeName), w.podSelectorOf(drain)):
			w.breach("1: a drain's Drained is not withdrawn", drain.Name)
		case l.owesWarning == w.leaders[0]:
			w.breach("4: a failure has no Warning, and its leader lives", drain.Name)
		case l.overruled && !status.Phase.Finished() && status.Phase != v1.PhaseReturning:
			w.breach("5: someone's uncordon does not end a drain", drain.Name)
		case status.Phase == v1.PhaseDraining && status.DrainedAt == nil && status.Deadline != nil && !w.now.Before(status.Deadline.Time) && !isDegraded(drain):
			w.breach("4: a drain is quiet past its deadline", drain.Name)
		case status.Phase == v1.PhaseDraining && status.Wait.IsOverdue(w.now) && !l.warned && !w.skewed && w.isHeardFrom(drain.Spec.NodeName):
			w.breach("4: nobody warns of a timeout", drain.Name)
		}
	}
}

// unfinished names something that has not reached its end.
func (w *world) unfinished() string {
	for _, drain := range w.drains.rows {
		status := drain.Status
		if status.Slot != nil || !status.Phase.Finished() && (status.Phase != v1.PhaseDrained || drain.Spec.Mode == v1.ModeMaintain || isTriggered(drain)) {
			return describeDrain{drain}.String()
		}
	}
	for _, request := range w.requests.rows {
		if !request.Status.Phase.Finished() || request.DeletionTimestamp != nil {
			return "request " + request.Name
		}
	}
	for _, pool := range w.pools.rows {
		if pool.Status.HaltedBy != "" {
			return "the halt of pool " + pool.Name
		}
	}
	return ""
}

func (w *world) judgeEnd() {
	if what := w.unfinished(); what != "" {
		w.breach("6: something never ends", what)
	}
	for _, pool := range w.pools.rows {
		if status := pool.Status; status.Queued+status.Draining+status.Degraded > 0 {
			w.breach("6: a pool still counts a drain", pool.Name+": "+status.Message)
		}
	}
	w.tell("people withdraw everything")
}

func (w *world) judgeLeftovers() {
	if len(w.requests.rows)+len(w.drains.rows) > 0 {
		w.breach("6: a request or drain will not go", w.unfinished())
	}
	for _, pod := range w.pods.rows {
		if pod.Annotations[ours+"surge"] != "" {
			w.breach("6: a pod is left surged", pod.Name)
		}
	}
	for _, node := range w.nodes.rows {
		if cordonedBy(node) == names.FieldManager && !w.mayStayCordoned(node) {
			w.breach("6: a cordon is left", describeNode{node}.String())
		}
		if node.Spec.Unschedulable {
			w.uncordon(node)
		}
	}
	w.rest(func() {})
	for _, node := range w.nodes.rows {
		if what := w.leftOn(node); what != "" {
			w.breach("6: something is left on a Node", what+" on "+describeNode{node}.String())
		}
	}
	// A leader does not watch the ledger. What a deposed one wrote last stays there until it is read again.
	w.leaders[0].die()
	w.elect()
	w.rest(func() {})
	if len(slotsIn(w.ledger.get(names.Ledger))) > 0 {
		w.breach("6: a slot is left", "")
	}
}

// mayStayCordoned is true where the cordon is the result of a Drain or Retire, or of an update that failed.
func (w *world) mayStayCordoned(node *corev1.Node) bool {
	for _, change := range w.drains.log {
		if drain := change.object.(*v1.NodeDrain); isOwn(drain) && drain.Spec.NodeUID == node.UID && w.isResult(drain.UID) {
			return true
		}
	}
	return false
}

// isResult goes by the last version of a drain.
func (w *world) isResult(uid types.UID) bool {
	var last *v1.NodeDrain
	for _, change := range w.drains.log {
		if change.object.(*v1.NodeDrain).UID == uid {
			last = change.object.(*v1.NodeDrain)
		}
	}
	status := last.Status
	if l := w.lives[last.Name]; l != nil && l.erased && (status.StartedAt == nil || !status.Phase.Finished()) {
		// Both records of the cordon were destroyed, so it cannot be told from an earlier drain's result.
		return true
	}
	if last.Spec.Mode == v1.ModeMaintain {
		return status.Reason == v1.ReasonUpdateFailed && (status.Slot != nil || !last.Spec.Release) || !status.Phase.Finished() && (last.Spec.Fail != "" || status.UpdateState() == v1.UpdateFailed)
	}
	return status.StartedAt != nil && status.Phase != v1.PhaseCancelled && status.Phase != v1.PhaseFailed && status.Reason != v1.ReasonReturned
}

func (w *world) leftOn(node *corev1.Node) string {
	for key := range node.Annotations {
		if strings.HasPrefix(key, ours) && !slices.Contains([]string{v1.RevisionAnnotation, v1.UpdatedAtAnnotation, v1.RebootedAtAnnotation}, key) {
			return "an annotation"
		}
	}
	_, wasTheirs := node.Labels[theirs]
	switch {
	case hasOurConditions(node):
		return "a condition"
	case hasTaint(node, v1.UpcomingTaint):
		return "the soft taint"
	case hasTaint(node, v1.RegressedTaint):
		return "the taint of a regression"
	case isClosedAhead(node):
		return "the taint of a closing"
	case w.stripped[node.UID]:
		// Only the marks said that the rest were ours.
		return ""
	case hasTaint(node, v1.RetiringTaint):
		return "the retiring taint"
	case !wasTheirs && (node.Labels[corev1.LabelNodeExcludeBalancers] != "" || node.Annotations[keepNode] != ""):
		return "a borrowed label or annotation"
	default:
		return ""
	}
}
