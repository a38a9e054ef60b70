package simulation

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// fragileFleet runs the good revision, with a DaemonSet on every node and room to spare. Its leader may stop half-way,
// lose replies and see changes late.
func fragileFleet(seed uint64, story *strings.Builder) (*fleet, *v1.DrainPool) {
	f := newFleet(seed, story)
	f.hasDefects, f.capacity = true, 100
	zones := []string{"a", "b", "c"}[:1+f.dice.IntN(3)]
	var names []string
	for i := range 4 + f.dice.IntN(3) {
		names = append(names, fmt.Sprintf("n%02d", i))
		node := testutil.Node(names[i]).Label(corev1.LabelHostname, names[i]).Zone(zones[i%len(zones)]).Annotate(v1.RevisionAnnotation, goodRevision).Node
		f.anHourAgo(func() { f.addNode(node, "") })
		f.hostOf(node).revision = goodRevision
	}
	f.workloads = append(f.workloads, testutil.DaemonSet(network, int32(len(names))))
	if f.chance(40) {
		on := f.someOf(names, 3)
		f.add(&app{name: "set", replicas: 3, size: 1, startup: 5 * time.Second, onEachOf: on, pinned: true})
	}
	for i := range 1 + f.dice.IntN(2) {
		f.add(&app{name: fmt.Sprint("app", i), replicas: 3 + f.dice.Int32N(4), size: 1 + f.dice.Int32N(2), startup: 5 * time.Second})
	}
	f.calm, f.stopping, f.losing, f.delaying = false, pick(f.world, []int{0, 25}), pick(f.world, []int{0, 10}), pick(f.world, []int{0, 30})
	return f, testutil.Pool(v1.DefaultPool).MaxUnavailable(fmt.Sprint(1 + f.dice.IntN(2))).DrainPool
}

// replaceAll replaces each drained node, first with broken ones.
func replaceAll(seed uint64, story *strings.Builder) *fleet {
	f, pool := fragileFleet(seed, story)
	defer f.stop()
	defect, replaced := nodeDefects[int(seed)%len(nodeDefects)], 0
	f.maintain = func(drain *v1.NodeDrain) {
		if node := f.nodes.get(drain.Spec.NodeName); node.UID == drain.Spec.NodeUID {
			f.tell("%s is replaced, and then %s", node.Name, defect)
			f.replace(node, defect)
			replaced++
		}
	}
	f.createPool(pool)
	f.askForAll()
	f.elect()

	hasFinished := func() bool { return f.requests.rows[0].Status.Phase.Finished() }
	if f.run(5*time.Minute, hasFinished, f.disturb); replaced > pool.Spec.MaxUnavailable.IntValue() {
		f.breach("13: a roll goes on past a broken replacement", fmt.Sprint(replaced, " nodes are replaced"))
	}
	f.tell("the replacements are mended")
	defect = ""
	if f.mend(); !f.run(time.Hour, hasFinished, f.disturb) {
		f.breach("10: a roll does not finish", f.describeAll())
	}
	return f
}

func TestARollStopsAtBrokenReplacementsUntilTheyAreMended(t *testing.T) {
	t.Parallel()
	playFleets(t, max(len(nodeDefects), *fleets/3), replaceAll)
}
