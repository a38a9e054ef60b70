package recovery

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Problem is a way in which a node cannot do what the drained node did before its drain. The zero Problem is none.
type Problem struct {
	Kind    ProblemKind
	Message string
	// namespace is that of the DaemonSet, if the problem is with one.
	namespace string
}

// ProblemKind says what a Problem means for a drain. The greater is the more pressing.
type ProblemKind int

// The kinds of Problem.
const (
	// Changed is a new taint or a missing device. The scheduler keeps pods away by itself, and the change may be meant.
	Changed ProblemKind = iota + 1
	// Starting is what every node goes through while it boots.
	Starting
	// Broken is what waiting seldom cures, and so is an error.
	Broken
)

// ProblemOf returns a node's most pressing problem. It is the one test for a node that returns and for a new one in its
// place, so drained names the node that the baseline is of. With a nil baseline, only what is wrong with any node counts.
func ProblemOf(snapshot cluster.Snapshot, node *cluster.Node, baseline *v1.Baseline, drained string) Problem {
	if !node.Ready {
		return Problem{Kind: Starting, Message: "the node is not Ready"}
	}
	baseline = cmp.Or(baseline, &v1.Baseline{})
	problems := slices.Concat([]Problem{{}}, nodeProblems(node, baseline.Node), podProblems(snapshot, node, baseline, drained))
	return slices.MaxFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Kind, b.Kind) })
}

// kubeletCondition is a condition that keeps pods off a node, and the taint that Kubernetes sets for it a moment later.
type kubeletCondition struct {
	condition corev1.NodeConditionType
	taint     string
	kind      ProblemKind
}

var kubeletConditions = []kubeletCondition{
	{corev1.NodeDiskPressure, corev1.TaintNodeDiskPressure, Broken},
	{corev1.NodeMemoryPressure, corev1.TaintNodeMemoryPressure, Broken},
	{corev1.NodePIDPressure, corev1.TaintNodePIDPressure, Broken},
	{corev1.NodeNetworkUnavailable, corev1.TaintNodeNetworkUnavailable, Starting},
}

// repellingTaints returns the keys of the taints that keep pods off a node, or are about to. It leaves out those that come with a drain, and
// those that only repeat whether the node is Ready.
func repellingTaints(node *cluster.Node) []string {
	keys := sets.New[string]()
	for _, taint := range node.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule {
			keys.Insert(taint.Key)
		}
	}
	for _, each := range kubeletConditions {
		if (cluster.Trigger{Condition: string(each.condition), Status: corev1.ConditionTrue}).Matches(node) {
			keys.Insert(each.taint)
		}
	}
	keys.Delete(corev1.TaintNodeUnschedulable, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	keys.Delete(v1.RetiringTaint, v1.RegressedTaint, v1.ClosedTaint).Delete(names.RemovalTaints...)
	return slices.Sorted(maps.Keys(keys))
}

// devicesOf returns a node's extended resources. Only their names have a domain.
func devicesOf(node *cluster.Node) (devices map[string]int64) {
	for name, amount := range node.Allocatable {
		if strings.Contains(string(name), "/") && !amount.IsZero() {
			if devices == nil {
				devices = map[string]int64{}
			}
			devices[string(name)] = amount.Value()
		}
	}
	return devices
}

// nodeProblems takes nil where it is not known what the node was like.
func nodeProblems(node *cluster.Node, before *v1.NodeBaseline) (problems []Problem) {
	for _, key := range repellingTaints(node) {
		switch i := slices.IndexFunc(kubeletConditions, func(each kubeletCondition) bool { return each.taint == key }); {
		case before != nil && slices.Contains(before.Taints, key):
		case i >= 0:
			message := fmt.Sprintf("the node has %s (taint %s)", kubeletConditions[i].condition, key)
			problems = append(problems, Problem{Kind: kubeletConditions[i].kind, Message: message})
		case before != nil:
			problems = append(problems, Problem{Kind: Changed, Message: "the node has the new taint " + key})
		}
	}
	if before == nil {
		return problems
	}
	for _, name := range slices.Sorted(maps.Keys(before.Devices)) {
		if amount := node.Allocatable[corev1.ResourceName(name)]; amount.Value() < before.Devices[name] {
			message := fmt.Sprintf("the node has %d of %s, where there were %d", amount.Value(), name, before.Devices[name])
			problems = append(problems, Problem{Kind: Changed, Message: message})
		}
	}
	return problems
}

// podProblems finds the node's own pods that were Ready, and are not known to be so now.
func podProblems(snapshot cluster.Snapshot, node *cluster.Node, baseline *v1.Baseline, drained string) (problems []Problem) {
	onNode := snapshot.PodsOn(node.Name)
	for _, name := range baseline.StaticPods {
		// The kubelet appends its node's name.
		if stem, isNamedForNode := strings.CutSuffix(name, "-"+drained); isNamedForNode {
			name = stem + "-" + node.Name
		}
		pods := slices.DeleteFunc(slices.Clone(onNode), func(pod *cluster.Pod) bool { return pod.String() != name })
		if len(pods) == 0 {
			problems = append(problems, Problem{Kind: Starting, Message: "static pod " + name + " is not Ready"})
		} else if problem := ownPodProblem("static", pods, baseline.Boot); problem.Kind != 0 {
			problems = append(problems, problem)
		}
	}
	for _, uid := range baseline.DaemonSets {
		pods, set := slices.DeleteFunc(slices.Clone(onNode), func(pod *cluster.Pod) bool { return pod.Owner.UID != uid }), snapshot.Workload(uid)
		switch {
		case len(pods) > 0:
			if problem := ownPodProblem("DaemonSet", pods, baseline.Boot); problem.Kind != 0 {
				problems = append(problems, problem)
			}
		case set != nil && set.RunsOn(node):
			problems = append(problems, Problem{Kind: Starting, namespace: set.Namespace, Message: "DaemonSet " + set.String() + " has no pod on the node"})
		}
	}
	return problems
}

// ownPodProblem takes the pods that one DaemonSet or manifest has on the node. During a rollout there can be two.
func ownPodProblem(kind string, pods []*cluster.Pod, boot *v1.Boot) Problem {
	if serving := slices.IndexFunc(pods, (*cluster.Pod).Serving); serving >= 0 {
		if isFromBeforeReboot(pods[serving], boot) {
			return Problem{Kind: Starting, Message: kind + " pod " + pods[serving].String() + " has not reported since the reboot"}
		}
		return Problem{}
	}
	pod := pods[len(pods)-1]
	problem := Problem{Kind: Starting, Message: kind + " pod " + pod.Namespace + "/" + NotReadyMessage(pod)}
	if pod.OfDaemonSet() {
		problem.namespace = pod.Namespace
	}
	if pod.Failing() {
		problem.Kind = Broken
	}
	return problem
}
