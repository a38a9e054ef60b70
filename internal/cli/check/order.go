package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/cli/forecast"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// mostSteps bounds the scheduling cycles where a pool has as many domains as nodes.
const mostSteps = 50

// queue asks the scheduler about the chosen nodes, as if the drains that are ahead of them had ended.
// It records why some would not start even then, and returns the order in which they would once their pools are open.
func (c *checker) queue() []Stage {
	c.recordPools()
	queued := make([]forecast.Queued, len(c.targets))
	for i, t := range c.targets {
		queued[i] = t.Queued(t.Node, precheck.Policy{Pool: t.pool, Request: c.request}, c.now)
	}
	queue := forecast.NewQueue(c.Facts, c.request.Spec, queued, c.now)
	c.recordDrainsAhead(queue)
	queue.EndOtherDrains()
	c.recordBlockedDrains(queue.Decide(c.now))
	if len(c.targets) == 1 {
		return nil
	}

	queue.OpenPools(0)
	var stages []Stage
	for step := 1; step <= mostSteps; step++ {
		started := c.stagesOf(queue.Decide(c.now), step)
		if len(started) == 0 {
			break
		}
		for _, stage := range started {
			for _, node := range stage.Nodes {
				queue.Start(c.targetOf(node).Node, c.now)
				queue.Finish(node)
			}
		}
		stages = append(stages, started...)
	}
	return stages
}

func (s Stage) takes(t target) bool {
	return s.Pool == t.pool.Name && (s.Policy != v1.OneDomain || s.Domain == t.pool.DomainOf(t.Node))
}

// stagesOf returns a stage for each pool in which a node starts, with all that would follow it there.
func (c *checker) stagesOf(decision forecast.Decision, step int) []Stage {
	byPool := map[string]*Stage{}
	for _, node := range decision.Order {
		t, verdict := c.targetOf(node), decision.VerdictOn(node)
		if !verdict.Granted {
			continue
		}
		if byPool[t.pool.Name] == nil {
			stage := &Stage{Step: step, Pool: t.pool.Name, Policy: t.pool.Spec.FailureDomain.Policy}
			if stage.Policy == v1.OneDomain {
				stage.Domain = verdict.Slot.Domain
			}
			byPool[t.pool.Name] = stage
		}
		byPool[t.pool.Name].Nodes = append(byPool[t.pool.Name].Nodes, t.Name)
		byPool[t.pool.Name].AtOnce++
	}
	for _, node := range decision.Order {
		t := c.targetOf(node)
		if stage := byPool[t.pool.Name]; stage != nil && stage.takes(t) && !decision.VerdictOn(node).Granted {
			stage.Nodes = append(stage.Nodes, t.Name)
		}
	}
	var stages []Stage
	for _, stage := range byPool {
		stages = append(stages, *stage)
	}
	slices.SortFunc(stages, func(a, b Stage) int { return cmp.Compare(a.Pool, b.Pool) })
	return stages
}

func (c *checker) targetOf(node string) target {
	at, _ := slices.BinarySearchFunc(c.targets, node, func(t target, name string) int { return cmp.Compare(t.Name, name) })
	return c.targets[at]
}

// recordBlockedDrains records them as risks: the drain is accepted, and starts by itself when they end.
func (c *checker) recordBlockedDrains(decision forecast.Decision) {
	halts := admission.Halts(c.Snapshot)
	for _, t := range c.targets {
		verdict := decision.VerdictOn(t.Name)
		if halt := halts[t.pool.Name]; halt != nil && verdict.Reason == v1.ReasonHalted {
			verdict.Message = text.Plain(verdict.Message + " " + halt.Status.Message)
		}
		// A missing label is a blocker, and recorded as that.
		if remedy, command := reasons.Of(verdict.Reason).Fix, reasons.Of(verdict.Reason).Command(t.pool.Name); remedy != "" && verdict.Reason != v1.ReasonDomainLabelMissing {
			c.record(v1.Finding{
				Reason: v1.FindingStaysQueued, Severity: v1.SeverityRisk, Subject: t.pool.Name + "/" + string(verdict.Reason),
				Message: "the drain would stay queued. " + strings.TrimSuffix(verdict.Message, "."), Remedy: remedy, Command: command,
			}, t.Name)
		}
	}
}

// recordDrainsAhead records a risk if other drains leave none of the nodes a slot for now.
func (c *checker) recordDrainsAhead(queue *forecast.Queue) {
	ahead := c.Snapshot.DrainsUnderWay()
	if len(ahead) == 0 {
		return
	}
	decision := queue.Decide(c.now)
	if slices.ContainsFunc(decision.Order, func(node string) bool { return decision.VerdictOn(node).Granted }) {
		return
	}
	holders := make([]string, len(ahead))
	for i, drain := range ahead {
		holders[i] = drain.Spec.NodeName
	}
	for _, node := range decision.Order {
		c.record(v1.Finding{
			Reason: v1.FindingStaysQueued, Severity: v1.SeverityRisk,
			Message: fmt.Sprintf("the drain would queue behind %s under way: %s", text.Count(len(ahead), "drain"), text.List(holders, 3)),
			Remedy:  "it starts by itself when a slot is free; to see what holds one", Command: "kubectl nodedrain explain " + holders[0],
		}, node)
	}
}
