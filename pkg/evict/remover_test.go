package evict_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

type received struct{ request, body string }

// remove sends one removal to a server that always gives the same reply, with Retry-After.
func remove(t *testing.T, removal evict.Removal, grace *int64, reply metav1.Status) (evict.Outcome, []received) {
	var requests []received
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		requests = append(requests, received{r.Method + " " + r.URL.Path, string(body)})
		reply.APIVersion, reply.Kind = "v1", "Status"
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(int(reply.Code))
		assert.NoError(t, json.NewEncoder(w).Encode(reply))
	}))
	client, err := corev1client.NewForConfig(&rest.Config{Host: server.URL, ContentConfig: rest.ContentConfig{ContentType: "application/json"}})
	require.NoError(t, err)
	removal.Pod = testutil.Cluster(t, testutil.Pod("p")).Pod(testutil.Namespace, "p")
	removal.GracePeriodSeconds = grace
	outcomes := evict.NewRemover(client.RESTClient()).Remove(t.Context(), []evict.Removal{removal}, nil)
	server.Close()
	return outcomes[0], requests
}

var created = metav1.Status{Status: metav1.StatusSuccess, Code: http.StatusCreated}

func refusal(code int32, message string, cause metav1.CauseType) metav1.Status {
	status := metav1.Status{Status: metav1.StatusFailure, Code: code, Message: message, Details: &metav1.StatusDetails{RetryAfterSeconds: 7}}
	if cause != "" {
		status.Details.Causes = []metav1.StatusCause{{Type: cause}}
	}
	return status
}

func TestEveryReplyIsClassifiedAndNoneIsRetried(t *testing.T) {
	const denied = `admission webhook "hook.example.com" denied the request: moving it`
	for reply, test := range map[string]struct {
		status metav1.Status
		want   evict.Kind
	}{
		"201":                            {created, evict.Accepted},
		"429 from a PDB":                 {refusal(429, "no room", policyv1.DisruptionBudgetCause), evict.HeldByBudget},
		"429 from throttling":            {refusal(429, "too many requests", ""), evict.Throttled},
		"429 from a webhook":             {refusal(429, denied, ""), evict.Denied},
		"500 from a webhook":             {refusal(500, denied, ""), evict.Denied},
		"500 for two PDBs":               {refusal(500, "This pod has more than one PodDisruptionBudget, which is not supported.", ""), evict.HeldByBudget},
		"500 for a webhook that is down": {refusal(500, `failed calling webhook "hook.example.com"`, ""), evict.Failed},
		"403 from a webhook":             {refusal(403, denied, ""), evict.Denied},
		"403 for a negative PDB":         {refusal(403, "negative", policyv1.DisruptionBudgetCause), evict.HeldByBudget},
		"403 in a terminating namespace": {refusal(403, "being terminated", corev1.NamespaceTerminatingCause), evict.Throttled},
		"403 from a policy":              {refusal(403, "forbidden", ""), evict.Failed},
		"404":                            {refusal(404, "not found", ""), evict.Gone},
		"409":                            {refusal(409, "the UID does not match", ""), evict.Throttled},
	} {
		outcome, requests := remove(t, evict.Removal{}, nil, test.status)
		assert.Equal(t, test.want, outcome.Kind, reply)
		assert.Len(t, requests, 1, reply)
	}
}

func TestABusyServersDelayIsKept(t *testing.T) {
	outcome, _ := remove(t, evict.Removal{}, nil, refusal(429, "too many requests", ""))
	assert.Equal(t, 7*time.Second, outcome.RetryAfter)
}

func TestWhatIsSent(t *testing.T) {
	for _, test := range []struct {
		removal        evict.Removal
		request, right string
	}{
		{evict.Removal{}, "POST /api/v1/namespaces/shop/pods/p/eviction", "create pods/eviction"},
		{evict.Removal{Delete: true}, "DELETE /api/v1/namespaces/shop/pods/p", "delete pods"},
	} {
		_, requests := remove(t, test.removal, nil, created)
		assert.Equal(t, test.request, requests[0].request)
		assert.Contains(t, requests[0].body, `"preconditions":{"uid":"uid-p"}`)
		assert.NotContains(t, requests[0].body, "gracePeriodSeconds")

		_, requests = remove(t, test.removal, new(int64(0)), created)
		assert.Contains(t, requests[0].body, `"gracePeriodSeconds":0`)

		outcome, _ := remove(t, test.removal, nil, refusal(403, `User "us" cannot create resource "pods"`, ""))
		assert.ErrorContains(t, outcome.Err, "without the right to "+test.right)
	}
}

func TestNothingIsSentOnceItIsNotWanted(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusCreated)
	}))
	defer server.Close()
	client, err := corev1client.NewForConfig(&rest.Config{Host: server.URL, QPS: -1})
	require.NoError(t, err)
	removals := slices.Repeat([]evict.Removal{{Pod: testutil.Cluster(t, testutil.Pod("p")).Pod(testutil.Namespace, "p")}}, 64)

	outcomes := evict.NewRemover(client.RESTClient()).Remove(t.Context(), removals, func() bool { return requests.Load() == 0 })
	assert.Len(t, outcomes, int(requests.Load()))
	assert.NotEmpty(t, outcomes)
	assert.LessOrEqual(t, len(outcomes), 16, "only those that set out together with the first")
}
