package inspect_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"

	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/testutil"
)

// api serves more nodes and pods than a sandbox could, and records which pods were asked for.
type api struct {
	nodes []*corev1.Node
	pods  []*corev1.Pod
	// others holds the remaining objects, by resource.
	others map[string][]any
	// codes holds the failures, by resource.
	codes map[string]int

	mu       sync.Mutex
	podLists []string
}

// newAPI returns nodes n0, n1 and so on. n0 has a pod of 2 CPUs; each other has one in another namespace.
func newAPI(nodes int, othersUse string) *api {
	a := &api{codes: map[string]int{"v1": http.StatusNotFound}}
	for i := range nodes {
		name := fmt.Sprint("n", i)
		a.nodes = append(a.nodes, testutil.Worker(name).Node)
		a.pods = append(a.pods, testutil.Pod("on-"+name).On(name).In("other").CPU(othersUse).Pod)
	}
	a.pods[0] = testutil.Pod("a").On("n0").CPU("2").Pod
	return a
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	resource, query := path.Base(r.URL.Path), r.URL.Query()
	if code := a.codes[resource]; code != 0 {
		w.WriteHeader(code)
		return
	}
	if resource == "v1" {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"resources": a.others[resource]})
		return
	}
	items := slices.Clone(a.others[resource])
	switch resource {
	case "nodes":
		for _, node := range a.nodes {
			items = append(items, node)
		}
	case "pods":
		scope := strings.TrimPrefix(query.Get("fieldSelector"), "spec.nodeName=")
		if scope == "" {
			scope = strings.Replace(path.Base(path.Dir(r.URL.Path)), "v1", "all", 1)
		}
		selector, _ := labels.Parse(query.Get("labelSelector"))
		a.mu.Lock()
		a.podLists = append(a.podLists, strings.TrimSpace(scope+" "+selector.String()))
		a.mu.Unlock()
		for _, pod := range a.pods {
			if slices.Contains([]string{"all", pod.Namespace, pod.Spec.NodeName}, scope) && selector.Matches(labels.Set(pod.Labels)) {
				items = append(items, pod)
			}
		}
	}
	from, _ := strconv.Atoi(query.Get("continue"))
	limit, _ := strconv.Atoi(query.Get("limit"))
	var page metav1.ListMeta
	if items = items[from:]; len(items) > limit {
		items, page.Continue = items[:limit], strconv.Itoa(from+limit)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"metadata": page, "items": items})
}

func (a *api) read(t *testing.T, chosen int) (*inspect.Facts, error) {
	t.Helper()
	server := httptest.NewServer(a)
	defer server.Close()
	client, err := kube.New(&rest.Config{Host: server.URL, QPS: -1})
	require.NoError(t, err)
	return inspect.Read(t.Context(), client, a.nodes[:chosen])
}

func TestOneNodeOfManyTakesFewReads(t *testing.T) {
	a := newAPI(1200, "1")
	facts, err := a.read(t, 1)
	require.NoError(t, err)
	assert.Equal(t, []string{"n0", testutil.Namespace, "n1"}, a.podLists)
	assert.Len(t, facts.Snapshot.Nodes(), 1200, "every page is read")
	assert.False(t, facts.Installed)
	assert.Empty(t, facts.Gaps)
}

