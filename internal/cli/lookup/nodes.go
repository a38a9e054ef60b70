// Package lookup finds what a command line names in the cluster: nodes, pools and requests.
package lookup

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/pager"

	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/connection"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// fewNodes is how many nodes are fetched one by one, rather than found in a list of all.
const fewNodes = 10

// Nodes is a choice of nodes: by name in the arguments or by a selector, never both and never neither.
type Nodes struct {
	Selector string
	// IsRoll allows All in place of either. A roll returns each node before it takes the next.
	IsRoll, All bool
	// pools has each --pool as it was typed.
	pools []string
}

// AddFlags adds -l. A command that allows --pool and --all words those itself.
func (n *Nodes) AddFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&n.Selector, "selector", "l", "", "choose the nodes by label `SELECTOR`, not by name")
}

// AddPoolFlag adds --pool.
func (n *Nodes) AddPoolFlag(flags *pflag.FlagSet, usage string) {
	flags.StringArrayVar(&n.pools, "pool", nil, usage+"; repeat it for several")
}

// Pools returns the pools that --pool names, in order.
func (n *Nodes) Pools() []string { return Words(n.pools) }

// Validate checks that the nodes are chosen in exactly one way.
func (n *Nodes) Validate(env *command.Env) error {
	names, byPool := NodeNames(env.Args), env.IsSet("pool")
	switch bySelector := env.IsSet("selector"); {
	case (n.All || byPool) && (len(env.Args) > 0 || bySelector) || n.All && byPool:
		return exit.Usage("give only one of node names, -l SELECTOR, --pool POOL and --all")
	case slices.ContainsFunc(n.pools, func(typed string) bool { return len(Words([]string{typed})) == 0 }):
		return exit.Usage("--pool is empty, and takes the name of a pool")
	case n.All || byPool:
		return nil
	case bySelector && len(env.Args) > 0:
		return exit.Usage("give node names or -l SELECTOR, not both")
	case bySelector && strings.TrimSpace(n.Selector) == "":
		return exit.Usage("-l is empty, which would mean every node")
	case !bySelector && len(names) == 0 && n.IsRoll:
		return exit.Usage("give node names, -l SELECTOR, --pool POOL or --all")
	case !bySelector && len(names) == 0:
		return exit.Usage("give node names, or -l SELECTOR")
	case len(names) > v1.MaxNodes:
		return exit.Usage("%d nodes are named, and the most is %d", len(names), v1.MaxNodes)
	}
	if _, err := labels.Parse(n.Selector); err != nil {
		return exit.Usage("-l %q: %v", n.Selector, err)
	}
	return nil
}

// Rule says how the nodes were chosen. It is empty if they were named.
func (n *Nodes) Rule() string {
	switch {
	case n.All:
		return "--all"
	case len(n.pools) > 0:
		return "--pool " + strings.Join(n.Pools(), " --pool ")
	default:
		return n.Selector
	}
}

// AsTyped returns the words that make this choice again.
func (n *Nodes) AsTyped(args []string) []string {
	switch {
	case n.Selector != "":
		return []string{"-l", output.Quote(n.Selector)}
	case n.Rule() != "":
		return []string{n.Rule()}
	default:
		return NodeNames(args)
	}
}

// NodeNames reads names as people paste them: n1,n2, node/n1, or a whole column in one argument.
func NodeNames(args []string) []string {
	names := sets.New[string]()
	for _, typed := range Words(args) {
		names.Insert(requests.NodeName(typed))
	}
	return sets.List(names)
}

// Fetch returns the chosen nodes, in order of name. All of them exist, and there is at least one.
func (n *Nodes) Fetch(ctx context.Context, env *command.Env) ([]*corev1.Node, error) {
	selector := n.Selector
	switch {
	case len(n.pools) > 0:
		return nodesOfPools(ctx, env.Conn, n.Pools())
	case len(env.Args) > 0:
		return NamedNodes(ctx, env.Conn, NodeNames(env.Args))
	case n.All:
		selector = v1.ParkedLabel + "!=true"
	}
	nodes, err := ListNodes(ctx, env.Conn, selector)
	if err == nil && len(nodes) == 0 {
		err = exit.Usage("no node matches %q in %s", n.Rule(), env.Conn)
	}
	return nodes, err
}

