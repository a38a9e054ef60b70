package simulation

import (
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// action is one thing that can happen. Its weight is how often, beside the others.
type action struct {
	name   string
	weight int
	do     func(*world)
}

var (
	nodeNames = []string{"n1", "n2", "n3", "n4"}
	zones     = []string{"a", "b"}
)

// window opens as a history begins.
var window = v1.Window{Start: "12:00", Duration: "10m", TimeZone: "UTC"}

// someone is the field manager of all that is not nodedrain.
const someone = "someone"

// actors is ordinary use.
var actors = []action{
	{"a request is made", 3, (*world).ask},
	{"a node is annotated", 3, onNode(func(w *world, node *corev1.Node) {
		metav1.SetMetaDataAnnotation(&node.ObjectMeta, v1.DesiredAnnotation, pick(w, []string{"drain-A", "drain-A", "drain-B", "uncordon-A", "", "rubbish"}))
	})},
	{"a revision is set", 1, onPool(func(w *world, spec *v1.DrainPoolSpec) { spec.Revision = pick(w, []string{"", "v1", "v1", "v2"}) })},
	{"updaters finish", 2, (*world).finishUpdates},
	{"an agent works on an update", 2, on(drains, (*world).workOnUpdate)},
	{"a maintenance fails", 1, onDrain(func(spec *v1.NodeDrainSpec) { spec.Fail = "it broke" })},
	{"a drain is released", 2, onDrain(func(spec *v1.NodeDrainSpec) { spec.Release = true })},
	{"a drain is cancelled", 1, onDrain(func(spec *v1.NodeDrainSpec) { spec.Cancel = true })},
	{"a request is cancelled", 1, onRequest(func(_ *world, spec *v1.DrainRequestSpec) { spec.Cancel = true })},
	{"a request is acknowledged", 1, onRequest(func(_ *world, spec *v1.DrainRequestSpec) { spec.Acknowledged = true })},
	{"a request is edited", 1, onRequest((*world).configureRequest)},
	{"a request is deleted", 1, on(allRequests, func(w *world, request *v1.DrainRequest) { w.requests.delete(request) })},
	{"a pool is edited", 1, onPool((*world).configurePool)},
	{"a pool is paused or resumed", 1, onPool(func(_ *world, spec *v1.DrainPoolSpec) { spec.Paused = !spec.Paused })},
	{"a pool is being renamed", 4, (*world).rename},
	{"a pool is paused under beforeDrain", 2, (*world).pauseUnderBeforeDrain},
	{"someone plans a maintenance, or calls it off", 1, onNode((*world).togglePlanned)},
	{"a pod is annotated Skip, or no longer", 1, (*world).toggleSkip},
	{"a backup starts", 1, (*world).startBackup},
	{"someone cordons", 1, on(nodes, (*world).cordon)},
	{"someone uncordons", 2, on(nodes, (*world).uncordon)},
	{"a node falls sick, or heals", 3, toggle(sickTaint)},
	{"a notice comes, or is withdrawn", 2, toggle(noticeTaint)},
	{"every node gets a signal", 1, (*world).misreport},
	{"a node joins", 1, func(w *world) { w.join(pick(w, nodeNames)) }},
	{"a pod lands", 2, on(nodes, (*world).land)},
	{"lone pods finish", 1, (*world).finishLonePods},
	{"the budget opens or closes", 2, func(w *world) { w.setBudget(w.dice.IntN(2)) }},
	{"an alert fires or ends", 2, func(w *world) { w.alerting = !w.alerting }},
	{"time passes", 3, func(w *world) {
		w.wait(pick(w, []time.Duration{3 * time.Second, 20 * time.Second, 3 * time.Minute, 11 * time.Minute}))
	}},
}

func nodes(w *world) []*corev1.Node           { return w.nodes.rows }
func allPools(w *world) []*v1.DrainPool       { return w.pools.rows }
func allRequests(w *world) []*v1.DrainRequest { return w.requests.rows }
func drains(w *world) []*v1.NodeDrain         { return w.drains.rows }

// on does something to one of some objects, if there are any.
func on[T object](some func(*world) []T, do func(*world, T)) func(*world) {
	return func(w *world) {
		if rows := some(w); len(rows) > 0 {
			row := pick(w, rows)
			w.tell("  it is %s", row.GetName())
			do(w, row)
		}
	}
}

func onNode(edit func(*world, *corev1.Node)) func(*world) {
	return on(nodes, func(w *world, node *corev1.Node) {
		w.tell("  now %v", describeNode{w.nodes.edit(node, func(node *corev1.Node) { edit(w, node) })})
	})
}

func onPool(edit func(*world, *v1.DrainPoolSpec)) func(*world) {
	return on(allPools, func(w *world, pool *v1.DrainPool) {
		w.tell("  now %v", asJSON{w.pools.editSpec(pool, func(pool *v1.DrainPool) { edit(w, &pool.Spec) }).Spec})
	})
}

func onRequest(edit func(*world, *v1.DrainRequestSpec)) func(*world) {
	return on(allRequests, func(w *world, request *v1.DrainRequest) {
		w.tell("  now %v", asJSON{w.requests.editSpec(request, func(request *v1.DrainRequest) { edit(w, &request.Spec) }).Spec})
	})
}

func onDrain(edit func(*v1.NodeDrainSpec)) func(*world) {
	return on(drains, func(w *world, drain *v1.NodeDrain) {
		w.drains.editSpec(drain, func(drain *v1.NodeDrain) { edit(&drain.Spec) })
	})
}

func (w *world) ask() {
	// Names repeat, so that a request can take that of one which was deleted.
	request := testutil.Request("r" + strconv.Itoa(w.dice.IntN(4))).DrainRequest
	request.Spec.Mode = pick(w, []v1.Mode{v1.ModeDrain, v1.ModeMaintain, v1.ModeRetire})
	if w.chance(30) {
		request.Spec.NodeSelector = testutil.Selector(corev1.LabelTopologyZone, pick(w, zones))
	} else {
		request.Spec.Nodes = []string{pick(w, nodeNames), pick(w, nodeNames)}
	}
	if request.Spec.Mode == v1.ModeDrain && w.chance(20) {
		request.Spec.PodSelector = testutil.Selector("app", pick(w, []string{"web", "db"}))
	}
	if w.chance(50) {
		request.Labels = map[string]string{v1.SourceLabel: v1.SourceCLI}
	}
	w.configureRequest(&request.Spec)
	if w.requests.create(request) == nil {
		w.tell("  %s %v", request.Name, asJSON{request.Spec})
	}
}

func (w *world) configureRequest(spec *v1.DrainRequestSpec) {
	spec.Urgent, spec.Priority = w.chance(10), w.dice.Int32N(2)
	spec.Timeout = pick(w, []v1.Duration{"", "", "2m"})
	if spec.CompleteBy = nil; w.chance(14) {
		within := pick(w, []time.Duration{time.Minute, time.Minute, 5 * time.Minute, 14 * time.Minute, 8 * time.Hour})
		spec.CompleteBy = new(metav1.NewTime(w.stamp().Add(within)))
	}
	spec.AcceptUnconfirmed = w.chance(10)
	w.accepting = w.accepting || spec.AcceptUnconfirmed
}

func (w *world) configurePool(spec *v1.DrainPoolSpec) {
	spec.MaxUnavailable = new(intstr.Parse(pick(w, []string{"1", "1", "2", "50%"})))
	spec.CountOutsideFailures = new(w.chance(70))
	spec.FailureDomain.Policy = pick(w, []v1.DomainPolicy{v1.OneDomain, v1.OneDomain, v1.OnePerDomain, v1.NoDomains})
	spec.FailureDomain.Scope = pick(w, []v1.DomainScope{v1.ScopeCluster, v1.ScopeCluster, v1.ScopePool})
	spec.Timeout = pick(w, []v1.Duration{"2m", "10m"})
	spec.OnTimeout = pick(w, []v1.TimeoutPolicy{v1.OnTimeoutAlert, v1.OnTimeoutFail, v1.OnTimeoutForce})
	spec.OnFailure = pick(w, []v1.FailurePolicy{v1.OnFailureHalt, v1.OnFailureContinue})
	spec.Surge = pick(w, []v1.Surge{v1.SurgeNever, "", v1.SurgeWhenNeeded, v1.SurgeAlways})
	spec.Soak = pick(w, []v1.Duration{"0s", "0s", "0s", "15s"})
	spec.LoadBalancerDelay = pick(w, []v1.Duration{"0s", "0s", "0s", "2s"})
	spec.Gate = pick(w, []string{"", "", "", "ALERTS"})
	spec.Windows = pick(w, [][]v1.Window{nil, nil, nil, nil, {window}})
	w.configureTriggers(spec)
	w.configureHooks(spec)
	w.configureRollout(spec)
	w.configureOutsideDrains(spec)
}

func (w *world) join(name string) {
	node := testutil.Node(name).Zone(pick(w, zones)).Label(poolLabel, pick(w, w.layout))
	if w.chance(20) {
		node.ControlPlane()
	}
	if w.chance(15) {
		// All that nodedrain would otherwise put there itself.
		node.Label(theirs, "").Label(corev1.LabelNodeExcludeBalancers, "true").Annotate(keepNode, "true").Taint(theirs)
	}
	w.addNode(node.Node, "")
}

func (w *world) addNode(node *corev1.Node, defect defect) {
	if showOnNode(node, defect); w.nodes.create(node) != nil {
		return
	}
	w.tell("  %v", describeNode{node})
	w.hostOf(node).defect = defect
	if w.hasDefects {
		w.startDaemon(node)
	}
	if delete(w.agents, node.Name); w.hasAgents {
		w.startAgent(node.Name)
	}
}

func (w *world) deleteNode(node *corev1.Node) {
	w.nodes.purge(node)
	for _, l := range w.lives {
		l.holding = l.holding && l.node != node.Name
	}
	for _, pod := range w.podsOn(node.Name) {
		w.pods.purge(pod)
	}
}

// togglePlanned is a cloud's agent, which sets the condition over ours if need be.
func (w *world) togglePlanned(node *corev1.Node) {
	had := theirPlan(node) != nil
	if removeCondition(node, v1.NodeMaintenancePlanned); !had {
		node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: v1.NodeMaintenancePlanned, Status: corev1.ConditionTrue, Reason: someone})
	}
}

