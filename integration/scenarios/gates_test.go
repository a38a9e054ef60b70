package scenarios

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// A scheduler that asked these gates itself, for 5 s each, would not get round to the last node before the test gave up.
func TestAHungPrometheusHoldsUpOnlyItsOwnPools(t *testing.T) {
	const gated = 13
	var asked atomic.Int32
	hung := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		// The server notices a client's leaving only once the body has been read.
		_, _ = io.Copy(io.Discard, r.Body)
		asked.Add(1)
		<-r.Context().Done()
	}))
	t.Cleanup(hung.Close)
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Nodes("urgent", "plain"),
		Flags: map[string][]string{sandbox.Coordinator: {"--prometheus-url=" + hung.URL}},
		// Thirteen nodes wait throughout.
		ProgressInterval: time.Minute,
	})
	var nodes []*corev1.Node
	var names []string
	for i := range gated {
		name := fmt.Sprint("g", i)
		// Without the label of Linux they get no agents, which keeps the scenario light.
		nodes, names = append(nodes, fixture.Node(name, fixture.Labelled(corev1.LabelOSStable, "windows"))), append(names, name)
		s.Create(fixture.Pool(name, v1.DrainPoolSpec{NodeSelector: fixture.Matching(corev1.LabelHostname, name), Gate: "up == 0"}))
	}
	s.AddNodes(nodes...)
	s.Create(fixture.Drain("gated", names...))
	s.Await("Prometheus to be asked", func() bool { return asked.Load() > 0 })

	urgent, plain := fixture.Request("urgent", v1.DrainRequestSpec{Nodes: []string{"urgent"}, Urgent: true}), fixture.Drain("plain", "plain")
	s.Create(urgent, plain)
	s.AwaitRequest(urgent, v1.RequestSucceeded)
	s.AwaitRequest(plain, v1.RequestSucceeded)
	for _, name := range names {
		assert.Equal(t, v1.ReasonGateClosed, s.AwaitMessage(name, "Prometheus took more than 5s").Status.Reason)
	}
	assert.ElementsMatch(t, []string{"urgent", "plain"}, s.Cordons())
}

func TestEachDrainNeedsANewAndCompleteAnswerFromASecuredPrometheus(t *testing.T) {
	const open, partial = `{"status": "success", "data": {"resultType": "vector", "result": []}}`,
		`{"status": "success", "data": {"resultType": "vector", "result": []}, "warnings": ["a store is down"]}`
	var answer atomic.Value
	answer.Store(open)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer open-sesame" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(w, answer.Load().(string))
	}))
	t.Cleanup(server.Close)
	dir := t.TempDir()
	for name, content := range map[string]string{
		"http.yaml": "{tls_config: {ca_file: ca.crt}, authorization: {credentials_file: token}}",
		"ca.crt":    string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
		"token":     "open-sesame",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	s := harness.Start(t, harness.Setup{
		Race:  true,
		Nodes: fixture.Nodes("n1", "n2"),
		Pool:  v1.DrainPoolSpec{Gate: "up == 0"},
		Flags: map[string][]string{sandbox.Coordinator: {"--prometheus-url=" + server.URL, "--prometheus-http-config=" + filepath.Join(dir, "http.yaml")}},
	})
	s.Desire("drain", "n1")
	s.AwaitApplied("n1", "drain")
	s.Desire("drain", "n2")
	s.AwaitReason("n2", v1.PhaseQueued, v1.ReasonWaitingForSlot)

	t.Log("The answer that let n1 start is only a moment old, and does not do for n2.")
	answer.Store(partial)
	s.Desire("uncordon", "n1")
	assert.Equal(t, v1.ReasonGateClosed, s.AwaitMessage("n2", "Prometheus warns: a store is down").Status.Reason)
	s.AwaitPool(s.Pool(v1.DefaultPool), v1.ConditionGateClosed, true)
	assert.Contains(t, s.Succeeds("check", "n1"), "warns:")
	assert.Equal(t, []string{"n1"}, s.Cordons())

	answer.Store(open)
	s.AwaitApplied("n2", "drain")
}
