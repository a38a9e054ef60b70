package simulation

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// manyFleets is enough to reach the rare states.
const manyFleets = 200

func (f *fleet) count(matches func(*corev1.Node) bool) (count int) {
	for _, node := range f.nodes.rows {
		if matches(node) {
			count++
		}
	}
	return count
}

func (f *fleet) runsBadRevision(node *corev1.Node) bool {
	return f.hostOf(node).revision == badRevision
}

// harm names a node or a pod that is not well, or is empty.
func (f *fleet) harm() string {
	if i := slices.IndexFunc(f.nodes.rows, func(node *corev1.Node) bool { return hasPressure(node) || hasTaint(node, startupTaint) }); i >= 0 {
		return "node " + f.nodes.rows[i].Name
	}
	if i := slices.IndexFunc(f.pods.rows, func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning && stateOf(pod) != ready }); i >= 0 {
		return "pod " + f.pods.rows[i].Name
	}
	return ""
}

// leftToUndo names something that is not as it was before the bad revision, or is empty.
func (f *fleet) leftToUndo() string {
	for _, node := range f.nodes.rows {
		if f.runsBadRevision(node) || node.Annotations[v1.RevisionAnnotation] != goodRevision || !isOpen(node) {
			return describeNode{node}.String()
		}
	}
	if i := slices.IndexFunc(f.pods.rows, func(pod *corev1.Pod) bool { return !isServing(pod) }); i >= 0 {
		return "pod " + f.pods.rows[i].Name
	}
	return f.unfinished()
}

// hasUsedItsExtraRepair is true where a broken node is still queued because the one more repair that may open a PDB is out already.
// Only nodes that have both Ready and broken pods can hold one another up in so long a chain.
func (f *fleet) hasUsedItsExtraRepair(limit int) bool {
	out, zones, isOneLeft := 0, sets.New[string](), false
	for _, drain := range f.drains.rows {
		switch status := drain.Status; {
		case status.Phase == v1.PhaseDraining && status.Slot.Repair:
			out++
			zones.Insert(status.Slot.Domain)
		case status.Phase == v1.PhaseQueued:
			isOneLeft = isOneLeft || slices.ContainsFunc(f.podsOn(drain.Spec.NodeName), func(pod *corev1.Pod) bool { return !isServing(pod) })
		}
	}
	return isOneLeft && (out > limit || zones.Len() > 1)
}

// rollBack sets a bad revision, and later the good one again. People do nothing else.
func rollBack(seed uint64, story *strings.Builder) *fleet {
	f, pool := fragileFleet(seed, story)
	defer f.stop()
	f.maintain = func(*v1.NodeDrain) { f.finishUpdates() }
	// A defect that shows late reaches many nodes, or all.
	f.revisionsDefect, f.latency = allDefects[int(seed)%len(allDefects)], pick(f.world, []time.Duration{0, 0, time.Minute, 10 * time.Minute})
	f.sparesRunning = f.chance(50) && slices.Contains(podDefects, f.revisionsDefect)
	pool.Spec.Revision, pool.Spec.Gate, pool.Spec.Hooks.Update = badRevision, pick(f.world, []string{"", "ALERTS"}), pick(f.world, []v1.CronJobName{"", "", "patch"})
	f.tell("on revision %s of a node, after %s, %s", badRevision, f.latency, f.revisionsDefect)
	f.createPool(pool)
	if f.latency > 0 && (f.revisionsDefect == fullDisk || f.revisionsDefect == strayTaint || f.sparesRunning) {
		// If no node could start pods any more, none could be emptied without breaking a PDB.
		f.createPool(testutil.Pool("spare").DrainPool)
		f.addNode(testutil.Node("spare").Zone("a").Label(poolLabel, "spare").Annotate(v1.RevisionAnnotation, goodRevision).Node, "")
	}
	f.elect()

	meanwhile := func() {
		f.alerting = f.harm() != ""
		f.disturb()
	}
	// Someone notices the first harm at once, or only when the roll has long stood still.
	f.run(time.Hour, func() bool { return f.harm() != "" }, meanwhile)
	f.run(pick(f.world, []time.Duration{0, 40 * time.Second, 3 * time.Minute}), func() bool { return false }, meanwhile)
	spread := f.count(f.runsBadRevision)
	if f.latency == 0 && slices.Contains(nodeDefects, f.revisionsDefect) && spread > pool.Spec.MaxUnavailable.IntValue() {
		f.breach("13: a roll goes on past a broken node", fmt.Sprint(spread, " nodes are broken"))
	}

	f.setRevision(f.pools.get(v1.DefaultPool), goodRevision)
	switch {
	case f.run(time.Hour, func() bool { return f.leftToUndo() == "" }, meanwhile):
	case f.sparesRunning && f.hasUsedItsExtraRepair(pool.Spec.MaxUnavailable.IntValue()):
		f.reach("a rollback stops at the limit on repairs")
	default:
		f.breach("14: a rollback does not finish", f.leftToUndo()+"\n"+f.describeAll())
	}
	return f
}

func TestARollbackUndoesABadRevisionWithNoHelp(t *testing.T) {
	t.Parallel()
	reached := playFleets(t, *fleets, rollBack)
	wanted := []string{"a repair starts", "a repair passes a gate"}
	if *fleets >= manyFleets {
		wanted = append(wanted, "a repair deletes a broken pod", "one more repair opens a PDB")
	}
	t.Logf("%4d of %d  stop at the limit on repairs", reached["a rollback stops at the limit on repairs"], *fleets)
	for _, state := range wanted {
		t.Logf("%4d of %d  %s", reached[state], *fleets, state)
		assert.NotZero(t, reached[state], "no rollback reached: %s", state)
	}
}
