package promises

import (
	"testing"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func ownedBy(kind, name string) fixture.PodOption {
	return fixture.OwnedBy(metav1.OwnerReference{Kind: kind, Name: name, UID: types.UID(name), Controller: new(true)})
}

// service adds a StatefulSet named app, with these Ready pods on a1.
func (s *story) service(names []string, options ...fixture.PodOption) (pods []*corev1.Pod) {
	set := fixture.StatefulSet("app", int32(len(names)))
	set.UID = "app"
	s.store(set)
	for _, name := range names {
		pods = append(pods, s.podOn("a1", name, append(options, ownedBy("StatefulSet", "app"), fixture.PodLabel(fixture.AppLabel, "app"))...))
	}
	s.setReady(corev1.ConditionTrue, pods...)
	return pods
}

var one, two = []string{"first"}, []string{"first", "last"}

func TestTheLastReadyPodStays(t *testing.T) {
	nothing := func(*story) {}
	// evictBoth takes a step before the drain, and another between its two evictions.
	evictBoth := func(before, between func(*story), options ...fixture.PodOption) func(*story) {
		return func(s *story) {
			pods := s.service(two, options...)
			before(s)
			s.start("a1")
			s.evictPod(pods[0])
			between(s)
			s.evictPod(pods[1])
		}
	}
	replacement := func(s *story, node string) *corev1.Pod { return s.podOn(node, "next", ownedBy("StatefulSet", "app")) }
	unschedulableFor := func(d time.Duration) func(*story) {
		return func(s *story) {
			pod := replacement(s, "")
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse}}
			s.store(pod)
			s.pass(d)
		}
	}
	failedFor := func(d time.Duration) func(*story) {
		return func(s *story) {
			pod := replacement(s, "a2")
			s.setReady(corev1.ConditionTrue, pod)
			s.setReady(corev1.ConditionFalse, pod)
			s.pass(d)
		}
	}
	request := func(spec v1.DrainRequestSpec) func(*story) {
		return func(s *story) { s.store(fixture.Request("a1", spec)) }
	}
	volume := func(mode corev1.PersistentVolumeAccessMode) func(*story) {
		return func(s *story) { s.store(fixture.Volume("data", mode)) }
	}
	needsSiblings := func(pod *corev1.PodTemplateSpec) {
		pod.Spec.Affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: make([]corev1.PodAffinityTerm, 1)}
	}

	checkStories(t, stories{
		"both at once":                  {breaks: CanComeBack, tell: evictBoth(nothing, nothing)},
		"a replacement that is Ready":   {tell: evictBoth(nothing, func(s *story) { s.setReady(corev1.ConditionTrue, replacement(s, "a2")) })},
		"one that never starts":         {breaks: CanComeBack, tell: evictBoth(nothing, func(s *story) { replacement(s, "a2"); s.pass(time.Hour) })},
		"one that has only just failed": {tell: evictBoth(nothing, failedFor(time.Second))},
		"one that failed long ago":      {breaks: CanComeBack, tell: evictBoth(nothing, failedFor(time.Minute))},
		"one that finds no node":        {tell: evictBoth(nothing, unschedulableFor(2*time.Minute))},
		"the same, before the limit":    {breaks: CanComeBack, tell: evictBoth(nothing, unschedulableFor(time.Minute))},
		"a budget that allows it":       {tell: evictBoth(func(s *story) { s.store(fixture.MaxUnavailable("app", 2)) }, nothing)},
		"keepOneReady turned off":       {tell: evictBoth(nothing, func(s *story) { s.editPool(func(p *v1.DrainPool) { p.Spec.KeepOneReady = "0s" }) })},
		"a Retire, past the limit": {breaks: CanComeBack, tell: evictBoth(nothing, func(s *story) {
			s.drains["a1"].Spec.Mode = v1.ModeRetire
			s.store(s.drains["a1"])
			unschedulableFor(time.Hour)(s)
		})},
		"a completeBy":             {tell: evictBoth(request(v1.DrainRequestSpec{CompleteBy: &metav1.Time{Time: time.Unix(3600, 0)}}), nothing)},
		"an urgent request":        {breaks: CanComeBack, tell: evictBoth(request(v1.DrainRequestSpec{Urgent: true}), nothing)},
		"one ReadWriteOnce volume": {tell: evictBoth(volume(corev1.ReadWriteOnce), nothing, fixture.Mounts("data"))},
		"one ReadWriteMany volume": {breaks: CanComeBack, tell: evictBoth(volume(corev1.ReadWriteMany), nothing, fixture.Mounts("data"))},
		"one device": {tell: evictBoth(nothing, nothing, func(pod *corev1.PodTemplateSpec) {
			pod.Spec.ResourceClaims = []corev1.PodResourceClaim{{ResourceClaimName: new("gpu")}}
		})},
		"a required affinity":              {tell: evictBoth(nothing, nothing, needsSiblings)},
		"a node that is not Ready":         {tell: evictBoth(func(s *story) { s.kill("a1") }, nothing)},
		"a workload with only one replica": {tell: func(s *story) { pods := s.service(one); s.start("a1"); s.evictPod(pods[0]) }},
	})
}

func TestADeploymentsReplicaSetsAreOneWorkload(t *testing.T) {
	inMidRollout := func(newIsReady corev1.ConditionStatus) func(*story) {
		return func(s *story) {
			deployment := fixture.Deployment("app", 2)
			deployment.UID = "app"
			s.store(deployment)
			for _, name := range []string{"old", "new"} {
				owners := fixture.Pod(name, ownedBy("Deployment", "app")).OwnerReferences
				s.store(&appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), OwnerReferences: owners}})
			}
			old := s.podOn("a1", "old-1", ownedBy("ReplicaSet", "old"))
			s.setReady(corev1.ConditionTrue, old)
			s.setReady(newIsReady, s.podOn("a2", "new-1", ownedBy("ReplicaSet", "new")))
			s.start("a1")
			s.evictPod(old)
		}
	}
	checkStories(t, stories{
		"the new pod is Ready": {tell: inMidRollout(corev1.ConditionTrue)},
		"it is not":            {breaks: CanComeBack, tell: inMidRollout(corev1.ConditionFalse)},
	})
}

