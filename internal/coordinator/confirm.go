package coordinator

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// confirm asks the API server whether the snapshot is right about what a plan cannot take back. It returns
// errStale if not.
func (t *Term) confirm(ctx context.Context, snapshot cluster.Snapshot, node string, what lifecycle.Confirm) error {
	drains := sets.New(what.Drains...)
	if stored := snapshot.Node(node); what.Objects && stored != nil {
		marks := nodestate.MarksOf(stored)
		for _, hold := range slices.Concat(marks.Holds, marks.Retiring) {
			drains.Insert(hold.Drain)
		}
	}
	for _, drain := range sets.List(drains) {
		if err := t.confirmDrain(ctx, snapshot, drain); err != nil {
			return err
		}
	}
	if what.Objects {
		if err := t.confirmObjects(ctx, snapshot, node); err != nil {
			return err
		}
	}
	if what.Pods {
		if err := t.confirmPods(ctx, snapshot, node); err != nil {
			return err
		}
	}
	for _, job := range what.NoJobs {
		if err := t.confirmNoJob(ctx, job); err != nil {
			return err
		}
	}
	if what.Slot != "" {
		return t.confirmSlot(ctx, what.Slot)
	}
	return nil
}

// confirmSlot comes after the Node was read and before it is cordoned. Whoever frees the slot later has
// to write the Node first, and so makes the cordon fail.
func (t *Term) confirmSlot(ctx context.Context, drain string) error {
	current, err := t.api.Ledger.Read(ctx)
	if err != nil {
		return err
	}
	if _, held := current.Slots[drain]; !held {
		t.scheduler.ledger.Store(nil)
		t.scheduling.enqueue(clusterKey)
		return fmt.Errorf("%w: %s has no slot", errStale, drain)
	}
	return nil
}

func (t *Term) confirmPods(ctx context.Context, snapshot cluster.Snapshot, node string) error {
	live, err := t.api.ListPods(ctx, node)
	if err != nil {
		return err
	}
	same := func(a, b *cluster.Pod) bool {
		return a.UID == b.UID && a.Terminating == b.Terminating && a.Finished() == b.Finished()
	}
	if !slices.EqualFunc(snapshot.PodsOn(node), live.PodsOn(node), same) {
		return fmt.Errorf("%w: the pods of node %s", errStale, node)
	}
	return nil
}

// confirmNoJob lists, since only the component "hooks" could give a right to get, and that may be what is missing.
func (t *Term) confirmNoJob(ctx context.Context, name string) error {
	live, err := t.api.ListHookJob(ctx, name)
	if err == nil && live.HookJob(name) != nil {
		return fmt.Errorf("%w: Job %s", errStale, name)
	}
	return err
}

func (t *Term) confirmObjects(ctx context.Context, snapshot cluster.Snapshot, name string) error {
	version := ""
	if node := snapshot.Node(name); node != nil {
		version = node.ResourceVersion
	}
	if err := confirmVersion(ctx, t.api.Nodes, name, version); err != nil {
		return err
	}
	for _, drain := range slices.DeleteFunc(snapshot.DrainsOn(name), func(drain *v1.NodeDrain) bool { return !isLive(drain) }) {
		if err := confirmSpec(ctx, t.api.Requests, drain.Spec.Request, snapshot.Request(drain.Spec.Request)); err != nil {
			return err
		}
		if pool := snapshot.Pools().Named(drain.Status.Pool); pool != nil {
			if err := confirmSpec(ctx, t.api.Pools, pool.Name, pool.DrainPool); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Term) confirmDrain(ctx context.Context, snapshot cluster.Snapshot, name string) error {
	version := ""
	if drain := snapshot.Drain(name); drain != nil {
		version = drain.ResourceVersion
	}
	return confirmVersion(ctx, t.api.Drains, name, version)
}

type getter[T metav1.Object] interface {
	Get(ctx context.Context, name string, options metav1.GetOptions) (T, error)
}

// confirmVersion checks that an object has this resourceVersion or, given none, that it does not exist.
func confirmVersion[T metav1.Object](ctx context.Context, client getter[T], name, version string) error {
	return confirmThat(ctx, client, name, version != "", func(live T) bool { return live.GetResourceVersion() == version })
}

// confirmSpec is confirmVersion for an object whose status is ours, and so changes all the time.
func confirmSpec[T interface {
	metav1.Object
	comparable
}](ctx context.Context, client getter[T], name string, seen T) error {
	var none T
	return confirmThat(ctx, client, name, seen != none, func(live T) bool {
		return live.GetUID() == seen.GetUID() && live.GetGeneration() == seen.GetGeneration()
	})
}

func confirmThat[T metav1.Object](ctx context.Context, client getter[T], name string, exists bool, isAsSeen func(T) bool) error {
	// A name from the ledger or an annotation may be rubbish, which client-go would refuse to ask about.
	if !exists && len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil
	}
	live, err := client.Get(ctx, name, metav1.GetOptions{})
	switch {
	case err != nil && !apierrors.IsNotFound(err):
		return err
	case exists != (err == nil), exists && !isAsSeen(live):
		return fmt.Errorf("%w: %s", errStale, name)
	default:
		return nil
	}
}
