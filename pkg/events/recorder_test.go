package events_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
)

func TestRecord(t *testing.T) {
	for rule, test := range map[string]struct {
		replies []metav1.StatusReason
		lost    bool
	}{
		"a passing error is tried again":     {[]metav1.StatusReason{metav1.StatusReasonInternalError, ""}, false},
		"a lost reply makes no second Event": {[]metav1.StatusReason{metav1.StatusReasonInternalError, metav1.StatusReasonAlreadyExists}, false},
		"a missing right is not tried again": {[]metav1.StatusReason{metav1.StatusReasonForbidden}, true},
	} {
		t.Run(rule, func(t *testing.T) {
			var sent []corev1.Event
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				var event corev1.Event
				assert.Equal(t, "/api/v1/namespaces/default/events", r.URL.Path)
				assert.NoError(t, json.NewDecoder(r.Body).Decode(&event))
				w.Header().Set("Content-Type", "application/json")
				if reason := test.replies[min(len(sent), len(test.replies)-1)]; reason != "" {
					w.WriteHeader(http.StatusBadRequest)
					fmt.Fprintf(w, `{"apiVersion":"v1","kind":"Status","status":"Failure","reason":%q}`, reason)
				} else {
					fmt.Fprint(w, `{"apiVersion":"v1","kind":"Event"}`)
				}
				sent = append(sent, event)
			}))
			client, err := corev1client.NewForConfig(&rest.Config{Host: server.URL, ContentConfig: rest.ContentConfig{ContentType: "application/json"}})
			require.NoError(t, err)
			node := &cluster.Node{Meta: cluster.Meta{Name: strings.Repeat("n", 253), UID: "uid"}}
			err = events.NewRecorder(client.Events("default"), "test").RecordOn(t.Context(), events.OnNode(node), events.New(v1.EventInvalidDrainRequest, "x"), testutil.Now)
			server.Close()

			assert.Equal(t, test.lost, err != nil, err)
			require.Len(t, sent, len(test.replies))
			assert.Empty(t, validation.IsDNS1123Subdomain(sent[0].Name))
			assert.Equal(t, node.UID, sent[0].InvolvedObject.UID)
		})
	}
}
