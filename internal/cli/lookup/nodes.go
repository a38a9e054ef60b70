// Package lookup finds what a command line names in the cluster: nodes, pools and requests.
package lookup

import (
	"context"
	"slices"
	"strings"
	"time"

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
	"github.com/nodedrain/nodedrain/internal/cli/doctor"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// fewNodes is how many nodes are fetched one by one, rather than found in a list of all.
const fewNodes = 10

// Nodes is a choice of nodes: names or a selector, never both and never neither.
type Nodes struct {
	Selector string
	Names    []string
	// IsRoll allows Pool and All in place of either. A roll returns each node before it takes the next.
	IsRoll, All bool
	Pool        string

	hasArgs bool
}

// AddFlags adds -l. A command that allows --pool and --all words those itself.
func (n *Nodes) AddFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&n.Selector, "selector", "l", "", "choose the nodes by label `SELECTOR`, not by name")
}

// Complete takes the arguments.
func (n *Nodes) Complete(args []string) { n.Names, n.hasArgs = nodeNames(args), len(args) > 0 }

// Validate checks that the nodes are chosen in exactly one way.
func (n *Nodes) Validate(env *command.Env) error {
	if n.IsRoll && (n.All || env.IsSet("pool")) {
		return n.validateGroup(env)
	}
	switch bySelector := env.IsSet("selector"); {
	case bySelector && n.hasArgs:
		return exit.Usage("give node names or -l SELECTOR, not both")
	case bySelector && strings.TrimSpace(n.Selector) == "":
		return exit.Usage("-l is empty, which would mean every node")
	case !bySelector && len(n.Names) == 0 && n.IsRoll:
		return exit.Usage("give node names, -l SELECTOR, --pool POOL or --all")
	case !bySelector && len(n.Names) == 0:
		return exit.Usage("give node names, or -l SELECTOR")
	case len(n.Names) > v1.MaxNodes:
		return exit.Usage("%d nodes are named, and the most is %d", len(n.Names), v1.MaxNodes)
	}
	if _, err := labels.Parse(n.Selector); err != nil {
		return exit.Usage("-l %q: %v", n.Selector, err)
	}
	return nil
}

func (n *Nodes) validateGroup(env *command.Env) error {
	switch {
	case n.hasArgs || env.IsSet("selector") || n.All && env.IsSet("pool"):
		return exit.Usage("give only one of node names, -l SELECTOR, --pool POOL and --all")
	case !n.All && len(Words([]string{n.Pool})) != 1:
		return exit.Usage("--pool takes the name of one pool")
	default:
		return nil
	}
}

// Rule says how the nodes were chosen. It is empty if they were named.
func (n *Nodes) Rule() string {
	switch {
	case n.All:
		return "--all"
	case n.Pool != "":
		return "--pool " + n.Pool
	default:
		return n.Selector
	}
}

// AsTyped returns the words that make this choice again.
func (n *Nodes) AsTyped() []string {
	switch {
	case n.Selector != "":
		return []string{"-l", output.Quote(n.Selector)}
	case n.Rule() != "":
		return []string{n.Rule()}
	default:
		return n.Names
	}
}

// nodeNames reads names as people paste them: n1,n2, node/n1, or a whole column in one argument.
func nodeNames(args []string) []string {
	names := sets.New[string]()
	for _, typed := range Words(args) {
		names.Insert(requests.NodeName(typed))
	}
	return sets.List(names)
}

