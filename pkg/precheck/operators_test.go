package precheck_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func poolWith(edit func(*v1.DrainPoolSpec)) testutil.PoolBuilder {
	return testutil.Pool(v1.DefaultPool).With(edit)
}

func ruled(rules ...v1.Rule) testutil.PoolBuilder {
	return poolWith(func(spec *v1.DrainPoolSpec) { spec.Rules = rules })
}

func statesOf(result precheck.Result) (states []v1.PodState) {
	for _, plan := range result.Pods {
		states = append(states, plan.State)
	}
	return states
}

func TestWhatAnOperatorsPodIs(t *testing.T) {
	unknown := func() testutil.PodBuilder { return pod().OfOperator("web").NeverRestarts() }
	postgres := func() testutil.PodBuilder {
		return pod().OwnedBy("postgresql.cnpg.io/v1", "Cluster", "pg").EmptyDirAt("scratch-data", "/controller")
	}
	probed := func(container string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			pod.Labels["service.istio.io/canonical-name"] = "web"
			pod.Spec.Containers = []corev1.Container{{Name: container, ReadinessProbe: &corev1.Probe{}}}
		}
	}
	budget := testutil.Budget("guard").MinAvailable("1").Counting(2, 2)
	for name, test := range map[string]struct {
		objects testutil.Objects
		want    string
	}{
		"a virtual machine": {testutil.Objects{pod().OwnedBy("kubevirt.io/v1", "VirtualMachineInstance", "vm").NeverRestarts().
			EmptyDir("private", "").EmptyDir("ephemeral-disks", "")}, "[{other Evict}]"},
		"Longhorn's instance manager": {testutil.Objects{pod().OwnedBy("longhorn.io/v1beta2", "InstanceManager", "im").NeverRestarts()}, "[{other Evict}]"},
		"a Ray head":                  {testutil.Objects{pod().OwnedBy("ray.io/v1", "RayCluster", "ray").Label("ray.io/node-type", "head")}, "[{job Wait}]"},
		"a RayService's head":         {testutil.Objects{pod().OwnedBy("ray.io/v1", "RayCluster", "ray").Label("ray.io/node-type", "head").Label("ray.io/serve", "false")}, "[{other Evict}]"},
		"a Ray worker":                {testutil.Objects{pod().OwnedBy("ray.io/v1", "RayCluster", "ray").NeverRestarts()}, "[{other Evict}]"},
		"a Flink TaskManager":         {testutil.Objects{pod().Of("Deployment", "flink").Label("type", "flink-native-kubernetes").NeverRestarts()}, "[{other Evict}]"},
		"a runner's listener":         {testutil.Objects{pod().OwnedBy("actions.github.com/v1alpha1", "AutoscalingListener", "l").NeverRestarts()}, "[{other Evict}]"},
		"a runner":                    {testutil.Objects{pod().OwnedBy("actions.github.com/v1alpha1", "EphemeralRunner", "r").NeverRestarts()}, "[{job Wait}]"},
		"training that always restarts": {testutil.Objects{pod().OwnedBy("kubeflow.org/v1", "PyTorchJob", "t").Label("training.kubeflow.org/job-name", "t")},
			"[{job Wait}]"},
		"Postgres":                  {testutil.Objects{postgres()}, "[{other Evict}]"},
		"Postgres in a mesh":        {testutil.Objects{postgres().Label("service.istio.io/canonical-name", "pg").EmptyDir("istio-data", "")}, "[{other Evict}]"},
		"Postgres with more":        {testutil.Objects{postgres().EmptyDir("mine", "")}, "[{localStorage Ask}]"},
		"someone else's istio-data": {testutil.Objects{pod().EmptyDir("istio-data", "")}, "[{localStorage Ask}]"},
		"a catalog without a controller": {testutil.Objects{pod().OwnedBy("operators.coreos.com/v1alpha1", "CatalogSource", "c").
			Edit(func(pod *corev1.Pod) { pod.OwnerReferences[0].Controller = nil })}, "[{other Evict}]"},

		"an unknown operator's": {testutil.Objects{unknown()}, "[{job Wait}]"},
		"with only a probe":     {testutil.Objects{unknown().Edit(probed("main"))}, "[{job Wait}]"},
		"with only a PDB":       {testutil.Objects{unknown(), budget}, "[{job Wait}]"},
		"with both":             {testutil.Objects{unknown().Edit(probed("main")), budget}, "[{other Evict}]"},
		"with a PDB and a mesh": {testutil.Objects{unknown().Edit(probed("istio-proxy")), budget}, "[{job Wait}]"},
		"a Job's with both":     {testutil.Objects{pod().OfJob("j").Edit(probed("main")), budget}, "[{job Wait}]"},
		"marked safe to evict":  {testutil.Objects{unknown().Annotate(safeToEvict, "true")}, "[{other Evict}]"},
		"named by a rule":       {testutil.Objects{unknown(), ruled(v1.Rule{Owner: &v1.OwnerKind{Kind: "Database"}, Action: v1.ActionEvict})}, "[{other Evict}]"},
	} {
		t.Run(name, func(t *testing.T) {
			var answers []string
			for _, answer := range check(t, test.objects...).Pods[0].Answers {
				answers = append(answers, fmt.Sprintf("{%s %s}", answer.Kind, answer.Action))
			}
			assert.Equal(t, test.want, fmt.Sprint(answers))
		})
	}
}

