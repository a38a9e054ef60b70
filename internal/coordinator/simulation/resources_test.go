package simulation

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// resource is the client of one of nodedrain's own kinds.
type resource[T object] struct {
	tableIn func(*reconcile) *table[T]
	// wrote is told of each creation, where before is nil, and of each new status.
	wrote func(p *reconcile, before, after T)
}

var (
	poolClient = resource[*v1.DrainPool]{
		tableIn: func(p *reconcile) *table[*v1.DrainPool] { return &p.pools },
		wrote: func(p *reconcile, before, after *v1.DrainPool) {
			if before != nil {
				// The API server takes no spec with a status, and that of a pool which is rolled back differs from the stored one.
				after.Spec.Revision = before.Spec.Revision
				p.judgeRollouts(before, after)
			}
		},
	}
	policyClient = resource[*v1.DrainPolicy]{
		tableIn: func(p *reconcile) *table[*v1.DrainPolicy] { return &p.policies },
		wrote:   func(*reconcile, *v1.DrainPolicy, *v1.DrainPolicy) {},
	}
	requestClient = resource[*v1.DrainRequest]{
		tableIn: func(p *reconcile) *table[*v1.DrainRequest] { return &p.requests },
		wrote: func(p *reconcile, before, after *v1.DrainRequest) {
			if isOutside(after) {
				defer p.judgeOutsideRequest(before, after)
			}
			if before == nil {
				p.tell("    leader %d creates request %s for %v", p.id, after.Name, after.Spec.Nodes)
			} else if before.Status.Phase != after.Status.Phase {
				p.tell("    leader %d: request %s is %s", p.id, after.Name, after.Status.Phase)
			}
		},
	}
	drainClient = resource[*v1.NodeDrain]{
		tableIn: func(p *reconcile) *table[*v1.NodeDrain] { return &p.drains },
		wrote: func(p *reconcile, before, after *v1.NodeDrain) {
			if before == nil {
				p.noteCreated(after)
				return
			}
			p.written = append(p.written, after)
			if isOutside(after) {
				p.judgeOutsideDrain(before, after)
			} else {
				p.judgeDrain(before, after)
			}
		},
	}
)

func read[T object](p *reconcile, from *table[T], name string) (row T, err error) {
	err = p.call("read from "+from.kind, func() error {
		if row = from.get(name); from.versionOf(name) == "" {
			return apierrors.NewNotFound(schema.GroupResource{Resource: from.kind}, name)
		}
		return nil
	})
	return row, err
}

func (r resource[T]) Get(ctx context.Context, name string, _ metav1.GetOptions) (T, error) {
	p := reconcileOf(ctx)
	return read(p, r.tableIn(p), name)
}

func (r resource[T]) Create(ctx context.Context, object T, _ metav1.CreateOptions) (T, error) {
	return r.write(ctx, "create in ", object, (*table[T]).create)
}

func (r resource[T]) UpdateStatus(ctx context.Context, object T, _ metav1.UpdateOptions) (T, error) {
	return r.write(ctx, "write a status in ", object, (*table[T]).update)
}

func (r resource[T]) write(ctx context.Context, what string, object T, store func(*table[T], T) error) (T, error) {
	p := reconcileOf(ctx)
	rows, next := r.tableIn(p), object.DeepCopyObject().(T)
	return next, p.call(what+rows.kind, func() error {
		before := rows.get(next.GetName())
		err := store(rows, next)
		if err == nil {
			r.wrote(p, before, next)
		}
		return err
	})
}

func (r resource[T]) Patch(ctx context.Context, name string, _ types.PatchType, body []byte, _ metav1.PatchOptions, _ ...string) (written T, err error) {
	p := reconcileOf(ctx)
	rows, change := r.tableIn(p), decode[patch](body)
	err = p.call("patch in "+rows.kind, func() error {
		switch {
		case !change.appliesTo(rows.versionOf(name)):
			return errStale
		case change.Spec.Outside != nil && change.Metadata.UID != rows.get(name).GetUID():
			return errStale
		case change.Spec.Outside != nil:
			written = rows.editSpec(rows.get(name), func(row T) { mergeOutside(any(row).(*v1.DrainRequest), change.Spec.Outside) })
		case change.Spec.Acknowledged != nil:
			written = rows.editSpec(rows.get(name), func(row T) { any(row).(*v1.DrainRequest).Spec.Acknowledged = false })
		default:
			written = rows.edit(rows.get(name), func(row T) { row.SetFinalizers(decode[[]string](change.Metadata.Finalizers)) })
		}
		return nil
	})
	return written, err
}

func (r resource[T]) Delete(ctx context.Context, name string, options metav1.DeleteOptions) error {
	p := reconcileOf(ctx)
	rows := r.tableIn(p)
	return p.call("delete from "+rows.kind, func() error {
		if rows.versionOf(name) != *options.Preconditions.ResourceVersion {
			return errStale
		}
		p.reach("a request is pruned")
		rows.delete(rows.get(name))
		return nil
	})
}
