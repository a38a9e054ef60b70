package outside

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/actors"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// askInterval is how often a request's lastAskedAt is renewed, which is a write to it and to its NodeDrain.
const askInterval = 20 * time.Second

// Asks are the evictions from one node that the webhook has seen, and has yet to record.
type Asks struct {
	Pods sets.Set[types.UID]
	User string
}

// Record is what to write so that the leader learns of some Asks. At most one of Create and Update is set.
type Record struct {
	Create *v1.DrainRequest
	// Update is to be merged into the spec.outside of Request.
	Update  *v1.Outside
	Request *v1.DrainRequest
}

// RecordOf takes the Asks for a node that is closed.
func RecordOf(snapshot cluster.Snapshot, node *cluster.Node, asks Asks, now time.Time) Record {
	if ownDrain(snapshot, node) != nil {
		// The cordon that the asks overtook was our own.
		return Record{}
	}
	stamp := metav1.NewTime(now.Truncate(time.Second))
	request, drain, name := current(snapshot, node)
	record := Record{Request: request}
	if request == nil {
		record.Create = newRequest(node, name, actors.Actor{User: asks.User})
		request = record.Create
	}
	known := request.Outside()
	news := &v1.Outside{By: known.By, Asked: map[types.UID]v1.AskedPod{}}
	for _, pod := range sets.List(asks.Pods) {
		if _, isKnown := known.Asked[pod]; !isKnown && len(known.Asked)+len(news.Asked) < v1.MaxAskedPods {
			news.Asked[pod] = v1.AskedPod{Since: stamp}
		}
	}
	// The time stands until the leader has seen it, so that its age tells for how long the leader has been away.
	if last := known.LastAskedAt; last == nil || hasBeenSeen(known, drain) && now.Sub(last.Time) >= askInterval {
		news.LastAskedAt = &stamp
	}
	switch {
	case record.Create != nil:
		record.Create.Spec.Outside = news
	case len(news.Asked) > 0 || news.LastAskedAt != nil:
		record.Update = news
	}
	return record
}

// hasBeenSeen takes nil for a NodeDrain that does not exist yet.
func hasBeenSeen(known *v1.Outside, drain *v1.NodeDrain) bool {
	return drain != nil && drain.Status.Outside != nil && drain.Status.Outside.LastAskedAt.Equal(known.LastAskedAt)
}
