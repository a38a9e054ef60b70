package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// mostSteps bounds the scheduling cycles where a pool has as many domains as nodes.
const mostSteps = 50

// queue asks the scheduler about the chosen nodes, as if the drains that are ahead of them had ended.
// It records why some would not start even then, and returns the order in which they would once their pools are open.
func (c *checker) queue() []Stage {
	c.recordPools()
	candidates := make([]admission.Candidate, len(c.targets))
	for i, t := range c.targets {
		candidates[i] = t.Candidate(c.Snapshot, t.Node, precheck.Policy{Pool: t.pool, Request: c.request}, c.now)
	}
	c.recordDrainsAhead(candidates)
	c.recordClosingCost(candidates)
	queue := admission.NewPreview(c.Snapshot, c.request, candidates, c.now)
	c.recordBlockedDrains(queue)
	c.recordRush()
	c.recordSplitUnit()
	if len(c.targets) == 1 {
		return nil
	}

	queue.OpenPools(0)
	for _, t := range c.targets {
		queue.OpenTeams(t.Name)
	}
	var stages []Stage
	for step := 1; step <= mostSteps; step++ {
		started := c.nextStages(queue, step)
		if len(started) == 0 {
			break
		}
		for _, stage := range started {
			for _, node := range stage.Nodes {
				queue.Start(node)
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

// nextStages returns a stage for each pool in which a node starts, with all that would follow it there.
func (c *checker) nextStages(queue *admission.Preview, step int) []Stage {
	byPool := map[string]*Stage{}
	for _, node := range queue.Admit(c.now) {
		t := c.targetOf(node)
		if byPool[t.pool.Name] == nil {
			stage := &Stage{Step: step, Pool: t.pool.Name, Policy: t.pool.Spec.FailureDomain.Policy}
			if stage.Policy == v1.OneDomain {
				stage.Domain = t.pool.DomainOf(t.Node)
			}
			byPool[t.pool.Name] = stage
		}
		byPool[t.pool.Name].Nodes = append(byPool[t.pool.Name].Nodes, t.Name)
		byPool[t.pool.Name].AtOnce++
	}
	for _, node := range queue.Waiting() {
		t := c.targetOf(node)
		if stage := byPool[t.pool.Name]; stage != nil && stage.takes(t) {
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
func (c *checker) recordBlockedDrains(queue *admission.Preview) {
	halts := admission.Halts(c.Snapshot)
	for _, t := range c.targets {
		hold := queue.HoldOn(t.Name)
		if hold.Reason == v1.ReasonRevisionRegressed {
			c.recordRegressions(t)
			continue
		}
		if halt := halts[t.pool.Name]; halt != nil && hold.Reason == v1.ReasonHalted {
			hold.Message = text.Plain(hold.Message + " " + halt.Status.Message)
		}
		subject := t.pool.Name + "/" + string(hold.Reason)
		if hold.Reason == v1.ReasonWaitingForTeam {
			subject += "/" + strings.Join(queue.TeamsOf(t.Name).Names(), ",")
		}
		// A missing label is a blocker, and recorded as that.
		if remedy, command := reasons.Of(hold.Reason).Fix, reasons.Of(hold.Reason).Command(t.pool.Name); remedy != "" && hold.Reason != v1.ReasonDomainLabelMissing {
			c.record(v1.Finding{
				Reason: v1.FindingStaysQueued, Severity: v1.SeverityRisk, Subject: subject,
				Message: "the drain would stay queued. " + strings.TrimSuffix(hold.Message, "."), Remedy: remedy, Command: command,
			}, t.Name)
		}
	}
}

// recordRush says when a completeBy makes the limits stop holding.
func (c *checker) recordRush() {
	if c.request.Spec.CompleteBy == nil || c.request.Spec.Urgent {
		return
	}
	for _, t := range c.targets {
		finding := v1.Finding{Reason: v1.FindingPassesLimits, Severity: v1.SeverityRisk, Subject: t.pool.Name}
		switch at := t.pool.RushAt(c.request, c.now); {
		case at.After(c.now):
			finding.Message = fmt.Sprintf("the limits of pool %s hold for %s, until %s. Then all nodes that are still queued start at once",
				t.pool.Name, text.Duration(at.Sub(c.now).Round(time.Second)), at.UTC().Format(time.RFC3339))
		case len(c.targets) > 1:
			finding.Message = "there is no time for the limits of pool " + t.pool.Name + ", so all nodes start at once"
		default:
			continue
		}
		finding.Remedy = "unless the nodes will really be lost, leave the deadline out"
		c.record(finding, t.Name)
	}
}

// recordSplitUnit is for control-plane nodes that were asked to go together, which they never do.
func (c *checker) recordSplitUnit() {
	peers := slices.DeleteFunc(slices.Clone(c.targets), func(t target) bool { return !t.ControlPlane })
	if !c.request.Spec.Together || len(peers) < 2 {
		return
	}
	for _, t := range peers {
		c.record(v1.Finding{
			Reason: v1.FindingNotTogether, Severity: v1.SeverityBlocker,
			Message: fmt.Sprintf("%d of the nodes belong to the control plane, and those go one at a time", len(peers)),
			Remedy:  "leave all but one of them out, and do not switch those off",
		}, t.Name)
	}
}

// recordDrainsAhead records a risk if other drains leave none of the nodes a slot for now.
func (c *checker) recordDrainsAhead(candidates []admission.Candidate) {
	ahead := c.Snapshot.DrainsUnderWay()
	if len(ahead) == 0 {
		return
	}
	holders := make([]string, len(ahead))
	for i, drain := range ahead {
		holders[i] = drain.Spec.NodeName
	}
	for _, node := range admission.QueuedBehind(c.Snapshot, c.request, candidates, c.now) {
		c.record(v1.Finding{
			Reason: v1.FindingStaysQueued, Severity: v1.SeverityRisk,
			Message: fmt.Sprintf("the drain would queue behind %s under way: %s", text.Count(len(ahead), "drain"), text.List(holders, 3)),
			Remedy:  "it starts by itself when a slot is free; to see what holds one", Command: "kubectl nodedrain explain " + holders[0],
		}, node)
	}
}

// recordClosingCost says what an autoscaler makes of the jobs that find the closed nodes shut.
func (c *checker) recordClosingCost(candidates []admission.Candidate) {
	if !c.Snapshot.HasAutoscaler() {
		return
	}
	closed := admission.ClosedAtOnce(c.Snapshot, c.request, candidates, c.now)
	for _, node := range closed {
		c.record(findings.ClosingAddsNodes(len(closed)), node)
	}
}
