package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/cli/forecast"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// offerSurge adds surging to the remedy of a finding that it would clear altogether.
func (a *checker) offerSurge(finding *Finding) {
	if finding.Reason != v1.FindingBudgetNeverAllows && finding.Reason != v1.FindingAllReplicasLeave {
		return
	}
	surgeable := sets.New[string]()
	for _, node := range finding.Nodes {
		surgeable = surgeable.Union(a.surgeableOn(a.targetOf(node)))
	}
	if surgeable.HasAll(finding.Pods...) {
		spec := a.request.Spec
		spec.Surge = v1.SurgeWhenNeeded
		finding.Remedy, finding.Command = a.forecaster.Offer(finding.Remedy), a.command(spec, finding)
	}
}

// surgeableOn is empty where surge is on already.
func (a *checker) surgeableOn(t target) sets.Set[string] {
	if _, known := a.surgeable[t.Name]; !known && forecast.When(precheck.Policy{Pool: t.pool, Request: a.request}) == v1.SurgeNever {
		a.surgeable[t.Name] = a.forecaster.WouldSurge(t.Node, t.Result)
	}
	return a.surgeable[t.Name]
}

// gaps counts quotas that could not be read only where a surge depends on them.
func (a *checker) gaps() []inspect.Gap {
	namespaces := sets.New[string]()
	for _, t := range a.targets {
		for _, plan := range t.Pods {
			if t.Surging.Has(plan.Pod.UID) {
				namespaces.Insert(plan.Pod.Namespace)
			}
		}
	}
	return slices.Concat(a.Gaps, a.QuotaGaps(namespaces), a.placementGaps())
}
