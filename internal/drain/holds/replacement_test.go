package holds_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/holds"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// guard returns a fail-closed webhook on the creation of pods, which the pods of an app serve.
func guard(app string, edits ...func(*admissionv1.ValidatingWebhook)) testutil.Objects {
	webhook := admissionv1.ValidatingWebhook{
		Name: app + ".example.com", ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: testutil.Namespace, Name: app}},
		Rules: []admissionv1.RuleWithOperations{{
			Operations: []admissionv1.OperationType{admissionv1.Create},
			Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
		}},
	}
	for _, edit := range edits {
		edit(&webhook)
	}
	return with(
		&admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: app}, Webhooks: []admissionv1.ValidatingWebhook{webhook}},
		&corev1.Service{ObjectMeta: inShop(app), Spec: corev1.ServiceSpec{Selector: map[string]string{"app": app}}},
	)
}

func except(app string) func(*admissionv1.ValidatingWebhook) {
	return func(webhook *admissionv1.ValidatingWebhook) {
		webhook.ObjectSelector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "app", Operator: "NotIn", Values: []string{app}}}}
	}
}

func TestAWebhookThatHasToAdmitTheReplacement(t *testing.T) {
	only := func(edits ...func(*admissionv1.ValidatingWebhook)) testutil.Objects {
		return append(guard("web", edits...), testutil.StatefulSet("web", 1), testutil.Pod("web-0"))
	}
	matching := func(expression string) testutil.Objects {
		return only(func(w *admissionv1.ValidatingWebhook) {
			w.MatchConditions = []admissionv1.MatchCondition{{Expression: expression}}
		})
	}
	policy := func() testutil.PodBuilder { return testutil.Pod("policy-0").Of("StatefulSet", "policy") }
	const lockedOut = "web-0: blocked: .* last backend of webhook web.example.com"
	cases{
		"its only backend":                 {only(), lockedOut},
		"even while that is not Ready":     {append(only(), testutil.Pod("web-0").Unready()), lockedOut},
		"even if the request evicts it":    {append(only(), answering("web-0", v1.ActionEvict)), lockedOut},
		"or deletes pods at large":         {append(only(), testutil.Request("r").With(func(spec *v1.DrainRequestSpec) { spec.DisableEviction = true })), lockedOut},
		"unless it deletes that very pod":  {append(only(), answering("web-0", v1.ActionDelete)), ""},
		"another backend elsewhere":        {append(only(), testutil.Pod("web-1").On("n2")), ""},
		"two backends here go in turn":     {append(only(), testutil.StatefulSet("web", 2), testutil.Pod("web-1")), "web-1: waits"},
		"it fails open":                    {only(func(w *admissionv1.ValidatingWebhook) { w.FailurePolicy = new(admissionv1.Ignore) }), ""},
		"it is about evictions":            {only(func(w *admissionv1.ValidatingWebhook) { w.Rules[0].Resources = []string{"pods/eviction"} }), ""},
		"it is about everything":           {only(func(w *admissionv1.ValidatingWebhook) { w.Rules[0].Resources = []string{"*/*"} }), lockedOut},
		"it exempts its own pods":          {only(except("web")), ""},
		"a condition exempts them":         {matching(`!(request.namespace in ["shop"]) && request.userInfo.username != "x"`), ""},
		"a condition does not":             {matching(`object.metadata.namespace != "kube-system"`), lockedOut},
		"a condition that cannot be known": {matching(`has(object.spec.nodeName)`), lockedOut},
		"it exempts its namespace": {only(func(w *admissionv1.ValidatingWebhook) {
			w.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"guarded": "yes"}}
		}), ""},

		"another's webhook is up":          {append(guard("policy"), policy().On("n2"), testutil.Pod("web-0")), ""},
		"it is on the move":                {append(guard("policy"), policy().On("n2").Unready(), testutil.Pod("web-0")), "web-0: waits: webhook policy"},
		"it needs this node back":          {append(guard("policy"), policy().Unschedulable("no room"), testutil.Pod("web-0")), "web-0: blocked"},
		"it keeps crashing":                {append(guard("policy"), policy().On("n2").CrashLooping(), testutil.Pod("web-0")), "web-0: blocked"},
		"its Service is gone":              {with(guard("policy")[0], testutil.Pod("web-0")), "web-0: blocked"},
		"two that cover each other's pods": {slices.Concat(guard("policy", except("policy")), guard("web", except("web")), with(policy(), testutil.Pod("web-0"))), "web-0: waits"},
	}.hold(t, holds.Irreplaceable)
}

