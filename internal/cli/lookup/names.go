package lookup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/xrash/smetrics"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodedrain/nodedrain/internal/cli/connection"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Target is an argument that names a node or a request. Exactly one field is set.
type Target struct {
	Node    string
	Request *v1.DrainRequest
}

var requestPrefixes = []string{"request", "drainrequest", "drainrequests", "drainrequest.nodedrain.dev"}

// FindTarget works out whether an argument names a node or a request.
func FindTarget(ctx context.Context, conn *connection.Connection, snapshot cluster.Snapshot, typed string) (Target, error) {
	prefix, name, found := strings.Cut(strings.ToLower(typed), "/")
	if !found {
		prefix, name = "", prefix
	}
	var request *v1.DrainRequest
	if prefix == "" || slices.Contains(requestPrefixes, prefix) {
		request = snapshot.Request(name)
	}
	isNode := false
	if !slices.Contains(requestPrefixes, prefix) {
		name = requests.NodeName(typed)
		// Someone who may see drains need not be allowed to see Nodes.
		if isNode = len(snapshot.DrainsOn(name)) > 0; !isNode && request == nil {
			nodes, err := getNodes(ctx, conn, []string{name})
			if err != nil {
				return Target{}, err
			}
			isNode = len(nodes) > 0
		}
	}

	switch {
	case isNode && request != nil:
		return Target{}, exit.Usage("%s is both a node and a request: write node/%[1]s or request/%[1]s", name)
	case isNode:
		return Target{Node: name}, nil
	case request != nil:
		return Target{Request: request}, nil
	}
	nodes, _ := ListNodes(ctx, conn, "") // It is only for the suggestion.
	known := append(Names(nodes), Names(snapshot.Requests())...)
	return Target{}, exit.Usage("there is no node or request %q in %s%s", typed, conn, DidYouMean(name, known))
}

// Drains returns the target's drains, the one that matters most first.
func (t Target) Drains(snapshot cluster.Snapshot) []*v1.NodeDrain {
	if t.Request != nil {
		return snapshot.DrainsOf(t.Request)
	}
	drains := slices.DeleteFunc(snapshot.DrainsOn(t.Node), func(drain *v1.NodeDrain) bool { return snapshot.RequestOf(drain) == nil })
	rank := func(drain *v1.NodeDrain) int {
		return slices.Index([]bool{drain.Status.Phase == v1.PhaseDraining, IsUnderWay(drain), true}, true)
	}
	slices.SortStableFunc(drains, func(a, b *v1.NodeDrain) int {
		return cmp.Or(rank(a)-rank(b), b.CreationTimestamp.Compare(a.CreationTimestamp.Time))
	})
	return drains
}

// Main returns a request and its drains, or for a node the drain that matters most and its request. Both are nil for a node without one.
func (t Target) Main(snapshot cluster.Snapshot) (*v1.DrainRequest, []*v1.NodeDrain) {
	drains := t.Drains(snapshot)
	if t.Request == nil && len(drains) > 0 {
		return snapshot.RequestOf(drains[0]), drains[:1]
	}
	return t.Request, drains
}

// ValidatePools refuses arguments that name no pool, such as an unset variable, which would otherwise mean every pool.
func ValidatePools(args []string) error {
	if len(args) > 0 && len(Words(args)) == 0 {
		return exit.Usage("the pool's name is empty; leave it out to mean every pool")
	}
	return nil
}

// Pools returns the named pools, or all of them. There is at least one.
func Pools(ctx context.Context, conn *connection.Connection, names ...string) (cluster.Snapshot, cluster.Pools, error) {
	snapshot, err := conn.ReadInstalled(ctx)
	if err != nil {
		return snapshot, nil, err
	}
	pools := snapshot.Pools()
	for _, name := range names {
		if pools.Named(name) == nil {
			return snapshot, nil, exit.Usage("there is no pool %q in %s%s", name, conn, DidYouMean(name, Names(pools)))
		}
	}
	if len(pools) == 0 {
		// A coordinator would have created the default pool.
		return snapshot, nil, conn.NoLeader()
	}
	return snapshot, slices.DeleteFunc(pools, func(pool *cluster.Pool) bool { return len(names) > 0 && !slices.Contains(names, pool.Name) }), nil
}

// IsUnderWay is false of a drain that has finished, or has left its node drained and holds no slot.
func IsUnderWay(drain *v1.NodeDrain) bool {
	return !drain.Status.Phase.Finished() && (drain.Status.Phase != v1.PhaseDrained || drain.Status.Slot != nil)
}

// IsFinished reports whether a drain's phase is final.
func IsFinished(drain *v1.NodeDrain) bool { return drain.Status.Phase.Finished() }

// BeingUpdated names the nodes whose hosts are being worked on.
func BeingUpdated(drains []*v1.NodeDrain) (nodes []string) {
	for _, drain := range drains {
		if hostwork.InProgress(drain) || hostwork.RunsHook(drain) {
			nodes = append(nodes, drain.Spec.NodeName)
		}
	}
	return nodes
}

// UnfinishedRequests returns the requests whose phase is not final.
func UnfinishedRequests(snapshot cluster.Snapshot) []*v1.DrainRequest {
	return slices.DeleteFunc(snapshot.Requests(), func(request *v1.DrainRequest) bool { return request.Status.Phase.Finished() })
}

// Words reads names as people paste them: several to an argument, with commas or spaces between.
func Words(args []string) []string {
	return sets.List(sets.New(strings.Fields(strings.ReplaceAll(strings.Join(args, " "), ",", " "))...))
}

// Names returns the names of objects, in their order.
func Names[T interface{ GetName() string }](objects []T) []string {
	names := make([]string, len(objects))
	for i, object := range objects {
		names[i] = object.GetName()
	}
	return names
}

// DidYouMean returns a clause that offers the nearest name. A cloud's node is often typed without its
// domain, so a name that starts with what was typed is nearest of all.
func DidYouMean(typed string, names []string) string {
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
