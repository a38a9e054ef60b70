package inspect

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// fewSelectors is how many lists one namespace's pods are read in. The API server goes through the whole
// namespace for each, so for more, one list of all is cheaper.
const fewSelectors = 8

// readRelatedPods reads the pods elsewhere that bear on the chosen nodes' own. Their namespaces may hold far
// more: one DaemonSet has a pod for each node.
func (r *reader) readRelatedPods(ctx context.Context) error {
	if r.allPods {
		return nil
	}
	wanted := selections{}
	for namespace := range r.movedNamespaces() {
		wanted.add(namespace, labels.Everything())
	}
	for _, webhook := range r.Snapshot.PodWebhooks() {
		wanted.add(webhook.Namespace, webhook.Backends)
	}
	webhooks := r.Snapshot.Webhooks()
	for _, pod := range r.chosenPods() {
		wanted.add(pod.Namespace, r.relatedPods(pod, webhooks)...)
	}

	var lists []list
	for _, namespace := range slices.Sorted(maps.Keys(wanted)) {
		for _, selector := range wanted.in(namespace) {
			lists = append(lists, in(namespace, watch.Pods(r.client, namespace).Matching(selector))...)
		}
	}
	return r.read(ctx, lists)
}

// relatedPods selects, in a pod's namespace, its replicas, its gang, its neighbours, and those that keep its budgets closed.
func (r *reader) relatedPods(pod *cluster.Pod, webhooks []cluster.Webhook) []labels.Selector {
	related := r.Inventory.Neighbours(pod)
	for _, budget := range r.Snapshot.BudgetsOver(pod) {
		if budget.DisruptionsAllowed() <= 0 {
			related = append(related, budget.Selector)
		}
	}
	switch owner := r.Snapshot.WorkloadOf(pod); {
	case pod.Gang() != "", slices.ContainsFunc(webhooks, func(webhook cluster.Webhook) bool { return webhook.ServedBy(pod) }):
		return append(related, labels.Everything())
	case owner.UID == "", pod.Static, pod.OfDaemonSet(), pod.KnownJob && !pod.Idle() && pod.Leftover == nil:
		return related
	case r.selectors[owner.UID] == nil:
		return append(related, labels.Everything())
	default:
		replicas, err := metav1.LabelSelectorAsSelector(r.selectors[owner.UID])
		if err != nil {
			replicas = labels.Everything()
		}
		return append(related, replicas)
	}
}

// selections holds selectors by namespace, and then by their text.
type selections map[string]map[string]labels.Selector

func (w selections) add(namespace string, selectors ...labels.Selector) {
	for _, selector := range selectors {
		// One that matches nothing has the same text as one that matches all.
		if labels.MatchesNothing(selector) {
			continue
		}
		if w[namespace] == nil {
			w[namespace] = map[string]labels.Selector{}
		}
		w[namespace][selector.String()] = selector
	}
}

func (w selections) in(namespace string) []labels.Selector {
	if _, all := w[namespace][""]; all || len(w[namespace]) > fewSelectors {
		return []labels.Selector{labels.Everything()}
	}
	return slices.Collect(maps.Values(w[namespace]))
}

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
	lists = slices.Concat(lists, r.inEach(withServices, fewLists, watch.ServiceAccounts),
		r.inEach(withServices, fewLists, watch.Quotas), r.inEach(withClaims, fewLists, watch.Claims))
	if err := r.read(ctx, lists); err != nil {
		return err
	}
	maps.DeleteFunc(withServices, func(namespace string, _ sets.Empty) bool { return len(r.Snapshot.QuotasIn(namespace)) == 0 })
	return r.read(ctx, r.inEach(withServices, fewLists, watch.LimitRanges))
}
