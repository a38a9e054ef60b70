package webhook

import (
	"context"
	"encoding/json"
	"log/slog"
	"math"
	"net/http"
	"runtime/debug"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/internal/daemon/metrics"
	"github.com/nodedrain/nodedrain/internal/names"
)

const (
	// judgeTimeout is well within the configuration's timeoutSeconds.
	judgeTimeout = time.Second
	// maxReview is hundreds of times the size of an eviction's review.
	maxReview = 1 << 20
)

// handler turns an AdmissionReview into a call of the Judge.
type handler struct {
	ownUser string
	judge   Judge
	// accepts reports whether a path is the secret one, which tells the API server from other callers.
	accepts func(path string) bool
	metrics metrics.Webhook
}

func newHandler(namespace string, judge Judge, accepts func(path string) bool) *handler {
	ownUser := "system:serviceaccount:" + namespace + ":" + names.Coordinator
	return &handler{ownUser: ownUser, judge: judge, accepts: accepts, metrics: metrics.NewWebhook()}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	if !h.accepts(r.URL.Path) {
		h.metrics.Count(metrics.AnswerWrongPath, 0)
		http.NotFound(w, r)
		return
	}

	var review admissionv1.AdmissionReview
	response, answer := &admissionv1.AdmissionResponse{}, metrics.AnswerFailedOpen
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxReview)).Decode(&review); err == nil && review.Request != nil {
		response.UID = review.Request.UID
		response.Result, answer = h.decide(r.Context(), review.Request)
	}
	response.Allowed = response.Result == nil

	w.Header().Set("Content-Type", "application/json")
	// An API server that gets no answer allows the eviction.
	_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "AdmissionReview"},
		Response: response,
	})
	h.metrics.Count(answer, time.Since(began))
}

// decide returns the status of a refusal, or nil.
func (h *handler) decide(ctx context.Context, request *admissionv1.AdmissionRequest) (*metav1.Status, metrics.Answer) {
	isEviction := request.Operation == admissionv1.Create &&
		request.Resource.Group == "" && request.Resource.Resource == "pods" && request.SubResource == "eviction"
	if !isEviction || request.UserInfo.Username == h.ownUser {
		return nil, metrics.AnswerAllowed
	}
	var body policyv1.Eviction
	if err := json.Unmarshal(request.Object.Raw, &body); err != nil {
		return nil, metrics.AnswerFailedOpen
	}
	options := ptr.Deref(body.DeleteOptions, metav1.DeleteOptions{})

	// kubectl drain --dry-run=server says so only in the Eviction.
	if ptr.Deref(request.DryRun, false) || len(options.DryRun) > 0 {
		if request.Name == names.WebhookProbe {
			return probeStatus(), metrics.AnswerRefused
		}
		return nil, metrics.AnswerAllowed
	}

	eviction := Eviction{Namespace: request.Namespace, Name: request.Name, User: request.UserInfo.Username}
	if options.Preconditions != nil {
		eviction.UID = ptr.Deref(options.Preconditions.UID, "")
	}
	switch refusal, answered := h.ask(ctx, eviction); {
	case !answered:
		return nil, metrics.AnswerFailedOpen
	case refusal == nil:
		return nil, metrics.AnswerAllowed
	default:
		return refusal.status(), metrics.AnswerRefused
	}
}

// ask gives up on a Judge that panics or takes too long.
func (h *handler) ask(ctx context.Context, eviction Eviction) (refusal *Refusal, answered bool) {
	ctx, cancel := context.WithTimeout(ctx, judgeTimeout)
	defer cancel()
	pod := eviction.Namespace + "/" + eviction.Name
	verdict := make(chan *Refusal, 1)
	go func() {
		defer close(verdict)
		defer func() {
			if cause := recover(); cause != nil {
				slog.ErrorContext(ctx, "allowing an eviction after a panic", "pod", pod, "panic", cause, "stack", string(debug.Stack()))
			}
		}()
		verdict <- h.judge(ctx, eviction)
	}()
	select {
	case refusal, answered = <-verdict:
		return refusal, answered
	case <-ctx.Done():
		slog.WarnContext(ctx, "allowing an eviction that was not judged in time", "pod", pod)
		return nil, false
	}
}

func (r Refusal) status() *metav1.Status {
	status := &metav1.Status{Status: metav1.StatusFailure, Code: http.StatusTooManyRequests, Reason: metav1.StatusReasonTooManyRequests, Message: r.Message}
	if r.RetryAfter > 0 {
		status.Details = &metav1.StatusDetails{RetryAfterSeconds: int32(min(math.Ceil(r.RetryAfter.Seconds()), math.MaxInt32))}
	}
	return status
}

func probeStatus() *metav1.Status {
	status := Refusal{Message: "nodedrain's webhook is in force"}.status()
	status.Details = &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: names.WebhookProbeCause}}}
	return status
}
