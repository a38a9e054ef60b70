package evict_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/evict"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// drain plays the coordinator's part over node n1.
type drain struct {
	t         *testing.T
	objects   testutil.Objects
	history   evict.History
	force     bool
	now       time.Time
	requeueAt time.Time
}

func threePods(t *testing.T, more ...runtime.Object) *drain {
	objects := testutil.Objects{testutil.Node("n1"), testutil.Pod("a"), testutil.Pod("b"), testutil.Pod("c")}
	return &drain{t: t, objects: append(objects, more...), now: testutil.Now}
}

// allowing returns a version of a budget over five pods.
func allowing(room int32, version string) testutil.BudgetBuilder {
	budget := testutil.Budget("pdb").MinAvailable("2").Counting(2+room, 5)
	budget.ResourceVersion = version
	return budget
}

// pass makes a reconcile after some time, answers each removal alike, and returns the pods that were asked.
func (d *drain) pass(after time.Duration, answer evict.Kind) string {
	d.now = d.now.Add(after)
	snapshot := testutil.Cluster(d.t, d.objects...)
	node := snapshot.Node("n1")
	plans := precheck.Check(snapshot, node, precheck.Policy{Pool: snapshot.Pools().Of(node), Request: snapshot.Request("r"), Notes: d.history.Denials()}, d.now).Pods
	d.history.Observe(plans, d.now)
	batch := evict.Select(plans, &d.history, d.force, d.now)
	d.requeueAt = batch.RequeueAt
	var asked []string
	var outcomes []evict.Outcome
	for _, removal := range append(batch.OutOfTime, batch.Removals...) {
		name := removal.Pod.Name
		if removal.Delete {
			name = "delete:" + name
		}
		asked = append(asked, name)
		outcomes = append(outcomes, evict.Outcome{Removal: removal, Kind: answer, Err: errors.New(string(answer))})
	}
	d.history.Record(outcomes, d.now)
	return strings.Join(asked, " ")
}

func (d *drain) put(objects ...runtime.Object) { d.objects = append(d.objects, objects...) }

func TestWhichPodsGoNow(t *testing.T) {
	deleting := testutil.Pool(v1.DefaultPool).With(func(spec *v1.DrainPoolSpec) { spec.Actions = v1.Actions{v1.KindOther: v1.ActionDelete} })
	staying := testutil.Objects{testutil.Pod("a").OfJob("j"), testutil.Pod("b").Bare(), testutil.Pod("c").Terminating()}
	for rule, test := range map[string]struct {
		cluster testutil.Objects
		force   bool
		want    string
	}{
		"all at once without a PDB":                        {nil, false, "a b c"},
		"as many as a PDB has room for":                    {testutil.Objects{allowing(2, "")}, false, "a b"},
		"a closed PDB holds only its own":                  {testutil.Objects{allowing(0, ""), testutil.Pod("b").Of("StatefulSet", "db")}, false, "b"},
		"none under two PDBs":                              {testutil.Objects{allowing(2, ""), testutil.Budget("two").MinAvailable("1").Counting(5, 5)}, false, ""},
		"not a later wave":                                 {testutil.Objects{testutil.Pod("a").Critical()}, false, "b c"},
		"Delete passes a PDB":                              {testutil.Objects{allowing(0, ""), deleting}, false, "delete:a delete:b delete:c"},
		"force passes PDBs and waves":                      {testutil.Objects{allowing(0, ""), testutil.Pod("a").Critical()}, true, "delete:a delete:b delete:c"},
		"force leaves the pods that are not to be evicted": {staying, true, ""},
	} {
		d := threePods(t, test.cluster...)
		d.force = test.force
		assert.Equal(t, test.want, d.pass(0, evict.Accepted), rule)
	}
}

func TestAClosedBudgetIsAskedAfter5sAndThenEvery30s(t *testing.T) {
	d := threePods(t, allowing(0, "1"))
	var asked []string
	for range 4 {
		require.Empty(t, d.pass(0, evict.HeldByBudget))
		wait := d.requeueAt.Sub(d.now)
		asked = append(asked, fmt.Sprint(wait, " ", d.pass(wait, evict.HeldByBudget)))
	}
	assert.Equal(t, []string{"5s a", "30s b", "30s c", "30s a"}, asked)
	assert.NoError(t, d.history.Err())

	d.put(allowing(1, "2"))
	assert.Equal(t, "b", d.pass(0, evict.Accepted), "a pod goes as soon as the PDB opens")
}