// toggleSkip annotates at most one of web's pods, so that its PDB can have room for it.
func (w *world) toggleSkip() {
	if i := slices.IndexFunc(w.pods.rows, isSkipped); i >= 0 {
		w.pods.edit(w.pods.rows[i], func(pod *corev1.Pod) { delete(pod.Annotations, v1.ActionAnnotation) })
		return
	}
	on(podsOf("web"), func(w *world, pod *corev1.Pod) {
		w.pods.edit(pod, func(pod *corev1.Pod) {
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, v1.ActionAnnotation, string(v1.ActionSkip))
		})
	})(w)
}

func isSkipped(pod *corev1.Pod) bool {
	return pod.Annotations[v1.ActionAnnotation] == string(v1.ActionSkip)
}

func podsOf(app string) func(*world) []*corev1.Pod {
	return func(w *world) []*corev1.Pod {
		return slices.DeleteFunc(slices.Clone(w.pods.rows), func(pod *corev1.Pod) bool { return pod.Labels["app"] != app })
	}
}

// startBackup puts a Job's pod beside db's, with the same volume.
func (w *world) startBackup() {
	if db := w.pods.get("db-0"); db != nil && isServing(db) {
		pod := testutil.Pod("backup-"+strconv.Itoa(w.version)).OfJob("backup").Label("app", "lone").ToleratesAll()
		pod.Spec.Volumes = db.Spec.Volumes
		w.startPod(pod, db.Spec.NodeName)
		w.tell("  %s on %s", pod.Name, pod.Spec.NodeName)
	}
}

