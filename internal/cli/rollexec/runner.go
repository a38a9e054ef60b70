// Package rollexec runs a person's command on each drained node of a Maintain request, from their own
// machine, and then releases or fails the node. How far it got is noted on each NodeDrain, so that another
// run can carry on. The command itself is never stored.
//
// A killed plugin's command is waited for, not killed. To kill it could leave a host half patched. Its output goes through a relay,
// so that it gets no SIGPIPE.
package rollexec

import (
	"context"
	"errors"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/execlease"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Runner works on as many nodes at once as are drained.
type Runner struct {
	Client        *kube.Client
	Lease         *execlease.Lease
	Command       string
	WaitForReboot bool
	// Interrupted is closed once the plugin has had a signal.
	Interrupted <-chan struct{}
	// Log takes each line of output about a node, from any goroutine.
	Log func(node, line string)

	working sync.WaitGroup
	mu      sync.Mutex
	// taken holds the drains that have been started on. The rest is by node.
	taken           sets.Set[types.UID]
	running, failed sets.Set[string]
	stayed          map[string]*v1.PodList
	stalled         bool
}

// Start starts on each node that has become ready for it. Commands outlive ctx; waits do not.
func (r *Runner) Start(ctx context.Context, request *v1.DrainRequest, drains []*v1.NodeDrain) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.taken == nil {
		r.taken, r.running, r.failed, r.stayed = sets.New[types.UID](), sets.New[string](), sets.New[string](), map[string]*v1.PodList{}
	}
	for _, drain := range drains {
		isReady := drain.Status.Phase == v1.PhaseDrained && !hostwork.IsRecalled(drain, request)
		if r.taken.Has(drain.UID) || !isReady && !hostwork.InProgress(drain) {
			continue
		}
		r.taken.Insert(drain.UID)
		r.working.Go(func() {
			switch err := (&attempt{Runner: r, seen: drain, name: drain.Spec.NodeName}).perform(ctx); {
			case err == nil:
			case errors.Is(err, errRecalled) || ctx.Err() != nil && errors.Is(err, ctx.Err()):
				r.note(func() { r.taken.Delete(drain.UID) })
			default:
				r.Log(drain.Spec.NodeName, "cannot go on, and stays drained: "+err.Error())
				r.note(func() { r.stalled = true })
			}
		})
	}
}

func (r *Runner) note(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

// Running names the nodes whose command has not ended.
func (r *Runner) Running() (nodes []string) {
	r.note(func() { nodes = sets.List(r.running) })
	return nodes
}

// Failed names the nodes whose command has failed, whether or not a drain was left to record that.
func (r *Runner) Failed() (nodes []string) {
	r.note(func() { nodes = sets.List(r.failed) })
	return nodes
}

// Stayed returns, by node, the pods that were still there when the command ran.
func (r *Runner) Stayed() (pods map[string]*v1.PodList) {
	r.note(func() { pods = maps.Clone(r.stayed) })
	return pods
}

// Stalled reports whether a node has been left drained, neither released nor failed.
func (r *Runner) Stalled() (stalled bool) {
	r.note(func() { stalled = r.stalled })
	return stalled
}

// Wait returns when every command has ended and its outcome is stored. End Start's ctx first.
func (r *Runner) Wait() { r.working.Wait() }
