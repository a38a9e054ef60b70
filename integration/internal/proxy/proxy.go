// Package proxy stands between a sandbox's API server and its clients, on loopback, and makes chosen
// requests go wrong. The product needs no switch for that: it is only given another address.
package proxy

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

// A Proxy passes every request on, unless a Fault says otherwise.
type Proxy struct {
	server   *httptest.Server
	upstream httputil.ReverseProxy

	mu      sync.Mutex
	rules   []*rule
	watches map[*Exchange]context.CancelFunc
}

// A Fault deals with a request. If it does not answer it, the next Fault has its turn, and in the end the API server.
type Fault func(*Exchange)

type rule struct {
	match Match
	fault Fault
}

// Start serves with the cluster's own certificate until Stop. Each client still brings its own token.
func Start(cluster *sandbox.Cluster) (*Proxy, error) {
	target, err := url.Parse(cluster.Config.Host)
	if err != nil {
		return nil, err
	}
	certificate, err := cluster.ServingCertificate()
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(cluster.Config))
	if err != nil {
		return nil, err
	}
	silent := log.New(io.Discard, "", 0) // broken connections are the point
	p := &Proxy{watches: map[*Exchange]context.CancelFunc{}, upstream: httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      silent,
		ErrorHandler:  func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.server.EnableHTTP2, p.server.Config.ErrorLog = true, silent
	p.server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	p.server.StartTLS()
	return p, nil
}

// Stop ends every connection.
func (p *Proxy) Stop() {
	p.server.CloseClientConnections()
	p.server.Close()
}

// URL is the API server's address for one client. Its path says who is calling.
func (p *Proxy) URL(client Client) string {
	return p.server.URL + path.Join("/", client.Name, "pod="+client.Pod, "node="+client.Node)
}

// Inject applies a fault to the matching requests, from now until it is lifted.
func (p *Proxy) Inject(match Match, fault Fault) (lift func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	added := &rule{match, fault}
	p.rules = append(slices.Clone(p.rules), added)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.rules = slices.DeleteFunc(slices.Clone(p.rules), func(r *rule) bool { return r == added })
	}
}

// LiftAll lifts every fault.
func (p *Proxy) LiftAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = nil
}

// DropWatches breaks the matching watches that are open, and counts them.
func (p *Proxy) DropWatches(match Match) (dropped int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for watch, drop := range p.watches {
		if match(watch.Request) {
			drop()
			dropped++
		}
	}
	return dropped
}

// CutOff lets no matching request through, and ends those that are open.
func (p *Proxy) CutOff(match Match) (lift func()) {
	lift = p.Inject(match, (*Exchange).Break)
	p.DropWatches(match)
	return lift
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	x, err := newExchange(p.upstream, w, r.WithContext(ctx))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	rules, done := p.admit(x, cancel)
	defer done()
	for _, rule := range rules {
		if !x.answered && rule.match(x.Request) {
			rule.fault(x)
		}
	}
	if !x.answered {
		x.upstream.ServeHTTP(w, x.outgoing(ctx))
	}
}

// admit notes a watch and reads the rules in one move, so that none slips past CutOff.
func (p *Proxy) admit(x *Exchange, drop context.CancelFunc) (rules []*rule, done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if x.Verb == "watch" {
		p.watches[x] = drop
	}
	return p.rules, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.watches, x)
	}
}
