package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"

	"github.com/nodedrain/nodedrain/internal/coordinator/webhook"
	"github.com/nodedrain/nodedrain/internal/drain/outside"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/when"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const (
	// askDelay lets the evictions that a program sends together share one write.
	askDelay = 10 * time.Millisecond
	// askTimeout is how long asks may stay unrecorded before their node's evictions pass. The leader could never clear them.
	askTimeout = 10 * time.Second
	// watchLag is how long a cordon that the watch has yet to show is waited for.
	watchLag = 10 * time.Second
)

// Guard answers other programs' evictions, and records them for the leader. Each replica has one, whether or not it leads. It is
// safe for concurrent use.
type Guard struct {
	api   API
	clock clock.PassiveClock
	// store is nil until the cluster has been read.
	store     atomic.Pointer[cluster.Store]
	recording *controller

	mu sync.Mutex
	// unrecorded is by node. Its values are replaced, and never changed.
	unrecorded map[string]unrecordedAsks
}

type unrecordedAsks struct {
	outside.Asks
	since time.Time
}

// NewGuard returns a Guard that lets every eviction pass until it has a store. Of the API it uses Nodes and Requests.
func NewGuard(api API, clock clock.PassiveClock, newQueue NewQueue) *Guard {
	g := &Guard{api: api, clock: clock, unrecorded: map[string]unrecordedAsks{}}
	g.recording = newController("asks", g.record, clock, newQueue("asks", nil))
	return g
}

// Use has the Guard answer from a store that is complete.
func (g *Guard) Use(store *cluster.Store) { g.store.Store(store) }

func (g *Guard) hasStore() bool { return g.store.Load() != nil }

// Reconcile is what a worker does with a node's name that it has taken from the Guard's queue.
func (g *Guard) Reconcile(ctx context.Context, node string) error {
	return g.recording.process(ctx, node)
}

// Judge is a webhook.Judge.
func (g *Guard) Judge(ctx context.Context, eviction webhook.Eviction) *webhook.Refusal {
	switch answer := g.answer(ctx, eviction); {
	case answer.Refusal == "":
		return nil
	case answer.Brief:
		return &webhook.Refusal{Message: answer.Refusal, RetryAfter: time.Second}
	default:
		// With a Retry-After, client-go would try ten times before it showed the reason.
		return &webhook.Refusal{Message: answer.Refusal}
	}
}

func (g *Guard) answer(ctx context.Context, eviction webhook.Eviction) outside.Answer {
	store := g.store.Load()
	if store == nil {
		return outside.Answer{}
	}
	snapshot, now := store.Snapshot(), g.clock.Now()
	pod := snapshot.Pod(eviction.Namespace, eviction.Name)
	if pod == nil || cmp.Or(eviction.UID, pod.UID) != pod.UID {
		return outside.Answer{}
	}
	node := snapshot.Node(pod.Node)
	switch {
	case node == nil:
		return outside.Answer{}
	case !node.IsClosed():
		if outside.MayDelay(snapshot, node, pod, now) && g.hasJustClosed(ctx, node.Name, now) {
			// maxHold counts from the recorded ask. If the watch is still behind by then, the next try is recorded instead.
			g.note(pod, eviction.User, now)
			return outside.Unchecked(node.Name)
		}
		return outside.Answer{}
	}
	answer := outside.Judge(snapshot, node, pod, now)
	if answer.Record && now.Sub(g.note(pod, eviction.User, now)) > askTimeout {
		return outside.Answer{}
	}
	return answer
}

// hasJustClosed asks the API server, since a program's first eviction may overtake the watch that shows its cordon.
func (g *Guard) hasJustClosed(ctx context.Context, name string, now time.Time) bool {
	live, err := g.api.Nodes.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return false
	}
	node := cluster.NodeFrom(live)
	return node.IsClosed() && now.Sub(node.ClosedAt).Abs() < watchLag
}

// note returns since when some of the node's asks have been unrecorded.
func (g *Guard) note(pod *cluster.Pod, user string, now time.Time) time.Time {
	g.mu.Lock()
	defer g.mu.Unlock()
	earlier := g.unrecorded[pod.Node]
	asks := unrecordedAsks{outside.Asks{Pods: earlier.Pods.Clone().Insert(pod.UID), User: user}, cmp.Or(earlier.since, now)}
	g.unrecorded[pod.Node] = asks
	g.recording.enqueueAfter(pod.Node, askDelay)
	return asks.since
}

// record writes a node's asks to its request.
func (g *Guard) record(ctx context.Context, name string) (time.Time, error) {
	g.mu.Lock()
	asks := g.unrecorded[name].Asks
	g.mu.Unlock()

	store := g.store.Load()
	snapshot := store.Snapshot()
	if node := snapshot.Node(name); node != nil && node.IsClosed() && asks.Pods.Len() > 0 {
		if err := g.write(ctx, store, outside.RecordOf(snapshot, node, asks, g.clock.Now())); err != nil {
			return when.Never, fmt.Errorf("recording the evictions from node %s: %w", name, err)
		}
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	if later := g.unrecorded[name]; later.Pods.Len() > asks.Pods.Len() {
		g.unrecorded[name] = unrecordedAsks{outside.Asks{Pods: later.Pods.Difference(asks.Pods), User: later.User}, g.clock.Now()}
	} else {
		delete(g.unrecorded, name)
	}
	return when.Never, nil
}

// write puts the reply in the store. If the watches have stopped, the ask then looks unanswered, and evictions pass.
func (g *Guard) write(ctx context.Context, store *cluster.Store, record outside.Record) error {
	switch {
	case record.Create != nil:
		created, err := g.api.Requests.Create(ctx, record.Create, metav1.CreateOptions{FieldManager: names.FieldManager})
		if err != nil {
			return err
		}
		return store.Put(created)
	case record.Update != nil:
		change := kube.Fields{"metadata": kube.Fields{"uid": record.Request.UID}, "spec": kube.Fields{"outside": record.Update}}
		patched, err := kube.Merge(ctx, g.api.Requests, record.Request.Name, change, metav1.PatchOptions{FieldManager: names.FieldManager})
		if err != nil {
			return err
		}
		return store.Refresh(patched)
	default:
		return nil
	}
}