func nodesOfPools(ctx context.Context, conn *connection.Connection, names []string) (nodes []*corev1.Node, _ error) {
	own, _, err := Pools(ctx, conn, names...)
	if err != nil {
		return nil, err
	}
	byPool, err := NodesByPool(ctx, conn, own.Pools())
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		switch inPool, hasNodes := byPool[name]; {
		case !hasNodes:
			return nil, NoNodeToRoll(conn, name)
		case len(inPool) == 0:
			return nil, exit.Usage("every node of pool %s is parked", name)
		}
		nodes = append(nodes, byPool[name]...)
	}
	slices.SortFunc(nodes, func(a, b *corev1.Node) int { return strings.Compare(a.Name, b.Name) })
	return nodes, nil
}

// NamedNodes takes names in order, and fails unless each of the nodes exists.
func NamedNodes(ctx context.Context, conn *connection.Connection, names []string) ([]*corev1.Node, error) {
	if len(names) <= fewNodes {
		if nodes, err := getNodes(ctx, conn, names); err != nil || len(nodes) == len(names) {
			return nodes, err
		}
	}
	all, err := ListNodes(ctx, conn, "")
	if err != nil {
		return nil, err
	}
	existing := Names(all)
	for _, name := range names {
		if _, found := slices.BinarySearch(existing, name); !found {
			return nil, exit.Usage("there is no node %q in %s%s", name, conn, DidYouMean(name, existing))
		}
	}
	return slices.DeleteFunc(all, func(node *corev1.Node) bool {
		_, chosen := slices.BinarySearch(names, node.Name)
		return !chosen
	}), nil
}

// NodesByPool has an entry for each pool with a node. It leaves out parked nodes, which are down on purpose, so an entry may be empty.
func NodesByPool(ctx context.Context, conn *connection.Connection, pools cluster.Pools) (map[string][]*corev1.Node, error) {
	nodes, err := ListNodes(ctx, conn, "")
	byPool := map[string][]*corev1.Node{}
	for _, node := range nodes {
		row := cluster.NodeFrom(node)
		pool := pools.Of(row).Name
		inPool := byPool[pool]
		if !row.Parked {
			inPool = append(inPool, node)
		}
		byPool[pool] = inPool
	}
	return byPool, err
}

// NoNodeToRoll returns the error for a pool that was named, and selects no node.
func NoNodeToRoll(conn *connection.Connection, pool string) error {
	return exit.Usage("pool %s has no node to roll; see its nodeSelector with: %s", pool, conn.Pin("kubectl describe drainpool "+pool))
}

// getNodes returns those of the nodes that exist.
func getNodes(ctx context.Context, conn *connection.Connection, names []string) ([]*corev1.Node, error) {
	var nodes []*corev1.Node
	for _, name := range names {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			continue
		}
		node, err := conn.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			nodes = append(nodes, node)
		} else if !apierrors.IsNotFound(err) {
			return nil, exit.Unreadable(err)
		}
	}
	return nodes, nil
}

// ListNodes returns the nodes that match a selector, in order of name.
func ListNodes(ctx context.Context, conn *connection.Connection, selector string) ([]*corev1.Node, error) {
	var nodes []*corev1.Node
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return conn.CoreV1().Nodes().List(ctx, options)
	})
	err := pages.EachListItem(ctx, metav1.ListOptions{LabelSelector: selector}, func(object runtime.Object) error {
		nodes = append(nodes, object.(*corev1.Node))
		return nil
	})
	slices.SortFunc(nodes, func(a, b *corev1.Node) int { return strings.Compare(a.Name, b.Name) })
	return nodes, exit.Unreadable(err)
}

// Inspect fetches the nodes, and returns their Facts.
func (n *Nodes) Inspect(ctx context.Context, env *command.Env) (*inspect.Facts, error) {
	nodes, err := n.Fetch(ctx, env)
	if err != nil {
		return nil, err
	}
	return Facts(ctx, env.Conn, nodes)
}

// Facts returns all that a forecast for these nodes needs.
func Facts(ctx context.Context, conn *connection.Connection, nodes []*corev1.Node) (*inspect.Facts, error) {
	facts, err := inspect.Read(ctx, conn.Client, nodes)
	return facts, exit.Unreadable(err)
}
