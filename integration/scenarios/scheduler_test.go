package scenarios

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/drain/placement"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

var (
	placementSeeds = flag.Uint64("placement-seeds", 5, "how many random clusters to compare with the scheduler")
	placementSeed  = flag.Uint64("placement-seed", 1, "the first of those seeds")
)

// TestPlacementAgreesWithTheScheduler replaces each pod of a node in turn. A replacement prefers the nodes in
// order of name, as the planner does, so the two have to agree on the very node.
func TestPlacementAgreesWithTheScheduler(t *testing.T) {
	s := harness.Start(t, harness.Setup{NoDaemons: true})
	server, err := s.Cluster.Client.Discovery().ServerVersion()
	require.NoError(t, err)
	modern := version.MustParse(server.GitVersion).AtLeast(version.MajorMinor(1, 34))

	seen := map[string]int{}
	for seed := *placementSeed; seed < *placementSeed+*placementSeeds; seed++ {
		c := &comparison{Scenario: s, t: t, randomCluster: newRandomCluster(seed, modern), seen: seen}
		c.build()
		c.drain()
		c.clear()
		if seed%10 == 0 {
			require.NoError(t, s.Cluster.Reset(t.Context()))
		}
	}
	for _, what := range slices.Sorted(maps.Keys(seen)) {
		t.Logf("%5d %s", seen[what], what)
	}
	assert.Positive(t, seen["compared"])
}

// fate is what becomes of a replacement: a node's name, or one of these.
type fate string

const (
	nowhere      fate = "nowhere"
	byPreemption fate = "some node, by preemption"
)

type comparison struct {
	*harness.Scenario
	*randomCluster
	t *testing.T
	// seen counts the fates, and the scheduler's reasons for refusing nodes.
	seen map[string]int
}

func (c *comparison) build() {
	c.Create(c.claims...)
	for _, object := range c.early {
		if volume, is := object.(*corev1.PersistentVolume); is {
			claim := volume.Spec.ClaimRef
			claim.UID = harness.Get(c.Scenario, &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: claim.Namespace, Name: claim.Name}}).UID
		}
		c.Create(object)
	}
	c.AddNodes(c.nodes...)
	for _, claim := range c.claims {
		// The controller would write the same, but may take 15 s.
		c.Patch(claim, `{"metadata": {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}}}`)
	}
	for _, namespace := range randomNamespaces {
		// It stands for a controller, and keeps the garbage collector from the pods.
		owner := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: c.prefix + "owner"}}
		c.Create(owner)
		reference := metav1.NewControllerRef(harness.Get(c.Scenario, owner), corev1.SchemeGroupVersion.WithKind("ConfigMap"))
		for _, pod := range c.pods {
			if pod.Namespace == namespace {
				pod.OwnerReferences = []metav1.OwnerReference{*reference}
			}
		}
	}
	for _, node := range c.nodes {
		c.awaitCordonTaint(node.Name)
	}
	// Only the scheduler allocates devices.
	for _, pod := range c.pods {
		if len(pod.Spec.ResourceClaims) > 0 {
			c.schedule(unbound(pod, pod.Name, pod.Spec.NodeName))
		}
	}
	for _, pod := range c.pods {
		if len(pod.Spec.ResourceClaims) == 0 {
			c.Create(pod)
		}
	}
}

// clear is quicker than a reset. What it leaves has the seed in its name, and bears on no other.
func (c *comparison) clear() {
	ctx, core := c.t.Context(), c.Cluster.Client.CoreV1()
	for _, namespace := range randomNamespaces {
		require.NoError(c.t, core.Pods(namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}))
	}
	require.NoError(c.t, core.Nodes().DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}))
}

func (c *comparison) awaitCordonTaint(name string) {
	c.Await("the taint of a cordon", func() bool {
		node := c.Node(name)
		return node.Spec.Unschedulable == slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeUnschedulable })
	})
}

// unbound returns a copy of the pod for the scheduler to place, on the first of these nodes that takes it.
func unbound(pod *corev1.Pod, name string, nodes ...string) *corev1.Pod {
	pod = pod.DeepCopy()
	pod.Name, pod.Spec.NodeName = name, ""
	for i, node := range nodes {
		wish := corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}
		affinity := pod.Spec.Affinity.NodeAffinity
		affinity.PreferredDuringSchedulingIgnoredDuringExecution = append(affinity.PreferredDuringSchedulingIgnoredDuringExecution,
			corev1.PreferredSchedulingTerm{Weight: int32(100 - 25*i), Preference: selectorOfNodes(wish).NodeSelectorTerms[0]})
	}
	return pod
}

