package outside_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/outside"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// asked is kubectl's drain of n1. It asked for pod solo a while ago, and the leader is surging that.
type asked struct {
	pool    testutil.PoolBuilder
	node    testutil.NodeBuilder
	pod     testutil.PodBuilder
	request testutil.RequestBuilder
	drain   testutil.DrainBuilder
	others  testutil.Objects
	isNew   bool
}

func askedAgo(d time.Duration) *asked {
	a := &asked{pool: testutil.Pool(v1.DefaultPool), node: testutil.Node("n1").CordonedBy("kubectl"), pod: testutil.Pod("solo").Of("ReplicaSet", "solo")}
	a.request = testutil.Request("r", "n1").From(v1.SourceOutside).Aged(d).InPhase(v1.RequestInProgress)
	a.request.Spec.Outside = &v1.Outside{Asked: map[types.UID]v1.AskedPod{a.pod.UID: {Since: testutil.Ago(d)}}, LastAskedAt: new(testutil.Ago(0))}
	a.drain = a.request.Drain("n1").InPhase(v1.PhaseDraining).Holding(v1.Slot{Pool: v1.DefaultPool})
	a.drain.Status.StartedAt = new(testutil.Ago(d))
	a.drain.Status.Outside = &v1.OutsideStatus{LastAskedAt: a.request.Spec.Outside.LastAskedAt}
	a.drain.Status.Notes = []v1.PodNote{{UID: a.pod.UID, State: v1.PodSurging}}
	return a
}

func (a *asked) objects() testutil.Objects {
	objects := append(testutil.Objects{a.pool, a.node, a.pod}, a.others...)
	if !a.isNew {
		objects = append(objects, a.request, a.drain)
	}
	return objects
}

func (a *asked) queue() {
	a.pool.Spec.OutsideDrains = v1.OutsideQueue
	a.drain.Status.Phase, a.drain.Status.Reason, a.drain.Status.StartedAt, a.drain.Status.Slot = v1.PhaseQueued, v1.ReasonPaused, nil, nil
}

func (a *asked) withSiblingOn(node testutil.NodeBuilder) {
	a.others = testutil.Objects{node, testutil.Pod("sibling").Of("ReplicaSet", "solo").On(node.Name)}
}

