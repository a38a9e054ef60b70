package precheck_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func minAvailable(value string) testutil.BudgetBuilder {
	return testutil.Budget("pdb").MinAvailable(value)
}

func maxUnavailable(value string) testutil.BudgetBuilder {
	return testutil.Budget("pdb").MaxUnavailable(value)
}

func TestBudgetsThatNeverOpen(t *testing.T) {
	const never, broken = v1.FindingBudgetNeverAllows, v1.FindingBudgetBroken
	for rule, test := range map[string]struct {
		cluster         testutil.Objects
		reason          v1.FindingReason
		remedy, command string
	}{
		"minAvailable equals the replicas": {
			testutil.Objects{minAvailable("3").Counting(3, 3), testutil.StatefulSet("web", 3)},
			never, "add a replica, or lower minAvailable to 2", `kubectl patch pdb pdb -n shop --type=merge -p '{"spec":{"minAvailable":2}}'`,
		},
		"an agent sees that without the workload": {testutil.Objects{minAvailable("3").Counting(3, 3)}, never, "lower minAvailable to 2", ""},
		"minAvailable exceeds the replicas":       {testutil.Objects{minAvailable("5").Counting(3, 3)}, never, "add 3 replicas, or lower minAvailable to 2", ""},
		"a Deployment and its ReplicaSet count once": {
			testutil.Objects{
				minAvailable("1").Counting(1, 1), testutil.Deployment("web", 1), testutil.ReplicaSet("web-1", "web", 1),
				pod().Of("ReplicaSet", "web-1").Label("app", "web"),
			},
			never, "lower minAvailable to 0", "",
		},
		"finished pods with the same labels leave no room": {
			testutil.Objects{
				minAvailable("2").Counting(2, 4), testutil.StatefulSet("web", 2),
				testutil.Pod("migration").OfJob("j").On("n2").InPhase(corev1.PodSucceeded), testutil.Pod("crashed").On("n2").InPhase(corev1.PodFailed),
			},
			never, "add a replica, or lower minAvailable to 1", "",
		},
		"a percentage rounds up to every pod": {
			testutil.Objects{minAvailable("80%").Counting(3, 3)}, never, "scale up to 5 replicas, or lower minAvailable to 66%", `"minAvailable":"66%"`,
		},
		"minAvailable is 100%":          {testutil.Objects{minAvailable("100%").Counting(4, 4)}, never, "lower minAvailable to 75%", ""},
		"maxUnavailable is 0":           {testutil.Objects{maxUnavailable("0").Counting(3, 3)}, never, "raise maxUnavailable to 1", `"maxUnavailable":1`},
		"maxUnavailable is 0%":          {testutil.Objects{maxUnavailable("0%").Counting(3, 3)}, never, "raise maxUnavailable to 1", ""},
		"no limit is set":               {testutil.Objects{testutil.Budget("pdb")}, never, "set maxUnavailable to 1", ""},
		"Kubernetes cannot work it out": {testutil.Objects{maxUnavailable("1").SyncFailed("no scale")}, broken, "whole number", "kubectl edit pdb pdb"},
		"it needs a scale, and the pod is bare": {
			testutil.Objects{maxUnavailable("1"), pod().Bare().Annotate(safeToEvict, "true")}, broken, "whole number", "",
		},
		"two open PDBs select one pod": {
			testutil.Objects{minAvailable("1").Counting(3, 3), testutil.Budget("second").MinAvailable("1").Counting(3, 3)},
			v1.FindingBudgetsOverlap, "delete all but one", "",
		},
	} {
		t.Run(rule, func(t *testing.T) {
			objects := append(testutil.Objects{pod()}, test.cluster...)
			result := check(t, objects...)
			require.Len(t, result.Findings, 1)
			finding := result.Findings[0]
			assert.Equal(t, test.reason, finding.Reason)
			assert.Equal(t, v1.SeverityBlocker, finding.Severity)
			assert.Contains(t, finding.Message, "shop/pdb")
			assert.Contains(t, finding.Remedy, test.remedy)
			assert.Contains(t, finding.Command, test.command)
			assert.Equal(t, v1.ActionEvict, result.Pods[0].Action)
			assert.Equal(t, v1.OutlookSlow, result.Outlook(), "a strict PDB does not stop the cordon")

			result = check(t, append(objects, deletingStrict())...)
			assert.Equal(t, v1.ActionDelete, result.Pods[0].Action)
			assert.Empty(t, result.Findings)
		})
	}
}