func (c *comparison) drain() {
	drained := c.nodes[0].Name
	for _, pod := range c.pods {
		if !slices.ContainsFunc(c.PodsOn(drained), func(there corev1.Pod) bool { return there.Name == pod.Name }) {
			continue
		}
		c.awaitDevices()
		// The first forecast comes before the cordon, as that of check does.
		want, why := c.forecast(pod)
		c.Cordon(drained)
		c.awaitCordonTaint(drained)
		c.remove(pod)
		got, reasons := c.replace(pod, want)
		if got != want {
			printed, _ := yaml.Marshal(pod)
			assert.Failf(c.t, "the planner and the scheduler disagree",
				"The planner says %s %s\nThe scheduler says %s %s\nThe pod's name has the seed:\n%s", want, why, got, reasons, printed)
			return
		}
		c.tally(got, reasons)
	}
}

func (c *comparison) forecast(pod *corev1.Pod) (_ fate, why string) {
	facts, err := inspect.Read(c.t.Context(), c.Cluster.Client, []*corev1.Node{c.Node(c.nodes[0].Name)})
	require.NoError(c.t, err)
	row := facts.Snapshot.Pod(pod.Namespace, pod.Name)
	outcome := placement.NewPlanner(facts.Snapshot, facts.Inventory).Move([]*cluster.Pod{row}, sets.New(row.Node))
	require.Empty(c.t, outcome.Unjudged)
	switch {
	case len(outcome.Preempted) > 0:
		return byPreemption, fmt.Sprint(outcome.Preempted[row.UID])
	case outcome.Used.Len() > 0:
		return fate(sets.List(outcome.Used)[0]), ""
	}
	return nowhere, outcome.Stranded[row.UID].Why
}

// replace tries again on a disagreement, since the scheduler's caches may lag. A real one is the same each time.
func (c *comparison) replace(pod *corev1.Pod, want fate) (got fate, reasons string) {
	var others []string
	for _, node := range c.nodes[1:] {
		others = append(others, node.Name)
	}
	for attempt := range 3 {
		time.Sleep(time.Duration(attempt) * time.Second)
		heir := unbound(pod, fmt.Sprint(pod.Name, "-", attempt), others...)
		got, reasons = c.schedule(heir)
		// A pod that tolerates the cordon comes back only if no other node takes it.
		if got == fate(c.nodes[0].Name) {
			got = nowhere
			c.remove(heir)
		}
		// Preemption has changed the cluster.
		if got == want || got == byPreemption {
			break
		}
		if c.seen["tried again"]++; got != nowhere {
			c.remove(heir)
		}
	}
	return got, reasons
}

// schedule creates a pod, and deletes it again if it finds no node.
func (c *comparison) schedule(pod *corev1.Pod) (got fate, reasons string) {
	before := len(c.allPods())
	c.Create(pod)
	c.Await("the scheduler to decide on "+pod.Name, func() bool {
		stored := harness.Get(c.Scenario, pod)
		got = fate(stored.Spec.NodeName)
		for _, condition := range stored.Status.Conditions {
			if condition.Reason == corev1.PodReasonUnschedulable && stored.Status.NominatedNodeName == "" {
				got, reasons = nowhere, condition.Message
			}
		}
		return got != ""
	})
	if got == nowhere {
		c.remove(pod)
	} else if len(c.allPods()) <= before {
		got = byPreemption
	}
	return got, reasons
}

func (c *comparison) allPods() []corev1.Pod {
	pods, err := c.Cluster.Client.CoreV1().Pods("").List(c.t.Context(), metav1.ListOptions{FieldSelector: "metadata.namespace!=" + sandbox.Namespace})
	require.NoError(c.t, err)
	return pods.Items
}

func (c *comparison) remove(pod *corev1.Pod) {
	c.Delete(pod)
	if len(pod.Spec.ResourceClaims) > 0 {
		c.awaitDevices()
	}
}

// awaitDevices waits until only pods that exist hold any.
func (c *comparison) awaitDevices() {
	if !c.modern {
		return
	}
	c.Await("the claims of deleted pods to be released", func() bool {
		claims, err := c.Cluster.Client.ResourceV1().ResourceClaims("").List(c.t.Context(), metav1.ListOptions{})
		require.NoError(c.t, err)
		pods := c.allPods()
		isGone := func(user resourcev1.ResourceClaimConsumerReference) bool {
			return !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.UID == user.UID })
		}
		return !slices.ContainsFunc(claims.Items, func(claim resourcev1.ResourceClaim) bool {
			return claim.Status.Allocation != nil && (len(claim.Status.ReservedFor) == 0 || slices.ContainsFunc(claim.Status.ReservedFor, isGone))
		})
	})
}

var schedulersReason = regexp.MustCompile(`[:,] \d+ ([^,{]+?)(?: \{|,|\.(?: |$))`)

func (c *comparison) tally(got fate, reasons string) {
	c.seen["compared"]++
	if got != nowhere && got != byPreemption {
		got = "the node that was foreseen"
	}
	c.seen["went to "+string(got)]++
	reasons, _, _ = strings.Cut(reasons, " preemption:")
	for _, match := range schedulersReason.FindAllStringSubmatch(strings.ReplaceAll(reasons, ",", ",,"), -1) {
		c.seen["refused: "+match[1]]++
	}
}
