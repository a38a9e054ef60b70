package room_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// drain is that of n1, a node of Karpenter's in zone a. It starts with the pod web-0, which needs 3 of a node's 4 CPUs.
type drain struct {
	t       *testing.T
	node    testutil.NodeBuilder
	web     testutil.PodBuilder
	request testutil.RequestBuilder
	drain   testutil.DrainBuilder
	others  testutil.Objects
	leaving map[types.UID]string
	triedAt time.Time
}

func newDrain(t *testing.T) *drain {
	request := testutil.Request("r", "n1")
	return &drain{
		t: t, node: testutil.Worker("n1").Zone("a").Label(names.KarpenterPoolLabel, "general").Cordoned(), web: testutil.Pod("web-0").CPU("3"),
		request: request, drain: request.Drain("n1").InPhase(v1.PhaseDraining).Holding(v1.Slot{Pool: v1.DefaultPool}),
	}
}

func (d *drain) add(objects ...runtime.Object) { d.others = append(d.others, objects...) }

func (d *drain) plan() room.Outcome {
	snapshot := testutil.Cluster(d.t, append(testutil.Objects{d.node, d.web, d.request, d.drain}, d.others...)...)
	policy := precheck.PolicyOf(snapshot, snapshot.Node("n1"), d.drain.NodeDrain)
	policy.Notes = nil
	return room.Plan(room.Input{
		Snapshot: snapshot, Drain: d.drain.NodeDrain, Policy: policy, Pods: precheck.Check(snapshot, snapshot.Node("n1"), policy, testutil.Now).Pods,
		Surges: func(precheck.Plan) bool { return false }, Leaving: d.leaving, TriedAt: d.triedAt, Now: testutil.Now,
	})
}

// ask stores what a first reconcile decides, and returns the one placeholder.
func (d *drain) ask() *corev1.Pod {
	outcome := d.plan()
	require.Len(d.t, outcome.Create, 1)
	placeholder := outcome.Create[0]
	placeholder.Namespace, placeholder.UID, placeholder.Spec.Priority = names.DefaultNamespace, "placeholder", new(int32(-10))
	d.drain.Status.Notes, d.triedAt = outcome.Notes, testutil.Now
	d.add(placeholder)
	return placeholder
}

func (d *drain) hasMoved(app string, askedAt *metav1.Time) {
	d.add(testutil.StatefulSet(app, 1))
	d.drain.Status.Baseline.Workloads = []v1.MovedWorkload{{
		APIVersion: "apps/v1", Kind: "StatefulSet", UID: testutil.UID(app), Ready: 1, Pods: []types.UID{testutil.UID(app + "-0")}, RoomAskedAt: askedAt,
	}}
}

func other(name string) testutil.PodBuilder {
	return testutil.Pod(name).Of("StatefulSet", "db").CPU("3")
}

