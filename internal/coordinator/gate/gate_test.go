package gate_test

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/coordinator/gate"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	noSeries  = `"status": "success", "data": {"resultType": "vector", "result": []}`
	oneSeries = `"status": "success", "data": {"resultType": "vector", "result": [{"metric": {"job": "web"}, "value": [1, "7"]}]}`
)

func reply(code int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}

func ask(t *testing.T, address, configFile string) gate.Answer {
	client, err := gate.NewClient(address, configFile)
	require.NoError(t, err)
	return client.Ask(t.Context(), "up == 0")
}

func TestOnlyACompleteAnswerWithNoSeriesOpensAGate(t *testing.T) {
	for name, test := range map[string]struct {
		reply  http.HandlerFunc
		reason v1.Reason
		why    string
	}{
		"no series":               {reply(200, `{`+noSeries+`}`), "", ""},
		"no series, and a remark": {reply(200, `{`+noSeries+`, "infos": ["it might not be a counter"]}`), "", ""},
		"no series, and a warning": {
			reply(200, `{`+noSeries+`, "warnings": ["a store\nis down"]}`), v1.ReasonGateUnanswered, "Prometheus warns: a store is down",
		},
		"a series": {reply(200, `{`+oneSeries+`}`), v1.ReasonGateClosed, `it returns {job="web"}`},
		"a scalar": {reply(200, `{"status": "success", "data": {"resultType": "scalar", "result": [1, "0"]}}`), v1.ReasonGateInvalid, "a single value"},
		"a query that does not parse": {
			reply(400, `{"status": "error", "errorType": "bad_data", "error": "1:9: parse error"}`), v1.ReasonGateInvalid, "1:9: parse error",
		},
		"a refusal":       {reply(403, "no"), v1.ReasonGateUnanswered, "see --prometheus-http-config"},
		"an outage":       {reply(503, "down"), v1.ReasonGateUnanswered, "503"},
		"a page to login": {reply(200, "<html>"), v1.ReasonGateUnanswered, "bad_response"},
		"no result":       {reply(200, `{"status": "success"}`), v1.ReasonGateUnanswered, "cannot be read"},
	} {
		server := httptest.NewServer(test.reply)
		answer := ask(t, server.URL, "")
		server.Close()
		assert.Equal(t, test.reason, answer.Reason, name)
		assert.Contains(t, answer.Why, test.why, name)
	}
}

func TestWithoutAnAddressEveryGateIsInvalid(t *testing.T) {
	answer := ask(t, "", "")
	assert.Equal(t, v1.ReasonGateInvalid, answer.Reason)
	assert.Contains(t, answer.Why, "no --prometheus-url")
}

func TestAPrometheusThatHangsClosesTheGate(t *testing.T) {
	over := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-over }))
	defer server.Close()
	defer close(over)
	client, err := gate.NewClient(server.URL, "")
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	assert.Contains(t, client.Ask(ctx, "up").Why, "Prometheus took more than")
}

func write(t *testing.T, dir, name, content string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestATokenAndACertificateAuthority(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer current" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		reply(200, `{`+noSeries+`}`)(w, r)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	assert.Contains(t, ask(t, server.URL, "").Why, "certificate of Prometheus cannot be verified")

	dir := t.TempDir()
	write(t, dir, "ca.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	client, err := gate.NewClient(server.URL, write(t, dir, "http.yaml", "{tls_config: {ca_file: ca.crt}, authorization: {credentials_file: token}}"))
	require.NoError(t, err)
	assert.Contains(t, client.Ask(t.Context(), "up").Why, "cannot read "+filepath.Join(dir, "token"))
	write(t, dir, "token", "expired")
	assert.Contains(t, client.Ask(t.Context(), "up").Why, "401")
	write(t, dir, "token", "current\n")
	assert.Zero(t, client.Ask(t.Context(), "up"), "a new token needs no restart")
}

func TestBadSettingsAreRefusedAtTheStart(t *testing.T) {
	// Nothing is sent to it.
	const address = "https://prometheus.invalid"
	dir := t.TempDir()
	for want, flags := range map[string][2]string{
		"--prometheus-url: it must be a URL": {"user:hunter2@prometheus", ""},
		"needs --prometheus-url":             {"", write(t, dir, "empty.yaml", "")},
		"no such file":                       {address, filepath.Join(dir, "absent.yaml")},
		"field tls not found":                {address, write(t, dir, "typo.yaml", "tls: {}")},
		"absent.crt":                         {address, write(t, dir, "ca.yaml", "tls_config: {ca_file: absent.crt}")},
	} {
		_, err := gate.NewClient(flags[0], flags[1])
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
