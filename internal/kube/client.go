// Package kube is the typed client for Kubernetes and for nodedrain's own resources.
package kube

import (
	"fmt"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/nodedrain/nodedrain/internal/kube/lean"
)

// Client reaches every built-in resource, and ours.
type Client struct {
	kubernetes.Interface
	*lean.Client
	// Dynamic reads the kinds that health checks name.
	Dynamic dynamic.Interface
}

// New returns a Client. It does not contact the cluster.
func New(config *rest.Config) (*Client, error) {
	builtIn, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("creating the Kubernetes client: %w", err)
	}
	anyKind, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("creating the dynamic client: %w", err)
	}
	own, err := lean.New(config)
	return &Client{Interface: builtIn, Client: own, Dynamic: anyKind}, err
}