func TestWhichPodsWaitForRoom(t *testing.T) {
	n2 := testutil.Worker("n2")
	static := func(d *drain) { delete(d.node.Labels, names.KarpenterPoolLabel) }
	retire := func(d *drain) { static(d); d.request.Spec.Mode = v1.ModeRetire }
	withPort := func(pod *corev1.Pod) { pod.Spec.Containers[0].Ports = []corev1.ContainerPort{{HostPort: 80}} }
	for rule, test := range map[string]struct {
		edit  func(*drain)
		waits bool
	}{
		"with no other node":                 {func(*drain) {}, true},
		"with only full ones":                {func(d *drain) { d.add(n2, other("db-0").On("n2")) }, true},
		"not with room":                      {func(d *drain) { d.add(n2) }, false},
		"not without an autoscaler":          {static, false},
		"unless the node is retiring":        {retire, true},
		"not with waitForRoom 0s":            {func(d *drain) { retire(d); d.request.Spec.WaitForRoom = "0s" }, false},
		"not past that time":                 {func(d *drain) { d.hasMoved("web", new(testutil.Ago(5*time.Minute))) }, false},
		"which a Retire does not have":       {func(d *drain) { retire(d); d.hasMoved("web", new(testutil.Ago(999*time.Hour))) }, true},
		"not one that is tied to its node":   {func(d *drain) { retire(d); d.web.Spec.NodeSelector = map[string]string{corev1.LabelHostname: "n1"} }, false},
		"not one that is not Ready":          {func(d *drain) { d.web.Unready() }, false},
		"not one that nothing replaces":      {func(d *drain) { d.web.Bare().Annotate(v1.ActionAnnotation, "Evict") }, false},
		"not a job":                          {func(d *drain) { d.web.OfJob("j").Annotate(v1.ActionAnnotation, "Evict") }, false},
		"not one that its PDB never lets go": {func(d *drain) { d.add(testutil.Budget("b").MinAvailable("1").Counting(1, 1)) }, false},
		"not for a host port, which a placeholder cannot ask for": {func(d *drain) {
			d.web.Edit(withPort)
			d.add(n2, other("db-0").CPU("0").On("n2").Edit(withPort))
		}, false},
		"not for a resource that no node lists": {func(d *drain) {
			d.web.Spec.Containers[0].Resources.Requests["example.com/gpu"] = resource.MustParse("1")
		}, false},
		"rather than preempt another": {func(d *drain) { d.web.Critical(); d.add(n2, other("db-0").On("n2")) }, true},
		"unless that is there to be preempted": {func(d *drain) {
			d.add(n2, other("db-0").On("n2").Edit(func(pod *corev1.Pod) { pod.Spec.Priority = new(int32(-1)) }))
		}, false},
		"where another node's drain is taking the room": {func(d *drain) {
			d.add(n2, testutil.Worker("n3"), other("db-0").On("n3"))
			d.leaving = map[types.UID]string{testutil.UID("db-0"): "n3"}
		}, true},
		"where a pod that is shutting down will take it": {func(d *drain) { d.add(n2, other("db-0").Terminating()); d.hasMoved("db", nil) }, true},
		"not where only one of many nodes has room": {func(d *drain) {
			for i := range 200 {
				d.add(testutil.Worker(fmt.Sprint("full", i)), other(fmt.Sprint("db-", i)).On(fmt.Sprint("full", i)))
			}
			d.add(n2)
		}, false},
		"where a sibling far away rules the zone out": {func(d *drain) {
			d.web.Apart("web", corev1.LabelTopologyZone)
			for i := range 200 {
				d.add(testutil.Worker(fmt.Sprint("empty", i)).Zone("b"))
			}
			d.add(testutil.Worker("far").Zone("b"), testutil.Pod("web-1").On("far"))
		}, true},
	} {
		t.Run(rule, func(t *testing.T) {
			d := newDrain(t)
			test.edit(d)
			outcome := d.plan()
			assert.Equal(t, test.waits, outcome.Holds(d.web.UID))
			assert.Equal(t, test.waits, len(outcome.Create) == 1)
		})
	}
}

func TestAllOfANodesRoomIsAskedForAtOnce(t *testing.T) {
	d := newDrain(t)
	d.add(testutil.Worker("n2"), other("db-0").CPU("3500m"), other("db-1").CPU("2"),
		other("db-2").CPU("100m"), testutil.Pod("dns").Of("StatefulSet", "dns").CPU("100m").Critical())
	outcome := d.plan()
	var asked []string
	for _, placeholder := range outcome.Create {
		asked = append(asked, placeholder.Annotations["nodedrain.dev/room-for"])
	}
	assert.Len(t, outcome.Notes, 2)
	assert.Equal(t, []string{"shop/db-1", "shop/dns", "shop/web-0"}, asked, "dns fits, but its wave has not come")
}

func TestAPlaceholderAsksForWhatTheReplacementNeeds(t *testing.T) {
	d := newDrain(t)
	d.node.Taint("gpu").Taint(corev1.TaintNodeUnschedulable).Label("disk", "ssd").Label("rack", "7").Status.Allocatable["example.com/gpu"] = resource.MustParse("1")
	d.web.ToleratesAll().Apart("web", corev1.LabelHostname).Edit(func(pod *corev1.Pod) {
		pod.Spec.Containers[0].Resources.Requests["example.com/gpu"] = resource.MustParse("1")
		pod.Spec.NodeSelector, pod.Spec.Overhead = map[string]string{"disk": "ssd"}, corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("250m")}
		pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{MaxSkew: 1, TopologyKey: "rack", WhenUnsatisfiable: corev1.DoNotSchedule}}
		pod.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}}
	})
	d.add(&corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: "pv", Labels: map[string]string{corev1.LabelFailureDomainBetaZone: "a"}},
		Spec:       corev1.PersistentVolumeSpec{ClaimRef: &corev1.ObjectReference{Namespace: testutil.Namespace, Name: "data"}},
	})
	spec := d.ask().Spec

	assert.Equal(t, "3250m", spec.Containers[0].Resources.Requests.Cpu().String())
	assert.Contains(t, spec.Containers[0].Resources.Limits, corev1.ResourceName("example.com/gpu"))
	assert.Equal(t, map[string]string{"disk": "ssd", "rack": "7", corev1.LabelTopologyZone: "a"}, spec.NodeSelector)
	assert.Equal(t, []corev1.Toleration{{Key: "gpu", Operator: corev1.TolerationOpExists}}, spec.Tolerations, "but no cordon")
	assert.Equal(t, []string{testutil.Namespace}, spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].Namespaces)
	assert.Len(t, spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, 2, "it also avoids its siblings' placeholders")
}

