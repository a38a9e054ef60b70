// Command standin plays every program that the real kubelets run, apart from nodedrain's own:
//
//	standin                       a pod's sandbox, which only waits
//	standin serve                 a workload that becomes ready, and ends after SIGTERM, only when it is told to
//	standin check|apply REVISION  a host's update script
//	standin reboot                a reboot command
//	standin update                a pool's update hook
//
// The last three only read and write files in their working directory, and see whether they can reach their node's kubelet.
package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

// exitNeeded is a hook's "an update is needed", or "a reboot is needed".
const exitNeeded = 10

func main() {
	code, err := play(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "standin:", err)
		code = 1
	}
	os.Exit(code)
}

func play(args []string) (code int, err error) {
	switch {
	case len(args) == 0:
		<-terminated()
		return 0, nil
	case args[0] == "serve":
		return 0, serve()
	case args[0] == "update":
		return 0, update(os.Getenv("REVISION"))
	case args[0] == "reboot":
		return 0, record("reboot")
	case args[0] == "check" && len(args) == 2:
		if running, _ := os.ReadFile("running"); string(running) == args[1] { // a new host has no such file
			return 0, nil
		}
		return exitNeeded, nil
	case args[0] == "apply" && len(args) == 2:
		return exitNeeded, errors.Join(os.WriteFile("staged", []byte(args[1]), 0o600), record("apply "+args[1]))
	}
	return 0, fmt.Errorf("no such part: %q", args)
}

// update stages a revision, and waits for the reboot that the test plays.
func update(revision string) error {
	if revision == "broken" {
		return fmt.Errorf("there is no revision %s for %s", revision, os.Getenv("NODE"))
	}
	if running, _ := os.ReadFile("running"); string(running) == revision { // a new host has no such file
		return nil
	}
	if err := os.WriteFile("staged", []byte(revision), 0o600); err != nil {
		return err
	}
	<-terminated()
	return errors.New("stopped before the reboot")
}

func terminated() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	return signals
}

// record notes an action, and with what standing it ran. An agent is process 1 unless it shares its host's processes.
// The kubelet's health port is on the node's loopback, as a resolver would be.
func record(action string) error {
	hostname, err := os.Hostname()
	if err != nil {
		return err
	}
	kubelet, err := new(net.Dialer).DialContext(context.Background(), "tcp", "127.0.0.1:10248")
	hostNetwork := err == nil && kubelet.Close() == nil
	file, err := os.OpenFile("actions", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%s (on %s, uid %d, hostPID %t, host's loopback %t)\n", action, hostname, os.Getuid(), os.Getppid() != 1, hostNetwork)
	return errors.Join(err, file.Close())
}

func serve() error {
	var ready, stopping atomic.Bool
	signals, done := terminated(), make(chan error, 1)
	go func() {
		<-signals
		stopping.Store(true)
	}()
	tell := func(state *atomic.Bool) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			if !state.Load() {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}
	}
	http.Handle("GET /ready", tell(&ready))
	http.Handle("GET /stopping", tell(&stopping))
	http.HandleFunc("POST /ready", func(http.ResponseWriter, *http.Request) { ready.Store(true) })
	http.HandleFunc("POST /stop", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "0")
		done <- http.NewResponseController(w).Flush()
	})
	go func() { done <- (&http.Server{Addr: ":8080", ReadHeaderTimeout: time.Minute}).ListenAndServe() }()
	return <-done
}