func TestARuleMatchesByOwner(t *testing.T) {
	deployed := pod().Of("ReplicaSet", "web-5d4").Label("pod-template-hash", "5d4")
	for name, test := range map[string]struct {
		pod     testutil.PodBuilder
		owner   v1.OwnerKind
		matches bool
	}{
		"group and kind":    {pod().OfOperator("db"), v1.OwnerKind{APIGroup: new("example.com"), Kind: "Database"}, true},
		"in any case":       {pod().OfOperator("db"), v1.OwnerKind{Kind: "database"}, true},
		"a whole group":     {pod().OfOperator("db"), v1.OwnerKind{APIGroup: new("example.com")}, true},
		"another group":     {pod().OfOperator("db"), v1.OwnerKind{APIGroup: new("example.org"), Kind: "Database"}, false},
		"the core group":    {pod().OfOperator("db"), v1.OwnerKind{APIGroup: new("")}, false},
		"no owner":          {pod().Bare(), v1.OwnerKind{APIGroup: new("")}, false},
		"a Deployment":      {deployed, v1.OwnerKind{APIGroup: new("apps"), Kind: "Deployment"}, true},
		"its ReplicaSet":    {deployed, v1.OwnerKind{Kind: "ReplicaSet"}, true},
		"a bare ReplicaSet": {pod().Of("ReplicaSet", "web"), v1.OwnerKind{Kind: "Deployment"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			plan := check(t, test.pod, ruled(v1.Rule{Owner: &test.owner, Action: v1.ActionSkip})).Pods[0]
			assert.Equal(t, test.matches, plan.Action == v1.ActionSkip)
		})
	}
}

