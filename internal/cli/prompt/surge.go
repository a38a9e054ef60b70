package prompt

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Surge answers a question by turning surge on, for the whole request. Pods that it cannot help are
// asked about again.
func (i *Interview) Surge(question *Question) {
	i.Request.Spec.Surge = v1.SurgeWhenNeeded
	if question.Open {
		for _, pod := range question.Surgeable {
			i.DecidePod(pod, v1.ActionEvict)
		}
	}
}

// considerSurge drops the pods whose budgets a surge is going to open, and notes those for which one could.
func (i *Interview) considerSurge(question *Question) {
	if i.Forecaster == nil || len(question.Pods) == 0 {
		return
	}
	already := i.surging(i.Request)
	question.Pods = slices.DeleteFunc(question.Pods, func(pod *cluster.Pod) bool { return already.Has(pod.UID) })

	supposed := i.Request.DeepCopy()
	supposed.Spec.Surge = v1.SurgeWhenNeeded
	supposed.Spec.Actions = merged(supposed.Spec.Actions, v1.Actions{v1.KindStrictBudget: v1.ActionEvict})
	would := i.surging(supposed)
	question.Surgeable = slices.DeleteFunc(slices.Clone(question.Pods), func(pod *cluster.Pod) bool { return !would.Has(pod.UID) })
}

func (i *Interview) surging(request *v1.DrainRequest) sets.Set[types.UID] {
	pods, pools := sets.New[types.UID](), i.Snapshot.Pools()
	for _, name := range i.Nodes {
		if node := i.Snapshot.Node(name); node != nil {
			maps.Copy(pods, i.Forecaster.Check(node, precheck.Policy{Pool: pools.Of(node), Request: request}).Surging)
		}
	}
	return pods
}
