package inspect

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
)

// ReadNamespace gathers what the role view shows of one namespace. Nodes and pools are read where that is allowed, and
// otherwise assumed: each node is healthy, and in a pool with the defaults.
func ReadNamespace(ctx context.Context, client *kube.Client, namespace *corev1.Namespace) (*Facts, error) {
	facts, err := Of(nil, namespace)
	if err != nil {
		return nil, err
	}
	r, name := &reader{Facts: facts, client: client}, namespace.Name
	if err := r.discover(ctx); err != nil {
		return nil, err
	}
	lists := in(name, append(watch.Workloads(client, name), watch.Pods(client, name), watch.Budgets(client, name), watch.Jobs(client, name),
		watch.ServiceAccounts(client, name), watch.Quotas(client, name), watch.LimitRanges(client, name), watch.Claims(client, name))...)
	lists = slices.Concat(lists, r.policiesIn(sets.New(name)), in(everywhere, watch.Nodes(client), watch.Pools(client)))
	if err := r.read(ctx, lists); err != nil {
		return nil, err
	}
	facts.Gaps = slices.DeleteFunc(facts.Gaps, func(gap Gap) bool { return len(gap.Namespaces) == 0 })

	hosts := sets.New[string]()
	for _, pod := range facts.Snapshot.PodsIn(name) {
		hosts.Insert(pod.Node)
	}
	var assumed []runtime.Object
	for _, host := range sets.List(hosts.Delete("")) {
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: host, UID: types.UID(host)},
			Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
		}
		if facts.Nodes = append(facts.Nodes, node); facts.Snapshot.Node(host) == nil {
			assumed = append(assumed, node)
		}
	}
	return facts, facts.add(assumed...)
}