// Fetch returns the chosen nodes, in order of name. All of them exist, and there is at least one.
func (n *Nodes) Fetch(ctx context.Context, conn *connection.Connection) ([]*corev1.Node, error) {
	if n.Pool != "" {
		return nodesOfPool(ctx, conn, n.Pool)
	}
	if len(n.Names) == 0 {
		selector := n.Selector
		if n.All {
			selector = v1.ParkedLabel + "!=true"
		}
		nodes, err := ListNodes(ctx, conn, selector)
		if err == nil && len(nodes) == 0 {
			err = exit.Usage("no node matches %q in %s", n.Rule(), conn)
		}
		return nodes, err
	}
	if len(n.Names) <= fewNodes {
		if nodes, err := getNodes(ctx, conn, n.Names); err != nil || len(nodes) == len(n.Names) {
			return nodes, err
		}
	}
	all, err := ListNodes(ctx, conn, "")
	if err != nil {
		return nil, err
	}
	existing := Names(all)
	for _, name := range n.Names {
		if _, found := slices.BinarySearch(existing, name); !found {
			return nil, exit.Usage("there is no node %q in %s%s", name, conn, DidYouMean(name, existing))
		}
	}
	return slices.DeleteFunc(all, func(node *corev1.Node) bool {
		_, chosen := slices.BinarySearch(n.Names, node.Name)
		return !chosen
	}), nil
}

func nodesOfPool(ctx context.Context, conn *connection.Connection, name string) ([]*corev1.Node, error) {
	if err := conn.NeedInstalled(ctx); err != nil {
		return nil, err
	}
	own, err := conn.ReadOwn(ctx)
	if err != nil {
		return nil, err
	}
	if err := needPools(conn, own.Pools(), name); err != nil {
		return nil, err
	}
	nodes, err := NodesToRoll(ctx, conn, own.Pools(), name, func(*cluster.Node) bool { return true })
	if err == nil && len(nodes) == 0 {
		err = exit.Usage("every node of pool %s is parked", name)
	}
	return nodes, err
}

// NodesToRoll returns the wanted nodes of a pool. It leaves out parked nodes, which are down on purpose.
func NodesToRoll(ctx context.Context, conn *connection.Connection, pools cluster.Pools, pool string, isWanted func(*cluster.Node) bool) ([]*corev1.Node, error) {
	nodes, err := ListNodes(ctx, conn, "")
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
		return nil, exit.Usage("pool %s has no node to roll; see its nodeSelector with: %s", pool, conn.Pin("kubectl describe drainpool "+pool))
	}
	return slices.DeleteFunc(nodes, func(object *corev1.Node) bool {
		node := snapshot.Node(object.Name)
		return pools.Of(node).Name != pool || node.Parked || !isWanted(node)
	}), nil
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

// glance bounds the look for the component "surge", which would otherwise wait for a missing leader.
const glance = 2 * time.Second

// Inspect fetches the nodes, and returns their Facts.
func (n *Nodes) Inspect(ctx context.Context, conn *connection.Connection) (*inspect.Facts, error) {
	nodes, err := n.Fetch(ctx, conn)
	if err != nil {
		return nil, err
	}
	return Facts(ctx, conn, nodes)
}

// Facts returns all that a forecast for these nodes needs.
func Facts(ctx context.Context, conn *connection.Connection, nodes []*corev1.Node) (*inspect.Facts, error) {
	facts, err := inspect.Read(ctx, conn.Client, nodes)
	if err != nil {
		return nil, exit.Unreadable(err)
	}
	hasDeployments := slices.ContainsFunc(nodes, func(node *corev1.Node) bool {
		return slices.ContainsFunc(facts.Snapshot.PodsOn(node.Name), func(pod *cluster.Pod) bool { return pod.Owner.Kind == "ReplicaSet" })
	})
	facts.LacksSurge = facts.Installed && hasDeployments && lacksSurge(conn, ctx)
	return facts, nil
}

// lacksSurge is false for a user who lacks the rights to find out. The drain's own findings tell that user later.
func lacksSurge(conn *connection.Connection, ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, glance)
	defer cancel()
	leader, err := conn.FindLeader(ctx)
	if err != nil {
		return false
	}
	allowed, err := doctor.CanSurge(ctx, conn.Client, leader.Namespace)
	return err == nil && !allowed
}
