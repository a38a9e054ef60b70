package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/integration/internal/process"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

// A Selector picks daemons. An empty field matches any.
type Selector struct{ Name, Node, Pod string }

// Coordinators selects every coordinator.
func Coordinators() Selector { return Selector{Name: sandbox.Coordinator} }

// AgentOn selects one node's agent.
func AgentOn(node string) Selector { return Selector{Name: sandbox.Agent, Node: node} }

func (s Selector) matches(d Daemon) bool {
	return cmp.Or(s.Name, d.Name) == d.Name && cmp.Or(s.Node, d.Node) == d.Node && cmp.Or(s.Pod, d.Pod) == d.Pod
}

// Daemons returns the selected daemons by pod name, including those that no longer run.
func (r *Runner) Daemons(selector Selector) []Daemon {
	r.mu.Lock()
	defer r.mu.Unlock()
	var daemons []Daemon
	for _, c := range r.containers {
		if daemon := c.Daemon; selector.matches(daemon) {
			daemon.Running = c.process != nil
			daemons = append(daemons, daemon)
		}
	}
	slices.SortFunc(daemons, func(a, b Daemon) int { return cmp.Compare(a.Pod, b.Pod) })
	return daemons
}

// Leader returns the running coordinator whose pod holds the Lease.
func (r *Runner) Leader(ctx context.Context) (Daemon, error) {
	lease, err := r.cluster.Client.CoordinationV1().Leases(r.options.Namespace).Get(ctx, sandbox.Coordinator, metav1.GetOptions{})
	if err != nil {
		return Daemon{}, err
	}
	holder := ptr.Deref(lease.Spec.HolderIdentity, "")
	for _, daemon := range r.Daemons(Coordinators()) {
		if daemon.Running && strings.HasPrefix(holder, daemon.Pod+"_") {
			return daemon, nil
		}
	}
	return Daemon{}, fmt.Errorf("the Lease's holder, %q, is not running", holder)
}

// Kill ends the selected daemons with SIGKILL. Like any that die, they are restarted.
// It reports whether any was running.
func (r *Runner) Kill(selector Selector) (killed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.containers {
		if selector.matches(c.Daemon) {
			killed = killed || c.process != nil
			c.kill()
			c.notBefore = time.Now().Add(restartDelay)
		}
	}
	return killed
}

// Freeze stops the selected daemons with SIGSTOP, as a paused machine would.
func (r *Runner) Freeze(selector Selector) { r.eachProcess(selector, (*process.Process).Freeze) }

// Thaw undoes Freeze.
func (r *Runner) Thaw(selector Selector) { r.eachProcess(selector, (*process.Process).Thaw) }

func (r *Runner) eachProcess(selector Selector, do func(*process.Process)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.containers {
		if c.process != nil && selector.matches(c.Daemon) {
			do(c.process)
		}
	}
}

// Hold stops the selected daemons with SIGTERM, and keeps them down until
// Release. Their pods stay Ready, as a hung daemon's would for a while.
func (r *Runner) Hold(selector Selector) {
	for !r.tryHold(selector) {
		time.Sleep(pollInterval) // ends with the grace period, at the latest
	}
}

func (r *Runner) tryHold(selector Selector) (down bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held[selector] = true
	down = true
	for _, c := range r.containers {
		if !selector.matches(c.Daemon) {
			continue
		}
		if _, err := c.reap(); err != nil {
			r.faults = append(r.faults, c.fault(err))
		}
		c.terminate()
		down = down && c.process == nil
	}
	return down
}

// Release lets every held daemon start again.
func (r *Runner) Release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.held)
}

func (r *Runner) isHeld(daemon Daemon) bool {
	for selector := range r.held {
		if selector.matches(daemon) {
			return true
		}
	}
	return false
}