func TestWhatFollowsOnceRoomIsAskedFor(t *testing.T) {
	later := func(d *drain) { d.triedAt = testutil.Now.Add(-time.Minute) }
	bind := func(d *drain, placeholder *corev1.Pod) {
		d.add(testutil.Worker("new"))
		placeholder.Spec.NodeName = "new"
	}
	for rule, test := range map[string]struct {
		edit        func(*drain, *corev1.Pod)
		waits, kept bool
	}{
		"the pod stays though its autoscaler can add no more": {func(d *drain, _ *corev1.Pod) {
			later(d)
			delete(d.node.Labels, names.KarpenterPoolLabel)
			d.add(&corev1.ConfigMap{
				ObjectMeta: metav1.ObjectMeta{
					Namespace: "kube-system", Name: names.AutoscalerStatus, Annotations: map[string]string{"cluster-autoscaler.kubernetes.io/last-updated": testutil.Now.String()},
				},
				Data: map[string]string{"status": "nodeGroups: [{health: {cloudProviderTarget: 4, maxSize: 4}}]"},
			})
		}, true, true},
		"the pod stays while its placeholder is Pending": {func(d *drain, _ *corev1.Pod) { d.add(testutil.Worker("new")) }, true, true},
		"unless a later trial finds room": {func(d *drain, _ *corev1.Pod) {
			d.add(testutil.Worker("new"))
			later(d)
		}, false, false},
		"it goes once that is bound":                    {bind, false, true},
		"which holds the room while the pod shuts down": {func(d *drain, p *corev1.Pod) { bind(d, p); d.web.Terminating() }, false, true},
		"and no longer":                                 {func(d *drain, p *corev1.Pod) { bind(d, p); d.web.On("new") }, false, false},
		"it makes way for a pod of lower priority":      {func(d *drain, p *corev1.Pod) { bind(d, p); d.web.Spec.Priority = new(int32(-10)) }, false, false},
		"and for one that never preempts":               {func(d *drain, p *corev1.Pod) { bind(d, p); d.web.Spec.PreemptionPolicy = new(corev1.PreemptNever) }, false, false},
		"one on a cordoned node is replaced":            {func(d *drain, p *corev1.Pod) { bind(d, p); d.add(testutil.Worker("new").Cordoned()); later(d) }, true, false},
		"but not at once":                               {func(d *drain, p *corev1.Pod) { bind(d, p); d.add(testutil.Worker("new").Cordoned()) }, true, true},
		"a failed probe does not end the wait":          {func(d *drain, _ *corev1.Pod) { d.web.Unready(); later(d) }, true, true},
		"a replacement that the scheduler refuses does not keep the room": {func(d *drain, p *corev1.Pod) {
			bind(d, p)
			d.add(other("db-0").Unschedulable("no volume"))
			d.hasMoved("db", nil)
			later(d)
		}, false, true},
		"nor does a pod that another drain cannot evict": {func(d *drain, p *corev1.Pod) {
			bind(d, p)
			d.add(testutil.Worker("n3"), other("db-0").On("n3"))
			d.leaving = map[types.UID]string{testutil.UID("db-0"): "n3"}
			later(d)
		}, false, true},
		"the pod leaves room to a replacement that is on its way": {func(d *drain, p *corev1.Pod) {
			bind(d, p)
			d.add(other("db-0").On("").Unready())
			d.hasMoved("db", nil)
		}, true, true},
		"and to one that does not exist yet": {func(d *drain, p *corev1.Pod) { bind(d, p); d.hasMoved("db", nil) }, true, true},
		"but not for ever": {func(d *drain, p *corev1.Pod) {
			bind(d, p)
			d.hasMoved("db", nil)
			later(d)
		}, false, true},
	} {
		t.Run(rule, func(t *testing.T) {
			d := newDrain(t)
			placeholder := d.ask()
			test.edit(d, placeholder)
			outcome := d.plan()
			assert.Equal(t, test.waits, outcome.Holds(d.web.UID), "waits")
			assert.Equal(t, test.kept, outcome.Keep.Has(placeholder.Name), "kept")
			assert.Equal(t, test.waits, outcome.RequeueAt.After(testutil.Now))
		})
	}
}

