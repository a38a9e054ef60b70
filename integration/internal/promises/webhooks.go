package promises

import (
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// checkWebhooks looks for a webhook that has to admit the pod's replacement, and that only the pod can answer.
func (e eviction) checkWebhooks() {
	if always(e.window, func(config *registrationv1.ValidatingWebhookConfiguration) bool {
		return slices.ContainsFunc(config.Webhooks, e.isLastBackendOf)
	}) || always(e.window, func(config *registrationv1.MutatingWebhookConfiguration) bool {
		return slices.ContainsFunc(config.Webhooks, func(hook registrationv1.MutatingWebhook) bool {
			return e.isLastBackendOf(registrationv1.ValidatingWebhook{
				ClientConfig: hook.ClientConfig, Rules: hook.Rules, FailurePolicy: hook.FailurePolicy,
				NamespaceSelector: hook.NamespaceSelector, ObjectSelector: hook.ObjectSelector, MatchConditions: hook.MatchConditions,
			})
		})
	}) {
		e.breach(CanComeBack, "%s was evicted as the last backend of a webhook that has to admit its replacement", nameOf(e.pod))
	}
}

func (e eviction) isLastBackendOf(hook registrationv1.ValidatingWebhook) bool {
	target := hook.ClientConfig.Service
	if target == nil || target.Namespace != e.pod.Namespace || !e.mustAdmitReplacement(hook) {
		return false
	}
	return always(e.window, func(service *corev1.Service) bool {
		isBackend := func(pod *corev1.Pod) bool {
			return pod.Namespace == service.Namespace && len(service.Spec.Selector) > 0 &&
				labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels))
		}
		return service.Namespace == target.Namespace && service.Name == target.Name && isBackend(e.pod) && !e.anotherSeemsReady(isBackend)
	})
}

// mustAdmitReplacement gives a webhook with match conditions the benefit of the doubt.
func (e eviction) mustAdmitReplacement(hook registrationv1.ValidatingWebhook) bool {
	return ptr.Deref(hook.FailurePolicy, registrationv1.Fail) == registrationv1.Fail && len(hook.MatchConditions) == 0 &&
		slices.ContainsFunc(hook.Rules, coversPodCreation) && selects(hook.ObjectSelector, e.pod.Labels) &&
		always(e.window, func(namespace *corev1.Namespace) bool {
			return namespace.Name == e.pod.Namespace && selects(hook.NamespaceSelector, namespace.Labels)
		})
}

func coversPodCreation(rule registrationv1.RuleWithOperations) bool {
	return hasOrAll(rule.Operations, registrationv1.Create) && hasOrAll(rule.APIGroups, "") && hasOrAll(rule.APIVersions, "v1") &&
		(hasOrAll(rule.Resources, "pods") || slices.Contains(rule.Resources, "*/*")) &&
		ptr.Deref(rule.Scope, registrationv1.AllScopes) != registrationv1.ClusterScope
}

func hasOrAll[T ~string](values []T, value T) bool {
	return slices.Contains(values, value) || slices.Contains(values, "*")
}
