package rollexec

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/execlease"
	"github.com/nodedrain/nodedrain/internal/kube/persist"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// recordingTime is how long an outcome is offered to an API server that does not answer.
const recordingTime = 5 * time.Minute

var errRecalled = errors.New("the node is not drained any more")

// attempt takes one drain from Drained to its command's outcome.
type attempt struct {
	*Runner
	seen *v1.NodeDrain
	name string

	// These are from the last read. The node and the request are nil if they are gone.
	node    *cluster.Node
	drain   *v1.NodeDrain
	request *v1.DrainRequest
}

func (a *attempt) perform(ctx context.Context) error {
	lock, err := a.awaitLock(ctx)
	if err != nil {
		return err
	}
	defer lock.release()
	if err := a.read(ctx); err != nil {
		return err
	}
	if !hostwork.NeedsNoRepeat(a.drain, a.node, a.WaitForReboot) {
		if succeeded, err := a.run(ctx, lock); !succeeded {
			return err
		}
	}
	if a.WaitForReboot && !hostwork.HasRebooted(a.drain, a.node) {
		if err := a.awaitReboot(ctx); err != nil {
			return err
		}
	}
	return a.record(ctx, kube.Fields{hostwork.DoneAnnotation: "true"}, kube.Fields{"release": true})
}

// awaitLock waits for a command that has outlived its plugin.
func (a *attempt) awaitLock(ctx context.Context) (*nodeLock, error) {
	for logged := false; ; logged = true {
		lock, err := lockNode(a.seen.Spec.NodeUID)
		if !errors.Is(err, errLocked) {
			return lock, err
		}
		if !logged {
			a.Log(a.name, "waiting for an earlier command to end; it has "+lockPath(a.seen.Spec.NodeUID)+" open")
		}
		if when.Sleep(ctx, time.Second/4); ctx.Err() != nil {
			a.Lease.LetLapse()
			return nil, ctx.Err()
		}
	}
}

// run stores a failure itself.
func (a *attempt) run(ctx context.Context, lock *nodeLock) (succeeded bool, err error) {
	if hostwork.InProgress(a.drain) && !hostwork.MayContinue(a.node, a.drain) {
		return false, a.fail(ctx, "its command has no outcome, and cannot be run again on a node that is not drained")
	}
	if err := a.begin(ctx); err != nil {
		return false, err
	}
	a.note(func() {
		if a.running.Insert(a.name); a.drain.Status.Exceptions != nil {
			a.stayed[a.name] = a.drain.Status.Exceptions
		}
	})
	defer a.note(func() { a.running.Delete(a.name) })
	a.Log(a.name, "running the command")

	ctx = context.WithoutCancel(ctx)
	switch err := runInShell(ctx, a.Command, a.name, lock.file, func(line string) { a.Log(a.name, "| "+line) }); {
	case a.wasInterrupted(err):
		// Ctrl-C or a lost terminal says nothing about the node. The next run does it again.
		return false, errors.New("the command was interrupted")
	case err != nil:
		return false, a.fail(ctx, "the command ended with "+err.Error())
	}
	// If another run has taken over meanwhile, its command may be running, and only its success counts.
	ctx, cancel := context.WithTimeout(ctx, recordingTime)
	defer cancel()
	if a.WaitForReboot {
		err = a.read(ctx)
	} else {
		err = retryThroughOutage(ctx, func() error { return a.readRequest(ctx, a.drain) })
	}
	return err == nil, err
}

// begin follows hostwork's order: ask, write down, and ask again.
func (a *attempt) begin(ctx context.Context) error {
	isRepeat := hostwork.InProgress(a.drain)
	may := func() bool {
		if isRepeat {
			return hostwork.MayContinue(a.node, a.drain) && a.drain.Status.Phase == v1.PhaseDrained
		}
		return hostwork.MayBegin(a.node, a.drain, a.request)
	}
	if !may() {
		return errRecalled
	}
	if err := a.record(ctx, kube.Fields{hostwork.BootIDAnnotation: a.node.BootID}, nil); err != nil {
		return err
	}
	err := a.read(ctx)
	if err == nil && !may() {
		err = errRecalled
	}
	if err != nil && !isRepeat && !errors.Is(err, execlease.ErrTaken) {
		// Otherwise a cancel would wait for a command that never ran.
		return errors.Join(err, a.record(ctx, kube.Fields{hostwork.BootIDAnnotation: nil}, nil))
	}
	return err
}

