// Package lean is a client for just the API groups that a drain reads. client-go's typed clients link and
// initialise every group there is, which would be a third of the memory of the agent on every node.
package lean

import (
	"cmp"
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/gentype"
	"k8s.io/client-go/rest"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var groups = map[schema.GroupVersion]func(*runtime.Scheme) error{
	admissionv1.SchemeGroupVersion:  admissionv1.AddToScheme,
	appsv1.SchemeGroupVersion:       appsv1.AddToScheme,
	batchv1.SchemeGroupVersion:      batchv1.AddToScheme,
	corev1.SchemeGroupVersion:       corev1.AddToScheme,
	policyv1.SchemeGroupVersion:     policyv1.AddToScheme,
	schedulingv1.SchemeGroupVersion: schedulingv1.AddToScheme,
	storagev1.SchemeGroupVersion:    storagev1.AddToScheme,
	v1.GroupVersion:                 v1.AddToScheme,
}

// Groups is a Client, or anything that embeds one.
type Groups interface {
	lean() *Client
}

// Client has nodedrain's own resources ready. Resource gives the others.
type Client struct {
	Pools    *gentype.ClientWithList[*v1.DrainPool, *v1.DrainPoolList]
	Requests *gentype.ClientWithList[*v1.DrainRequest, *v1.DrainRequestList]
	Drains   *gentype.ClientWithList[*v1.NodeDrain, *v1.NodeDrainList]

	groups     map[schema.GroupVersion]rest.Interface
	parameters runtime.ParameterCodec
}

func (c *Client) lean() *Client { return c }

// New returns a Client. It does not contact the cluster.
func New(config *rest.Config) (*Client, error) {
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	for _, add := range groups {
		if err := add(scheme); err != nil {
			return nil, err
		}
	}
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	transport, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("configuring the connection: %w", err)
	}

	c := &Client{groups: map[schema.GroupVersion]rest.Interface{}, parameters: runtime.NewParameterCodec(scheme)}
	for group := range groups {
		if config.GroupVersion, config.APIPath = &group, "/apis"; group == corev1.SchemeGroupVersion {
			config.APIPath = "/api"
		}
		if c.groups[group], err = rest.RESTClientForConfigAndClient(config, transport); err != nil {
			return nil, fmt.Errorf("creating the %s client: %w", group, err)
		}
	}
	c.Pools = Resource[v1.DrainPool, v1.DrainPoolList](c, v1.GroupVersion.WithResource("drainpools"), "")
	c.Requests = Resource[v1.DrainRequest, v1.DrainRequestList](c, v1.GroupVersion.WithResource("drainrequests"), "")
	c.Drains = Resource[v1.NodeDrain, v1.NodeDrainList](c, v1.GroupVersion.WithResource("nodedrains"), "")
	return c, nil
}

// Patcher is the part of a typed client that patches.
type Patcher[T any] interface {
	Patch(ctx context.Context, name string, kind types.PatchType, data []byte, options metav1.PatchOptions, subresources ...string) (T, error)
}

// Object is a pointer to an API type.
type Object[T any] interface {
	*T
	runtime.Object
	metav1.Object
}

// List is a pointer to an API type's list.
type List[L any] interface {
	*L
	runtime.Object
}

// Resource returns the typed client of a resource in one of the groups.
func Resource[T, L any, PT Object[T], PL List[L]](client Groups, resource schema.GroupVersionResource, namespace string) *gentype.ClientWithList[PT, PL] {
	var options []gentype.Option[PT]
	if resource.Group != v1.GroupVersion.Group {
		options = append(options, gentype.PrefersProtobuf[PT]())
	}
	c := client.lean()
	return gentype.NewClientWithList(resource.Resource, c.groups[resource.GroupVersion()], c.parameters, namespace,
		func() PT { return new(T) }, func() PL { return new(L) }, options...)
}

// Nodes returns the client of Nodes.
func (c *Client) Nodes() *gentype.ClientWithList[*corev1.Node, *corev1.NodeList] {
	return Resource[corev1.Node, corev1.NodeList](c, corev1.SchemeGroupVersion.WithResource("nodes"), "")
}

// Policies returns the client of one namespace's DrainPolicies.
func (c *Client) Policies(namespace string) *gentype.ClientWithList[*v1.DrainPolicy, *v1.DrainPolicyList] {
	return Resource[v1.DrainPolicy, v1.DrainPolicyList](c, v1.GroupVersion.WithResource("drainpolicies"), namespace)
}

// Events creates each Event in its own namespace.
type Events struct{ client *Client }

// Events returns the client that creates Events.
func (c *Client) Events() Events { return Events{c} }

// Create puts an Event without a namespace in default, where Kubernetes keeps those of Nodes.
func (e Events) Create(ctx context.Context, event *corev1.Event, options metav1.CreateOptions) (*corev1.Event, error) {
	namespace := cmp.Or(event.Namespace, metav1.NamespaceDefault)
	return Resource[corev1.Event, corev1.EventList](e.client, corev1.SchemeGroupVersion.WithResource("events"), namespace).Create(ctx, event, options)
}
