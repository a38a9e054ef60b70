package cluster

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// The keys of a snapshot's memo.
type (
	budgetsOfOwner types.UID
	podsByLabel    struct{ namespace, key string }
)

// BudgetsOver returns the budgets that select a pod, in order of name. It costs the same however many
// other budgets the namespace has. The list may be shared, so nothing may modify it.
func (s Snapshot) BudgetsOver(pod *Pod) []*Budget {
	type answer struct {
		sibling *Pod
		budgets []*Budget
	}
	known := memoize(s, budgetsOfOwner(pod.Owner.UID), func() answer { return answer{pod, s.findBudgets(pod)} })
	if known.sibling == pod || known.sibling.Namespace == pod.Namespace && maps.Equal(known.sibling.Labels, pod.Labels) {
		return known.budgets
	}
	return s.findBudgets(pod)
}

func (s Snapshot) findBudgets(pod *Pod) []*Budget {
	found := all[Budget](s, budgets, byAnchor, pod.Namespace+"/")
	for key, value := range pod.Labels {
		found = append(found, all[Budget](s, budgets, byAnchor, pod.Namespace+"/"+key+"="+value)...)
	}
	found = slices.DeleteFunc(found, func(budget *Budget) bool { return !budget.Selects(pod) })
	slices.SortFunc(found, func(a, b *Budget) int { return strings.Compare(a.Name, b.Name) })
	return slices.Clip(found)
}

// Coverage is what a budget selects. Its lists are shared, so nothing may modify them.
type Coverage struct {
	Pods []*Pod
	// Workloads are those whose pods will start with its labels. A Deployment stands for its ReplicaSets.
	Workloads []*Workload
}

// CoverageOf is worked out only once for each snapshot, however many nodes ask.
func (s Snapshot) CoverageOf(budget *Budget) Coverage {
	return memoize(s, budget, func() (coverage Coverage) {
		for _, pod := range s.podsWithAnchorOf(budget) {
			if budget.Selects(pod) {
				coverage.Pods = append(coverage.Pods, pod)
			}
		}
		for _, workload := range s.WorkloadsIn(budget.Namespace) {
			if workload.StartsPodsFor(budget.Selector) && (workload.Kind != "ReplicaSet" || s.Workload(workload.Owner.UID) == nil) {
				coverage.Workloads = append(coverage.Workloads, workload)
			}
		}
		return coverage
	})
}

// podsWithAnchorOf goes through a namespace once for all the budgets that select by the same label.
func (s Snapshot) podsWithAnchorOf(budget *Budget) []*Pod {
	key, value, _ := strings.Cut(budget.anchor, "=")
	return memoize(s, podsByLabel{budget.Namespace, key}, func() map[string][]*Pod {
		byValue := map[string][]*Pod{}
		for _, pod := range s.PodsIn(budget.Namespace) {
			byValue[pod.Labels[key]] = append(byValue[pod.Labels[key]], pod)
		}
		return byValue
	})[value]
}