func TestOnlyThePodsThatBearOnANodeAreRead(t *testing.T) {
	web := testutil.StatefulSet("web", 2)
	web.Spec.Selector = &metav1.LabelSelector{MatchLabels: web.Spec.Template.Labels}
	byTier := func(allowed int32) any {
		budget := testutil.Budget("front").MinAvailable("1").Counting(1+allowed, 2)
		budget.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"tier": "front"}}
		return budget.PodDisruptionBudget
	}
	selectsNone := testutil.Pod("a").Apart("db", corev1.LabelHostname)
	selectsNone.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].LabelSelector = nil

	for name, c := range map[string]struct {
		pod     testutil.PodBuilder
		budgets []any
		want    []string
	}{
		"its replicas":                       {pod: testutil.Pod("a"), want: []string{"shop app=web"}},
		"no other pod of a DaemonSet":        {pod: testutil.Pod("a").Of("DaemonSet", "logs")},
		"nor of a Job":                       {pod: testutil.Pod("a").OfJob("backup")},
		"all, for an unknown controller":     {pod: testutil.Pod("a").OfOperator("db"), want: []string{"shop"}},
		"those that it must keep apart from": {pod: testutil.Pod("a").Apart("db", corev1.LabelTopologyZone), want: []string{"shop app=db", "shop app=web"}},
		"none for a term that selects none":  {pod: selectsNone, want: []string{"shop app=web"}},
		"those under its closed PDB":         {testutil.Pod("a").Label("tier", "front"), []any{byTier(0)}, []string{"shop app=web", "shop tier=front"}},
		"none for an open one":               {testutil.Pod("a").Label("tier", "front"), []any{byTier(1)}, []string{"shop app=web"}},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAPI(2, "1")
			a.pods[0], a.others = c.pod.On("n0").Pod, map[string][]any{"statefulsets": {web}, "poddisruptionbudgets": c.budgets}
			_, err := a.read(t, 1)
			require.NoError(t, err)
			assert.ElementsMatch(t, c.want, slices.DeleteFunc(a.podLists, func(list string) bool { return list == "n0" || list == "n1" }))
		})
	}
}

func TestRoomIsFoundPastSomeFullNodes(t *testing.T) {
	a := newAPI(1200, "3")
	roomy := slices.Sorted(slices.Values(namesOf(a.nodes)))[35]
	a.pods = slices.DeleteFunc(a.pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == roomy })
	_, err := a.read(t, 1)
	require.NoError(t, err)
	assert.Contains(t, a.podLists, roomy)
	assert.NotContains(t, a.podLists, "all")
}

func namesOf(nodes []*corev1.Node) (names []string) {
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	return names
}

func TestAFullClusterIsReadInFull(t *testing.T) {
	facts, err := newAPI(100, "3").read(t, 1)
	require.NoError(t, err)
	assert.Len(t, facts.Pods, 100, "an unread node would seem to have room")
}

func TestManyNodesTakeOneListOfPods(t *testing.T) {
	a := newAPI(30, "1")
	_, err := a.read(t, 30)
	require.NoError(t, err)
	assert.Equal(t, []string{"all"}, a.podLists)
}

func TestARefusalIsAGapAndAFaultIsAnError(t *testing.T) {
	a := newAPI(2, "1")
	a.codes["poddisruptionbudgets"] = http.StatusForbidden
	facts, err := a.read(t, 2)
	require.NoError(t, err)
	assert.Equal(t, []inspect.Gap{{Resource: "poddisruptionbudgets", Namespaces: []string{"other", "shop"}, Unchecked: "PodDisruptionBudgets"}}, facts.Gaps)

	a.codes["deployments"] = http.StatusInternalServerError
	_, err = a.read(t, 2)
	assert.ErrorContains(t, err, "listing deployments")
}

func TestPoliciesAreAGapOnlyWhereTheyAreServed(t *testing.T) {
	a := newAPI(2, "1")
	a.codes = map[string]int{"drainpolicies": http.StatusForbidden}
	facts, err := a.read(t, 1)
	require.NoError(t, err)
	assert.Empty(t, facts.Gaps, "a release without DrainPolicies")

	a.others = map[string][]any{
		"v1": {metav1.APIResource{Name: "drainpolicies"}}, "drainpolicies": {map[string]any{"metadata": map[string]any{"namespace": testutil.Namespace, "name": "p"}}},
	}
	facts, err = a.read(t, 1)
	require.NoError(t, err)
	assert.True(t, facts.Lacks("drainpolicies"))

	a.codes = nil
	facts, err = a.read(t, 1)
	require.NoError(t, err)
	assert.Len(t, facts.Snapshot.PoliciesIn(testutil.Namespace), 1)
}