func (a *attempt) fail(ctx context.Context, why string) error {
	a.note(func() { a.failed.Insert(a.name) })
	a.Lease.Accept(false)
	return a.record(ctx, nil, kube.Fields{"fail": text.Line(why, 512)})
}

func (a *attempt) awaitReboot(ctx context.Context) error {
	if err := a.record(ctx, kube.Fields{hostwork.DoneAnnotation: "true"}, nil); err != nil {
		return err
	}
	a.Log(a.name, "waiting for it to reboot")

	ctx, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	changed := when.NewNotifier()
	store := cluster.NewStore(func(cluster.Change) { changed.Notify() })
	watch.Follow(ctx, store, watch.Nodes(a.Client).Named(a.name), watch.Drains(a.Client).Named(a.seen.Name))
	for ; ctx.Err() == nil; changed.Wait(ctx, when.Never) {
		if a.seemsToAwaitReboot(store.Snapshot()) {
			continue
		}
		switch err := a.read(ctx); {
		case err != nil:
			return err
		case !hostwork.InProgress(a.drain):
			return errRecalled
		case hostwork.HasRebooted(a.drain, a.node):
			return nil
		}
	}
	return ctx.Err()
}

func (a *attempt) seemsToAwaitReboot(watched cluster.Snapshot) bool {
	node, drain := watched.Node(a.name), watched.Drain(a.seen.Name)
	return node != nil && node.UID == a.seen.Spec.NodeUID && drain != nil && hostwork.InProgress(drain) &&
		node.BootID == drain.Annotations[hostwork.BootIDAnnotation]
}

// read asks the API server, since a watch may be behind, and what is read here decides whether a host is touched.
func (a *attempt) read(ctx context.Context) error {
	return retryThroughOutage(ctx, func() error {
		drain, err := a.Client.Drains.Get(ctx, a.seen.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node, err := a.readNode(ctx)
		if err != nil {
			return err
		}
		a.node, a.drain = node, drain
		return a.readRequest(ctx, drain)
	})
}

// readRequest fails if another run has taken the request over.
func (a *attempt) readRequest(ctx context.Context, drain *v1.NodeDrain) error {
	request, err := a.Client.Requests.Get(ctx, drain.Spec.Request, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err) || err == nil && !metav1.IsControlledBy(drain, request):
		request = nil
	case err != nil:
		return err
	case !a.Lease.IsOn(request):
		return execlease.ErrTaken
	}
	a.request = request
	return nil
}

func (a *attempt) readNode(ctx context.Context) (*cluster.Node, error) {
	node, err := a.Client.CoreV1().Nodes().Get(ctx, a.name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || err == nil && node.UID != a.seen.Spec.NodeUID {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return cluster.NodeFrom(node), nil
}

// record stores an outcome even if the person has just left.
func (a *attempt) record(ctx context.Context, annotations, spec kube.Fields) error {
	change := kube.Fields{}
	if annotations != nil {
		change["metadata"] = kube.Fields{"annotations": annotations}
	}
	if spec != nil {
		change["spec"] = spec
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordingTime)
	defer cancel()
	return retryThroughOutage(ctx, func() error {
		_, err := kube.Merge(ctx, a.Client.Drains, a.seen.Name, change, metav1.PatchOptions{FieldManager: names.Plugin})
		return err
	})
}

// retryThroughOutage outlasts an API server that is away, as one is while its own node reboots.
func retryThroughOutage(ctx context.Context, call func() error) error {
	err := persist.Call(ctx, call, func(err error) bool { return apierrors.IsNotFound(err) || errors.Is(err, execlease.ErrTaken) })
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("%w: %w", errRecalled, err)
	}
	return err
}
