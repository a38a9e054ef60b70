package feed

import (
	"context"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/nodedrain/nodedrain/internal/kube"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Source is one kind of object, or some of them, in the API server.
type Source struct {
	// Resource is the kind's name as RBAC knows it.
	Resource string

	kind   runtime.Object
	fields string
	labels string
	list   func(context.Context, metav1.ListOptions) (runtime.Object, error)
	watch  func(context.Context, metav1.ListOptions) (watch.Interface, error)
}

type listWatcher[List runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (List, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

func source[List runtime.Object](resource string, kind runtime.Object, client listWatcher[List]) Source {
	return Source{
		Resource: resource,
		kind:     kind,
		list: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, options)
		},
		watch: client.Watch,
	}
}

// Named narrows a source to the object of this name.
func (s Source) Named(name string) Source { return s.where("metadata.name", name) }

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
func Nodes(c *kube.Client) Source { return source("nodes", &corev1.Node{}, c.CoreV1().Nodes()) }

// Namespaces is every Namespace.
func Namespaces(c *kube.Client) Source {
	return source("namespaces", &corev1.Namespace{}, c.CoreV1().Namespaces())
}

// Pods is the pods of one namespace, or of metav1.NamespaceAll.
func Pods(c *kube.Client, namespace string) Source {
	return source("pods", &corev1.Pod{}, c.CoreV1().Pods(namespace))
}

// PodsOn is one node's pods.
func PodsOn(c *kube.Client, node string) Source {
	return Pods(c, metav1.NamespaceAll).where("spec.nodeName", node)
}

// Budgets is the PodDisruptionBudgets of one namespace, or of metav1.NamespaceAll.
func Budgets(c *kube.Client, namespace string) Source {
	return source("poddisruptionbudgets", &policyv1.PodDisruptionBudget{}, c.PolicyV1().PodDisruptionBudgets(namespace))
}

// Workloads is the built-in controllers of one namespace, or of metav1.NamespaceAll.
func Workloads(c *kube.Client, namespace string) []Source {
	return []Source{
		source("deployments", &appsv1.Deployment{}, c.AppsV1().Deployments(namespace)),
		source("replicasets", &appsv1.ReplicaSet{}, c.AppsV1().ReplicaSets(namespace)),
		source("statefulsets", &appsv1.StatefulSet{}, c.AppsV1().StatefulSets(namespace)),
		source("daemonsets", &appsv1.DaemonSet{}, c.AppsV1().DaemonSets(namespace)),
		source("replicationcontrollers", &corev1.ReplicationController{}, c.CoreV1().ReplicationControllers(namespace)),
	}
}

// Jobs is the Jobs of one namespace, or of metav1.NamespaceAll.
func Jobs(c *kube.Client, namespace string) Source {
	return source("jobs", &batchv1.Job{}, c.BatchV1().Jobs(namespace))
}

// Quotas is the ResourceQuotas of one namespace, or of metav1.NamespaceAll. The view does not hold them.
func Quotas(c *kube.Client, namespace string) Source {
	return source("resourcequotas", &corev1.ResourceQuota{}, c.CoreV1().ResourceQuotas(namespace))
}

// Volumes is every PersistentVolume.
func Volumes(c *kube.Client) Source {
	return source("persistentvolumes", &corev1.PersistentVolume{}, c.CoreV1().PersistentVolumes())
}

// Attachments is every VolumeAttachment.
func Attachments(c *kube.Client) Source {
	return source("volumeattachments", &storagev1.VolumeAttachment{}, c.StorageV1().VolumeAttachments())
}

// Services is the Services of one namespace, or of metav1.NamespaceAll.
func Services(c *kube.Client, namespace string) Source {
	return source("services", &corev1.Service{}, c.CoreV1().Services(namespace))
}

// Webhooks is every admission webhook's configuration.
func Webhooks(c *kube.Client) []Source {
	admission := c.AdmissionregistrationV1()
	return []Source{
		source("validatingwebhookconfigurations", &admissionv1.ValidatingWebhookConfiguration{}, admission.ValidatingWebhookConfigurations()),
		source("mutatingwebhookconfigurations", &admissionv1.MutatingWebhookConfiguration{}, admission.MutatingWebhookConfigurations()),
	}
}

// Pools is every DrainPool.
func Pools(c *kube.Client) Source { return source("drainpools", &v1.DrainPool{}, c.Pools) }

// Requests is every DrainRequest.
func Requests(c *kube.Client) Source { return source("drainrequests", &v1.DrainRequest{}, c.Requests) }

// Drains is every NodeDrain.
func Drains(c *kube.Client) Source { return source("nodedrains", &v1.NodeDrain{}, c.Drains) }

// Everything is all that the view can hold.
func Everything(c *kube.Client) []Source {
	const all = metav1.NamespaceAll
	sources := []Source{
		Nodes(c), Namespaces(c), Pods(c, all), Budgets(c, all), Volumes(c), Attachments(c), Jobs(c, all), Services(c, all),
		Pools(c), Requests(c), Drains(c),
	}
	return append(append(sources, Workloads(c, all)...), Webhooks(c)...)
}
