// Package webhook answers the API server's admission reviews of evictions, and keeps the certificate for that.
// Every coordinator serves it, leader or not. Whatever goes wrong here lets the eviction through.
package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/nodedrain/nodedrain/internal/when"
)

// Eviction is another program's request to evict a pod. The pod need not exist.
type Eviction struct {
	Namespace, Name string
	// UID is the request's precondition, or empty.
	UID  types.UID
	User string
}

// Refusal reaches the caller as a 429, which every drainer retries.
type Refusal struct {
	Message string
	// RetryAfter, if it is positive, has client-go retry by itself, so the caller does not see the message.
	RetryAfter time.Duration
}

// Judge returns nil to allow an eviction. It is called concurrently, and its answer counts only until ctx ends.
type Judge func(ctx context.Context, eviction Eviction) *Refusal

const (
	// linger is how long a stopping server still answers. A pod is told to stop before its Service has dropped it.
	linger = 2 * time.Second
	// exchangeTimeout bounds the reading of a review, and the writing of its answer.
	exchangeTimeout = 5 * time.Second
	// idleTimeout is longer than the API server's own 90 s, so that no connection is closed just as it is reused.
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
)

// Server is one replica's webhook.
type Server struct {
	listener net.Listener
	keeper   *keeper
	handler  *handler
}

// Listen takes the address, and answers nothing until Run. The namespace is the installation's.
func Listen(address string, client kubernetes.Interface, namespace string, judge Judge) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
	if err != nil {
		return nil, err
	}
	keeper := newKeeper(client, namespace)
	return &Server{listener: listener, keeper: keeper, handler: newHandler(namespace, judge, keeper.accepts)}, nil
}

// Metrics counts and times the answers.
func (s *Server) Metrics() prometheus.Collector { return s.handler.metrics }

// Ready holds a new replica out of the Service until it has tried for its certificate. A failure counts as a try,
// since drains need no webhook.
func (s *Server) Ready() error {
	if !s.keeper.tried.Load() {
		return errors.New("the webhook's certificate has not been read")
	}
	return nil
}

// Run answers until a moment after ctx ends.
func (s *Server) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { s.keeper.run(ctx) })

	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if ctx.Err() != nil {
				// The API server's next connection goes to a replica that stays.
				w.Header().Set("Connection", "close")
			}
			s.handler.ServeHTTP(w, r)
		}),
		TLSConfig:   &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: s.keeper.certificate},
		ReadTimeout: exchangeTimeout, WriteTimeout: exchangeTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		// Anyone who can reach the port can cause a failed handshake, and would fill the log.
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	running.Go(func() {
		if err := server.ServeTLS(s.listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
			slog.ErrorContext(ctx, "the webhook has stopped, so other programs' evictions pass unseen", "error", err)
		}
	})

	<-ctx.Done()
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), linger+2*judgeTimeout)
	defer cancel()
	when.Sleep(stopping, linger)
	if server.Shutdown(stopping) != nil {
		_ = server.Close() // what is cut off fails open
	}
}
