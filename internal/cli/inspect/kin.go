package inspect

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// fewSelectors is how many lists one namespace's pods are read in. The API server goes through the whole
// namespace for each, so for more, one list of all is cheaper.
const fewSelectors = 8

// readKin reads the pods elsewhere that bear on the chosen nodes' own. Their namespaces may hold far
// more: one DaemonSet has a pod for each node.
func (r *reader) readKin(ctx context.Context) error {
	if r.allPods {
		return nil
	}
	wanted := wants{}
	for namespace := range r.movedNamespaces() {
		wanted.add(namespace, labels.Everything())
	}
	webhooks := r.View.Webhooks()
	for _, pod := range r.chosenPods() {
		wanted.add(pod.Namespace, r.kinOf(pod, webhooks)...)
	}

	var lists []list
	for _, namespace := range slices.Sorted(maps.Keys(wanted)) {
		for _, selector := range wanted.in(namespace) {
			lists = append(lists, in(namespace, watch.Pods(r.client, namespace).Matching(selector))...)
		}
	}
	return r.read(ctx, lists)
}

// kinOf selects, in a pod's namespace, its replicas, its neighbours, and those that keep its budgets closed.
func (r *reader) kinOf(pod *cluster.Pod, webhooks []cluster.Webhook) []labels.Selector {
	kin := r.Inventory.Neighbours(pod)
	for _, budget := range r.View.BudgetsOver(pod) {
		if budget.Room() <= 0 {
			kin = append(kin, budget.Selector)
		}
	}
	switch owner := r.View.WorkloadOf(pod); {
	case slices.ContainsFunc(webhooks, func(webhook cluster.Webhook) bool { return webhook.ServedBy(pod) }):
		return append(kin, labels.Everything())
	case pod.OfDaemonSet() && len(r.View.DrainsOn(pod.Node)) > 0:
		// Whether a drained node is healthy again goes by how many pods the DaemonSet has.
		return append(kin, labels.Everything())
	case owner.UID == "", pod.Static, pod.OfDaemonSet(), pod.KnownJob && !pod.Idle():
		return kin
	case r.selectors[owner.UID] == nil:
		return append(kin, labels.Everything())
	default:
		replicas, err := metav1.LabelSelectorAsSelector(r.selectors[owner.UID])
		if err != nil {
			replicas = labels.Everything()
		}
		return append(kin, replicas)
	}
}

// wants holds selectors by namespace, and then by their text.
type wants map[string]map[string]labels.Selector

func (w wants) add(namespace string, selectors ...labels.Selector) {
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

func (w wants) in(namespace string) []labels.Selector {
	if _, all := w[namespace][""]; all || len(w[namespace]) > fewSelectors {
		return []labels.Selector{labels.Everything()}
	}
	return slices.Collect(maps.Values(w[namespace]))
}
