package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/cli/forecast"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/drain/holds"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// offerSurge adds surging to the remedy of a finding that it would clear altogether.
func (c *checker) offerSurge(finding *Finding) {
	isOwnWebhook := finding.Reason == v1.FindingCannotBeReplaced && !slices.ContainsFunc(c.Snapshot.PodsNamed(finding.Pods), func(pod *cluster.Pod) bool {
		return !holds.IsLastBackendOfItsWebhook(c.Snapshot, pod)
	})
	if finding.Reason != v1.FindingBudgetNeverAllows && finding.Reason != v1.FindingAllReplicasLeave && !isOwnWebhook {
		return
	}
	if !slices.ContainsFunc(c.Snapshot.PodsNamed(finding.Pods), func(pod *cluster.Pod) bool { return !c.surgeableOn(c.targetOf(pod.Node)).Has(pod.String()) }) {
		spec := c.request.Spec
		spec.Surge = v1.SurgeWhenNeeded
		finding.Remedy, finding.Command = c.forecaster.Offer(finding.Remedy), c.command(spec, finding)
	}
}

// surgeableOn is empty where surge is on already.
func (c *checker) surgeableOn(t target) sets.Set[string] {
	if _, known := c.surgeable[t.Name]; !known && forecast.When(precheck.Policy{Pool: t.pool, Request: c.request}) == v1.SurgeNever {
		// surge would count each pod's siblings again, only to leave most pods out.
		needy := slices.DeleteFunc(slices.Clone(t.Pods), func(plan precheck.Plan) bool {
			return !plan.Is(v1.KindStrictBudget) && !surge.IsSurged(plan.Pod) && c.readySiblingsOf(plan.Pod) != 1
		})
		c.surgeable[t.Name] = c.forecaster.WouldSurge(t.Node, precheck.Result{Pods: needy})
	}
	return c.surgeable[t.Name]
}

func (c *checker) gaps() []inspect.Gap { return slices.Concat(c.Gaps, c.placementGaps()) }
