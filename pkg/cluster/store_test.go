package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/given"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func version(node, resourceVersion string) runtime.Object {
	pod := given.Pod("p").On(node)
	pod.ResourceVersion = resourceVersion
	return pod.Pod
}

func TestTheStoreNeverGoesBack(t *testing.T) {
	changes := 0
	store := cluster.NewStore(func(cluster.Change) { changes++ })
	require.NoError(t, store.Put(version("n1", "9")))
	first := store.Snapshot()

	require.NoError(t, store.Refresh(version("n2", "10")))
	require.NoError(t, store.Put(version("n1", "9"), version("n2", "10")))
	assert.Len(t, store.Snapshot().PodsOn("n2"), 1)
	assert.Empty(t, store.Snapshot().PodsOn("n1"))
	assert.Len(t, first.PodsOn("n1"), 1, "a snapshot never changes")

	require.NoError(t, store.Delete(version("n2", "11")))
	require.NoError(t, store.Refresh(version("n2", "10")))
	assert.Nil(t, store.Snapshot().Pod(given.Namespace, "p"), "a late reply does not bring it back")
	assert.Equal(t, 3, changes)
}

func TestReplaceTouchesOneKind(t *testing.T) {
	store := cluster.NewStore(nil)
	require.NoError(t, store.Put(given.StatefulSet("old", 1), given.Deployment("web", 1)))
	require.NoError(t, store.Replace(given.StatefulSet("", 0), given.Objects{given.StatefulSet("new", 1)}))
	var left []string
	for _, workload := range store.Snapshot().WorkloadsIn(given.Namespace) {
		left = append(left, workload.Name)
	}
	assert.ElementsMatch(t, []string{"web", "new"}, left)
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	store := cluster.NewStore(func(cluster.Change) { t.Error("nothing changed") })
	assert.Error(t, store.Put(given.Node("n1").Node, &corev1.Secret{}))
	assert.Empty(t, store.Snapshot().Nodes())
}

func TestANameDoesNotFindLongerOnes(t *testing.T) {
	view := given.Cluster(t, given.Pod("p"), given.Pod("q").On("n10").In("shop2"), given.Node("n10"))
	assert.Len(t, view.PodsOn("n1"), 1)
	assert.Len(t, view.PodsIn("shop"), 1)
	assert.Nil(t, view.Node("n1"))
}

func TestANewRequestOfTheSameNameOwnsNoOldDrain(t *testing.T) {
	request := given.Request("r")
	drain := request.Drain("n1")
	request.UID = "another"
	view := given.Cluster(t, request, drain)
	assert.Nil(t, view.RequestOf(drain.NodeDrain))
	assert.Empty(t, view.DrainsOf(request.DrainRequest))
}
