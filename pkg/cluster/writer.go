package cluster

import (
	"errors"
	"sync"
	"time"

	"github.com/hashicorp/go-memdb"
	"k8s.io/apimachinery/pkg/types"
)

// writer is a write transaction that remembers its changes, and its errors.
//
// It never reads through the transaction. Each such read makes go-memdb copy the tree's path again for the
// next write, which triples the cost of loading a cluster.
type writer struct {
	txn *memdb.Txn
	// before is the snapshot without the changes, and written has the rows that were put since.
	before  Snapshot
	written map[rowKey]any
	changes []Change
	err     error

	// podsByNode are the nodes' pods that have changed, and siblings one pod of each controller.
	podsByNode map[string]*nodePods
	siblings   map[types.UID]*Pod
}

type rowKey struct{ table, id string }

func newWriter(db *memdb.MemDB) *writer {
	// Holding the write lock first means that nothing changes after the snapshot.
	txn := db.Txn(true)
	return &writer{
		txn: txn, before: Snapshot{txn: db.Txn(false), memo: &sync.Map{}},
		written: map[rowKey]any{}, podsByNode: map[string]*nodePods{}, siblings: map[types.UID]*Pod{},
	}
}

// update puts a row, unless the one of its name is as new.
func (w *writer) update(table string, row any) {
	key := rowKey{table, idOf(row)}
	old, found := w.written[key]
	if !found {
		old = w.stored(table, row)
	}
	if old == nil || !isAsNew(old, row) {
		w.written[key] = w.put(table, old, row)
	}
}

func (w *writer) stored(table string, row any) any {
	return must(w.before.txn.First(table, byID, idOf(row)))
}

func (w *writer) put(table string, old, row any) (stored any) {
	if pod, is := row.(*Pod); is {
		row = w.share(pod)
	}
	w.record(Change{Before: old, After: row}, w.txn.Insert(table, row))
	return row
}

func (w *writer) delete(table string, old any, now time.Time) {
	switch status, isKept := old.(*AutoscalerStatus); {
	case !isKept:
		w.record(Change{Before: old}, w.txn.Delete(table, old))
	case status.Deleted.IsZero():
		deleted := *status
		deleted.Deleted = now
		w.put(table, old, &deleted)
	}
}

func (w *writer) record(change Change, err error) {
	w.changes, w.err = append(w.changes, change), errors.Join(w.err, err)
	if pod, is := change.Before.(*Pod); is {
		w.podsOn(pod.Node).remove(pod)
	}
	if pod, is := change.After.(*Pod); is {
		w.podsOn(pod.Node).add(pod)
	}
}
