package harness

import (
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
)

// GivenEvictionWebhook serves a fail-closed admission webhook on loopback, and waits until the API server
// calls it. judge returns the refusal of a pod's eviction, or nil to allow it. It can hang up instead, by
// panicking with http.ErrAbortHandler.
func (s *Scenario) GivenEvictionWebhook(judge func(pod string) *metav1.Status) {
	s.t.Helper()
	const probe = "webhook-probe"
	server := httptest.NewTLSServer(admit(func(pod string) *metav1.Status {
		if pod == probe {
			return &metav1.Status{Message: "the webhook is in force"}
		}
		return judge(pod)
	}))
	s.t.Cleanup(server.Close)

	s.Create(&registrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "evictions"},
		Webhooks: []registrationv1.ValidatingWebhook{{
			Name: "evictions.example.com",
			ClientConfig: registrationv1.WebhookClientConfig{
				URL:      &server.URL,
				CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create},
				Rule:       registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods/eviction"}},
			}},
			SideEffects:             new(registrationv1.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
		}},
	})
	// Admission comes before the pod is looked up, so the probe need not exist.
	s.Await("the webhook to be in force", func() bool {
		err := s.Cluster.Client.CoreV1().Pods(fixture.Namespace).EvictV1(s.ctx, &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: probe}})
		return err != nil && strings.Contains(err.Error(), "in force")
	})
}

func admit(judge func(pod string) *metav1.Status) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		refusal := judge(review.Request.Name)
		review.Request, review.Response = nil, &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: refusal == nil, Result: refusal}
		_ = json.NewEncoder(w).Encode(review) // the API server reports a reply that it did not get
	}
}
