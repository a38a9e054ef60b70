package admission

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// The soft taint sends evicted pods to nodes that are done, so that they move only once. But it outweighs every soft rule for
// spreading, and it steers all other new pods too. So the nodes that go last stay without it, until enough others are back.
const (
	// untaintedShare is the divisor for how many of a domain's nodes stay untainted.
	untaintedShare = 3
	// leastUntainted is how many of a pool's do, so that three replicas still find three nodes.
	leastUntainted = 3
)

// alike is the nodes of one pool that take the same pods, as far as their taints tell. With a domain, it is those in that domain.
type alike struct {
	pool, taints string
	inDomain     bool
	domain       string
}

func alikeOf(node *cluster.Node, pool *cluster.Pool) (inPool, inDomain alike) {
	inPool.pool = pool.Name
	for _, taint := range node.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/") {
			inPool.taints += taint.ToString() + " "
		}
	}
	inDomain = inPool
	inDomain.inDomain, inDomain.domain = true, pool.DomainOf(node)
	return inPool, inDomain
}

// markUpcoming says in their verdicts which of the queued drains' nodes are to have the soft taint.
func (s *cycle) markUpcoming(all []*candidate) {
	tainted, optional := sets.New[string](), []*candidate{}
	for _, c := range all {
		switch {
		case c.cures() || c.drain.Spec.Mode == v1.ModeMaintain && s.Verdicts[c.drain.Name].Granted:
			tainted.Insert(c.node.Name)
		case c.drain.Spec.Mode == v1.ModeMaintain:
			optional = append(optional, c)
		}
	}
	if len(optional) > 0 {
		spare := s.countSpare(tainted)
		for _, c := range s.inOrderOfTainting(optional) {
			inPool, inDomain := alikeOf(c.node, c.pool)
			if !isOutOfService(c.node) && !tainted.Has(c.node.Name) {
				if spare[inPool] <= 0 || spare[inDomain] <= 0 {
					continue
				}
				spare[inPool]--
				spare[inDomain]--
			}
			tainted.Insert(c.node.Name)
		}
	}
	for _, c := range all {
		if verdict, judged := s.Verdicts[c.drain.Name]; judged && tainted.Has(c.node.Name) {
			verdict.Upcoming = true
			s.Verdicts[c.drain.Name] = verdict
		}
	}
}

// countSpare returns how many more nodes may be tainted.
func (s *cycle) countSpare(tainted sets.Set[string]) map[alike]int {
	spare, sizes := map[alike]int{}, map[alike]int{}
	for _, node := range s.snapshot.Nodes() {
		inPool, inDomain := alikeOf(node, s.pools.Of(node))
		if !node.Parked {
			sizes[inDomain]++
		}
		if !isOutOfService(node) && !tainted.Has(node.Name) {
			spare[inPool]++
			spare[inDomain]++
		}
	}
	for group := range spare {
		if group.inDomain {
			spare[group] -= (sizes[group] + untaintedShare - 1) / untaintedShare
		} else {
			spare[group] -= leastUntainted
		}
	}
	return spare
}

// inOrderOfTainting puts first the nodes that have the taint, so that a change in the queue's order is no write, and next those that go soonest.
func (s *cycle) inOrderOfTainting(candidates []*candidate) []*candidate {
	var has, lacks []*candidate
	for _, c := range candidates {
		if c.node.IsUpcoming() {
			has = append(has, c)
		} else {
			lacks = append(lacks, c)
		}
	}
	soonerFirst := func(a, b *candidate) int {
		return cmp.Or(trueFirst(a.place > 0, b.place > 0), cmp.Compare(a.place, b.place), cmp.Compare(a.node.Name, b.node.Name))
	}
	slices.SortFunc(has, soonerFirst)
	slices.SortFunc(lacks, soonerFirst)
	return append(has, lacks...)
}