func TestRoomIsNotSpentTwiceWhileTheStatusLags(t *testing.T) {
	d := threePods(t, allowing(1, "1"))
	assert.Equal(t, "a", d.pass(0, evict.Accepted))
	assert.Empty(t, d.pass(time.Millisecond, evict.Accepted))
	assert.Equal(t, "b", d.pass(d.requeueAt.Sub(d.now), evict.HeldByBudget))
	assert.Empty(t, d.pass(time.Second, evict.Accepted), "room that was refused is not believed")

	d.put(allowing(1, "2"))
	assert.Equal(t, "c", d.pass(0, evict.Accepted))
}

func TestRefusalsBackOffUpToTenSeconds(t *testing.T) {
	for _, kind := range []evict.Kind{evict.Failed, evict.Denied, evict.Throttled, evict.HeldByBudget} {
		d := threePods(t)
		var waits []string
		for range 6 {
			require.Equal(t, "a b c", d.pass(0, kind))
			require.Empty(t, d.pass(0, kind))
			waits = append(waits, d.requeueAt.Sub(d.now).String())
			d.now = d.requeueAt
		}
		assert.Equal(t, "1s 2s 4s 8s 10s 10s", strings.Join(waits, " "), kind)
		assert.Equal(t, kind == evict.Failed, d.history.Err() != nil, kind)
		assert.Equal(t, kind == evict.Denied, len(d.history.Denials()) == 3, kind)
	}
}

func TestAPassingErrorUnderAClosedBudgetIsSeenToPass(t *testing.T) {
	d := threePods(t, allowing(0, "1"))
	d.pass(0, evict.Failed)
	require.Equal(t, "a", d.pass(5*time.Second, evict.Failed))
	d.pass(0, evict.HeldByBudget)
	require.Error(t, d.history.Err())

	d.pass(time.Second, evict.HeldByBudget)
	assert.NoError(t, d.history.Err())
}

func TestAnErrorEndsWithItsPod(t *testing.T) {
	d := threePods(t)
	d.pass(0, evict.Failed)
	d.objects = d.objects[:1]
	d.pass(0, evict.Failed)
	assert.NoError(t, d.history.Err())
}

func TestALongDenialIsCut(t *testing.T) {
	var history evict.History
	removal := evict.Removal{Pod: &cluster.Pod{}}
	history.Record([]evict.Outcome{{Removal: removal, Kind: evict.Denied, Err: errors.New(strings.Repeat("no\n", 5000))}}, testutil.Now)
	assert.LessOrEqual(t, len(history.Denials()[0].Message), 250)
}

func TestRefusedPodsNeitherCrowdOutTheRestNorCountAsAdvancing(t *testing.T) {
	snapshot := testutil.Cluster(t, testutil.Pod("a"), testutil.Pod("b"))
	a, b := snapshot.Pod(testutil.Namespace, "a"), snapshot.Pod(testutil.Namespace, "b")
	plans := []precheck.Plan{{Pod: a, Action: v1.ActionEvict, State: v1.PodDenied}, {Pod: b, Action: v1.ActionEvict, State: v1.PodNext}}
	var history evict.History
	deny := func(pod *cluster.Pod) {
		history.Record([]evict.Outcome{{Removal: evict.Removal{Pod: pod}, Kind: evict.Denied}}, testutil.Now)
	}

	deny(a)
	batch := evict.Select(plans, &history, false, testutil.Now.Add(time.Minute))
	assert.Equal(t, []evict.Removal{{Pod: b}, {Pod: a}}, batch.Removals)
	assert.True(t, batch.Advances)

	deny(b)
	batch = evict.Select(plans, &history, false, testutil.Now.Add(time.Minute))
	assert.Len(t, batch.Removals, 2)
	assert.False(t, batch.Advances)
}

func TestAtItsLastMomentAPodGetsOneEvictionAtMost(t *testing.T) {
	d := threePods(t, allowing(1, "1"), testutil.Request("r").LostIn(time.Second))
	assert.Equal(t, "a delete:b delete:c", d.pass(0, evict.Denied))
	assert.Equal(t, "delete:a", d.pass(0, evict.Accepted), "with no pause")
	assert.Equal(t, "delete:b delete:c", d.pass(time.Second, evict.Accepted))
	assert.Empty(t, d.pass(time.Second, evict.Accepted))
}

func TestAtItsLastMomentAJobsPodIsEvictedIfItCanBe(t *testing.T) {
	d := threePods(t, testutil.Pod("b").OfJob("j"), testutil.Request("r").LostIn(time.Second))
	assert.Equal(t, "delete:a b delete:c", d.pass(0, evict.Denied))
	assert.Equal(t, "delete:b", d.pass(0, evict.Accepted))
}
