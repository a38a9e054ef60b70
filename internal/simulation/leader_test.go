package simulation

import (
	"errors"
	"iter"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/ledger"
	"github.com/nodedrain/nodedrain/internal/schedule"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

var (
	errDied      = errors.New("the process has died")
	errLostReply = errors.New("the reply was lost")
)

// leader is one coordinator's term.
type leader struct {
	*world
	id    int
	since time.Time
	// skew is how wrong its clock is.
	skew time.Duration
	// frozen means that its process does not run, and will not know that it did not.
	frozen bool
	store  *cluster.Store
	// watches is parallel to api.watched.
	watches []watch
	// stopped holds the passes that are in the middle of their work.
	stopped []*pass
	// news counts what may change a pass's result, and idle has the count at which a pass last did nothing.
	news int
	idle map[key]int

	verdicts  map[string]schedule.Verdict
	slots     *ledger.Version
	written   schedule.Ledger
	histories map[string]*evict.History
}

type watch struct {
	seen    int
	lagging bool
}

// key is what one pass is about.
type key struct{ loop, name string }

// emptyView is forked, which is cheaper than building a store.
var emptyView = func() *cluster.Store {
	store := cluster.NewStore(nil)
	must(store.Put(workloads...))
	return store
}()

func (w *world) elect() {
	w.terms++
	l := &leader{
		world: w, id: w.terms, since: w.now, store: emptyView.Fork(), watches: make([]watch, len(w.watched)),
		news: 1, idle: map[key]int{}, histories: map[string]*evict.History{},
	}
	for i, kind := range w.watched {
		l.deliver(i, len(kind.log))
	}
	w.leaders = append(w.leaders, l)
}

// follow brings the view up to date in each kind whose watch does not lag.
func (l *leader) follow() {
	for i, kind := range l.watched {
		if l.watches[i].seen < len(kind.log) && !l.watches[i].lagging && (l.calm || !l.chance(l.delaying)) {
			l.deliver(i, len(kind.log))
		}
	}
}

// deliver moves one watch on. No pass runs meanwhile, so only each object's last change matters.
func (l *leader) deliver(kind, upTo int) {
	due := l.watched[kind].log[l.watches[kind].seen:upTo]
	l.watches[kind].seen = upTo
	var puts []runtime.Object
	for i, next := range due {
		switch {
		case next.gone:
			must(l.store.Delete(next.object))
		case !slices.ContainsFunc(due[i+1:], func(later change) bool { return later.name == next.name }):
			puts = append(puts, next.object)
		}
		l.news++
	}
	if len(puts) > 0 {
		must(l.store.Put(puts...))
	}
}

// work makes each pass once, in any order. Some stop half-way, and go on in a later round.
func (l *leader) work() {
	l.follow()
	view := l.store.Snapshot()
	keys := []key{{loop: "schedule"}, {loop: "pools"}}
	for _, request := range view.Requests() {
		keys = append(keys, key{"request", request.Name})
	}
	for _, name := range nodeNames {
		keys = append(keys, key{"node", name})
	}
	l.dice.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })

	for _, p := range slices.Clone(l.stopped) {
		if l.calm || l.chance(40) {
			p.resume()
		}
	}
	for _, k := range keys {
		l.follow()
		if l.idle[k] != l.news && !slices.ContainsFunc(l.stopped, func(p *pass) bool { return p.key == k }) {
			l.begin(k)
		}
	}
}

func (l *leader) begin(k key) {
	p := &pass{leader: l, key: k, view: l.store.Snapshot(), clock: l.now.Add(l.skew), began: l.version}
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

// pass is one pass of one loop.
type pass struct {
	*leader
	key   key
	view  cluster.Snapshot
	clock time.Time
	// began is the API server's version when it did.
	began int
	calls int

	// These are nil unless it is a coroutine, which can stop before any call.
	yield func(struct{}) bool
	next  func() (struct{}, bool)
	kill  func()
}

func (p *pass) run() {
	news := p.news
	switch p.key.loop {
	case "schedule":
		p.passSchedule()
	case "pools":
		p.passPools()
	case "statuses":
		p.passStatuses()
	case "request":
		_ = p.passRequest() // Every pass is repeated anyway.
	default:
		_ = p.passNode()
	}
	if p.calls == 0 {
		p.idle[p.key] = news
	}
}

func (p *pass) resume() {
	if _, more := p.next(); !more {
		p.stopped = slices.DeleteFunc(p.stopped, func(other *pass) bool { return other == p })
	}
}

// call is one request to the API server.
func (p *pass) call(what string, serve func() error) error {
	p.calls++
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

func (p *pass) died() bool { return !slices.Contains(p.leaders, p.leader) }

// wrote puts the result of a write in the view at once.
func (p *pass) wrote(written runtime.Object, err error) error {
	if err == nil {
		must(p.store.Refresh(written))
		p.news++
	}
	return err
}
