package simulation

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// errStale stands for a conflict, a missing object and a name that is taken, which the coordinator treats alike.
var errStale error = apierrors.NewConflict(schema.GroupResource{}, "", errors.New("stale"))

type object interface {
	comparable
	metav1.Object
	runtime.Object
}

// api is the API server. A stored object is never changed, so views and logs share it.
type api struct {
	now     time.Time
	version int

	nodes       table[*corev1.Node]
	pods        table[*corev1.Pod]
	budgets     table[*policyv1.PodDisruptionBudget]
	attachments table[*storagev1.VolumeAttachment]
	jobs        table[*batchv1.Job]
	pools       table[*v1.DrainPool]
	requests    table[*v1.DrainRequest]
	drains      table[*v1.NodeDrain]
	// policies need names that differ across namespaces, as pods do.
	policies table[*v1.DrainPolicy]
	// agentEvents has only the last Event of each node, under the node's name.
	agentEvents table[*corev1.Event]
	ledger      table[*corev1.ConfigMap]
	// watched has the logs of all tables but the ledger.
	watched []*changes
}

func newAPI(now time.Time) *api {
	a := &api{now: now}
	a.watched = []*changes{
		a.nodes.open(a, "nodes"), a.pods.open(a, "pods"), a.budgets.open(a, "budgets"), a.attachments.open(a, "attachments"),
		a.pools.open(a, "pools"), a.requests.open(a, "requests"), a.drains.open(a, "drains"), a.jobs.open(a, "jobs"),
		a.agentEvents.open(a, "agents' Events"), a.policies.open(a, "policies"),
	}
	a.ledger.open(a, "ledger")
	return a
}

func (a *api) stamp() metav1.Time { return metav1.NewTime(a.now.Truncate(time.Second)) }

// changes is all that a watch on one kind has to tell.
type changes struct {
	kind string
	log  []change
}

type change struct {
	object  runtime.Object
	name    string
	version int
	gone    bool
}

// table holds one kind, in order of name. Its rows are replaced whole, so a loop over them may write.
type table[T object] struct {
	changes
	api  *api
	rows []T
}

func (t *table[T]) open(a *api, kind string) *changes {
	t.api, t.kind = a, kind
	return &t.changes
}

func (t *table[T]) find(name string) (int, bool) {
	return slices.BinarySearchFunc(t.rows, name, func(row T, name string) int { return strings.Compare(row.GetName(), name) })
}

func (t *table[T]) get(name string) (row T) {
	if i, found := t.find(name); found {
		return t.rows[i]
	}
	return row
}

// versionOf is empty for an object that does not exist.
func (t *table[T]) versionOf(name string) string {
	if i, found := t.find(name); found {
		return t.rows[i].GetResourceVersion()
	}
	return ""
}

// at returns the object that was stored with a version.
func (t *table[T]) at(version string) T {
	wanted, err := strconv.Atoi(version)
	must(err)
	i, _ := slices.BinarySearchFunc(t.log, wanted, func(c change, version int) int { return c.version - version })
	return t.log[i].object.(T)
}

func (t *table[T]) create(row T) error {
	if _, found := t.find(row.GetName()); found {
		return errStale
	}
	row.SetUID(types.UID("uid-" + strconv.Itoa(t.api.version)))
	row.SetCreationTimestamp(t.api.stamp())
	row.SetGeneration(1)
	t.put(row)
	return nil
}

// update is a compare-and-swap.
func (t *table[T]) update(row T) error {
	if t.versionOf(row.GetName()) != row.GetResourceVersion() {
		return errStale
	}
	t.put(row)
	return nil
}

// edit changes a copy of a current row, and stores that.
func (t *table[T]) edit(row T, how func(T)) T {
	next := row.DeepCopyObject().(T)
	how(next)
	t.put(next)
	return next
}

func (t *table[T]) editSpec(row T, how func(T)) T {
	return t.edit(row, func(next T) {
		how(next)
		next.SetGeneration(next.GetGeneration() + 1)
	})
}

// delete waits for finalizers.
func (t *table[T]) delete(row T) {
	if row.GetDeletionTimestamp() == nil {
		t.editSpec(row, func(next T) { next.SetDeletionTimestamp(new(t.api.stamp())) })
	}
}

// purge is a delete by someone who also strips the finalizers.
func (t *table[T]) purge(row T) {
	t.edit(row, func(next T) {
		next.SetDeletionTimestamp(new(t.api.stamp()))
		next.SetFinalizers(nil)
	})
}

func (t *table[T]) put(row T) {
	t.api.version++
	row.SetResourceVersion(strconv.Itoa(t.api.version))
	gone := row.GetDeletionTimestamp() != nil && len(row.GetFinalizers()) == 0
	t.log = append(t.log, change{object: row, name: row.GetName(), version: t.api.version, gone: gone})

	i, found := t.find(row.GetName())
	before, after := t.rows[:i], t.rows[i:]
	if found {
		after = after[1:]
	}
	if gone {
		t.rows = slices.Concat(before, after)
	} else {
		t.rows = slices.Concat(before, []T{row}, after)
	}
}
