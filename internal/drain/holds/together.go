package holds

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// tie is a reason why a pod's replacement cannot start while some other pods are on the node.
type tie struct {
	// through completes "Deployment shop/web" and precedes the other pod: "shares the volume data with".
	through string
	// others is never empty. Unless anyOne is set, all of them have to go.
	others []precheck.Plan
	anyOne bool
}

// Together holds the pods that can only move together with others, for as long as those are not going. It also holds a
// pod that can run nowhere else while the node waits for a job or a person: it would be down for all that time.
func Together(in Input) (notes []v1.PodNote) {
	for _, plan := range in.Pods {
		if !mayBeHeld(plan) || !plan.Pod.Serving() || !in.Node.Ready {
			continue
		}
		if note := in.heldByTie(plan); note != nil {
			notes = append(notes, *note)
		} else if note := in.heldAsPinned(plan); note != nil {
			notes = append(notes, *note)
		}
	}
	return notes
}

func (in Input) heldByTie(plan precheck.Plan) (note *v1.PodNote) {
	for _, each := range in.tiesOf(plan.Pod) {
		holders := slices.DeleteFunc(slices.Clone(each.others), func(other precheck.Plan) bool { return !in.holdsBack(other, plan) })
		if len(holders) == 0 || each.anyOne && len(holders) < len(each.others) {
			if blocker := sharedBudget(plan, each); blocker != nil {
				return blocker
			}
			continue
		}
		if i := slices.IndexFunc(holders, func(other precheck.Plan) bool { return !other.Leaves() }); i >= 0 {
			return cannotMoveAlone(plan.Pod, each.through+" "+findings.WorkloadName(holders[i].Pod)+", which stays on the node", "let both leave, or skip both")
		}
		note = &v1.PodNote{UID: plan.Pod.UID, State: v1.PodMovesTogether, Message: "it " + each.through + " " + findings.WorkloadName(holders[0].Pod)}
	}
	return note
}

// holdsBack reports whether a pod has to wait for another that it is tied to. One that waits for its own PDB or wave goes on
// waiting for that, unless the other is there to stay: some operators open a PDB only when they see an eviction.
func (in Input) holdsBack(other, plan precheck.Plan) bool {
	switch {
	case !other.Leaves() || other.State == v1.PodFinishing || other.State == v1.PodNeedsDecision:
		return true
	case other.IsImminent() || other.Pod.Terminating || !plan.IsImminent():
		return false
	case other.State == v1.PodMovesTogether && other.Wave < plan.Wave && !in.isBlocked(other):
		// It is waiting for this pod's wave, and follows as soon as this pod has been evicted.
		return false
	case other.State == v1.PodKeptReady:
		// Two workloads could each keep the pod that the other's waits for. This one has another pod Ready meanwhile.
		return cluster.CountServing(in.Snapshot.PodsOf(in.Snapshot.WorkloadOf(plan.Pod).UID)) == 1
	default:
		return true
	}
}

// sharedBudget finds pods that have to go at once, under a PDB that never lets so many go. The first to leave would stay down,
// and keep the PDB closed for the rest.
func sharedBudget(plan precheck.Plan, each tie) *v1.PodNote {
	if each.anyOne || plan.Action != v1.ActionEvict || len(plan.Budgets) != 1 || plan.OperatorsBudget != nil {
		return nil
	}
	budget, pods := plan.Budgets[0], int32(1)
	for _, other := range each.others {
		if other.Pod.Serving() && slices.Contains(other.Budgets, budget) {
			pods++
		}
	}
	if allowed := budget.ExpectedPods - budget.DesiredHealthy; pods > 1 && allowed > 0 && pods > allowed {
		return cannotMoveAlone(plan.Pod, fmt.Sprintf("%s other pods under PDB %s, which does not let all %d go at once", each.through, budget, pods),
			"loosen the PDB, or remove what ties the pods together")
	}
	return nil
}

func cannotMoveAlone(pod *cluster.Pod, why, remedy string) *v1.PodNote {
	return &v1.PodNote{
		UID: pod.UID, State: v1.PodMovesTogether, Finding: v1.FindingCannotMoveAlone,
		Message: findings.WorkloadName(pod) + " could not start elsewhere, because it " + why, Remedy: remedy,
	}
}

func (in Input) isBlocked(plan precheck.Plan) bool {
	return precheck.Result{Findings: in.Findings}.IsBlocked(plan)
}

