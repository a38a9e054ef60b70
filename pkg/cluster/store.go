package cluster

import (
	"errors"
	"sync"
	"time"

	"github.com/hashicorp/go-memdb"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// Store holds the cluster as it changes. It is safe for concurrent use.
type Store struct {
	db       *memdb.MemDB
	onChange func(Change)
}

// Change is one row before and after a write: a *Node, a *Pod, a *v1.NodeDrain and so on. Before is nil
// for a new row, and After for one that was removed.
type Change struct {
	Before, After any
}

// NewStore returns an empty Store, which calls onChange, unless that is nil, once each change can be seen
// in a Snapshot.
func NewStore(onChange func(Change)) *Store {
	return &Store{db: must(memdb.NewMemDB(schema)), onChange: onChange}
}

// Snapshot returns the cluster as it is now.
func (s *Store) Snapshot() Snapshot { return Snapshot{txn: s.db.Txn(false), memo: &sync.Map{}} }

// Put adds or updates objects, unless the Store has a later version of them already.
func (s *Store) Put(objects ...runtime.Object) error {
	return s.write(func(w *writer) error {
		for _, object := range objects {
			table, row, err := rowFrom(object)
			if err != nil {
				return err
			}
			w.update(table, row)
		}
		return nil
	})
}

// Refresh takes the API server's reply to one's own write, so that the next reconcile need not wait for the
// watch to see it. Unlike Put it never adds a row, since the watch may have removed that already.
func (s *Store) Refresh(object runtime.Object) error {
	table, row, err := rowFrom(object)
	if err != nil {
		return err
	}
	return s.write(func(w *writer) error {
		if old := w.stored(table, row); old != nil && metaOf(old).UID == metaOf(row).UID && !isAsNew(old, row) {
			w.put(table, old, row)
		}
		return nil
	})
}

// Delete removes an object. Only an AutoscalerStatus stays, with now as the time when it was Deleted.
func (s *Store) Delete(object runtime.Object, now time.Time) error {
	table, row, err := rowFrom(object)
	if err != nil {
		return err
	}
	return s.write(func(w *writer) error {
		if old := w.stored(table, row); old != nil {
			w.delete(table, old, now)
		}
		return nil
	})
}

// Replace makes objects the only ones of their kind, and deletes the others as Delete does. scope is an example of the kind.
// If it has a namespace or a name, objects of another are left alone.
func (s *Store) Replace(scope runtime.Object, objects []runtime.Object, now time.Time) error {
	table, example, err := rowFrom(scope)
	if err != nil {
		return err
	}
	within := metaOf(example)
	return s.write(func(w *writer) error {
		gone := map[string]any{}
		existing := must(w.before.txn.Get(table, byPrefix, idPrefix(example)))
		for old := existing.Next(); old != nil; old = existing.Next() {
			if metaOf(old).isWithin(within) {
				gone[idOf(old)] = old
			}
		}
		for _, object := range objects {
			_, row, err := rowFrom(object)
			if err != nil {
				return err
			}
			id := idOf(row)
			if old := gone[id]; old == nil || metaOf(old) != metaOf(row) {
				w.put(table, old, row)
			}
			delete(gone, id)
		}
		for _, old := range gone {
			w.delete(table, old, now)
		}
		return nil
	})
}

func (s *Store) write(edit func(*writer) error) error {
	w := newWriter(s.db)
	defer w.txn.Abort()
	if err := edit(w); err != nil {
		return err
	}
	if err := errors.Join(w.err, w.storePodsByNode()); err != nil {
		return err
	}
	w.txn.Commit()
	if s.onChange != nil {
		for _, change := range w.changes {
			s.onChange(change)
		}
	}
	return nil
}

// isAsNew reports whether the stored row is the same version as the other, or a later one.
func isAsNew(stored, other any) bool {
	order, err := resourceversion.CompareResourceVersion(metaOf(stored).ResourceVersion, metaOf(other).ResourceVersion)
	return err == nil && order >= 0
}
