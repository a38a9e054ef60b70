package cli

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodedrain/nodedrain/internal/cli/progress"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// subject is what a follower follows: one request, or a pool's roll that is shown as one.
type subject struct {
	// title starts a sentence, and gone ends one about a subject that is no more.
	title, gone string
	// attach is the command of this plugin that follows it again.
	attach string

	own, drains watch.Source
	more        []watch.Source
	// find returns nil once it is gone.
	find func(cluster.Snapshot) (*v1.DrainRequest, []*v1.NodeDrain)
	// requests are those to cancel in order to cancel it.
	requests func(cluster.Snapshot) []*v1.DrainRequest
}

// follow shows a request's progress, and ends as the exit codes say. It outlasts a lost connection.
func (s *session) follow(ctx context.Context, request *v1.DrainRequest, how following) error {
	return s.followSubject(ctx, request, request, how, subject{
		title: "Request " + request.Name, gone: "was deleted", attach: "watch " + request.Name,
		own:    watch.Requests(s.client).Named(request.Name),
		drains: watch.Drains(s.client).Matching(labels.SelectorFromSet(labels.Set{v1.RequestLabel: string(request.UID)})),
		find: func(snapshot cluster.Snapshot) (*v1.DrainRequest, []*v1.NodeDrain) {
			if current := snapshot.Request(request.Name); current != nil && current.UID == request.UID {
				return current, snapshot.DrainsOf(current)
			}
			return nil, nil
		},
		requests: func(cluster.Snapshot) []*v1.DrainRequest { return []*v1.DrainRequest{request} },
	})
}

// followPool is follow for a pool's roll to a revision.
func (s *session) followPool(ctx context.Context, name, revision string, wait waitFlags) error {
	// It is read again for its generation, without which its old conditions would pass for the new ones.
	pool, err := s.client.Pools.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	snapshot, err := cluster.NewSnapshot(pool)
	if err != nil {
		return err
	}
	since, ofRevisions := time.Now(), labels.SelectorFromSet(labels.Set{v1.SourceLabel: v1.SourceRevision})
	roll, _ := progress.OfPool(snapshot, snapshot.Pools()[0], since)
	return s.followSubject(ctx, pool, roll, following{waitFlags: wait, pool: name}, subject{
		title: "The roll of pool " + name + " to " + revision, gone: "was superseded", attach: "roll --pool " + name + " --to " + revision,
		own:    watch.Pools(s.client).Named(name),
		drains: watch.Drains(s.client).Matching(ofRevisions),
		more:   []watch.Source{watch.Requests(s.client).Matching(ofRevisions)},
		find: func(snapshot cluster.Snapshot) (*v1.DrainRequest, []*v1.NodeDrain) {
			if current := snapshot.Pools().Named(name); current != nil && current.Spec.Revision == revision {
				return progress.OfPool(snapshot, current, since)
			}
			return nil, nil
		},
		requests: func(snapshot cluster.Snapshot) []*v1.DrainRequest {
			return slices.DeleteFunc(unfinishedRequests(snapshot), func(request *v1.DrainRequest) bool { return request.Annotations[v1.PoolAnnotation] != name })
		},
	})
}
