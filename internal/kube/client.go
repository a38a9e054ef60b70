// Package kube is the typed client for Kubernetes and for nodedrain's own resources.
package kube

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/gentype"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Client reaches the built-in resources and ours over one connection pool.
type Client struct {
	kubernetes.Interface

	Pools    *gentype.ClientWithList[*v1.DrainPool, *v1.DrainPoolList]
	Requests *gentype.ClientWithList[*v1.DrainRequest, *v1.DrainRequestList]
	Drains   *gentype.ClientWithList[*v1.NodeDrain, *v1.NodeDrainList]
}

// New returns a Client. It does not contact the cluster.
func New(config *rest.Config) (*Client, error) {
	transport, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("configuring the connection: %w", err)
	}
	builtIn, err := kubernetes.NewForConfigAndClient(config, transport)
	if err != nil {
		return nil, fmt.Errorf("creating the Kubernetes client: %w", err)
	}

	scheme := runtime.NewScheme()
	if err := v1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	own := rest.CopyConfig(config)
	own.APIPath = "/apis"
	own.GroupVersion = &v1.GroupVersion
	own.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	group, err := rest.RESTClientForConfigAndClient(own, transport)
	if err != nil {
		return nil, fmt.Errorf("creating the %s client: %w", v1.GroupVersion, err)
	}
	codec := runtime.NewParameterCodec(scheme)

	return &Client{
		Interface: builtIn,
		Pools:     gentype.NewClientWithList("drainpools", group, codec, "", empty[v1.DrainPool], empty[v1.DrainPoolList]),
		Requests:  gentype.NewClientWithList("drainrequests", group, codec, "", empty[v1.DrainRequest], empty[v1.DrainRequestList]),
		Drains:    gentype.NewClientWithList("nodedrains", group, codec, "", empty[v1.NodeDrain], empty[v1.NodeDrainList]),
	}, nil
}

func empty[T any]() *T { return new(T) }