func TestAPlaceholderIsNoneOfItsNodesPods(t *testing.T) {
	placeholder := newDrain(t).ask()
	placeholder.Spec.NodeName = "n2"
	assert.Empty(t, testutil.Cluster(t, placeholder).PodsOn("n2"))
}

func TestPodsStopWaitingOneNewNodeAtATime(t *testing.T) {
	d := newDrain(t)
	d.add(other("db-0").CPU("500m"), other("db-1"))
	asked := d.plan()
	for i, node := range []string{"x", "y", "x"} {
		placeholder := asked.Create[i]
		placeholder.Namespace, placeholder.UID, placeholder.Spec.NodeName = names.DefaultNamespace, testutil.UID(placeholder.Name), node
		d.add(placeholder, testutil.Worker(node))
	}
	d.drain.Status.Notes, d.triedAt = asked.Notes, testutil.Now

	for range 2 {
		outcome := d.plan()
		require.Len(t, outcome.Notes, 1, "until the pods for x have been replaced")
		assert.True(t, outcome.Holds(testutil.UID("db-1")))
		d.drain.Status.Notes = outcome.Notes
	}
}

func TestNoPlaceholderGetsAheadOfAPodThatCannotPreemptIt(t *testing.T) {
	d := newDrain(t)
	d.add(testutil.Worker("n2"), other("db-0").CPU("3500m").Edit(func(pod *corev1.Pod) { pod.Spec.PreemptionPolicy = new(corev1.PreemptNever) }))
	outcome := d.plan()
	assert.True(t, outcome.Holds(d.web.UID))
	assert.Empty(t, outcome.Create)
}

func TestAPodWaitsWithTheOneThatItFollows(t *testing.T) {
	d := newDrain(t)
	d.add(testutil.Worker("n2"), other("big").On("n2"), other("db-0").CPU("100m").Near("web", corev1.LabelHostname))
	assert.Len(t, d.plan().Create, 2)
}

func TestASurgeThatFindsNoRoomAfterAll(t *testing.T) {
	d := newDrain(t)
	d.web.Of("Deployment", "web").Annotate("nodedrain.dev/surge", `{"replicaSet": "web-1", "replicaSetUID": "uid-web-1", "ready": 1}`)
	d.add(testutil.Deployment("web", 1), testutil.ReplicaSet("web-1", "web", 1))
	assert.True(t, d.plan().Holds(d.web.UID), "its pod waits again once it is given up")

	d.drain.Status.Baseline.Workloads = []v1.MovedWorkload{{APIVersion: "apps/v1", UID: testutil.UID("web"), Ready: 1, Pods: []types.UID{d.web.UID}}}
	d.add(testutil.Worker("n2"), other("db-0").CPU("3500m"))
	assert.True(t, d.plan().Holds(testutil.UID("db-0")), "its replacement comes first")
}

func TestAPodGoesOnWaitingUnderALeaderThatHasSeenNoAutoscaler(t *testing.T) {
	for _, triedAt := range []time.Time{testutil.Now, {}} {
		d := newDrain(t)
		placeholder := d.ask()
		delete(d.node.Labels, names.KarpenterPoolLabel)
		d.triedAt = triedAt
		outcome := d.plan()
		assert.True(t, outcome.Holds(d.web.UID))
		assert.True(t, outcome.Keep.Has(placeholder.Name))

		d.others = nil
		assert.Len(t, d.plan().Create, 1, "a placeholder that is lost is made again")

		d.hasMoved("web", new(testutil.Ago(5*time.Minute)))
		assert.False(t, d.plan().Holds(d.web.UID), "waitForRoom still ends the wait")
	}
}