func TestAWebhooksLastBackendStays(t *testing.T) {
	type webhook = registrationv1.MutatingWebhook
	serve := func(s *story, edit func(*webhook)) {
		hook := webhook{
			ClientConfig:      registrationv1.WebhookClientConfig{Service: &registrationv1.ServiceReference{Namespace: fixture.Namespace, Name: "policy"}},
			NamespaceSelector: &metav1.LabelSelector{}, ObjectSelector: &metav1.LabelSelector{},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create},
				Rule:       registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"*"}, Resources: []string{"pods"}},
			}},
		}
		edit(&hook)
		s.store(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: fixture.Namespace}})
		s.store(&corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Namespace: fixture.Namespace, Name: "policy"},
			Spec:       corev1.ServiceSpec{Selector: map[string]string{fixture.AppLabel: "app"}},
		})
		s.store(&registrationv1.MutatingWebhookConfiguration{Webhooks: []webhook{hook}})
	}
	asItIs := func(*webhook) {}
	evictOneOf := func(names []string, edit func(*webhook)) func(*story) {
		return func(s *story) { pods := s.service(names); serve(s, edit); s.start("a1"); s.evictPod(pods[0]) }
	}
	others := &metav1.LabelSelector{MatchLabels: map[string]string{"policy": "on"}}

	checkStories(t, stories{
		"the only backend":            {breaks: CanComeBack, tell: evictOneOf(one, asItIs)},
		"one of two":                  {tell: evictOneOf(two, asItIs)},
		"a webhook that fails open":   {tell: evictOneOf(one, func(hook *webhook) { hook.FailurePolicy = new(registrationv1.Ignore) })},
		"one for other namespaces":    {tell: evictOneOf(one, func(hook *webhook) { hook.NamespaceSelector = others })},
		"one for other pods":          {tell: evictOneOf(one, func(hook *webhook) { hook.ObjectSelector = others })},
		"one for evictions":           {tell: evictOneOf(one, func(hook *webhook) { hook.Rules[0].Resources = []string{"pods/eviction"} })},
		"one with another Service":    {tell: evictOneOf(one, func(hook *webhook) { hook.ClientConfig.Service.Name = "other" })},
		"one that has only just come": {tell: func(s *story) { pods := s.service(one); s.start("a1"); serve(s, asItIs); s.evictPod(pods[0]) }},
	})
}

func TestAPodWaitsForTheJobThatHasItsVolume(t *testing.T) {
	nothing := func(*story, *corev1.Pod) {}
	evict := func(mode corev1.PersistentVolumeAccessMode, before, after func(*story, *corev1.Pod)) func(*story) {
		return func(s *story) {
			s.store(fixture.Volume("data", mode))
			db, backup := s.service(one, fixture.Mounts("data"))[0], s.podOn("a1", "backup", ownedBy("Job", "backup"), fixture.Mounts("data"))
			s.setReady(corev1.ConditionTrue, backup)
			s.start("a1")
			before(s, backup)
			s.evictPod(db)
			after(s, backup)
		}
	}
	succeed := func(s *story, pod *corev1.Pod) { pod.Status.Phase = corev1.PodSucceeded; s.store(pod) }
	checkStories(t, stories{
		"a Job that is left to finish": {breaks: CanComeBack, tell: evict(corev1.ReadWriteOnce, nothing, succeed)},
		"one that has finished":        {tell: evict(corev1.ReadWriteOnce, succeed, nothing)},
		"one that is evicted too":      {tell: evict(corev1.ReadWriteOnce, nothing, (*story).evictPod)},
		"a volume for many nodes":      {tell: evict(corev1.ReadWriteMany, nothing, succeed)},
	})
}

func TestANodeCriticalPodWaitsForTheDetach(t *testing.T) {
	evict := func(between func(*story, *storagev1.VolumeAttachment), options ...fixture.PodOption) func(*story) {
		return func(s *story) {
			attachment, driver := s.attach(s.web), s.podOn("a1", "driver", options...)
			s.setReady(corev1.ConditionTrue, driver)
			s.start("a1")
			s.evictPod(s.web)
			between(s, attachment)
			s.evictPod(driver)
		}
	}
	nothing := func(*story, *storagev1.VolumeAttachment) {}
	checkStories(t, stories{
		"a volume that is attached":  {breaks: CanComeBack, tell: evict(nothing, fixture.NodeCritical())},
		"one that has detached":      {tell: evict(func(s *story, attachment *storagev1.VolumeAttachment) { s.remove(attachment) }, fixture.NodeCritical())},
		"one that it mounts itself":  {tell: evict(nothing, fixture.NodeCritical(), fixture.Mounts("data"))},
		"one that a staying pod has": {tell: evict(func(s *story, _ *storagev1.VolumeAttachment) { s.podOn("a1", "shipper", fixture.Mounts("data")) }, fixture.NodeCritical())},
		"an order that the pool chose": {tell: evict(func(s *story, _ *storagev1.VolumeAttachment) {
			s.editPool(func(pool *v1.DrainPool) { pool.Spec.Rules = []v1.Rule{{Wave: new(int32(1))}} })
		}, fixture.NodeCritical())},
		"a pod that is not critical": {tell: evict(nothing)},
	})
}