func TestWhatServesTheNodeStaysUntilNothingThereNeedsIt(t *testing.T) {
	helper, manager := testutil.Pod("b").NodeCritical(), testutil.Pod("b").OwnedBy("longhorn.io/v1beta2", "InstanceManager", "im")
	job, inWave := testutil.Pod("a").OfJob("j"), func(app string, wave int32) testutil.PoolBuilder {
		return ruled(v1.Rule{PodSelector: testutil.Selector("app", app), Wave: &wave})
	}
	for name, test := range map[string]struct {
		objects testutil.Objects
		want    v1.PodState
	}{
		"beside a job":                      {testutil.Objects{job, helper}, v1.PodServesNode},
		"beside a question":                 {testutil.Objects{testutil.Pod("a").Bare(), helper}, v1.PodServesNode},
		"an operator's, beside a job":       {testutil.Objects{job, manager}, v1.PodServesNode},
		"an operator's, after every wave":   {testutil.Objects{testutil.Pod("a"), manager, inWave("web", 1_000_000)}, v1.PodWaitsForWave},
		"an operator's, with a skipped pod": {testutil.Objects{testutil.Pod("a").Annotate(v1.ActionAnnotation, "Skip"), manager}, v1.PodSkipped},
		"once the job has ended":            {testutil.Objects{testutil.Pod("a").OfJob("j").InPhase(corev1.PodSucceeded), helper}, v1.PodNext},
		"what serves the cluster goes":      {testutil.Objects{job, testutil.Pod("b").Critical()}, v1.PodNext},
		"a rule can let it go":              {testutil.Objects{job, helper, inWave("web", 0)}, v1.PodNext},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, test.want, statesOf(check(t, test.objects...))[1]) })
	}
}

func TestTheQuestionAboutLocalStorageNamesVolumesByWorkload(t *testing.T) {
	deployed := func(name string) testutil.PodBuilder {
		return testutil.Pod(name).Of("ReplicaSet", "api-5d4").Label("pod-template-hash", "5d4").EmptyDirAt("uploads", "/files").EmptyDir("db", "").EmptyDirAt("tmp", "/tmp")
	}
	findings := check(t, deployed("a"), deployed("b"), testutil.Pod("c").EmptyDir("data", "").EmptyDir("logs", "").Annotate(safeVolumes, "logs")).Findings
	require.Len(t, findings, 1)
	assert.Equal(t, "pods with local storage lose their emptyDir data if they are evicted: "+
		"Deployment shop/api (db: mounted where data is kept, uploads: named as data), StatefulSet shop/web (data: mounted where data is kept)", findings[0].Message)
}

func TestAnOperatorsBudgetIsWaitedFor(t *testing.T) {
	deletes := poolWith(func(spec *v1.DrainPoolSpec) { spec.Actions = v1.Actions{v1.KindStrictBudget: v1.ActionDelete} })
	closed := func(name string) testutil.BudgetBuilder {
		return testutil.Budget(name).MinAvailable("1").Counting(1, 1)
	}
	for name, budgets := range map[string]testutil.Objects{
		"CloudNativePG's":       {closed("pg-primary").OwnedBy("postgresql.cnpg.io/v1", "Cluster", "pg")},
		"Rook's":                {testutil.Budget("rook-ceph-osd-zone-b").MaxUnavailable("0").Counting(1, 1)},
		"Longhorn's":            {closed("instance-manager-5d4")},
		"an unknown operator's": {closed("guard").OwnedBy("example.com/v1", "Database", "db")},
		"two, for a moment":     {closed("rook-ceph-osd"), closed("rook-ceph-osd-zone-b")},
	} {
		t.Run(name, func(t *testing.T) {
			result := check(t, append(budgets, pod(), deletes)...)
			plan := result.Pods[0]
			assert.Equal(t, []any{v1.ActionEvict, v1.PodWaitsForBudget}, []any{plan.Action, plan.State})
			assert.NotNil(t, plan.OperatorsBudget)
			assert.Empty(t, result.Findings)
		})
	}
}

