package holds

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/warmup"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// awaitWarmUps holds a Ready pod while a replacement in its workload or under its PDB is warming up. That covers a surged pod
// and a last Ready one too, since their own holds end just as the replacement becomes Ready.
func (c *checker) awaitWarmUps() (notes []v1.PodNote) {
	if c.Stage != Evicting || !c.WarmUps {
		return nil
	}
	groups := map[types.UID]warmGroup{}
	for _, plan := range c.free() {
		if !c.mayAwaitWarmUp(plan) {
			continue
		}
		for _, group := range c.groupsOf(plan, groups) {
			if why := group.whyHold(plan); why != "" {
				notes = append(notes, v1.PodNote{UID: plan.Pod.UID, State: v1.PodWaitsForWarmUp, Message: why})
				break
			}
		}
	}
	for _, group := range groups {
		c.result.WarmUps = append(c.result.WarmUps, group.waits...)
		c.requeueAt(group.waits.Until())
	}
	slices.SortFunc(c.result.WarmUps, warmup.Compare)
	return notes
}

func (c *checker) mayAwaitWarmUp(plan precheck.Plan) bool {
	hasWarmUp := func(policy *cluster.Policy) bool { return policy.Spec.WarmUp != "" }
	return mayBeHeld(plan) && plan.State != v1.PodWaitsForWave && plan.Pod.Serving() && !c.Removed.Has(plan.Pod.UID) &&
		slices.ContainsFunc(c.Snapshot.PoliciesIn(plan.Pod.Namespace), hasWarmUp)
}

// warmGroup is the pods of one workload or PDB.
type warmGroup struct {
	waits warmup.Waits
	// ahead is a PDB that counts a pod as Ready which the snapshot does not show so yet. Its watch can overtake that of the pods,
	// and the next pod would then go in the moment at which the warm-up begins.
	ahead *cluster.Budget
}

func (g warmGroup) whyHold(plan precheck.Plan) string {
	switch {
	case len(g.waits) > 0:
		return g.waits.Last().String()
	case g.ahead != nil && plan.IsImminent():
		return "PDB " + g.ahead.String() + " counts a pod that has yet to be seen Ready"
	default:
		return ""
	}
}

// groupsOf returns a pod's workload and its PDBs. It works each out once, and keeps it in known.
func (c *checker) groupsOf(plan precheck.Plan, known map[types.UID]warmGroup) []warmGroup {
	workload := c.Snapshot.WorkloadOf(plan.Pod).UID
	if _, found := known[workload]; !found {
		known[workload] = warmGroup{waits: c.warmingElsewhere(c.Snapshot.PodsOf(workload))}
	}
	groups := []warmGroup{known[workload]}
	for _, budget := range plan.Budgets {
		if _, found := known[budget.UID]; !found {
			known[budget.UID] = c.groupUnder(budget)
		}
		groups = append(groups, known[budget.UID])
	}
	return groups
}

func (c *checker) groupUnder(budget *cluster.Budget) warmGroup {
	pods := slices.DeleteFunc(c.Snapshot.PodsIn(budget.Namespace), func(pod *cluster.Pod) bool { return !budget.Selects(pod) })
	group := warmGroup{waits: c.warmingElsewhere(pods)}
	serving := cluster.CountServing(slices.DeleteFunc(slices.Clone(pods), func(pod *cluster.Pod) bool { return c.Removed.Has(pod.UID) }))
	hasWarmUp := func(pod *cluster.Pod) bool {
		_, policy := warmup.Of(c.Snapshot, pod)
		return policy != nil
	}
	if budget.CurrentHealthy > serving && slices.ContainsFunc(pods, hasWarmUp) {
		group.ahead = budget
	}
	return group
}

// warmingElsewhere leaves out this node's own pods, which have to go whether or not they are warm.
func (c *checker) warmingElsewhere(pods []*cluster.Pod) warmup.Waits {
	return slices.DeleteFunc(warmup.Replacements(c.Snapshot, pods, c.Now), func(wait warmup.Wait) bool { return wait.Pod.Node == c.Node.Name })
}
