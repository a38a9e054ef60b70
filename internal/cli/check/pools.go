package check

import (
	"strconv"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/status/pools"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// recordPools records what is wrong with the pools themselves.
func (c *checker) recordPools() {
	mistakes := pools.Mistakes(c.Snapshot)
	populated := sync.OnceValue(func() sets.Set[string] { return pools.Populated(c.Snapshot) })
	for _, name := range c.Supposed {
		// An empty pool with a revision is among the mistakes already.
		if pool := c.Snapshot.Pools().Named(name); name != v1.DefaultPool && pool.Spec.Revision == "" && !populated().Has(name) {
			mistakes[name] = append(mistakes[name], pools.NoNodes(pool))
		}
	}
	for _, pool := range c.Snapshot.Pools() {
		fresh, evaluated := c.Health[pool.Name]
		// We have just evaluated the health checks, so what the coordinator last stored about them is out of date.
		isSuperseded := func(reason v1.Reason) bool {
			return evaluated && (reason == v1.ReasonUnhealthy || reason == v1.ReasonHealthCheckInvalid)
		}
		for _, mistake := range mistakes[pool.Name] {
			if !isSuperseded(mistake.Reason) {
				c.recordMistake(pool, string(mistake.Reason), mistake)
			}
		}
		if gate := pools.Gate(pool); gate != nil && !pools.IsMistake(v1.Reason(gate.Reason)) && !isSuperseded(v1.Reason(gate.Reason)) {
			c.recordGate(pool, string(v1.ReasonGateClosed), gate)
		}
		for i, each := range fresh {
			subject := "healthChecks/" + strconv.Itoa(i)
			gate := &metav1.Condition{Status: metav1.ConditionTrue, Reason: string(each.Reason),
				Message: admission.Gate{Reason: each.Reason, Why: each.Why}.Message(pool.Name)}
			if pools.IsMistake(each.Reason) {
				c.recordMistake(pool, subject, pools.Mistake{Reason: each.Reason, Message: gate.Message, Remedy: pools.GateRemedy(gate), StopsDrains: true})
			} else {
				c.recordGate(pool, subject, gate)
			}
		}
	}
}

func (c *checker) recordMistake(pool *cluster.Pool, subject string, mistake pools.Mistake) {
	finding := v1.Finding{
		Reason: v1.FindingPoolMisconfigured, Severity: v1.SeverityBlocker, Subject: pool.Name + "/" + subject,
		Message: strings.TrimSuffix(mistake.Message, "."), Remedy: mistake.Remedy, Command: mistake.Command(pool.Name),
	}
	switch {
	case mistake.StopsDrains:
		c.recordInPool(finding, pool)
	case mistake.Reason == v1.ReasonAfterInvalid:
		finding.Reason, finding.Severity = v1.FindingRevisionHeld, v1.SeverityRisk
		c.recordInPool(finding, pool)
	case mistake.Reason == v1.ReasonTriggerInvalid:
		finding.Severity = v1.SeverityRisk
		c.recordInPool(finding, pool)
	default:
		// The pool has no node, and any of the chosen ones may have been meant for it.
		finding.Reason, finding.Severity = v1.FindingPoolEmpty, v1.SeverityRisk
		c.findings = append(c.findings, finding)
	}
}

// recordGate does not wait for the coordinator's answer about a pool that is only in a file.
func (c *checker) recordGate(pool *cluster.Pool, subject string, gate *metav1.Condition) {
	if gate.Status == metav1.ConditionFalse || gate.Status == metav1.ConditionUnknown && pool.Generation == 0 {
		return
	}
	c.recordInPool(v1.Finding{
		Reason: v1.FindingStaysQueued, Severity: v1.SeverityRisk, Subject: pool.Name + "/" + subject,
		Message: "the drain would stay queued. " + strings.TrimSuffix(gate.Message, "."), Remedy: pools.GateRemedy(gate),
	}, pool)
}

// recordInPool records what keeps drains from starting, for each of a pool's chosen nodes.
func (c *checker) recordInPool(finding v1.Finding, pool *cluster.Pool) {
	if pool.StartsAtOnce(c.request, c.now) {
		return
	}
	for i := range c.targets {
		if t := &c.targets[i]; t.pool.Name == pool.Name {
			c.record(finding, t.Name)
			t.Findings = append(t.Findings, finding)
		}
	}
}