func deletingStrict() testutil.RequestBuilder {
	return testutil.Request("r").With(func(spec *v1.DrainRequestSpec) { spec.Actions = v1.Actions{v1.KindStrictBudget: v1.ActionDelete} })
}

func TestBudgetsThatAreOnlyClosedForNow(t *testing.T) {
	hadThree := precheck.Policy{Moved: []v1.MovedWorkload{{UID: testutil.UID("db"), Ready: 3}}}
	for rule, objects := range map[string]testutil.Objects{
		"a replica is not Ready":                    {minAvailable("2").Counting(2, 3)},
		"maxUnavailable is used up":                 {maxUnavailable("1").Counting(2, 3)},
		"a small percentage rounds up to one":       {maxUnavailable("1%").Counting(2, 3)},
		"a percentage leaves room when all is well": {minAvailable("66%").Counting(2, 3)},
		"the status is older than the spec":         {minAvailable("3").Counting(3, 3).Stale()},
		"the status has not counted the pod yet":    {minAvailable("1")},
		"a StatefulSet is between two pods":         {minAvailable("2").Counting(2, 2), testutil.StatefulSet("web", 3)},
		"a finished pod is beside enough replicas": {
			minAvailable("2").Counting(2, 4), testutil.StatefulSet("web", 3), testutil.Pod("old").On("n2").InPhase(corev1.PodFailed),
		},
		"an operator's pod has stopped, and is about to be replaced": {
			minAvailable("1").Counting(1, 2), testutil.Pod("q").OfOperator("web").On("n2").InPhase(corev1.PodSucceeded).Terminating(),
		},
		"an operator is between two pods": {
			minAvailable("2").Over("db").Counting(2, 2), pod().OfOperator("db"), testutil.Pod("q").OfOperator("db").On("n2"),
		},
	} {
		t.Run(rule, func(t *testing.T) {
			result := checkWith(t, hadThree, append(testutil.Objects{pod(), deletingStrict()}, objects...)...)
			assert.Empty(t, result.Findings)
			assert.Equal(t, v1.ActionEvict, result.Pods[0].Action)
			assert.Equal(t, v1.PodWaitsForBudget, result.Pods[0].State)
			assert.Equal(t, v1.OutlookClear, result.Outlook())
		})
	}
}

func TestWhichPodsABudgetHolds(t *testing.T) {
	strict := func() testutil.BudgetBuilder { return minAvailable("3").Counting(2, 3) }
	always, empty, none := strict(), strict().Counting(3, 3), strict()
	always.Spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
	empty.Spec.Selector, none.Spec.Selector = &metav1.LabelSelector{}, nil
	for rule, test := range map[string]struct {
		pod    testutil.PodBuilder
		budget testutil.BudgetBuilder
		want   v1.PodState
	}{
		"an open PDB holds none":                         {pod(), minAvailable("2").Counting(3, 3), v1.PodNext},
		"a stale one does, whatever it allowed":          {pod(), minAvailable("2").Counting(3, 3).Stale(), v1.PodWaitsForBudget},
		"a pending pod goes free":                        {pod().InPhase(corev1.PodPending), strict(), v1.PodNext},
		"a finished pod ignores it":                      {pod().InPhase(corev1.PodSucceeded), strict(), v1.PodFinished},
		"so does a terminating one":                      {pod().Terminating(), strict(), v1.PodShuttingDown},
		"an unready pod waits while too few are healthy": {pod().Unready(), strict(), v1.PodWaitsForBudget},
		"it goes once enough are":                        {pod().Unready(), minAvailable("2").Counting(2, 3), v1.PodNext},
		"or under AlwaysAllow":                           {pod().Unready(), always, v1.PodNext},
		"an empty selector selects every pod":            {pod().Label("app", "x"), empty, v1.PodWaitsForBudget},
		"but only in its namespace":                      {pod().In("shop2"), empty, v1.PodNext},
		"a missing selector selects none":                {pod(), none, v1.PodNext},
	} {
		assert.Equal(t, test.want, check(t, test.pod, test.budget).Pods[0].State, rule)
	}
}
