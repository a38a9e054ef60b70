package bench

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	// steps is how many drains the writes are averaged over.
	steps = 10
	// shortQueue still has nodes next in line after the last step, as a long one has.
	shortQueue = 20
	// fewestNodes is more than a request's NodeDrains are created at once.
	fewestNodes = 2 * admission.CreateBatch
	// noise allows for the statuses that are written by the clock, so that no two counts are quite equal.
	noise = 1.1
)

// A queue is one Maintain request, seen through a watch on its NodeDrains.
type queue struct {
	*rig
	request *v1.DrainRequest
	changes watch.Interface
	phases  map[string]v1.Phase
}

// queueCost is what a request took. Its counts of writes leave out evictions, which go by the number of pods.
type queueCost struct {
	// firstStart is when the first drain started, and existing how many NodeDrains there were by then.
	firstStart time.Duration
	existing   float64
	// perQueued is the writes that put a node in the queue, and perDrained those that move the queue on by one.
	perQueued, perDrained float64
	residentMB            float64
}

func (f fleet) queues(ctx context.Context, r *rig) ([]figure, error) {
	var last []string
	for i := range shortQueue {
		last = append(last, f.node(int(f)-1-i))
	}
	few := fixture.Request("few", v1.DrainRequestSpec{Mode: v1.ModeMaintain, Nodes: last})
	short, err := r.measureQueue(ctx, few, shortQueue)
	if err != nil {
		return nil, err
	}
	if err := r.Patch(ctx, few, `{"spec": {"cancel": true}}`); err != nil {
		return nil, err
	}
	if _, err := r.callsUntilQuiet(ctx, time.Now()); err != nil {
		return nil, err
	}
	workers := fixture.Workers(v1.DrainPoolSpec{}).Spec.NodeSelector
	long, err := r.measureQueue(ctx, fixture.Request("all", v1.DrainRequestSpec{Mode: v1.ModeMaintain, NodeSelector: workers}), int(f))
	return []figure{
		measured("request for all nodes: first drain starts after", "%.2f s", long.firstStart.Seconds()),
		measured("  NodeDrains by then", "%.0f", long.existing).atMost(float64(f - 1)),
		measured("  writes to queue a node", "%.1f", long.perQueued),
		measured("  coordinator: resident", "%.0f MB", long.residentMB),
		measured(fmt.Sprintf("writes per drained node, queue of %d", shortQueue), "%.1f", short.perDrained),
		measured(fmt.Sprintf("writes per drained node, queue of %d", f), "%.1f", long.perDrained),
		measured("  long / short", "%.2fx", long.perDrained/short.perDrained).atMost(noise),
	}, err
}

// measureQueue holds the first drained node until the rest are queued, so that the two costs can be told apart.
func (r *rig) measureQueue(ctx context.Context, request *v1.DrainRequest, nodes int) (cost queueCost, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	q, err := r.watchQueue(ctx, request)
	if err != nil {
		return cost, err
	}
	defer q.changes.Stop()

	var drained *v1.NodeDrain
	queueing, err := r.time(ctx, fmt.Sprintf("queueing %d nodes", nodes), func(ctx context.Context, _ *rig) (err error) {
		start := time.Now()
		drained, err = q.fill(ctx, nodes, func(drain *v1.NodeDrain) {
			if drain.Status.StartedAt != nil && cost.firstStart == 0 {
				cost.firstStart, cost.existing = time.Since(start), float64(len(q.phases))
			}
		})
		return err
	})
	if err != nil {
		return cost, err
	}
	moving, err := r.time(ctx, fmt.Sprintf("%d drains", steps), func(ctx context.Context, _ *rig) error { return q.advance(ctx, drained) })
	if err != nil {
		return cost, err
	}
	cost.perQueued, cost.perDrained = queueing.calls.count(isBookkeeping)/float64(nodes), moving.calls.count(isBookkeeping)/steps
	cost.residentMB, err = r.leaderMB(ctx)
	return cost, err
}

func (r *rig) watchQueue(ctx context.Context, request *v1.DrainRequest) (*queue, error) {
	changes, err := r.Client.Drains.Watch(ctx, metav1.ListOptions{TimeoutSeconds: new(int64(patience.Seconds()))})
	return &queue{rig: r, request: request, changes: changes, phases: map[string]v1.Phase{}}, err
}

// fill creates the request, and returns its first drain once that awaits its release and the others are queued.
func (q *queue) fill(ctx context.Context, nodes int, onChange func(*v1.NodeDrain)) (drained *v1.NodeDrain, err error) {
	if err := q.Create(ctx, q.request); err != nil {
		return nil, err
	}
	err = q.until(func(drain *v1.NodeDrain) bool {
		if onChange(drain); isHeldDrained(drain) {
			drained = drain
		}
		return drained != nil && q.isComplete(nodes)
	})
	return drained, err
}

// advance releases each drained node, and waits for the next.
func (q *queue) advance(ctx context.Context, drained *v1.NodeDrain) error {
	for range steps {
		released := drained.Name
		if err := q.Patch(ctx, drained, `{"spec": {"release": true}}`); err != nil {
			return err
		}
		err := q.until(func(drain *v1.NodeDrain) bool {
			drained = drain
			return isHeldDrained(drain) && drain.Name != released
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (q *queue) until(done func(*v1.NodeDrain) bool) error {
	for change := range q.changes.ResultChan() {
		if drain, ok := change.Object.(*v1.NodeDrain); ok && drain.Spec.Request == q.request.Name {
			if q.phases[drain.Name] = drain.Status.Phase; done(drain) {
				return nil
			}
		}
	}
	return errors.New("the watch on the NodeDrains ended first")
}

func (q *queue) isComplete(nodes int) bool {
	return len(q.phases) == nodes && !slices.Contains(slices.Collect(maps.Values(q.phases)), "")
}

func isHeldDrained(drain *v1.NodeDrain) bool {
	return drain.Status.Phase == v1.PhaseDrained && !drain.Spec.Release
}

func isBookkeeping(c sandbox.Call) bool {
	return byDaemon(c) && !isElection(c) && c.Resource != "pods/eviction" && !slices.Contains([]string{"get", "list", "watch"}, c.Verb)
}