func (in Input) heldAsPinned(plan precheck.Plan) *v1.PodNote {
	if constraints := in.Snapshot.NodeConstraintsOf(plan.Pod); len(constraints) == 0 || !constraints.Allow(in.Node) {
		return nil
	}
	if plan.State == v1.PodNoReplacement || in.isBlocked(plan) {
		return nil
	}
	awaited := slices.IndexFunc(in.Pods, func(other precheck.Plan) bool {
		return other.State == v1.PodFinishing || other.State == v1.PodNeedsDecision || !plan.Forced && other.Pod.Live() && in.isBlocked(other)
	})
	if awaited < 0 || in.Snapshot.PinnedTo(plan.Pod) == nil {
		return nil
	}
	return &v1.PodNote{
		UID: plan.Pod.UID, State: v1.PodMovesTogether, Message: "it can run only on this node, which waits for " + findings.WorkloadName(in.Pods[awaited].Pod),
	}
}

func (in Input) tiesOf(pod *cluster.Pod) (ties []tie) {
	add := func(through string, anyOne bool, isTied func(*cluster.Pod) bool) {
		each := tie{through: through, anyOne: anyOne}
		for _, other := range in.Pods {
			if other.Pod != pod && !other.Pod.Finished() && isTied(other.Pod) {
				each.others = append(each.others, other)
			}
		}
		if len(each.others) > 0 {
			ties = append(ties, each)
		}
	}
	for _, claim := range pod.Claims {
		if volume := in.Snapshot.VolumeOf(pod.Namespace, claim); volume != nil && !volume.Shared {
			add("shares the ReadWriteOnce volume "+claim+" with", false, func(other *cluster.Pod) bool {
				return other.Namespace == pod.Namespace && slices.Contains(other.Claims, claim) && !in.isMountedElsewhere(pod.Namespace, claim)
			})
		}
	}
	needs := in.Snapshot.NeedsOf(pod)
	for _, claim := range needs.ResourceClaims {
		if name := claim.ResourceClaimName; name != nil {
			add("shares the ResourceClaim "+*name+" with", false, func(other *cluster.Pod) bool {
				return other.Namespace == pod.Namespace && slices.ContainsFunc(in.Snapshot.NeedsOf(other).ResourceClaims, func(its corev1.PodResourceClaim) bool {
					return its.ResourceClaimName != nil && *its.ResourceClaimName == *name
				})
			})
		}
	}
	for _, term := range cmp.Or(cmp.Or(needs.Affinity, &corev1.Affinity{}).PodAffinity, &corev1.PodAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution {
		if isWanted := in.wantedOnlyHere(pod, term); isWanted != nil {
			// Pods that are drawn to one another keep the first replacement here until the last has gone.
			add("has to run beside", !isWanted(pod), isWanted)
		}
	}
	return ties
}

// isMountedElsewhere proves that a volume's access mode is not enforced, as for NFS, which is never attached.
func (in Input) isMountedElsewhere(namespace, claim string) bool {
	return slices.ContainsFunc(in.Snapshot.PodsIn(namespace), func(pod *cluster.Pod) bool {
		return pod.Node != in.Node.Name && pod.Serving() && !pod.RunsToCompletion && slices.Contains(pod.Claims, claim)
	})
}

// wantedOnlyHere returns the test for the pods that an affinity wants on the same node. It returns nil if another node has one.
func (in Input) wantedOnlyHere(pod *cluster.Pod, term corev1.PodAffinityTerm) func(*cluster.Pod) bool {
	selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
	if err != nil || term.TopologyKey != corev1.LabelHostname || term.NamespaceSelector != nil {
		return nil
	}
	namespaces := term.Namespaces
	if len(namespaces) == 0 {
		namespaces = []string{pod.Namespace}
	}
	isWanted := func(other *cluster.Pod) bool {
		return other.Live() && slices.Contains(namespaces, other.Namespace) && selector.Matches(labels.Set(other.Labels))
	}
	for _, namespace := range namespaces {
		if slices.ContainsFunc(in.Snapshot.PodsIn(namespace), func(other *cluster.Pod) bool {
			// A DaemonSet puts a pod on whichever node is added.
			return isWanted(other) && (other.Node != in.Node.Name || other.OfDaemonSet())
		}) {
			return nil
		}
	}
	return isWanted
}

// isTiedToSibling is true of a pod without whose leaving no pod of its workload can start elsewhere.
func (in Input) isTiedToSibling(pod *cluster.Pod) bool {
	workload := in.Snapshot.WorkloadOf(pod).UID
	return slices.ContainsFunc(in.tiesOf(pod), func(each tie) bool {
		return !each.anyOne && slices.ContainsFunc(each.others, func(other precheck.Plan) bool { return in.Snapshot.WorkloadOf(other.Pod).UID == workload })
	})
}
