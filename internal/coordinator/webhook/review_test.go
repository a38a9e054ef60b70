package webhook

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/nodedrain/nodedrain/internal/names"
)

const (
	namespace = "ops"
	review    = `{"request": {"uid": "call", "operation": "CREATE", "resource": {"version": "v1", "resource": "pods"}, "subResource": "eviction",
		"namespace": "shop", "name": "cart", "userInfo": {"username": "karpenter"}, "dryRun": false,
		"object": {"deleteOptions": {"preconditions": {"uid": "pod"}}}}}`
)

func reviewWith(replacements ...string) string {
	return strings.NewReplacer(replacements...).Replace(review)
}

func refuse(context.Context, Eviction) *Refusal { return &Refusal{Message: "not yet"} }

func handlerFor(judge Judge) *handler {
	return newHandler(namespace, judge, func(path string) bool { return path == "/secret" })
}

func post(t *testing.T, h *handler, body string) *admissionv1.AdmissionResponse {
	t.Helper()
	reply := httptest.NewRecorder()
	h.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/secret", strings.NewReader(body)))
	var answer admissionv1.AdmissionReview
	require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &answer))
	require.Equal(t, "admission.k8s.io/v1", answer.APIVersion)
	return answer.Response
}

func assertCounted(t *testing.T, h *handler, outcome string) {
	t.Helper()
	page, err := testutil.CollectAndFormat(h.metrics, expfmt.TypeTextPlain, "nodedrain_webhook_answers_total")
	require.NoError(t, err)
	assert.Contains(t, string(page), fmt.Sprintf("{outcome=%q} 1\n", outcome))
}

func TestARefusalIsA429(t *testing.T) {
	for retryAfter, seconds := range map[time.Duration]int{0: 0, time.Millisecond: 1, 2 * time.Second: 2} {
		h := handlerFor(func(_ context.Context, eviction Eviction) *Refusal {
			assert.Equal(t, Eviction{Namespace: "shop", Name: "cart", UID: "pod", User: "karpenter"}, eviction)
			return &Refusal{Message: "not yet", RetryAfter: retryAfter}
		})
		answer := post(t, h, review)
		require.False(t, answer.Allowed)
		assert.EqualValues(t, "call", answer.UID)
		assert.EqualValues(t, http.StatusTooManyRequests, answer.Result.Code)
		err := &apierrors.StatusError{ErrStatus: *answer.Result}
		assert.EqualError(t, err, "not yet")
		delay, _ := apierrors.SuggestsClientDelay(err)
		assert.Equal(t, seconds, delay)
		assertCounted(t, h, "Refused")
	}
}

func TestAnEvictionNeedsNoOptions(t *testing.T) {
	var judged Eviction
	h := handlerFor(func(_ context.Context, eviction Eviction) *Refusal { judged = eviction; return nil })
	assert.True(t, post(t, h, reviewWith("deleteOptions", "other")).Allowed)
	assert.Equal(t, Eviction{Namespace: "shop", Name: "cart", User: "karpenter"}, judged)
	assertCounted(t, h, "Allowed")
}

func TestWhatPassesUnjudged(t *testing.T) {
	for name, row := range map[string]struct{ body, outcome string }{
		"a dry run":             {reviewWith("false", "true"), "Allowed"},
		"kubectl's dry run":     {reviewWith(`"preconditions"`, `"dryRun": ["All"], "preconditions"`), "Allowed"},
		"our own eviction":      {reviewWith("karpenter", "system:serviceaccount:ops:nodedrain-coordinator"), "Allowed"},
		"another resource":      {reviewWith("pods", "nodes"), "Allowed"},
		"another subresource":   {reviewWith("eviction", "binding"), "Allowed"},
		"another operation":     {reviewWith("CREATE", "DELETE"), "Allowed"},
		"an unreadable object":  {reviewWith(`"pod"`, "7"), "FailedOpen"},
		"no object":             {reviewWith(`"object"`, `"other"`), "FailedOpen"},
		"no request":            {"{}", "FailedOpen"},
		"no JSON":               {"hello", "FailedOpen"},
		"a review of huge size": {reviewWith("cart", strings.Repeat("a", maxReview)), "FailedOpen"},
	} {
		t.Run(name, func(t *testing.T) {
			h := handlerFor(refuse)
			assert.True(t, post(t, h, row.body).Allowed)
			assertCounted(t, h, row.outcome)
		})
	}
}

func TestAJudgeThatFailsAllows(t *testing.T) {
	for name, judge := range map[string]Judge{
		"panic": func(context.Context, Eviction) *Refusal { panic("a bug") },
		"hang":  func(context.Context, Eviction) *Refusal { time.Sleep(time.Minute); return &Refusal{} },
	} {
		synctest.Test(t, func(t *testing.T) {
			h, began := handlerFor(judge), time.Now()
			answer := post(t, h, review)
			assert.True(t, answer.Allowed, name)
			assert.EqualValues(t, "call", answer.UID, name)
			assert.LessOrEqual(t, time.Since(began), time.Second, name)
			assertCounted(t, h, "FailedOpen")
			time.Sleep(time.Minute) // for the judge to end
		})
	}
}

func TestOnlyADryRunOfTheProbeIsRefused(t *testing.T) {
	h := handlerFor(func(context.Context, Eviction) *Refusal { return nil })
	answer := post(t, h, reviewWith("cart", names.WebhookProbe, "false", "true"))
	require.False(t, answer.Allowed)
	assert.True(t, apierrors.HasStatusCause(&apierrors.StatusError{ErrStatus: *answer.Result}, names.WebhookProbeCause))
	assert.True(t, post(t, h, reviewWith("cart", names.WebhookProbe)).Allowed)
}

func TestAReviewOnAnotherPathIsNotJudged(t *testing.T) {
	h, reply := handlerFor(refuse), httptest.NewRecorder()
	h.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(review)))
	assert.Equal(t, http.StatusNotFound, reply.Code)
	assertCounted(t, h, "WrongPath")
}
