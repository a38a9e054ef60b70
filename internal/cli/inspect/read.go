package inspect

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/lean"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const (
	// parallel is how many lists are read at once.
	parallel = 8
	// fewNodes is how many nodes' pods are read node by node. For more, one list of all is cheaper.
	fewNodes = 20
	// fewNamespaces is the same for namespaces. It leaves room for a full node's pods to be in one each.
	fewNamespaces = 110

	everywhere = metav1.NamespaceAll
)

// Read gathers the facts about these nodes. A missing right is a gap in them; any other failure is an error.
func Read(ctx context.Context, client *kube.Client, nodes []*corev1.Node) (*Facts, error) {
	facts, err := Of(nodes)
	if err != nil {
		return nil, err
	}
	r := &reader{Facts: facts, client: client, chosen: sets.New[string](), surveyed: sets.New[string]()}
	for _, node := range nodes {
		r.chosen.Insert(node.Name)
	}
	for _, step := range []func(context.Context) error{
		r.discover, r.readNodes, r.readNamespaces, r.readPrerequisites, r.readRelatedPods, r.readVolumes, r.readDrivers,
		r.readFarPods, r.readCapacity, r.readSelectedNamespaces,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return facts, nil
}

// reader goes outwards from the chosen nodes: what each step finds says what the next has to read.
type reader struct {
	*Facts
	client *kube.Client
	chosen sets.Set[string]
	// surveyed names the nodes whose pods have all been asked for, unless allPods have.
	surveyed      sets.Set[string]
	allPods       bool
	allNamespaces bool
	// servesPolicies is false also under a release that has no DrainPolicies.
	servesPolicies bool
}

// discover asks whether nodedrain is installed. Listing its resources would not tell: to a user without
// the right, the API server says Forbidden whether they exist or not.
func (r *reader) discover(ctx context.Context) error {
	var served metav1.APIResourceList
	err := r.client.Discovery().RESTClient().Get().AbsPath("/apis", v1.GroupVersion.String()).Do(ctx).Into(&served)
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		return fmt.Errorf("looking for %s: %w", v1.GroupVersion, err)
	}
	r.Installed = !apierrors.IsNotFound(err)
	r.servesPolicies = apierrors.IsForbidden(err) ||
		slices.ContainsFunc(served.APIResources, func(resource metav1.APIResource) bool { return resource.Name == policies })
	return nil
}

func (r *reader) policiesIn(namespaces sets.Set[string]) []list {
	if !r.servesPolicies {
		return nil
	}
	return r.inEach(namespaces, fewLists, watch.Policies)
}

func (r *reader) readNodes(ctx context.Context) error {
	sources := append(watch.Webhooks(r.client), watch.Nodes(r.client), watch.AutoscalerStatuses(r.client))
	if r.Installed {
		sources = append(sources, watch.Pools(r.client), watch.Requests(r.client), watch.Drains(r.client))
	}
	return r.read(ctx, append(in(everywhere, sources...), r.podsOn(r.chosen)...))
}

func (r *reader) readNamespaces(ctx context.Context) error {
	pods := r.chosenPods()
	var lists []list
	namespaces, withJobs := r.movedNamespaces(), sets.New[string]()
	for _, pod := range pods {
		namespaces.Insert(pod.Namespace)
		if pod.Owner.Kind == "Job" {
			withJobs.Insert(pod.Namespace)
		}
	}
	looksFar := slices.ContainsFunc(pods, func(pod *cluster.Pod) bool { return r.Inventory.LooksBeyondItsNamespace(pod.UID) })
	if looksFar || namespaces.Len() > fewNamespaces {
		lists = append(lists, r.everyPod()...)
	}
	if looksFar || r.rulesSelectNamespaces() {
		lists = append(lists, r.everyNamespace()...)
	}
	withWebhooks := namespaces.Intersection(r.webhookNamespaces)
	for _, webhook := range r.Snapshot.PodWebhooks() {
		withWebhooks.Insert(webhook.Namespace)
	}
	for _, namespace := range scopes(namespaces, fewNamespaces) {
		lists = append(lists, in(namespace, append(watch.Workloads(r.client, namespace), watch.Budgets(r.client, namespace))...)...)
	}
	return r.read(ctx, slices.Concat(lists, r.policiesIn(namespaces), r.inEach(withJobs, fewNamespaces, watch.Jobs),
		r.inEach(withWebhooks, fewNamespaces, watch.Services), r.podsOn(r.controlPlanePeers())))
}

