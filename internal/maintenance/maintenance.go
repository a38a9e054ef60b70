// Package maintenance runs a person's command on each drained node of a Maintain request, from their own
// machine, and then releases or fails the node. How far it got is noted on each NodeDrain, so that another
// run can carry on. The command itself is never stored.
package maintenance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/persist"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Annotations on a NodeDrain. They are a stored format.
const (
	// bootAnnotation is the node's boot ID when the command was first started.
	bootAnnotation = "nodedrain.dev/exec-boot-id"
	// doneAnnotation means that the command has succeeded.
	doneAnnotation = "nodedrain.dev/exec-done"
)

// recordingTime is how long an outcome is offered to an API server that does not answer.
const recordingTime = 5 * time.Minute

// Crew works on as many nodes at once as are drained.
type Crew struct {
	Client        *kube.Client
	Command       string
	WaitForReboot bool
	// Tell takes each line of news about a node, from any goroutine.
	Tell func(node, line string)

	working sync.WaitGroup
	mu      sync.Mutex
	// taken holds the drains that have been started on, and running the nodes whose command runs now.
	taken   sets.Set[types.UID]
	running sets.Set[string]
	stalled atomic.Bool
}

// Attend starts on each node that has become ready for it. Commands outlive ctx; waits do not.
func (c *Crew) Attend(ctx context.Context, request *v1.DrainRequest, drains []*v1.NodeDrain) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.taken == nil {
		c.taken, c.running = sets.New[types.UID](), sets.New[string]()
	}
	for _, drain := range drains {
		if request.Spec.Cancel || request.DeletionTimestamp != nil || !isReady(drain) || c.taken.Has(drain.UID) {
			continue
		}
		c.taken.Insert(drain.UID)
		c.working.Go(func() {
			err := c.maintain(ctx, drain)
			if err != nil && !errors.Is(err, errRecalled) && ctx.Err() == nil {
				c.Tell(drain.Spec.NodeName, "cannot go on, and stays drained: "+err.Error())
				c.stalled.Store(true)
				return
			}
			if err != nil {
				c.mu.Lock()
				defer c.mu.Unlock()
				c.taken.Delete(drain.UID)
			}
		})
	}
}

// Running names the nodes whose command has not ended.
func (c *Crew) Running() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return sets.List(c.running)
}

// Stalled reports whether a node has been left drained, neither released nor failed.
func (c *Crew) Stalled() bool { return c.stalled.Load() }

// Wait returns when every command has ended and its outcome is stored. End Attend's ctx first.
func (c *Crew) Wait() { c.working.Wait() }

func isReady(drain *v1.NodeDrain) bool {
	return drain.Status.Phase == v1.PhaseDrained && !drain.Spec.Release && !drain.Spec.Cancel && drain.Spec.Fail == "" && drain.DeletionTimestamp == nil
}

var errRecalled = errors.New("the node is not drained any more")

func (c *Crew) maintain(ctx context.Context, seen *v1.NodeDrain) error {
	drain, boot, err := c.readAfresh(ctx, seen)
	if err != nil {
		return err
	}
	before, begun := drain.Annotations[bootAnnotation]
	if !begun {
		before = boot
		if err := c.record(ctx, drain, "metadata", "annotations", map[string]string{bootAnnotation: before}); err != nil {
			return err
		}
	}
	// A run that was lost with its terminal has done its work if the node has rebooted since.
	if drain.Annotations[doneAnnotation] == "" && (!c.WaitForReboot || boot == before) {
		if succeeded, err := c.execute(ctx, drain); err != nil || !succeeded {
			return err
		}
	}
	if c.WaitForReboot && boot == before {
		c.Tell(drain.Spec.NodeName, "waiting for it to reboot")
		if err := c.awaitReboot(ctx, drain, before); err != nil {
			return err
		}
	}
	return c.record(ctx, drain, "spec", "release", true)
}

func (c *Crew) execute(ctx context.Context, drain *v1.NodeDrain) (succeeded bool, err error) {
	node := drain.Spec.NodeName
	c.setRunning(node, true)
	defer c.setRunning(node, false)
	c.Tell(node, "running the command")

	switch err := runInShell(context.WithoutCancel(ctx), c.Command, node, func(line string) { c.Tell(node, "| "+line) }); {
	case err == nil:
		return true, c.record(ctx, drain, "metadata", "annotations", map[string]string{doneAnnotation: "true"})
	case wasInterrupted(err):
		// Ctrl-C or a lost terminal says nothing about the node. The next run does it again.
		return false, errors.New("the command was interrupted")
	default:
		return false, c.record(ctx, drain, "spec", "fail", text.Line("the command ended with "+err.Error(), 512))
	}
}

func (c *Crew) setRunning(node string, running bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running.Delete(node); running {
		c.running.Insert(node)
	}
}

// readAfresh does not trust the watch with a decision to touch a host.
func (c *Crew) readAfresh(ctx context.Context, seen *v1.NodeDrain) (drain *v1.NodeDrain, bootID string, err error) {
	err = insist(ctx, func() error {
		if drain, err = c.Client.Drains.Get(ctx, seen.Name, metav1.GetOptions{}); err != nil {
			return err
		}
		node, err := c.Client.CoreV1().Nodes().Get(ctx, seen.Spec.NodeName, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if bootID = node.Status.NodeInfo.BootID; !isReady(drain) || node.UID != drain.Spec.NodeUID || !node.Spec.Unschedulable {
			return errRecalled
		}
		return nil
	})
	return drain, bootID, err
}

func (c *Crew) awaitReboot(ctx context.Context, drain *v1.NodeDrain, before string) error {
	return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		_, boot, err := c.readAfresh(ctx, drain)
		return boot != before, err
	})
}

// record stores an outcome even if the person has just left.
func (c *Crew) record(ctx context.Context, drain *v1.NodeDrain, section, field string, value any) error {
	patch, err := json.Marshal(map[string]any{section: map[string]any{field: value}})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordingTime)
	defer cancel()
	return insist(ctx, func() error {
		_, err := c.Client.Drains.Patch(ctx, drain.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: names.Plugin})
		return err
	})
}

// insist outlasts an API server that is away, as one is while its own node reboots.
func insist(ctx context.Context, call func() error) error {
	err := persist.Call(ctx, call, func(err error) bool { return apierrors.IsNotFound(err) || errors.Is(err, errRecalled) })
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("%w: %w", errRecalled, err)
	}
	return err
}