// land puts a pod on a node, cordoned or not: one to evict, one to wait for, or one to ask about.
func (w *world) land(node *corev1.Node) {
	pod := testutil.Pod("lone-" + strconv.Itoa(w.version)).ToleratesAll()
	pick(w, []func(){func() { pod.Of("ReplicationController", "gone") }, func() { pod.OfJob("job") }, func() { pod.Bare() }})()
	w.startPod(pod.Label("app", "lone"), node.Name)
	w.tell("  %s of %q", pod.Name, ownerKind(pod.Pod))
}

func (w *world) finishLonePods() {
	for _, pod := range w.pods.rows {
		if pod.Labels["app"] == "lone" && pod.Status.Phase != corev1.PodSucceeded {
			w.finishPod(pod)
		}
	}
}

func (w *world) setBudget(maxUnavailable int) { w.setBudgetOf(w.budgets.rows[0], maxUnavailable) }

func (w *world) setBudgetOf(budget *policyv1.PodDisruptionBudget, maxUnavailable int) {
	if budget.Spec.MaxUnavailable.IntValue() != maxUnavailable {
		w.budgets.editSpec(budget, func(budget *policyv1.PodDisruptionBudget) {
			budget.Spec.MaxUnavailable = new(intstr.FromInt(maxUnavailable))
		})
	}
}