func TestABackendThatAnotherDrainIsRemovingDoesNotCount(t *testing.T) {
	in := input(t, append(guard("web"), testutil.StatefulSet("web", 2), testutil.Pod("web-0"), testutil.Pod("web-1").On("n2"))...)
	in.Leaving = map[types.UID]string{testutil.UID("web-1"): "n2"}
	assert.Contains(t, told(holds.Irreplaceable(in)), "web-0: waits")
}

func TestWhatTheAPIServerWouldRefuse(t *testing.T) {
	pod := func(edit func(*corev1.PodSpec)) testutil.PodBuilder {
		return testutil.Pod("web-0").CPU("1").Edit(func(pod *corev1.Pod) { edit(&pod.Spec) })
	}
	plain, runAs := testutil.Pod("web-0").CPU("1"), pod(func(spec *corev1.PodSpec) { spec.ServiceAccountName = "web" })
	urgent, privileged := pod(func(spec *corev1.PodSpec) { spec.PriorityClassName = "high" }), pod(func(spec *corev1.PodSpec) { spec.HostNetwork = true })
	account := func(name string) runtime.Object { return &corev1.ServiceAccount{ObjectMeta: inShop(name)} }
	class := func(name string) runtime.Object {
		return &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}}
	}
	enforcing := func(level string) runtime.Object {
		return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: testutil.Namespace, Labels: map[string]string{"pod-security.kubernetes.io/enforce": level}}}
	}
	quota := func(name corev1.ResourceName, used, hard string) *corev1.ResourceQuota {
		return &corev1.ResourceQuota{ObjectMeta: inShop("q"), Status: corev1.ResourceQuotaStatus{
			Used: corev1.ResourceList{name: resource.MustParse(used)}, Hard: corev1.ResourceList{name: resource.MustParse(hard)},
		}}
	}
	scoped := quota("pods", "3", "1")
	scoped.Spec.Scopes = []corev1.ResourceQuotaScope{corev1.ResourceQuotaScopeBestEffort}
	refused := func(why string) testutil.Objects {
		set := testutil.ReplicaSet("web-1", "web", 2)
		set.Status.Conditions = []appsv1.ReplicaSetCondition{{Type: appsv1.ReplicaSetReplicaFailure, Status: corev1.ConditionTrue, Message: why}}
		return with(set, testutil.Pod("web-0").Of("ReplicaSet", "web-1"))
	}
	cases{
		"its ServiceAccount is gone":          {with(runAs, account("default")), "web-0: blocked: .*ServiceAccount shop/web"},
		"it is there":                         {with(runAs, account("default"), account("web")), ""},
		"none has been read":                  {with(runAs), ""},
		"its PriorityClass is gone":           {with(urgent, class("system-node-critical")), "web-0: blocked: .*PriorityClass high"},
		"that is there":                       {with(urgent, class("high")), ""},
		"Pod Security has been tightened":     {with(privileged, enforcing("baseline")), "web-0: blocked: .*level baseline.*host namespaces"},
		"the pod meets that level":            {with(plain, enforcing("baseline")), ""},
		"but not the next":                    {with(plain, enforcing("restricted")), "web-0: blocked: .*level restricted"},
		"a quota has been lowered":            {with(plain, quota("requests.cpu", "3", "2")), "web-0: blocked: .*3 of requests.cpu are in use, and it allows 2"},
		"a quota is only full":                {with(plain, quota("pods", "2", "2")), ""},
		"for something that it does not use":  {with(plain, quota("requests.nvidia.com/gpu", "3", "2")), ""},
		"a quota with scopes":                 {with(plain, scoped), ""},
		"a new quota wants limits":            {with(plain, quota("limits.memory", "0", "1Gi")), "web-0: blocked: .*specify limits.memory"},
		"which a LimitRange may fill in":      {with(plain, quota("limits.memory", "0", "1Gi"), &corev1.LimitRange{ObjectMeta: inShop("l")}), ""},
		"its ReplicaSet is being refused":     {refused("denied by policy no-latest"), "web-0: blocked: .*denied by policy no-latest"},
		"only for a quota that it would free": {refused("exceeded quota: q"), ""},
		"a pod that serves nobody":            {with(testutil.Pod("web-0").Unready(), quota("pods", "3", "1")), ""},
		"a pod on a dead node":                {with(plain, quota("pods", "3", "1"), testutil.Node("n1").Unreachable()), ""},
	}.hold(t, holds.Irreplaceable)
}