// scopes returns the namespaces to list one by one, or for more than a few the whole cluster.
func scopes(namespaces sets.Set[string], few int) []string {
	if namespaces.Len() > few {
		return []string{everywhere}
	}
	return sets.List(namespaces)
}

func (r *reader) inEach(namespaces sets.Set[string], few int, source func(lean.Groups, string) watch.Source) (lists []list) {
	for _, namespace := range scopes(namespaces, few) {
		lists = append(lists, in(namespace, source(r.client, namespace))...)
	}
	return lists
}

// readVolumes also reads them once pods have moved, since a volume may pin a replacement to the node.
func (r *reader) readVolumes(ctx context.Context) error {
	hasClaims := func(pod *cluster.Pod) bool { return len(pod.Claims) > 0 }
	if !slices.ContainsFunc(r.chosenPods(), hasClaims) && !slices.ContainsFunc(sets.List(r.movedNamespaces()), func(namespace string) bool {
		return slices.ContainsFunc(r.Snapshot.PodsIn(namespace), hasClaims)
	}) {
		return nil
	}
	return r.read(ctx, in(everywhere, watch.Volumes(r.client)))
}

func (r *reader) chosenPods() []*cluster.Pod {
	var pods []*cluster.Pod
	for _, node := range r.Nodes {
		pods = append(pods, r.Snapshot.PodsOn(node.Name)...)
	}
	return pods
}

// movedNamespaces finds the workloads that have left the chosen nodes, and may not have recovered.
func (r *reader) movedNamespaces() sets.Set[string] {
	namespaces := sets.New[string]()
	for _, drain := range r.Snapshot.DrainsUnderWay() {
		if baseline := drain.Status.Baseline; baseline != nil && r.chosen.Has(drain.Spec.NodeName) {
			for _, moved := range baseline.Workloads {
				namespaces.Insert(moved.Namespace)
			}
		}
	}
	return namespaces
}

func (r *reader) rulesSelectNamespaces() bool {
	return slices.ContainsFunc(r.Snapshot.Pools(), func(pool *cluster.Pool) bool {
		return slices.ContainsFunc(pool.Spec.Rules, func(rule v1.Rule) bool { return rule.NamespaceSelector != nil })
	})
}

// controlPlanePeers names the nodes whose static pods have to be Ready before a chosen node may start.
func (r *reader) controlPlanePeers() sets.Set[string] {
	peers := sets.New[string]()
	for _, node := range r.Snapshot.Nodes() {
		if node.ControlPlane {
			peers.Insert(node.Name)
		}
	}
	if peers.Intersection(r.chosen).Len() == 0 {
		return nil
	}
	return peers
}

// podsOn returns the lists that would complete these nodes' pods, and takes them to be read.
func (r *reader) podsOn(nodes sets.Set[string]) []list {
	nodes = nodes.Difference(r.surveyed)
	if r.allPods || nodes.Len() > fewNodes {
		return r.everyPod()
	}
	var lists []list
	for _, node := range sets.List(nodes) {
		r.surveyed.Insert(node)
		lists = append(lists, in(everywhere, watch.PodsOn(r.client, node))...)
	}
	return lists
}

func (r *reader) everyPod() []list {
	if r.allPods {
		return nil
	}
	r.allPods = true
	return in(everywhere, watch.Pods(r.client, everywhere))
}

func (r *reader) everyNamespace() []list {
	if r.allNamespaces {
		return nil
	}
	r.allNamespaces = true
	return in(everywhere, watch.Namespaces(r.client))
}

// list is a source, and the namespace in which it takes a right.
type list struct {
	watch.Source
	namespace string
}

func in(namespace string, sources ...watch.Source) []list {
	lists := make([]list, len(sources))
	for i, source := range sources {
		lists[i] = list{Source: source, namespace: namespace}
	}
	return lists
}

func (r *reader) read(ctx context.Context, lists []list) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for _, each := range lists {
		group.Go(func() error {
			switch err := watch.Pages(ctx, each.Source, r.add); {
			case apierrors.IsForbidden(err):
				r.refused(each.Resource, each.namespace)
			case apierrors.IsNotFound(err):
				// A kind that the cluster does not serve has no objects.
			default:
				return err
			}
			return nil
		})
	}
	return group.Wait()
}
