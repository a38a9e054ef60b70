package cluster

import (
	"sync"

	"github.com/hashicorp/go-memdb"
	"k8s.io/apimachinery/pkg/runtime"
)

// Snapshot is the cluster at one moment. It costs nothing to take, and is safe for concurrent use.
type Snapshot struct {
	txn *memdb.Txn
	// memo holds what has been worked out from the rows, under keys of a type for each purpose.
	memo *sync.Map
}

// memoize works a value out once for each snapshot, or a few times if several goroutines ask at once.
func memoize[Key comparable, Value any](s Snapshot, key Key, work func() Value) Value {
	known, found := s.memo.Load(key)
	if !found {
		known, _ = s.memo.LoadOrStore(key, work())
	}
	return known.(Value)
}

// NewSnapshot returns a snapshot of just these objects.
func NewSnapshot(objects ...runtime.Object) (Snapshot, error) {
	store := NewStore(nil)
	if err := store.Put(objects...); err != nil {
		return Snapshot{}, err
	}
	return store.Snapshot(), nil
}

func first[Row any](s Snapshot, table, index, key string) *Row {
	row, _ := must(s.txn.First(table, index, key)).(*Row)
	return row
}

func all[Row any](s Snapshot, table, index string, key ...any) []*Row {
	var rows []*Row
	found := must(s.txn.Get(table, index, key...))
	for row := found.Next(); row != nil; row = found.Next() {
		rows = append(rows, row.(*Row))
	}
	return rows
}

// must is for errors that can only mean a mistake in this package, such as a misnamed table or index.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
