package watch

import (
	"context"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/nodedrain/nodedrain/internal/kube/lean"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Source is one kind of object, or some of them, in the API server.
type Source struct {
	// Resource is the kind's name as RBAC knows it.
	Resource string

	// scope is an empty object of the kind, but for the namespace and the name that the source is narrowed to.
	scope  runtime.Object
	fields string
	labels string
	list   func(context.Context, metav1.ListOptions) (runtime.Object, error)
	watch  func(context.Context, metav1.ListOptions) (watch.Interface, error)
}

func source[T, L any, PT lean.Object[T], PL lean.List[L]](c lean.Groups, group schema.GroupVersion, resource, namespace string) Source {
	client := lean.Resource[T, L, PT, PL](c, group.WithResource(resource), namespace)
	scope := PT(new(T))
	scope.SetNamespace(namespace)
	return Source{
		Resource: resource,
		scope:    scope,
		list: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, options)
		},
		watch: client.Watch,
	}
}

// Named narrows a source to the object of this name.
func (s Source) Named(name string) Source {
	s.scope = s.scope.DeepCopyObject()
	s.scope.(metav1.Object).SetName(name)
	return s.where("metadata.name", name)
}

// Matching narrows a source to the objects with these labels.
func (s Source) Matching(selector labels.Selector) Source {
	s.labels = selector.String()
	return s
}

func (s Source) narrow(options metav1.ListOptions) metav1.ListOptions {
	options.FieldSelector, options.LabelSelector = s.fields, s.labels
	return options
}

func (s Source) where(field, value string) Source {
	s.fields = fields.OneTermEqualSelector(field, value).String()
	return s
}

// Nodes is every Node.
func Nodes(c lean.Groups) Source {
	return source[corev1.Node, corev1.NodeList](c, corev1.SchemeGroupVersion, "nodes", "")
}

// Namespaces is every Namespace.
func Namespaces(c lean.Groups) Source {
	return source[corev1.Namespace, corev1.NamespaceList](c, corev1.SchemeGroupVersion, "namespaces", "")
}

// Pods is the pods of one namespace, or of metav1.NamespaceAll.
func Pods(c lean.Groups, namespace string) Source {
	return source[corev1.Pod, corev1.PodList](c, corev1.SchemeGroupVersion, "pods", namespace)
}

// PodsOn is one node's pods.
func PodsOn(c lean.Groups, node string) Source {
	return Pods(c, metav1.NamespaceAll).where("spec.nodeName", node)
}

// Budgets is the PodDisruptionBudgets of one namespace, or of metav1.NamespaceAll.
func Budgets(c lean.Groups, namespace string) Source {
	return source[policyv1.PodDisruptionBudget, policyv1.PodDisruptionBudgetList](
		c, policyv1.SchemeGroupVersion, "poddisruptionbudgets", namespace)
}

// Workloads is the built-in controllers of one namespace, or of metav1.NamespaceAll.
func Workloads(c lean.Groups, namespace string) []Source {
	return []Source{
		source[appsv1.Deployment, appsv1.DeploymentList](c, appsv1.SchemeGroupVersion, "deployments", namespace),
		source[appsv1.ReplicaSet, appsv1.ReplicaSetList](c, appsv1.SchemeGroupVersion, "replicasets", namespace),
		source[appsv1.StatefulSet, appsv1.StatefulSetList](c, appsv1.SchemeGroupVersion, "statefulsets", namespace),
		source[appsv1.DaemonSet, appsv1.DaemonSetList](c, appsv1.SchemeGroupVersion, "daemonsets", namespace),
		source[corev1.ReplicationController, corev1.ReplicationControllerList](
			c, corev1.SchemeGroupVersion, "replicationcontrollers", namespace),
	}
}

// Jobs is the Jobs of one namespace, or of metav1.NamespaceAll.
func Jobs(c lean.Groups, namespace string) Source {
	return source[batchv1.Job, batchv1.JobList](c, batchv1.SchemeGroupVersion, "jobs", namespace)
}

// Quotas is the ResourceQuotas of one namespace, or of metav1.NamespaceAll.
func Quotas(c lean.Groups, namespace string) Source {
	return source[corev1.ResourceQuota, corev1.ResourceQuotaList](c, corev1.SchemeGroupVersion, "resourcequotas", namespace)
}

// LimitRanges is the LimitRanges of one namespace, or of metav1.NamespaceAll.
func LimitRanges(c lean.Groups, namespace string) Source {
	return source[corev1.LimitRange, corev1.LimitRangeList](c, corev1.SchemeGroupVersion, "limitranges", namespace)
}

// ServiceAccounts is the ServiceAccounts of one namespace, or of metav1.NamespaceAll.
func ServiceAccounts(c lean.Groups, namespace string) Source {
	return source[corev1.ServiceAccount, corev1.ServiceAccountList](c, corev1.SchemeGroupVersion, "serviceaccounts", namespace)
}

