package holds

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/resource"
	security "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// These obstacles are refusals by the API server. It checks a pod only when that is created, so a running pod outlives
// many a change that its replacement would not get past.

// Every namespace has the ServiceAccount default, and every cluster some PriorityClasses. A snapshot with none of a kind
// has not read that kind, and proves nothing.

func missingServiceAccount(r replacement) *obstacle {
	namespace, name := r.pod.Namespace, r.spec.ServiceAccountName
	if name == "" || !r.Snapshot.HasAny(cluster.ServiceAccount, namespace) || r.Snapshot.Prerequisite(cluster.ServiceAccount, namespace, name) != nil {
		return nil
	}
	return &obstacle{why: "its ServiceAccount " + namespace + "/" + name + " no longer exists", remedy: "create that again"}
}

func missingPriorityClass(r replacement) *obstacle {
	name := r.spec.PriorityClassName
	if name == "" || !r.Snapshot.HasAny(cluster.PriorityClass, "") || r.Snapshot.Prerequisite(cluster.PriorityClass, "", name) != nil {
		return nil
	}
	return &obstacle{why: "its PriorityClass " + name + " no longer exists", remedy: "create that again"}
}

var securityChecks = sync.OnceValues(func() (policy.Evaluator, error) { return policy.NewEvaluator(policy.DefaultChecks(), nil) })

func podSecurity(r replacement) *obstacle {
	unenforced := security.LevelVersion{Level: security.LevelPrivileged, Version: security.LatestVersion()}
	// For a label that it cannot read, this gives the level that the API server enforces too.
	levels, _ := security.PolicyToEvaluate(r.Snapshot.NamespaceLabels(r.pod.Namespace), security.Policy{Enforce: unenforced})
	checks, err := securityChecks()
	if err != nil || levels.Enforce.Level == security.LevelPrivileged {
		return nil
	}
	result := policy.AggregateCheckResults(checks.EvaluatePod(levels.Enforce, &metav1.ObjectMeta{}, r.spec))
	if result.Allowed {
		return nil
	}
	return &obstacle{
		why:    fmt.Sprintf("namespace %s now enforces the Pod Security level %s, which refuses it (%s)", r.pod.Namespace, levels.Enforce.Level, result.ForbiddenReason()),
		remedy: "correct its securityContext, or the namespace's label " + security.EnforceLevelLabel,
	}
}

// quota finds a quota that was lowered, or added, after the pod was created. One that is only full is no obstacle,
// since the pod's own share is free again once it has stopped.
func quota(r replacement) *obstacle {
	for _, each := range r.Snapshot.QuotasIn(r.pod.Namespace) {
		for _, name := range slices.Sorted(maps.Keys(each.Hard)) {
			hard, used := each.Hard[name], each.Used[name]
			switch {
			case used.Cmp(hard) > 0 && r.counts(name):
				return &obstacle{
					why:    fmt.Sprintf("ResourceQuota %s is exceeded: %s of %s are in use, and it allows %s", each, used.String(), name, hard.String()),
					remedy: "raise the quota",
				}
			case r.omits(name):
				return &obstacle{
					why:    fmt.Sprintf("ResourceQuota %s admits only pods that specify %s", each, name),
					remedy: "give its containers that, or the namespace a LimitRange with a default",
				}
			}
		}
	}
	return nil
}

// splitQuotaName takes a name such as limits.cpu. One without a prefix is about requests.
func splitQuotaName(name corev1.ResourceName) (plain corev1.ResourceName, isLimit bool) {
	rest, isLimit := strings.CutPrefix(string(name), "limits.")
	return corev1.ResourceName(strings.TrimPrefix(rest, "requests.")), isLimit
}

// counts reports whether the pod counts against one of a quota's limits.
func (r replacement) counts(name corev1.ResourceName) bool {
	plain, isLimit := splitQuotaName(name)
	total := resource.PodRequests
	if isLimit {
		total = resource.PodLimits
	}
	amount := total(&corev1.Pod{Spec: *r.spec}, resource.PodResourcesOptions{})[plain]
	return name == corev1.ResourcePods || name == "count/pods" || !amount.IsZero()
}

// omits reports whether a container leaves out the CPU or memory that a quota insists on, with nothing to fill it in.
func (r replacement) omits(name corev1.ResourceName) bool {
	plain, isLimit := splitQuotaName(name)
	if plain != corev1.ResourceCPU && plain != corev1.ResourceMemory || r.spec.Resources != nil || r.Snapshot.HasAny(cluster.LimitRange, r.pod.Namespace) {
		return false
	}
	return slices.ContainsFunc(slices.Concat(r.spec.InitContainers, r.spec.Containers), func(container corev1.Container) bool {
		_, hasRequest := container.Resources.Requests[plain]
		_, hasLimit := container.Resources.Limits[plain]
		return !hasLimit && (isLimit || !hasRequest)
	})
}

// controllerRefused covers what the snapshot cannot show, such as an admission policy, where a ReplicaSet has run into it already.
func controllerRefused(r replacement) *obstacle {
	if r.controller == nil || r.controller.Failure == "" || strings.Contains(r.controller.Failure, "exceeded quota") {
		return nil
	}
	return &obstacle{why: "the API server is refusing its pods: " + text.Line(r.controller.Failure, maxQuoted), remedy: "lift that refusal"}
}

// maxQuoted bounds the words of other programs in a note.
const maxQuoted = 250
