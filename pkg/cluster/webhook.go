package cluster

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Webhook is an admission webhook that pods in the cluster serve.
type Webhook struct {
	Name string
	// FailsClosed means that the API server refuses the requests it covers while it is down.
	FailsClosed bool
	// Namespace and Service say where it is served.
	Namespace, Service string
	// Backends selects the pods that serve it.
	Backends labels.Selector
	// MatchConditions are CEL expressions. The webhook is asked about a request only if all are true.
	MatchConditions []string

	// pods and namespaces are nil unless its rules cover the creation of pods.
	pods, namespaces labels.Selector
}

// ServedBy reports whether the pod is one of the webhook's backends.
func (w Webhook) ServedBy(pod *Pod) bool {
	return w.Namespace == pod.Namespace && w.Backends.Matches(labels.Set(pod.Labels))
}

// Selects reports whether the webhook's rules and selectors cover the creation of a pod like this one.
func (w Webhook) Selects(pod *Pod, namespaceLabels map[string]string) bool {
	return w.pods != nil && w.pods.Matches(labels.Set(pod.Labels)) && w.namespaces.Matches(labels.Set(namespaceLabels))
}

type webhookConfiguration struct {
	Meta
	webhooks []Webhook
}

func (c *webhookConfiguration) add(spec admissionv1.ValidatingWebhook) {
	service := spec.ClientConfig.Service
	if service == nil {
		return
	}
	webhook := Webhook{
		Name: spec.Name, Namespace: service.Namespace, Service: service.Name,
		FailsClosed: spec.FailurePolicy == nil || *spec.FailurePolicy == admissionv1.Fail,
	}
	if slices.ContainsFunc(spec.Rules, coversPodCreation) {
		webhook.pods, webhook.namespaces = selectorOrAll(spec.ObjectSelector), selectorOrAll(spec.NamespaceSelector)
		for _, condition := range spec.MatchConditions {
			webhook.MatchConditions = append(webhook.MatchConditions, condition.Expression)
		}
	}
	c.webhooks = append(c.webhooks, webhook)
}

func coversPodCreation(rule admissionv1.RuleWithOperations) bool {
	return hasOneOf(rule.Operations, admissionv1.Create, admissionv1.OperationAll) && hasOneOf(rule.APIGroups, "", "*") &&
		hasOneOf(rule.APIVersions, "v1", "*") && hasOneOf(rule.Resources, "pods", "pods/*", "*", "*/*") &&
		(rule.Scope == nil || *rule.Scope != admissionv1.ClusterScope)
}

func hasOneOf[T comparable](list []T, wanted ...T) bool {
	return slices.ContainsFunc(list, func(each T) bool { return slices.Contains(wanted, each) })
}

// selectorOrAll takes a selector that cannot be read to match all, since the API server then refuses every request.
func selectorOrAll(selector *metav1.LabelSelector) labels.Selector {
	if compiled, err := metav1.LabelSelectorAsSelector(selector); selector != nil && err == nil {
		return compiled
	}
	return labels.Everything()
}

func validatingFrom(object *admissionv1.ValidatingWebhookConfiguration) *webhookConfiguration {
	row := &webhookConfiguration{Meta: metaFrom(object)}
	for _, webhook := range object.Webhooks {
		row.add(webhook)
	}
	return row
}

func mutatingFrom(object *admissionv1.MutatingWebhookConfiguration) *webhookConfiguration {
	row := &webhookConfiguration{Meta: metaFrom(object)}
	for _, w := range object.Webhooks {
		row.add(admissionv1.ValidatingWebhook{
			Name: w.Name, ClientConfig: w.ClientConfig, FailurePolicy: w.FailurePolicy, Rules: w.Rules,
			NamespaceSelector: w.NamespaceSelector, ObjectSelector: w.ObjectSelector, MatchConditions: w.MatchConditions,
		})
	}
	return row
}

type service struct {
	Meta
	selector map[string]string
}

func serviceFrom(object *corev1.Service) *service {
	if object.Spec.Type == corev1.ServiceTypeExternalName {
		// Kubernetes ignores its selector.
		return &service{Meta: metaFrom(object)}
	}
	return &service{Meta: metaFrom(object), selector: object.Spec.Selector}
}

// Webhooks returns the admission webhooks whose Service selects pods. One whose Service the snapshot lacks has no backends.
func (s Snapshot) Webhooks() []Webhook {
	var found []Webhook
	configurations := slices.Concat(all[webhookConfiguration](s, mutating, byID), all[webhookConfiguration](s, validating, byID))
	for _, configuration := range configurations {
		for _, webhook := range configuration.webhooks {
			switch front := first[service](s, services, byID, webhook.Namespace+"/"+webhook.Service); {
			case front == nil:
				webhook.Backends = labels.Nothing()
			case len(front.selector) > 0:
				webhook.Backends = labels.ValidatedSetSelector(front.selector)
			default:
				continue
			}
			found = append(found, webhook)
		}
	}
	return found
}

// PodWebhooks returns those of Webhooks without which some pods cannot be created.
func (s Snapshot) PodWebhooks() []Webhook {
	return slices.DeleteFunc(s.Webhooks(), func(webhook Webhook) bool { return !webhook.FailsClosed || webhook.pods == nil })
}

// backendsOf is a key of a snapshot's memo.
type backendsOf struct{ namespace, service string }

// BackendsOf returns the live pods behind a webhook, Ready or not. If two are Ready, it may leave out others. The list is
// shared, so nothing may modify it.
func (s Snapshot) BackendsOf(webhook Webhook) []*Pod {
	return memoize(s, backendsOf{webhook.Namespace, webhook.Service}, func() []*Pod {
		isOther := func(pod *Pod) bool { return !pod.Live() || !webhook.ServedBy(pod) }
		// A namespace such as kube-system may have several pods for each node, so first look at the likely controllers' pods.
		var likely []*Pod
		for _, workload := range s.WorkloadsIn(webhook.Namespace) {
			if workload.StartsPodsFor(webhook.Backends) {
				likely = append(likely, all[Pod](s, pods, byOwner, string(workload.UID))...)
			}
		}
		if likely = slices.DeleteFunc(likely, isOther); CountServing(likely) > 1 {
			return likely
		}
		return slices.DeleteFunc(s.PodsIn(webhook.Namespace), isOther)
	})
}

// OutsideDrains returns what a pool does about other programs' drains, which is only to observe them unless our own webhook is installed.
func (s Snapshot) OutsideDrains(pool *Pool) v1.OutsideDrains {
	if first[webhookConfiguration](s, validating, byID, Meta{Name: names.Webhook}.String()) == nil {
		return v1.OutsideObserve
	}
	return pool.Spec.OutsideDrains
}