func TestWhichEvictionsWait(t *testing.T) {
	const passes, surging, unchecked = "", "waits for its replacement", "is checking"
	onEKS := func(a *asked) {
		a.pool.Spec.MaxHold = "1h"
		a.node.CordonedBy("eks").Label("eks.amazonaws.com/nodegroup", "blue")
	}
	for name, test := range map[string]struct {
		ago  time.Duration
		edit func(*asked)
		want string
	}{
		"a pod that is being surged": {time.Minute, func(*asked) {}, surging},
		"at maxHold":                 {10 * time.Minute, func(*asked) {}, passes},
		"maxHold 0s":                 {0, func(a *asked) { a.isNew, a.pool.Spec.MaxHold = true, "0s" }, passes},
		"Observe":                    {0, func(a *asked) { a.pool.Spec.OutsideDrains = v1.OutsideObserve }, passes},
		"cleared":                    {0, func(a *asked) { a.drain.Status.Outside.Cleared = []types.UID{a.pod.UID} }, passes},
		"a pod that is not Ready":    {0, func(a *asked) { a.pod.Unready() }, passes},
		"a node that is not Ready":   {0, func(a *asked) { a.queue(); a.node.NotReady() }, passes},
		"cancelled":                  {0, func(a *asked) { a.queue(); a.request.Spec.Cancel = true }, passes},

		"the first try for an only pod":     {0, func(a *asked) { a.isNew = true }, unchecked},
		"with a sibling in service":         {0, func(a *asked) { a.isNew = true; a.withSiblingOn(testutil.Node("n2")) }, passes},
		"with a sibling on a cordoned node": {0, func(a *asked) { a.isNew = true; a.withSiblingOn(testutil.Node("n2").Cordoned()) }, unchecked},
		"where it may need room": {0, func(a *asked) {
			a.isNew = true
			a.withSiblingOn(testutil.Node("n2").Label(v1.AutoscaledLabel, "true"))
		}, unchecked},
		"a StatefulSet's only pod": {0, func(a *asked) { a.isNew = true; a.pod.Of("StatefulSet", "db") }, passes},
		"a job":                    {0, func(a *asked) { a.isNew = true; a.pod.OfJob("train") }, passes},

		"the last pod, which could not come back": {0, func(a *asked) { a.drain.Status.Notes[0].State = v1.PodNoReplacement }, "could not be replaced"},
		"one of several that could not": {0, func(a *asked) {
			a.drain.Status.Notes[0].State = v1.PodNoReplacement
			a.withSiblingOn(testutil.Node("n2"))
		}, passes},

		"well before the Cluster Autoscaler gives up": {time.Minute, func(a *asked) { a.node.Taint(names.AutoscalerTaint) }, surging},
		"just before it does":                         {100 * time.Second, func(a *asked) { a.node.Taint(names.AutoscalerTaint) }, passes},
		"Karpenter":                                   {5 * time.Minute, func(a *asked) { a.node.Taint(names.KarpenterTaint) }, surging},
		"Karpenter on a spot node, which queues nowhere": {70 * time.Second, func(a *asked) {
			a.queue()
			a.node.Taint(names.KarpenterTaint).Label("karpenter.sh/capacity-type", "spot")
		}, passes},
		"Karpenter near its deadline": {0, func(a *asked) {
			a.node.Taint(names.KarpenterTaint).Annotate(names.KarpenterDeadline, testutil.Now.Add(45*time.Second).Format(time.RFC3339))
		}, passes},
		"well before EKS gives up": {13 * time.Minute, onEKS, surging},
		"just before EKS does":     {14 * time.Minute, onEKS, passes},

		"a provider's notice that no trigger names": {0, func(a *asked) { a.queue(); a.node.Taint("aws-node-termination-handler/spot-itn") }, passes},
		"a program that answers notices":            {0, func(a *asked) { a.node.CordonedBy("node-termination-handler") }, passes},
		"a drain with a deadline": {0, func(a *asked) {
			lost := testutil.Request("lost", "n1").Triggered("spot").LostIn(time.Minute)
			a.others = testutil.Objects{lost, lost.Drain("n1")}
		}, passes},

		"queued for a day":        {24 * time.Hour, (*asked).queue, "(Paused)"},
		"a job on a queued node":  {0, func(a *asked) { a.queue(); a.pod.OfJob("train").InPhase(corev1.PodRunning) }, "(Paused)"},
		"the scheduler is broken": {0, func(a *asked) { a.queue(); a.drain.Status.Error = &v1.DrainError{} }, passes},
		"a wait in the queue is not part of maxHold": {time.Hour, func(a *asked) {
			a.pool.Spec.OutsideDrains, a.drain.Status.StartedAt = v1.OutsideQueue, new(testutil.Ago(time.Minute))
		}, surging},
		"a change of leader": {time.Hour, func(a *asked) { a.queue(); a.request.Spec.Outside.LastAskedAt = new(testutil.Ago(20 * time.Second)) }, "(Paused)"},
		"no leader":          {time.Hour, func(a *asked) { a.queue(); a.request.Spec.Outside.LastAskedAt = new(testutil.Ago(31 * time.Second)) }, passes},

		"a pod that our own drain holds": {time.Minute, func(a *asked) { a.request.Labels, a.drain.Labels = nil, nil }, surging},
		"which it has held for maxHold":  {time.Hour, func(a *asked) { a.request.Labels, a.drain.Labels = nil, nil }, passes},
	} {
		t.Run(name, func(t *testing.T) {
			a := askedAgo(test.ago)
			test.edit(a)
			snapshot := testutil.Cluster(t, a.objects()...)

			answer := outside.Judge(snapshot, snapshot.Node("n1"), snapshot.Pod(testutil.Namespace, "solo"), testutil.Now)
			assert.Contains(t, answer.Refusal, test.want)
			assert.Equal(t, test.want == passes, answer.Refusal == "", answer.Refusal)
			assert.Equal(t, test.want == unchecked, answer.Brief)
		})
	}
}

func TestAnAskIsWrittenOnlyWhereItIsNews(t *testing.T) {
	a := askedAgo(time.Minute)
	record := func(after time.Duration, pods ...types.UID) outside.Record {
		snapshot := testutil.Cluster(t, a.objects()...)
		return outside.RecordOf(snapshot, snapshot.Node("n1"), outside.Asks{Pods: sets.New(pods...), User: "ana"}, testutil.Now.Add(after))
	}

	assert.Nil(t, record(5*time.Second, a.pod.UID).Update)
	assert.Equal(t, sets.New[types.UID]("new"), sets.KeySet(record(5*time.Second, a.pod.UID, "new").Update.Asked), "maxHold does not start again")
	assert.NotNil(t, record(20*time.Second, a.pod.UID).Update.LastAskedAt)
	a.drain.Status.Outside = nil
	assert.Nil(t, record(time.Hour, a.pod.UID).Update, "the leader has yet to see the last one")

	a.isNew = true
	created := record(0, a.pod.UID).Create
	require.NotNil(t, created)
	assert.Equal(t, "kubectl", created.Outside().By)
	assert.Equal(t, "ana", created.Annotations[v1.RequestedByAnnotation])
}
