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
	"k8s.io/client-go/rest"

	"github.com/nodedrain/nodedrain/internal/given"
	"github.com/nodedrain/nodedrain/internal/inspect"
	"github.com/nodedrain/nodedrain/internal/kube"
)

// api serves more nodes and pods than a sandbox could, and records which pods were asked for.
type api struct {
	nodes []*corev1.Node
	pods  []*corev1.Pod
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
		a.nodes = append(a.nodes, given.Worker(name).Node)
		a.pods = append(a.pods, given.Pod("on-"+name).On(name).In("other").CPU(othersUse).Pod)
	}
	a.pods[0] = given.Pod("a").On("n0").CPU("2").Pod
	return a
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	resource, query := path.Base(r.URL.Path), r.URL.Query()
	if code := a.codes[resource]; code != 0 {
		w.WriteHeader(code)
		return
	}
	var items []any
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
		a.mu.Lock()
		a.podLists = append(a.podLists, scope)
		a.mu.Unlock()
		for _, pod := range a.pods {
			if slices.Contains([]string{"all", pod.Namespace, pod.Spec.NodeName}, scope) {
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
	assert.Equal(t, []string{"n0", given.Namespace, "n1"}, a.podLists)
	assert.Len(t, facts.View.Nodes(), 1200, "every page is read")
	assert.False(t, facts.Installed)
	assert.Empty(t, facts.Gaps)
}

func TestAFullClusterIsReadInFull(t *testing.T) {
	facts, err := newAPI(30, "3").read(t, 1)
	require.NoError(t, err)
	assert.Len(t, facts.Pods, 30, "an unread node would seem to have room")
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
	assert.Equal(t, []inspect.Gap{{Resource: "poddisruptionbudgets", Namespaces: []string{"other", "shop"}, Unchecked: "disruption budgets"}}, facts.Gaps)

	a.codes["deployments"] = http.StatusInternalServerError
	_, err = a.read(t, 2)
	assert.ErrorContains(t, err, "listing deployments")
}
