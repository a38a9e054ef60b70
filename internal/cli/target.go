package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// target is an argument that names a node or a request. Exactly one field is set.
type target struct {
	node    string
	request *v1.DrainRequest
}

var requestPrefixes = []string{"request", "drainrequest", "drainrequests", "drainrequest.nodedrain.dev"}

func (s *session) findTarget(ctx context.Context, snapshot cluster.Snapshot, typed string) (target, error) {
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
			nodes, err := s.getNodes(ctx, []string{name})
			if err != nil {
				return target{}, err
			}
			isNode = len(nodes) > 0
		}
	}

	switch {
	case isNode && request != nil:
		return target{}, usage("%s is both a node and a request: write node/%[1]s or request/%[1]s", name)
	case isNode:
		return target{node: name}, nil
	case request != nil:
		return target{request: request}, nil
	}
	nodes, _ := s.listNodes(ctx, "") // It is only for the suggestion.
	known := namesOfNodes(nodes)
	for _, each := range snapshot.Requests() {
		known = append(known, each.Name)
	}
	return target{}, usage("there is no node or request %q in %s%s", typed, s.connection, didYouMean(name, known))
}

// drains returns the target's drains, the one that matters most first.
func (t target) drains(snapshot cluster.Snapshot) []*v1.NodeDrain {
	if t.request != nil {
		return snapshot.DrainsOf(t.request)
	}
	drains := slices.DeleteFunc(snapshot.DrainsOn(t.node), func(drain *v1.NodeDrain) bool { return snapshot.RequestOf(drain) == nil })
	rank := func(drain *v1.NodeDrain) int {
		return slices.Index([]bool{drain.Status.Phase == v1.PhaseDraining, isUnderWay(drain), true}, true)
	}
	slices.SortStableFunc(drains, func(a, b *v1.NodeDrain) int {
		return cmp.Or(rank(a)-rank(b), b.CreationTimestamp.Compare(a.CreationTimestamp.Time))
	})
	return drains
}

// isUnderWay is false of a drain that has finished, or has left its node drained and holds no slot.
func isUnderWay(drain *v1.NodeDrain) bool {
	return !drain.Status.Phase.Finished() && (drain.Status.Phase != v1.PhaseDrained || drain.Status.Slot != nil)
}

func unfinishedRequests(snapshot cluster.Snapshot) []*v1.DrainRequest {
	return slices.DeleteFunc(snapshot.Requests(), func(request *v1.DrainRequest) bool { return request.Status.Phase.Finished() })
}

// words reads names as people paste them: several to an argument, with commas or spaces between.
func words(args []string) []string {
	return sets.List(sets.New(strings.Fields(strings.ReplaceAll(strings.Join(args, " "), ",", " "))...))
}
