package simulation

import (
	"context"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/ledger"
	"github.com/nodedrain/nodedrain/internal/pools"
	"github.com/nodedrain/nodedrain/internal/requests"
	"github.com/nodedrain/nodedrain/internal/rollout"
	"github.com/nodedrain/nodedrain/internal/schedule"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func (p *pass) ledgerStore() ledger.Store { return ledger.NewStore(ledgerClient{pass: p}, "") }

func (p *pass) passSchedule() {
	if p.schedule() != nil {
		p.slots = nil
	}
}

func (p *pass) schedule() error {
	current := p.slots
	if current == nil {
		read, err := p.ledgerStore().Read(context.Background())
		if err != nil {
			return err
		}
		if read.Lost {
			read.Ledger = p.written
		}
		current = &read
	}
	p.view = p.store.Snapshot()
	decision := schedule.Decide(p.view, current.Ledger, p.clock)
	p.verdicts = maps.Clone(p.verdicts)
	for _, name := range decision.Dropped {
		delete(p.verdicts, name)
	}
	for _, name := range decision.Dropped {
		if err := p.confirmDrain(name); err != nil {
			return err
		}
	}
	next, err := p.ledgerStore().Swap(context.Background(), *current, decision.Ledger)
	if err != nil {
		return err
	}
	if !maps.Equal(p.verdicts, decision.Verdicts) {
		p.news++
	}
	p.slots, p.written, p.verdicts = &next, decision.Ledger, decision.Verdicts
	return nil
}

func (p *pass) passPools() {
	if p.view.Pools().Named(v1.DefaultPool) == nil {
		_ = p.call("create the default pool", func() error {
			return p.pools.create(&v1.DrainPool{ObjectMeta: metav1.ObjectMeta{Name: v1.DefaultPool}})
		})
	}
	for _, request := range rollout.Requests(p.view) {
		_ = p.createRequest(request)
	}
}

// passStatuses is the rest of the pools' pass. Nothing is decided from it, so it runs only at rest.
func (p *pass) passStatuses() {
	statuses := pools.Statuses(p.view, nil, p.clock)
	for _, pool := range p.view.Pools() {
		if next := *pool.DrainPool; !reflect.DeepEqual(next.Status, statuses[pool.Name]) {
			next.Status = statuses[pool.Name]
			_ = p.wrote(&next, p.call("write a pool", func() error { return p.pools.update(&next) }))
		}
	}
}

func (p *pass) createRequest(request *v1.DrainRequest) error {
	return p.call("create a request", func() error {
		p.tell("    leader %d creates request %s for %v", p.id, request.Name, request.Spec.Nodes)
		return p.requests.create(request)
	})
}

func (p *pass) passRequest() error {
	request := p.view.Request(p.key.name)
	if request == nil {
		return nil
	}
	plan := requests.Next(p.view, request, nil, p.clock)
	if request.Status.Phase == "" {
		if err := p.confirmTargets(request); err != nil {
			return err
		}
	}
	if plan.Unacknowledge {
		return p.unacknowledge(request)
	}
	if err := p.writeRequest(request, plan); err != nil {
		return err
	}
	if plan.Prune {
		p.reach("a request is pruned")
		next := *request
		next.DeletionTimestamp = new(p.stamp())
		return p.call("prune", func() error { return p.requests.update(&next) })
	}
	for _, drain := range plan.Create {
		_ = p.call("create a drain", func() error {
			err := p.drains.create(drain)
			if err == nil {
				p.noteCreated(drain)
			}
			return err
		})
	}
	return nil
}

func (p *pass) confirmTargets(request *v1.DrainRequest) error {
	targets, missing := requests.Targets(p.view, request.Spec)
	if request.Spec.NodeSelector == nil {
		return p.confirmThat(len(missing) > 0, "a missing node", func() bool { return p.nodes.get(missing[0]) == nil })
	}
	return p.confirmThat(true, "the targets", func() bool {
		var live []v1.Target
		for _, node := range p.nodes.rows {
			if selects(request.Spec.NodeSelector, node.Labels) {
				live = append(live, v1.Target{Name: node.Name, UID: node.UID})
			}
		}
		return slices.Equal(targets, live)
	})
}

func (p *pass) writeRequest(request *v1.DrainRequest, plan requests.Plan) error {
	write := func(needed bool, change func(*v1.DrainRequest)) error {
		if !needed {
			return nil
		}
		before := request
		request = new(*request)
		change(request)
		return p.wrote(request, p.call("write a request", func() error {
			err := p.requests.update(request)
			if err == nil && before.Status.Phase != request.Status.Phase {
				p.tell("    leader %d: request %s is %s", p.id, request.Name, request.Status.Phase)
			}
			return err
		}))
	}
	if err := write(plan.Finalizer && request.DeletionTimestamp == nil && len(request.Finalizers) == 0, func(next *v1.DrainRequest) {
		next.Finalizers = []string{v1.Finalizer}
	}); err != nil {
		return err
	}
	if err := write(!isSame(request.Status, plan.Status), func(next *v1.DrainRequest) { next.Status = plan.Status }); err != nil {
		return err
	}
	return write(!plan.Finalizer && len(request.Finalizers) > 0, func(next *v1.DrainRequest) { next.Finalizers = nil })
}

func (p *pass) unacknowledge(request *v1.DrainRequest) error {
	next := *request
	next.Spec.Acknowledged = false
	next.Generation++
	return p.wrote(&next, p.call("clear an acknowledgement", func() error { return p.requests.update(&next) }))
}

// confirmThat makes a read, if one is needed, to see whether the view is right.
func (p *pass) confirmThat(needed bool, what string, holds func() bool) error {
	if !needed {
		return nil
	}
	return p.call(what, func() error {
		if !holds() {
			p.reach("a view is found to be stale")
			return errStale
		}
		return nil
	})
}

func (p *pass) confirmDrain(name string) error {
	version := ""
	if drain := p.view.Drain(name); drain != nil {
		version = drain.ResourceVersion
	}
	return p.confirmThat(name != "", "confirm a drain", func() bool { return p.drains.versionOf(name) == version })
}

func (p *pass) confirmPods(needed bool) error {
	return p.confirmThat(needed, "confirm the pods", func() bool {
		return slices.EqualFunc(p.view.PodsOn(p.key.name), p.podsOn(p.key.name), func(seen *cluster.Pod, live *corev1.Pod) bool {
			return seen.UID == live.UID && seen.Terminating == (live.DeletionTimestamp != nil) && seen.Finished() == (live.Status.Phase == corev1.PodSucceeded)
		})
	})
}

func confirmSpec[T object](p *pass, in *table[T], name string, seen T) error {
	return p.confirmThat(true, "confirm a spec", func() bool {
		var none T
		live := in.get(name)
		if live == none || seen == none {
			return live == seen
		}
		return live.GetUID() == seen.GetUID() && live.GetGeneration() == seen.GetGeneration()
	})
}

// isSame tries the quick comparison first.
func isSame[T any](a, b T) bool {
	return reflect.DeepEqual(&a, &b) || equality.Semantic.DeepEqual(&a, &b)
}