func TestNoRemedyEditsAManagedBudget(t *testing.T) {
	operators := testutil.Budget("pg").MinAvailable("1").Counting(1, 1).OwnedBy("postgresql.cnpg.io/v1", "Cluster", "pg")
	for name, test := range map[string]struct {
		budgets testutil.Objects
		remedy  string
	}{
		"one that never opens": {testutil.Objects{testutil.Budget("pg").MinAvailable("1").Counting(1, 1).OwnedBy("postgres-operator.crunchydata.com/v1beta1", "PostgresCluster", "pg")},
			"through PostgresCluster shop/pg"},
		"a Deployment's": {testutil.Objects{testutil.Budget("web").MaxUnavailable("0").Counting(1, 1).OwnedBy("apps/v1", "Deployment", "web")}, "through Deployment shop/web"},
		"a broken one":   {testutil.Objects{testutil.Budget("db").MaxUnavailable("1").SyncFailed("no scale").OwnedBy("example.com/v1", "Database", "db")}, "through Database shop/db"},
		"an overlap":     {testutil.Objects{operators, testutil.Budget("mine").MaxUnavailable("1").Counting(1, 1)}, "delete or narrow shop/mine, and leave"},
	} {
		t.Run(name, func(t *testing.T) {
			blockers := check(t, append(test.budgets, pod())...).Obstacles()
			require.Len(t, blockers, 1)
			assert.Contains(t, blockers[0].Remedy, test.remedy)
			assert.NotRegexp(t, "patch|edit|delete", blockers[0].Command)
		})
	}
}

func TestStrictBudgetDeleteWaitsUntilTheStateHasLasted(t *testing.T) {
	deletes := poolWith(func(spec *v1.DrainPoolSpec) { spec.Actions = v1.Actions{v1.KindStrictBudget: v1.ActionDelete} })
	failing := func(closedFor, writtenAgo time.Duration) testutil.BudgetBuilder {
		budget := testutil.Budget("guard").MaxUnavailable("1").SyncFailed("no controller")
		budget.Status.Conditions[0].LastTransitionTime = testutil.Ago(closedFor)
		budget.ManagedFields = []metav1.ManagedFieldsEntry{{Subresource: "status", Time: new(testutil.Ago(writtenAgo))}}
		return budget
	}
	created := func(name string, ago time.Duration) testutil.BudgetBuilder {
		budget := testutil.Budget(name).MaxUnavailable("1").Counting(3, 3)
		budget.CreationTimestamp = testutil.Ago(ago)
		return budget
	}
	for name, test := range map[string]struct {
		budgets testutil.Objects
		left    time.Duration
	}{
		"failing for two seconds":              {testutil.Objects{failing(2*time.Second, 2*time.Second)}, 178 * time.Second},
		"the same, after being closed a while": {testutil.Objects{failing(time.Hour, 2*time.Second)}, 178 * time.Second},
		"failing for minutes":                  {testutil.Objects{failing(3*time.Minute, 3*time.Minute)}, 0},
		"being renamed":                        {testutil.Objects{created("old", time.Hour), created("new", time.Second)}, 29 * time.Second},
		"overlapping for good":                 {testutil.Objects{created("old", time.Hour), created("new", time.Minute)}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			result := check(t, append(test.budgets, pod(), deletes)...)
			assert.Equal(t, test.left == 0, result.Pods[0].Action == v1.ActionDelete)
			if test.left > 0 {
				assert.Equal(t, testutil.Now.Add(test.left), result.ChangesAt)
			}
		})
	}
}

func TestAPodThatANotReadyNodeDoesNotStopIsUnconfirmed(t *testing.T) {
	overdue := func(by time.Duration) testutil.PodBuilder {
		return pod().Edit(func(pod *corev1.Pod) { pod.DeletionTimestamp = new(testutil.Ago(by)) })
	}
	early := check(t, testutil.Node("n1").NotReady(), overdue(29*time.Second))
	assert.Equal(t, v1.PodShuttingDown, early.Pods[0].State)
	assert.Equal(t, testutil.Now.Add(time.Second), early.ChangesAt)
	assert.Equal(t, v1.PodUnconfirmed, check(t, testutil.Node("n1").NotReady(), overdue(30*time.Second)).Pods[0].State)
	assert.Equal(t, v1.PodShuttingDown, check(t, overdue(time.Hour)).Pods[0].State, "on a Ready node")
}