func TestWhatWouldKeepAReplacementFromRunning(t *testing.T) {
	ordered, updating := testutil.StatefulSet("web", 2), testutil.StatefulSet("web", 2)
	ordered.Spec.PodManagementPolicy, updating.Status.UpdateRevision = appsv1.OrderedReadyPodManagement, "new"
	partitioned := updating.DeepCopy()
	partitioned.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(1))}
	deleted := &corev1.PersistentVolumeClaim{ObjectMeta: inShop("data")}
	deleted.DeletionTimestamp = new(testutil.Ago(0))
	first, second := func() testutil.PodBuilder { return testutil.Pod("web-0") }, func() testutil.PodBuilder { return testutil.Pod("web-1") }
	bad, unpulled, set := second().On("n2").CrashLooping().StartedAgo(time.Minute).Label(appsv1.StatefulSetRevisionLabel, "new"), second().On("n2").Waiting("ErrImagePull").StartedAgo(time.Minute), testutil.StatefulSet("web", 3)
	cases{
		"its claim has been deleted":           {with(first().Mounts("data"), deleted), "web-0: blocked: .*PersistentVolumeClaim shop/data"},
		"an earlier pod is starting":           {with(ordered, first().On("n2").Unready().StartedAgo(0), second()), "web-1: waits: .*web-0 is not Ready"},
		"an earlier pod keeps crashing":        {with(ordered, first().On("n2").CrashLooping(), second()), "web-1: blocked"},
		"an earlier pod needs this node back":  {with(ordered, first().Unschedulable("no room"), second()), ""},
		"a later pod is down":                  {with(ordered, first(), second().On("n2").Unready().StartedAgo(0)), ""},
		"the new revision fails":               {with(updating, first(), bad), "web-0: blocked: .*new revision, on which web-1 fails"},
		"a partition keeps it on the old one":  {with(partitioned, first(), bad), ""},
		"the newest sibling cannot pull":       {with(set, first(), unpulled), "web-0: blocked: .*web-1, cannot pull"},
		"that is a canary":                     {with(partitioned, first(), second().On("n2").Waiting("ErrImagePull").StartedAgo(0).Label(appsv1.StatefulSetRevisionLabel, "new")), ""},
		"its sibling is a standby, or broken":  {with(set, first(), second().On("n2").Unready()), "web-0: blocked: .*would have no Ready pod, because its other pods"},
		"its template has been changed since":  {with(updating, first().Selects("disk", "ssd")), ""},
		"a later one could":                    {with(set, first(), unpulled, testutil.Pod("web-2").On("n2").StartedAgo(0)), ""},
		"that sibling's node may be to blame":  {with(set, first(), unpulled, testutil.Worker("n2").Cordoned()), ""},
		"no node has the label that it wants":  {with(first().Selects("disk", "ssd")), "web-0: blocked: .*no node matches"},
		"its node may not be read":             {with(first().Selects("disk", "ssd"), testutil.Node("n1")), ""},
		"its own has, and comes back":          {with(first().Selects("disk", "ssd"), testutil.Worker("n1").Label("disk", "ssd")), ""},
		"an autoscaler may bring one that has": {with(first().Selects("disk", "ssd"), testutil.Worker("n2").Label(v1.AutoscaledLabel, "true")), ""},
	}.hold(t, holds.Irreplaceable)
}

func TestAStandbyIsJudgedByThePoolThatItsDrainKeeps(t *testing.T) {
	in := input(t, testutil.StatefulSet("web", 2), testutil.Pod("web-0"), testutil.Pod("web-1").On("n2").Unready())
	assert.Len(t, holds.Irreplaceable(in), 1)
	kept := testutil.Pool("old").With(func(spec *v1.DrainPoolSpec) { spec.KeepOneReady = "0s" })
	in.Policy.Pool = testutil.Cluster(t, kept).Pools().Named("old")
	assert.Empty(t, holds.Irreplaceable(in))
}
