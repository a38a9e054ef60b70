package admission

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// census is what a cycle needs to know of all the nodes. Most of them only have to be counted.
type census struct {
	groups  map[nodeGroup]nodeCount
	notable map[string]*cluster.Node
}

// nodeGroup is the nodes of one pool and failure domain that take the same pods, as far as their taints tell.
type nodeGroup struct {
	pool, taints, domain string
	anyDomain            bool
}

// nodeCount leaves parked nodes out of size, since a percentage is of the nodes that are meant to run.
type nodeCount struct{ all, size, inService int }

func newCensus() census {
	return census{groups: map[nodeGroup]nodeCount{}, notable: map[string]*cluster.Node{}}
}

func groupOfNode(node *cluster.Node, pool *cluster.Pool) nodeGroup {
	group := nodeGroup{pool: pool.Name, domain: pool.DomainOf(node)}
	for _, taint := range node.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !names.IsNodeStateTaint(taint.Key) && taint.Key != v1.ClosedTaint {
			group.taints += taint.ToString() + " "
		}
	}
	return group
}

func (g nodeGroup) wholePool() nodeGroup {
	return nodeGroup{pool: g.pool, taints: g.taints, anyDomain: true}
}

// isNotable is true of a node whose own state may hold other drains back, or let its own pass a check.
func isNotable(node *cluster.Node, pool *cluster.Pool) bool {
	return node.ControlPlane || isOutOfService(node) || pool.Matching(node) != nil
}

func (c *census) count(node *cluster.Node, pool *cluster.Pool) nodeGroup {
	if isNotable(node, pool) {
		c.notable[node.Name] = node
	}
	group := groupOfNode(node, pool)
	c.adjust(group, node, 1)
	return group
}

func (c *census) uncount(node *cluster.Node, group nodeGroup) {
	delete(c.notable, node.Name)
	c.adjust(group, node, -1)
}

func (c *census) adjust(group nodeGroup, node *cluster.Node, by int) {
	count := c.groups[group]
	if count.all += by; !node.Parked {
		count.size += by
	}
	if !isOutOfService(node) && !node.HasTaint(v1.ClosedTaint) {
		count.inService += by
	}
	if c.groups[group] = count; count.all == 0 {
		delete(c.groups, group)
	}
}

func censusOf(snapshot cluster.Snapshot) census {
	c, pools := newCensus(), snapshot.Pools()
	for _, node := range snapshot.Nodes() {
		c.count(node, pools.Of(node))
	}
	return c
}

// MissingDomainLabels says, by pool, that none of its nodes has its failureDomain.label.
func MissingDomainLabels(snapshot cluster.Snapshot) map[string]string {
	c, missing := censusOf(snapshot), map[string]string{}
	for _, pool := range snapshot.Pools() {
		if message := c.missingLabel(pool); message != "" {
			missing[pool.Name] = message
		}
	}
	return missing
}

// missingLabel says so if none of a pool's nodes has its failureDomain.label. They would all count as one domain, and so
// every zone could be drained at once. The default label is never missing: a cluster may well have no zones.
func (c *census) missingLabel(pool *cluster.Pool) (message string) {
	domains := pool.Spec.FailureDomain
	if domains.Policy == v1.NoDomains || domains.Label == corev1.LabelTopologyZone {
		return ""
	}
	for group := range c.groups {
		if group.pool == pool.Name && group.domain != "" {
			return ""
		} else if group.pool == pool.Name {
			message = fmt.Sprintf("Pool %s starts no drain, because none of its nodes has its failureDomain.label, %s.", pool.Name, domains.Label)
		}
	}
	return message
}
