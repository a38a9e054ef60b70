package webhook

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/nodedrain/nodedrain/internal/names"
)

// listen gives the server a client that is never used.
func listen(address string) (*Server, error) {
	return Listen(address, kubernetes.NewForConfigOrDie(&rest.Config{Host: "cluster.invalid"}), namespace, refuse)
}

// serve returns once the server is ready. stopped closes when Run returns.
func serve(ctx context.Context, t *testing.T, c *cluster) (server *Server, stopped chan struct{}) {
	t.Helper()
	server, err := listen("127.0.0.1:0")
	require.NoError(t, err)
	server.keeper.secrets, server.keeper.configurations = &c.secret, &c.configuration
	require.Error(t, server.Ready())
	stopped = make(chan struct{})
	go func() { server.Run(ctx); close(stopped) }()
	t.Cleanup(func() { <-stopped })
	require.Eventually(t, func() bool { return server.Ready() == nil }, time.Minute, 10*time.Millisecond)
	return server, stopped
}

func TestAStoppingServerStillAnswersAndSendsCallersElsewhere(t *testing.T) {
	t.Parallel()
	c := newCluster()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	server, stopped := serve(ctx, t, c)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(c.client().CABundle)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: names.WebhookHost(namespace)}}}
	ask := func() (closed bool, err error) {
		url := "https://" + server.listener.Addr().String() + *c.client().Service.Path
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(review))
		require.NoError(t, err)
		response, err := client.Do(request)
		if err != nil {
			return false, err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		assert.Contains(t, string(body), "not yet")
		return response.Close, err
	}

	closed, err := ask()
	require.NoError(t, err)
	assert.False(t, closed)
	stop()
	closed, err = ask()
	require.NoError(t, err)
	assert.True(t, closed)
	<-stopped
	_, err = ask()
	assert.Error(t, err)
}

func TestAServerWithoutACertificateIsReady(t *testing.T) {
	t.Parallel()
	server, _ := serve(t.Context(), t, &cluster{})
	_, err := server.keeper.certificate(nil)
	assert.Error(t, err)

	_, err = listen(server.listener.Addr().String())
	assert.ErrorContains(t, err, "already in use")
	_, err = listen("10250")
	assert.ErrorContains(t, err, "missing port")
}
