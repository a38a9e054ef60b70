package simulation

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/coordinator"
	"github.com/nodedrain/nodedrain/internal/daemon"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

var (
	errDied      = errors.New("the process has died")
	errLostReply = errors.New("the reply was lost")
)

// leader is one coordinator's term.
type leader struct {
	*world
	id    int
	term  *coordinator.Term
	guard *coordinator.Guard
	// skew is how wrong its clock is.
	skew time.Duration
	// ticks keeps any two readings of its clock apart.
	ticks time.Duration
	// frozen means that its process does not run, and will not know that it did not.
	frozen bool
	store  *cluster.Store
	// watches is parallel to api.watched.
	watches []watch
	// stopped holds the reconciles that are in the middle of their work.
	stopped []*reconcile
	entries []entry
	// removed has the pods that it has evicted or deleted.
	removed map[types.UID]bool
	// surges are the marks that it has put on pods.
	surges []string

	// knownSlots is the ledger as its scheduler last saw it, and openGates the pools whose last answer was that.
	// Both are replaced whole.
	knownSlots map[string]slot
	openGates  map[string]bool
}

type watch struct {
	seen    int
	lagging bool
}

var config = coordinator.Config{Common: daemon.Common{Namespace: "system", ProgressInterval: 5 * time.Minute}, Handshake: nodestate.OwnHandshake, KeepRequests: v1.DefaultKeepRequests, EvictionRate: 100}

func (w *world) elect() { w.electWith(0) }

func (w *world) electWith(skew time.Duration) {
	w.terms++
	l := &leader{world: w, id: w.terms, skew: skew, watches: make([]watch, len(w.watched)), openGates: map[string]bool{}, removed: map[types.UID]bool{}}
	l.term = coordinator.NewTerm(config, clients, l, l.newQueue)
	l.store = l.term.Store()
	must(l.store.Put(w.workloads...))
	for i, kind := range w.watched {
		l.deliver(i, len(kind.log))
	}
	l.term.Begin()
	l.startGuard()
	w.leaders = append(w.leaders, l)
}

func (l *leader) Now() time.Time {
	l.ticks++
	return l.now.Add(l.skew + l.ticks)
}

func (l *leader) Since(then time.Time) time.Duration { return l.Now().Sub(then) }

// setSkew makes a new term where the clock is set back, since Go keeps the times that a process has taken in
// order, and this clock could not. Otherwise it fires every timer: one that is early only sets itself again.
func (l *leader) setSkew(skew time.Duration) {
	if skew < l.skew {
		l.die()
		l.electWith(skew)
		return
	}
	l.skew = skew
	for i := range l.entries {
		l.entries[i].due = l.now
	}
}

// follow brings the snapshot up to date in each kind whose watch does not lag.
func (l *leader) follow() {
	for i, kind := range l.watched {
		if l.watches[i].seen < len(kind.log) && !l.watches[i].lagging && (l.calm || !l.chance(l.delaying)) {
			l.deliver(i, len(kind.log))
		}
	}
}

// deliver moves one watch on. No reconcile runs meanwhile, so only each object's last change matters.
func (l *leader) deliver(kind, upTo int) {
	due := l.watched[kind].log[l.watches[kind].seen:upTo]
	l.watches[kind].seen = upTo
	var puts []runtime.Object
	for i, next := range due {
		switch {
		case next.gone:
			must(l.store.Delete(next.object, l.now))
		case !slices.ContainsFunc(due[i+1:], func(later change) bool { return later.name == next.name }):
			puts = append(puts, next.object)
		}
	}
	if len(puts) > 0 {
		must(l.store.Put(puts...))
	}
}

// work reconciles the keys that are due, in any order. Some stop half-way, and go on in a later round.
func (l *leader) work() {
	l.follow()
	for _, p := range slices.Clone(l.stopped) {
		if l.calm || l.chance(40) {
			p.resume()
		}
	}
	// A key that another reconcile queues may well be taken in the same instant.
	for range 2 {
		l.follow()
		keys := l.dueKeys()
		l.dice.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
		for _, k := range keys {
			l.follow()
			l.take(k)
			l.begin(k)
		}
	}
}

func (l *leader) begin(k key) {
	p := &reconcile{leader: l, key: k, snapshot: l.store.Snapshot(), clock: l.Now(), gates: l.openGates, began: l.version}
	if l.calm || !l.chance(l.stopping) {
		p.run()
		return
	}
	p.next, p.kill = iter.Pull(func(yield func(struct{}) bool) {
		p.yield = yield
		p.run()
	})
	l.stopped = append(l.stopped, p)
	p.resume()
}

func (l *leader) die() {
	l.leaders = slices.DeleteFunc(l.leaders, func(other *leader) bool { return other == l })
	for _, p := range l.stopped {
		p.kill()
	}
}

// reconcile is one reconcile.
type reconcile struct {
	*leader
	key      key
	snapshot cluster.Snapshot
	clock    time.Time
	gates    map[string]bool
	// began is the API server's version when it did.
	began int
	// written has the drains that it has written, and wroteNode its last version of the Node.
	written   []*v1.NodeDrain
	wroteNode *corev1.Node

	// These are nil unless it is a coroutine, which can stop before any call.
	yield func(struct{}) bool
	next  func() (struct{}, bool)
	kill  func()
}

type reconcileKey struct{}

// reconcileOf tells a client which reconcile is calling.
func reconcileOf(ctx context.Context) *reconcile { return ctx.Value(reconcileKey{}).(*reconcile) }

func (p *reconcile) run() {
	var err error
	if ctx := context.WithValue(context.Background(), reconcileKey{}, p); p.key.controller == "asks" {
		err = p.guard.Reconcile(ctx, p.key.name)
	} else {
		err = p.term.Reconcile(ctx, p.key.controller, p.key.name)
	}
	switch {
	case err == nil:
	case strings.Contains(err.Error(), "internal error"):
		p.breach("6: a reconcile panics", err.Error())
	case strings.Contains(err.Error(), "has no slot"):
		p.reach("a slot is gone before its cordon")
	case strings.Contains(err.Error(), "the snapshot is not current"):
		p.reach("a snapshot is found to be stale")
	}
}

// drainsAsKnown returns the node's drains as the reconcile last saw or wrote them.
func (p *reconcile) drainsAsKnown() []*v1.NodeDrain {
	drains := p.snapshot.DrainsOn(p.key.name)
	for _, written := range p.written {
		drains[slices.IndexFunc(drains, func(drain *v1.NodeDrain) bool { return drain.Name == written.Name })] = written
	}
	return drains
}

func (p *reconcile) resume() {
	if _, more := p.next(); !more {
		p.stopped = slices.DeleteFunc(p.stopped, func(other *reconcile) bool { return other == p })
	}
}

// call is one request to the API server.
func (p *reconcile) call(what string, serve func() error) error {
	if p.yield != nil && (p.died() || !p.calm && p.chance(50)) {
		p.tell("    leader %d, %v: stops before: %s", p.id, p.key, what)
		if !p.yield(struct{}{}) {
			return errDied
		}
	}
	version := p.version
	err := serve()
	if errors.Is(err, errStale) {
		p.tell("    leader %d, %v: stale: %s", p.id, p.key, what)
	}
	if p.version != version && !p.calm && p.chance(p.losing) {
		p.reach("a write's reply is lost")
		return errLostReply
	}
	return err
}

func (p *reconcile) died() bool {
	return !slices.Contains(p.leaders, p.leader) && p.leader != p.standby
}
