package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/xrash/smetrics"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/pager"

	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// fewNodes is how many nodes are fetched one by one, rather than found in a list of all.
const fewNodes = 10

// nodeChoice is NODES: names or a selector, never both and never neither.
type nodeChoice struct {
	selector string
	names    []string
	// isRoll allows pool and all in place of either. A roll returns each node before it takes the next.
	isRoll, all bool
	pool        string
}

func (n *nodeChoice) addFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&n.selector, "selector", "l", "", "choose the nodes by label `SELECTOR`, not by name")
}

// parse takes the arguments. It needs no cluster.
func (n *nodeChoice) parse(s *session, args []string) error {
	n.names = nodeNames(args)
	if n.isRoll && (n.all || s.isSet("pool")) {
		return n.parseGroup(s, args)
	}
	switch bySelector := s.isSet("selector"); {
	case bySelector && len(args) > 0:
		return usage("give node names or -l SELECTOR, not both")
	case bySelector && strings.TrimSpace(n.selector) == "":
		return usage("-l is empty, which would mean every node")
	case !bySelector && len(n.names) == 0 && n.isRoll:
		return usage("give node names, -l SELECTOR, --pool POOL or --all")
	case !bySelector && len(n.names) == 0:
		return usage("give node names, or -l SELECTOR")
	case len(n.names) > v1.MaxNodes:
		return usage("%d nodes are named, and the most is %d", len(n.names), v1.MaxNodes)
	}
	if _, err := labels.Parse(n.selector); err != nil {
		return usage("-l %q: %v", n.selector, err)
	}
	return nil
}

func (n *nodeChoice) parseGroup(s *session, args []string) error {
	switch {
	case len(args) > 0 || s.isSet("selector") || n.all && s.isSet("pool"):
		return usage("give only one of node names, -l SELECTOR, --pool POOL and --all")
	case !n.all && len(words([]string{n.pool})) != 1:
		return usage("--pool takes the name of one pool")
	default:
		return nil
	}
}

// rule says how the nodes were chosen. It is empty if they were named.
func (n *nodeChoice) rule() string {
	switch {
	case n.all:
		return "--all"
	case n.pool != "":
		return "--pool " + n.pool
	default:
		return n.selector
	}
}

// asTyped returns the words that make this choice again.
func (n *nodeChoice) asTyped() []string {
	switch {
	case n.selector != "":
		return []string{"-l", quote(n.selector)}
	case n.rule() != "":
		return []string{n.rule()}
	default:
		return n.names
	}
}

// nodeNames reads names as people paste them: n1,n2, node/n1, or a whole column in one argument.
func nodeNames(args []string) []string {
	names := sets.New[string]()
	for _, typed := range words(args) {
		names.Insert(requests.NodeName(typed))
	}
	return sets.List(names)
}

// fetch returns the chosen nodes, in order of name. All of them exist, and there is at least one.
func (n *nodeChoice) fetch(ctx context.Context, s *session) ([]*corev1.Node, error) {
	if n.pool != "" {
		return s.nodesOfPool(ctx, n.pool)
	}
	if len(n.names) == 0 {
		selector := n.selector
		if n.all {
			selector = v1.ParkedLabel + "!=true"
		}
		nodes, err := s.listNodes(ctx, selector)
		if err == nil && len(nodes) == 0 {
			err = usage("no node matches %q in %s", n.rule(), s.connection)
		}
		return nodes, err
	}
	if len(n.names) <= fewNodes {
		if nodes, err := s.getNodes(ctx, n.names); err != nil || len(nodes) == len(n.names) {
			return nodes, err
		}
	}
	all, err := s.listNodes(ctx, "")
	if err != nil {
		return nil, err
	}
	existing := namesOfNodes(all)
	for _, name := range n.names {
		if _, found := slices.BinarySearch(existing, name); !found {
			return nil, usage("there is no node %q in %s%s", name, s.connection, didYouMean(name, existing))
		}
	}
	return slices.DeleteFunc(all, func(node *corev1.Node) bool {
		_, chosen := slices.BinarySearch(n.names, node.Name)
		return !chosen
	}), nil
}

func (s *session) nodesOfPool(ctx context.Context, name string) ([]*corev1.Node, error) {
	if err := s.needInstalled(ctx); err != nil {
		return nil, err
	}
	own, err := s.readOwn(ctx)
	if err != nil {
		return nil, err
	}
	pools := own.Pools()
	if pools.Named(name) == nil {
		return nil, usage("there is no pool %q in %s%s", name, s.connection, didYouMean(name, namesOfPools(pools)))
	}
	nodes, err := s.listNodesOf(ctx, pools, name, func(*cluster.Node) bool { return true })
	if err == nil && len(nodes) == 0 {
		err = usage("every node of pool %s is parked", name)
	}
	return nodes, err
}

// listNodesOf returns the nodes of a pool that a roll is to take. A parked one is down on purpose, and never is.
func (s *session) listNodesOf(ctx context.Context, pools cluster.Pools, pool string, isWanted func(*cluster.Node) bool) ([]*corev1.Node, error) {
	nodes, err := s.listNodes(ctx, "")
	if err != nil {
		return nil, err
	}
	store := cluster.NewStore(nil)
	for _, node := range nodes {
		if err := store.Put(node); err != nil {
			return nil, err
		}
	}
	snapshot := store.Snapshot()
	if !slices.ContainsFunc(snapshot.Nodes(), func(node *cluster.Node) bool { return pools.Of(node).Name == pool }) {
		return nil, usage("pool %s has no node to roll; see its nodeSelector with: %s", pool, s.connection.pin("kubectl describe drainpool "+pool))
	}
	return slices.DeleteFunc(nodes, func(object *corev1.Node) bool {
		node := snapshot.Node(object.Name)
		return pools.Of(node).Name != pool || node.Parked || !isWanted(node)
	}), nil
}

// getNodes returns those of the nodes that exist.
func (s *session) getNodes(ctx context.Context, names []string) ([]*corev1.Node, error) {
	var nodes []*corev1.Node
	for _, name := range names {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			continue
		}
		node, err := s.client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			nodes = append(nodes, node)
		} else if !apierrors.IsNotFound(err) {
			return nil, unreadable(err)
		}
	}
	return nodes, nil
}

func (s *session) listNodes(ctx context.Context, selector string) ([]*corev1.Node, error) {
	var nodes []*corev1.Node
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return s.client.CoreV1().Nodes().List(ctx, options)
	})
	err := pages.EachListItem(ctx, metav1.ListOptions{LabelSelector: selector}, func(object runtime.Object) error {
		nodes = append(nodes, object.(*corev1.Node))
		return nil
	})
	slices.SortFunc(nodes, func(a, b *corev1.Node) int { return strings.Compare(a.Name, b.Name) })
	return nodes, unreadable(err)
}

func namesOfNodes(nodes []*corev1.Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return names
}

// didYouMean returns a clause that offers the nearest name. A cloud's node is often typed without its
// domain, so a name that starts with what was typed is nearest of all.
func didYouMean(typed string, names []string) string {
	if len(names) == 0 || len(typed) > validation.DNS1123SubdomainMaxLength {
		return ""
	}
	nearest, least := "", 0
	for _, name := range names {
		distance := smetrics.WagnerFischer(typed, name, 1, 1, 1)
		if strings.HasPrefix(name, typed+".") {
			distance = 0
		}
		if nearest == "" || distance < least {
			nearest, least = name, distance
		}
	}
	return fmt.Sprintf(" (the nearest is %s)", nearest)
}
