package runner

import (
	"context"
	"io"
	"math/rand/v2"
	"net"
)

// serveWebhook installs the component "webhook", and stands in for its Service until ctx ends.
func (r *Runner) serveWebhook(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			go r.forward(ctx, caller)
		}
	}()
	return r.cluster.InstallWebhook(ctx, listener.Addr().(*net.TCPAddr).Port)
}

// forward joins a connection to one of the Service's endpoints, or hangs up if it has none. It ends with either side.
func (r *Runner) forward(ctx context.Context, caller net.Conn) {
	defer caller.Close()
	coordinators := r.webhookEndpoints()
	rand.Shuffle(len(coordinators), func(i, j int) { coordinators[i], coordinators[j] = coordinators[j], coordinators[i] })
	for _, coordinator := range coordinators {
		if _, err := coordinator.Get(ctx, "/readyz"); err != nil {
			continue
		}
		backend, err := new(net.Dialer).DialContext(ctx, "tcp", coordinator.WebhookAddress)
		if err != nil {
			continue
		}
		go func() {
			_, _ = io.Copy(backend, caller) // the two sides report a broken connection
			_ = backend.Close()
		}()
		_, _ = io.Copy(caller, backend)
		return
	}
}

// webhookEndpoints leaves out a coordinator that has been told to stop, as a Service does.
func (r *Runner) webhookEndpoints() (coordinators []Daemon) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.containers {
		if c.WebhookAddress != "" && c.process != nil && c.stopped == nil {
			coordinators = append(coordinators, c.Daemon)
		}
	}
	return coordinators
}
