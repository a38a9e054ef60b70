package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func version(node, resourceVersion string) runtime.Object {
	pod := testutil.Pod("p").On(node)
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

	require.NoError(t, store.Delete(version("n2", "11"), testutil.Now))
	require.NoError(t, store.Refresh(version("n2", "10")))
	assert.Nil(t, store.Snapshot().Pod(testutil.Namespace, "p"), "a late reply does not bring it back")
	assert.Equal(t, 3, changes)
}

func TestReplaceKeepsToItsScope(t *testing.T) {
	pod := func(namespace, name string) *corev1.Pod { return testutil.Pod(name).In(namespace).Pod }
	for scope, want := range map[*corev1.Pod][]string{
		pod("", ""):         nil,
		pod("team", ""):     {"team-b/web"},
		pod("team", "web"):  {"team/web-1", "team-b/web"},
		pod("other", "web"): {"team/web", "team/web-1", "team-b/web"},
	} {
		store := cluster.NewStore(nil)
		require.NoError(t, store.Put(pod("team", "web"), pod("team", "web-1"), pod("team-b", "web")))
		require.NoError(t, store.Replace(scope, nil, testutil.Now))
		var left []string
		for _, pod := range store.Snapshot().PodsOn("n1") {
			left = append(left, pod.String())
		}
		assert.ElementsMatch(t, want, left, "%s/%s", scope.Namespace, scope.Name)
	}
}

func TestReplaceTouchesOneKind(t *testing.T) {
	store := cluster.NewStore(nil)
	require.NoError(t, store.Put(testutil.StatefulSet("old", 1), testutil.Deployment("web", 1)))
	require.NoError(t, store.Replace(testutil.StatefulSet("", 0), testutil.Objects{testutil.StatefulSet("new", 1)}, testutil.Now))
	var left []string
	for _, workload := range store.Snapshot().WorkloadsIn(testutil.Namespace) {
		left = append(left, workload.Name)
	}
	assert.ElementsMatch(t, []string{"web", "new"}, left)
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	store := cluster.NewStore(func(cluster.Change) { t.Error("nothing changed") })
	assert.Error(t, store.Put(testutil.Node("n1").Node, &corev1.Secret{}))
	assert.Empty(t, store.Snapshot().Nodes())
}

func TestANameDoesNotFindLongerOnes(t *testing.T) {
	snapshot := testutil.Cluster(t, testutil.Pod("p"), testutil.Pod("q").On("n10").In("shop2"), testutil.Node("n10"))
	assert.Len(t, snapshot.PodsOn("n1"), 1)
	assert.Len(t, snapshot.PodsIn("shop"), 1)
	assert.Nil(t, snapshot.Node("n1"))
}

func TestANewRequestOfTheSameNameOwnsNoOldDrain(t *testing.T) {
	request := testutil.Request("r")
	drain := request.Drain("n1")
	request.UID = "another"
	snapshot := testutil.Cluster(t, request, drain)
	assert.Nil(t, snapshot.RequestOf(drain.NodeDrain))
	assert.Empty(t, snapshot.DrainsOf(request.DrainRequest))
}

func TestANodesPodsFollowEachChange(t *testing.T) {
	store := cluster.NewStore(nil)
	on := func(node string) (names []string) {
		for _, pod := range store.Snapshot().PodsOn(node) {
			names = append(names, pod.Name)
		}
		return names
	}
	require.NoError(t, store.Put(testutil.Plain(testutil.Pod("c"), testutil.Pod("a"), testutil.Pod("b").On(""), testutil.Pod("d"))...))
	earlier := store.Snapshot()
	assert.Equal(t, []string{"a", "c", "d"}, on("n1"))

	require.NoError(t, store.Put(testutil.Plain(testutil.Pod("b"), testutil.Pod("c").On("n2"), testutil.Pod("a").Unready())...))
	require.NoError(t, store.Delete(testutil.Pod("d").On("elsewhere").Pod, testutil.Now))
	assert.Equal(t, []string{"a", "b"}, on("n1"))
	assert.Equal(t, []string{"c"}, on("n2"))
	assert.False(t, store.Snapshot().PodsOn("n1")[0].Ready)
	assert.True(t, earlier.PodsOn("n1")[0].Ready, "a snapshot does not change")

	require.NoError(t, store.Replace(testutil.Pod("").Pod, nil, testutil.Now))
	assert.Empty(t, append(on("n1"), on("n2")...))
}

func TestEveryKindOfSelectorFindsItsPods(t *testing.T) {
	everything, nothing, expression, both := testutil.Budget("everything"), testutil.Budget("nothing"), testutil.Budget("expression"), testutil.Budget("both")
	everything.Spec.Selector, nothing.Spec.Selector = &metav1.LabelSelector{}, nil
	expression.Spec.Selector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "app", Operator: "Exists"}}}
	both.Spec.Selector.MatchLabels["tier"] = "db"
	snapshot := testutil.Cluster(t, everything, nothing, expression, both, testutil.Budget("app"), testutil.Budget("other").Over("db"),
		testutil.Pod("web-0"), testutil.Pod("stranger").In("elsewhere"))

	var names []string
	for _, budget := range snapshot.BudgetsOver(snapshot.Pod(testutil.Namespace, "web-0")) {
		names = append(names, budget.Name)
	}
	assert.Equal(t, []string{"app", "everything", "expression"}, names)
	assert.Empty(t, snapshot.BudgetsOver(snapshot.Pod("elsewhere", "stranger")))
}
