package inspect

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/kube/lean"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
)

// fewLists is how many namespaces have their small objects listed one by one. For more, one list of all is quicker.
const fewLists = 8

// readPrerequisites reads what decides whether the chosen nodes' pods could be created again.
func (r *reader) readPrerequisites(ctx context.Context) error {
	withServices, withClaims, hasPriority := sets.New[string](), sets.New[string](), false
	for _, pod := range r.chosenPods() {
		if !pod.Live() || pod.Owner.UID == "" || pod.OfDaemonSet() || pod.Static || pod.KnownJob {
			continue
		}
		withServices.Insert(pod.Namespace)
		if len(pod.Claims) > 0 {
			withClaims.Insert(pod.Namespace)
		}
		hasPriority = hasPriority || r.Snapshot.AdmissionOf(pod).PriorityClassName != ""
	}
	if withServices.Len() == 0 {
		return nil
	}
	lists := r.everyNamespace()
	if hasPriority {
		lists = append(lists, in(everywhere, watch.PriorityClasses(r.client))...)
	}
	lists = slices.Concat(lists, r.inEach(withServices, watch.ServiceAccounts), r.inEach(withServices, watch.Quotas), r.inEach(withClaims, watch.Claims))
	if err := r.read(ctx, lists); err != nil {
		return err
	}
	maps.DeleteFunc(withServices, func(namespace string, _ sets.Empty) bool { return len(r.Snapshot.QuotasIn(namespace)) == 0 })
	return r.read(ctx, r.inEach(withServices, watch.LimitRanges))
}

func (r *reader) inEach(namespaces sets.Set[string], source func(lean.Groups, string) watch.Source) (lists []list) {
	if namespaces.Len() > fewLists {
		return in(everywhere, source(r.client, everywhere))
	}
	for _, namespace := range sets.List(namespaces) {
		lists = append(lists, in(namespace, source(r.client, namespace))...)
	}
	return lists
}