// Claims is the PersistentVolumeClaims of one namespace, or of metav1.NamespaceAll.
func Claims(c lean.Groups, namespace string) Source {
	return source[corev1.PersistentVolumeClaim, corev1.PersistentVolumeClaimList](
		c, corev1.SchemeGroupVersion, "persistentvolumeclaims", namespace)
}

// PriorityClasses is every PriorityClass.
func PriorityClasses(c lean.Groups) Source {
	return source[schedulingv1.PriorityClass, schedulingv1.PriorityClassList](c, schedulingv1.SchemeGroupVersion, "priorityclasses", "")
}

// refusals is the Events in which StatefulSets say that they could not create a pod.
func refusals(c lean.Groups) Source {
	events := source[corev1.Event, corev1.EventList](c, corev1.SchemeGroupVersion, "events", metav1.NamespaceAll)
	events.fields = "involvedObject.kind=StatefulSet,reason=FailedCreate"
	return events
}

// agentEvents is the Events that the agents record on their Nodes.
func agentEvents(c lean.Groups) Source {
	events := source[corev1.Event, corev1.EventList](c, corev1.SchemeGroupVersion, "events", metav1.NamespaceDefault)
	// The store tells them from refusals by what they are about.
	events.scope.(*corev1.Event).InvolvedObject.Kind = "Node"
	events.fields = "involvedObject.kind=Node,source=" + names.Agent
	return events
}

// Volumes is every PersistentVolume.
func Volumes(c lean.Groups) Source {
	return source[corev1.PersistentVolume, corev1.PersistentVolumeList](c, corev1.SchemeGroupVersion, "persistentvolumes", "")
}

// Attachments is every VolumeAttachment.
func Attachments(c lean.Groups) Source {
	return source[storagev1.VolumeAttachment, storagev1.VolumeAttachmentList](c, storagev1.SchemeGroupVersion, "volumeattachments", "")
}

// Services is the Services of one namespace, or of metav1.NamespaceAll.
func Services(c lean.Groups, namespace string) Source {
	return source[corev1.Service, corev1.ServiceList](c, corev1.SchemeGroupVersion, "services", namespace)
}

// Webhooks is every admission webhook's configuration.
func Webhooks(c lean.Groups) []Source {
	return []Source{
		source[admissionv1.ValidatingWebhookConfiguration, admissionv1.ValidatingWebhookConfigurationList](
			c, admissionv1.SchemeGroupVersion, "validatingwebhookconfigurations", ""),
		source[admissionv1.MutatingWebhookConfiguration, admissionv1.MutatingWebhookConfigurationList](
			c, admissionv1.SchemeGroupVersion, "mutatingwebhookconfigurations", ""),
	}
}

// AutoscalerStatuses is the Cluster Autoscaler's ConfigMap, in whichever namespace it runs.
func AutoscalerStatuses(c lean.Groups) Source {
	return source[corev1.ConfigMap, corev1.ConfigMapList](
		c, corev1.SchemeGroupVersion, "configmaps", metav1.NamespaceAll).Named(names.AutoscalerStatus)
}

// Pools is every DrainPool.
func Pools(c lean.Groups) Source {
	return source[v1.DrainPool, v1.DrainPoolList](c, v1.GroupVersion, "drainpools", "")
}

// Requests is every DrainRequest.
func Requests(c lean.Groups) Source {
	return source[v1.DrainRequest, v1.DrainRequestList](c, v1.GroupVersion, "drainrequests", "")
}

// Drains is every NodeDrain.
func Drains(c lean.Groups) Source {
	return source[v1.NodeDrain, v1.NodeDrainList](c, v1.GroupVersion, "nodedrains", "")
}

// Policies is the DrainPolicies of one namespace, or of metav1.NamespaceAll.
func Policies(c lean.Groups, namespace string) Source {
	return source[v1.DrainPolicy, v1.DrainPolicyList](c, v1.GroupVersion, "drainpolicies", namespace)
}

// ForGuard is what a replica that does not lead needs in order to answer evictions.
func ForGuard(c lean.Groups) []Source {
	const all = metav1.NamespaceAll
	return []Source{Nodes(c), Pods(c, all), AutoscalerStatuses(c), Pools(c), Requests(c), Drains(c), Policies(c, all)}
}

// Everything is all that the snapshot can hold.
func Everything(c lean.Groups) []Source {
	const all = metav1.NamespaceAll
	sources := []Source{
		Nodes(c), Namespaces(c), Pods(c, all), Budgets(c, all), Volumes(c), Attachments(c), Jobs(c, all), Services(c, all),
		Quotas(c, all), LimitRanges(c, all), ServiceAccounts(c, all), Claims(c, all), PriorityClasses(c), refusals(c),
		agentEvents(c), AutoscalerStatuses(c), Pools(c), Requests(c), Drains(c), Policies(c, all),
	}
	return append(append(sources, Workloads(c, all)...), Webhooks(c)...)
}
