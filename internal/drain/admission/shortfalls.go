package admission

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// The failure-domain rule exists so that a replicated service is short in one domain at most. It makes no difference to the
// service who took the node away, so a node that is down holds its domain's turn, though only for as long as it is missed.

// shortDomain is a failure domain in which a workload lacks a pod because a node is down.
type shortDomain struct {
	slot v1.Slot
	node string
	pod  *cluster.Pod
}

// isDown includes a node that we have drained and left cordoned. That is no outside failure, but its pods may be missed all the same.
func isDown(node *cluster.Node, pool *cluster.Pool) bool {
	return (isOutOfService(node) || pool.Matching(node) != nil) && !node.Leaving && !node.Parked && *pool.Spec.CountOutsideFailures &&
		pool.Spec.FailureDomain.Policy != v1.NoDomains && len(nodestate.MarksOf(node).Retiring) == 0
}

// findShortDomains returns one node's loss for each pool and domain.
func (s *cycle) findShortDomains() (found []shortDomain) {
	if len(s.use.down) == 0 {
		return nil
	}
	pending, seen := s.pendingServices(), sets.New[v1.Slot]()
	for _, node := range s.use.down {
		pool := s.pools.Of(node)
		slot := SlotFor(node, pool)
		if seen.Has(slot) {
			continue
		}
		if pod := cmp.Or(s.lostOn(node, pool), s.waitingFor(node, pool, pending)); pod != nil {
			found = append(found, shortDomain{slot: slot, node: node.Name, pod: pod})
			seen.Insert(slot)
			s.Namespaces.Insert(pod.Namespace)
		}
	}
	return found
}

func isService(pod *cluster.Pod) bool {
	return pod.Owner.UID != "" && !pod.RunsToCompletion && !pod.OfDaemonSet() && !pod.Static &&
		!pod.BoundToNode && !pod.Placeholder && !pod.Finished()
}

// lostOn returns a pod on a dead or sick node that nothing has taken the place of, or nil. A cordon alone breaks no pod.
func (s *cycle) lostOn(node *cluster.Node, pool *cluster.Pool) *cluster.Pod {
	if node.Ready && pool.Matching(node) == nil {
		return nil
	}
	for _, pod := range s.snapshot.PodsOn(node.Name) {
		// The pods of a node that has just died go on saying that they are Ready for a moment.
		if isService(pod) && (!pod.Serving() || node.Unreachable) && s.isUnreplaced(pod) {
			return pod
		}
	}
	return nil
}

// isUnreplaced counts the pods that have a node, Ready or not. A dead node keeps its pods for good, and they must not
// hold the turn whenever their workload is short for some other reason.
func (s *cycle) isUnreplaced(pod *cluster.Pod) bool {
	workload := s.snapshot.WorkloadOf(pod)
	wanted, known := s.snapshot.Replicas(workload)
	elsewhere := slices.DeleteFunc(s.snapshot.PodsOf(workload.UID), func(sibling *cluster.Pod) bool {
		return !sibling.Live() || sibling.Node == "" || sibling.Node == pod.Node
	})
	if known {
		return len(elsewhere) < int(wanted)
	}
	// Nothing says how many pods a custom controller wants, so one that has started since is taken to be the replacement.
	return pod.UnreadySince.IsZero() ||
		!slices.ContainsFunc(elsewhere, func(sibling *cluster.Pod) bool { return !sibling.Started.Before(pod.UnreadySince) })
}

// pendingService is an unschedulable pod that cannot go to just any node.
type pendingService struct {
	pod         *cluster.Pod
	constraints cluster.NodeConstraints
}

func (s *cycle) pendingServices() (pending []pendingService) {
	for _, pod := range s.snapshot.UnschedulablePods() {
		if constraints := s.snapshot.NodeConstraintsOf(pod); isService(pod) && len(constraints) > 0 {
			pending = append(pending, pendingService{pod, constraints})
		}
	}
	return pending
}

// waitingFor returns a pod that finds no node, could run on this one, and is confined to its domain, or nil.
func (s *cycle) waitingFor(node *cluster.Node, pool *cluster.Pool, pending []pendingService) *cluster.Pod {
	for _, each := range pending {
		isElsewhere := func(other *cluster.Node) bool {
			return pool.DomainOf(other) != pool.DomainOf(node) && each.constraints.Allow(other)
		}
		if each.constraints.Allow(node) && isKeptOffByOutage(each.pod, node, pool) && !slices.ContainsFunc(s.snapshot.Nodes(), isElsewhere) {
			return each.pod
		}
	}
	return nil
}

// taintLag allows for the time that Kubernetes takes to taint a node that is cordoned or has died.
const taintLag = 2 * time.Minute

// isKeptOffByOutage is false of a pod that would be Pending even if the node were in service: it does not tolerate the node's
// usual taints, or it was Pending before the node went out.
func isKeptOffByOutage(pod *cluster.Pod, node *cluster.Node, pool *cluster.Pool) bool {
	isUsual := func(taint *corev1.Taint) bool {
		isTrigger := slices.ContainsFunc(pool.Triggers, func(trigger cluster.Trigger) bool { return trigger.Taint == taint.Key })
		return !isTrigger && !names.IsNodeStateTaint(taint.Key)
	}
	wentOut := when.Never
	for _, taint := range node.Taints {
		if !isUsual(&taint) && taint.TimeAdded != nil {
			wentOut = when.Earliest(wentOut, taint.TimeAdded.Time)
		}
	}
	since := pod.UnschedulableSince()
	return pod.Tolerates(node, isUsual) && (since.IsZero() || since.Add(taintLag).After(wentOut))
}

// otherDomainShort holds a candidate whose drain would leave a second domain short. Under OnePerDomain it is a second node of
// the same domain that has to wait.
func (s *cycle) otherDomainShort(c *candidate) string {
	if !s.countsOutsideFailures(c) {
		return ""
	}
	for _, short := range s.shortDomains() {
		isSameDomain := short.slot.Domain == c.slot.Domain
		takesTurn := c.slot.Group != "" && short.slot.Group == c.slot.Group && !isSameDomain
		takesPlace := isOnePerDomain(c.pool) && short.slot.Pool == c.pool.Name && isSameDomain
		if (takesTurn || takesPlace) && short.node != c.node.Name {
			return fmt.Sprintf("Node %s is out of service, and %s is short of a pod because of it. That counts as a drain in %s.",
				short.node, findings.WorkloadName(short.pod), domainName(short.slot.Domain))
		}
	}
	return ""
}
