package check

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/status/pools"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// recordPools records what is wrong with the pools themselves.
func (c *checker) recordPools() {
	mistakes := pools.Mistakes(c.Snapshot)
	for _, pool := range c.Snapshot.Pools() {
		for _, mistake := range mistakes[pool.Name] {
			finding := v1.Finding{
				Reason: v1.FindingPoolMisconfigured, Severity: v1.SeverityBlocker, Subject: pool.Name + "/" + string(mistake.Reason),
				Message: strings.TrimSuffix(mistake.Message, "."), Remedy: mistake.Remedy, Command: "kubectl edit drainpool " + pool.Name,
			}
			if mistake.StopsDrains {
				c.recordInPool(finding, pool)
				continue
			}
			// The pool has no node, and any of the chosen ones may have been meant for it.
			finding.Reason, finding.Severity = v1.FindingPoolEmpty, v1.SeverityRisk
			c.findings = append(c.findings, finding)
		}
		if gate := pools.Gate(pool); gate != nil && gate.Status != metav1.ConditionFalse && gate.Reason != string(v1.ReasonGateInvalid) {
			c.recordInPool(v1.Finding{
				Reason: v1.FindingStaysQueued, Severity: v1.SeverityRisk, Subject: pool.Name + "/" + string(v1.ReasonGateClosed),
				Message: "the drain would stay queued. " + strings.TrimSuffix(gate.Message, "."), Remedy: pools.GateRemedy(gate),
			}, pool)
		}
	}
}

// recordInPool records what keeps drains from starting, for each of a pool's chosen nodes.
func (c *checker) recordInPool(finding v1.Finding, pool *cluster.Pool) {
	if c.request.Spec.StartsAtOnce() {
		return
	}
	for i := range c.targets {
		if t := &c.targets[i]; t.pool.Name == pool.Name {
			c.record(finding, t.Name)
			t.Findings = append(t.Findings, finding)
		}
	}
}
