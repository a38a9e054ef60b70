package cluster

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Webhook is an admission webhook that pods in the cluster serve.
type Webhook struct {
	Name string
	// FailsClosed means that the API server refuses the requests it covers while it is down.
	FailsClosed bool
	// Namespace and Service say where it is served.
	Namespace, Service string

	backends labels.Selector
}

// ServedBy reports whether the pod is one of the webhook's backends.
func (w Webhook) ServedBy(pod *Pod) bool {
	return w.Namespace == pod.Namespace && w.backends.Matches(labels.Set(pod.Labels))
}

type webhookConfiguration struct {
	Meta
	webhooks []Webhook
}

func (c *webhookConfiguration) add(name string, client admissionv1.WebhookClientConfig, policy *admissionv1.FailurePolicyType) {
	if client.Service != nil {
		c.webhooks = append(c.webhooks, Webhook{
			Name:        name,
			FailsClosed: policy == nil || *policy == admissionv1.Fail,
			Namespace:   client.Service.Namespace,
			Service:     client.Service.Name,
		})
	}
}

func validatingFrom(object *admissionv1.ValidatingWebhookConfiguration) *webhookConfiguration {
	row := &webhookConfiguration{Meta: metaFrom(object)}
	for _, webhook := range object.Webhooks {
		row.add(webhook.Name, webhook.ClientConfig, webhook.FailurePolicy)
	}
	return row
}

func mutatingFrom(object *admissionv1.MutatingWebhookConfiguration) *webhookConfiguration {
	row := &webhookConfiguration{Meta: metaFrom(object)}
	for _, webhook := range object.Webhooks {
		row.add(webhook.Name, webhook.ClientConfig, webhook.FailurePolicy)
	}
	return row
}

type service struct {
	Meta
	selector map[string]string
}

func serviceFrom(object *corev1.Service) *service {
	return &service{Meta: metaFrom(object), selector: object.Spec.Selector}
}

// Webhooks returns the admission webhooks whose Service selects pods.
func (s Snapshot) Webhooks() []Webhook {
	var found []Webhook
	configurations := slices.Concat(all[webhookConfiguration](s, mutating, byID), all[webhookConfiguration](s, validating, byID))
	for _, configuration := range configurations {
		for _, webhook := range configuration.webhooks {
			if front := first[service](s, services, byID, webhook.Namespace+"/"+webhook.Service); front != nil && len(front.selector) > 0 {
				webhook.backends = labels.ValidatedSetSelector(front.selector)
				found = append(found, webhook)
			}
		}
	}
	return found
}
