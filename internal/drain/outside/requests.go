package outside

import (
	"maps"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// current returns the request that follows the present drain of a node, with its NodeDrain if that exists yet. Where there is no such
// request, it returns the name for one. That is the first free one of a sequence, so both replicas and the leader create the same.
func current(snapshot cluster.Snapshot, node *cluster.Node) (request *v1.DrainRequest, drain *v1.NodeDrain, name string) {
	for _, drain := range drainsOn(snapshot, node) {
		if request := snapshot.RequestOf(drain); request.Outside() != nil && !drain.Status.Phase.Finished() {
			return request, drain, request.Name
		}
	}
	for attempt := 0; ; attempt++ {
		name := names.Derive(node.Name, v1.SourceOutside, string(node.UID), strconv.Itoa(attempt))
		request := snapshot.Request(name)
		if request == nil || request.Outside() != nil && !request.Status.Phase.Finished() && len(snapshot.DrainsOf(request)) == 0 {
			return request, nil, name
		}
	}
}

func drainsOn(snapshot cluster.Snapshot, node *cluster.Node) []*v1.NodeDrain {
	return slices.DeleteFunc(snapshot.DrainsOn(node.Name), func(drain *v1.NodeDrain) bool { return drain.Spec.NodeUID != node.UID })
}

func newRequest(node *cluster.Node, name string, actor actors.Actor) *v1.DrainRequest {
	by := callerOf(node).name
	request := &v1.DrainRequest{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{v1.SourceLabel: v1.SourceOutside}, Finalizers: []string{v1.Finalizer}},
		Spec:       v1.DrainRequestSpec{Nodes: []string{node.Name}, Mode: v1.ModeDrain, Reason: "drained by " + by, Outside: &v1.Outside{By: by}},
	}
	actor.Annotate(request)
	return request
}

// ownDrain returns one of nodedrain's own drains that holds the node, or nil. No other program's is followed beside that.
func ownDrain(snapshot cluster.Snapshot, node *cluster.Node) *v1.NodeDrain {
	var own *v1.NodeDrain
	for _, drain := range drainsOn(snapshot, node) {
		if model.NeedsCordon(drain) && (own == nil || drain.Status.Phase == v1.PhaseDraining) {
			own = drain
		}
	}
	return own
}

// isCalledOff reports whether someone has cancelled the following of this very drain. That lasts until the node is closed anew.
func isCalledOff(snapshot cluster.Snapshot, node *cluster.Node) bool {
	return slices.ContainsFunc(drainsOn(snapshot, node), func(drain *v1.NodeDrain) bool {
		return model.IsOutside(drain) && drain.Status.Reason == v1.ReasonCancelled && hasEndedSince(drain, node.ClosedAt)
	})
}

func hasEndedSince(drain *v1.NodeDrain, at time.Time) bool {
	return drain.Status.FinishedAt != nil && !drain.Status.FinishedAt.Time.Before(at)
}

const (
	// leastSilence is three times the longest that any known program waits between two tries.
	leastSilence    = time.Minute
	greatestSilence = 2 * time.Hour
)

// Silence returns how long a program may evict nothing, and ask for nothing, before its drain is taken to be over.
//
// That grows for a program which has come back for the same pods. Otherwise one that asks seldom enough would begin a new drain
// with each try, and be refused for ever.
func Silence(snapshot cluster.Snapshot, drain model.Drain) time.Duration {
	var lastAsked time.Time
	for _, other := range snapshot.DrainsOn(drain.Spec.NodeName) {
		if earlier := snapshot.RequestOf(other).Outside(); other.Status.Reason == v1.ReasonCallerGaveUp && asksAgain(drain.Request.Outside(), earlier) {
			lastAsked = when.Latest(lastAsked, earlier.LastAskedAt.Time)
		}
	}
	// After a longer gap it is a new attempt, which must not keep its slot for hours once it is given up.
	if drain.CreationTimestamp.Sub(lastAsked) > greatestSilence {
		return leastSilence
	}
	return min(max(leastSilence, 2*drain.CreationTimestamp.Sub(lastAsked)), greatestSilence)
}

func asksAgain(present, earlier *v1.Outside) bool {
	return present != nil && earlier != nil && earlier.LastAskedAt != nil && sets.KeySet(present.Asked).HasAny(slices.Collect(maps.Keys(earlier.Asked))...)
}