func (w *world) cordon(node *corev1.Node) {
	w.nodes.edit(node, func(node *corev1.Node) { setCordon(node, true, someone, w.stamp()) })
	w.noteCordon(node)
}

func (w *world) uncordon(node *corev1.Node) {
	w.nodes.edit(node, func(node *corev1.Node) { setCordon(node, false, someone, w.stamp()) })
	w.noteUncordon(node)
}

// finishUpdates is the updaters outside nodedrain, and the agents that have begun.
func (w *world) finishUpdates() {
	for _, node := range w.nodes.rows {
		if revision := node.Annotations[v1.DesiredRevisionAnnotation]; revision != "" && node.Annotations[v1.RevisionAnnotation] != revision {
			w.install(node.Name, node.UID, revision)
			w.nodes.edit(w.nodes.get(node.Name), func(node *corev1.Node) { node.Annotations[v1.RevisionAnnotation] = revision })
		}
	}
	for _, drain := range w.drains.rows {
		if drain.Status.UpdateState() == v1.UpdateApplying {
			w.drains.edit(drain, func(drain *v1.NodeDrain) { drain.Status.Report.Update.State = v1.UpdateSucceeded })
		}
	}
}

// workOnUpdate begins an update, or fails the one that has begun.
func (w *world) workOnUpdate(drain *v1.NodeDrain) {
	state, status := v1.UpdateApplying, drain.Status
	if status.UpdateState() == v1.UpdateApplying {
		state = v1.UpdateFailed
	} else if status.Phase != v1.PhaseDrained || status.Revision == "" || status.UpdateState() != "" {
		return
	}
	w.tell("  its update is %s", state)
	w.drains.edit(drain, func(drain *v1.NodeDrain) {
		drain.Status.Report = &v1.Report{Reporter: v1.ReporterAgent, Update: &v1.Update{State: state, Revision: status.Revision, Attempts: 1}}
	})
}

func (w *world) wait(d time.Duration) {
	w.tell("  %s pass", d)
	w.now = w.now.Add(d)
}

func (w *world) podsOn(node string) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(w.pods.rows), func(pod *corev1.Pod) bool { return pod.Spec.NodeName != node })
}
