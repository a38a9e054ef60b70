package cluster

import (
	"k8s.io/apimachinery/pkg/runtime"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
)

// Compact returns just what the snapshot keeps of an object. A Store takes it in the object's place, so a
// list of every pod never has to be in memory whole.
func Compact(object runtime.Object) (runtime.Object, error) {
	table, row, err := rowFrom(object)
	return &compacted{table: table, row: row}, err
}

type compacted struct {
	table string
	row   any
}

func (*compacted) GetObjectKind() runtimeschema.ObjectKind { return runtimeschema.EmptyObjectKind }

// DeepCopyObject has nothing to copy, as a row never changes.
func (c *compacted) DeepCopyObject() runtime.Object { return c }
