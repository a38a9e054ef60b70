// Package installation finds nodedrain in a cluster, and tells whether a coordinator is at work.
package installation

import (
	"context"
	"errors"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// These errors say what is missing. Any other means that we could not find out.
var (
	ErrNotInstalled = errors.New("nodedrain is not installed")
	ErrNoLeader     = errors.New("no nodedrain coordinator is running")
)

// InstallCommand installs nodedrain, from a clone of its repository.
const InstallCommand = "make deploy IMAGE=YOUR_REGISTRY/nodedrain"

// renewalWait is how long to look for a sign of life. A leader renews every 2 s, and a standby takes a
// released Lease as quickly.
const renewalWait = 5 * time.Second

// Resources returns the names of our resources that the API server serves.
func Resources(ctx context.Context, client *kube.Client) ([]string, error) {
	var served metav1.APIResourceList
	err := client.Discovery().RESTClient().Get().AbsPath("/apis", v1.GroupVersion.String()).Do(ctx).Into(&served)
	if apierrors.IsNotFound(err) {
		return nil, ErrNotInstalled
	}
	var resources []string
	for _, resource := range served.APIResources {
		resources = append(resources, resource.Name)
	}
	return resources, err
}

// Leader is the coordinator that holds the Lease.
type Leader struct {
	Namespace, Pod string
}

// FindLeader looks in a namespace first, and then in all.
func FindLeader(ctx context.Context, client *kube.Client, namespace string) (Leader, error) {
	first, err := findLease(ctx, client, namespace)
	if err != nil {
		return Leader{}, err
	}
	lease := first
	// A Lease that looks old may only mean that our clock is ahead. One that changes is alive.
	err = wait.PollUntilContextTimeout(ctx, renewalWait/20, renewalWait, true, func(context.Context) (bool, error) {
		if lease != nil && isHeld(lease) && (first == nil || lease.ResourceVersion != first.ResourceVersion || isFresh(lease)) {
			return true, nil
		}
		lease, err = findLease(ctx, client, namespace)
		return false, err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return Leader{}, ErrNoLeader
	}
	if err != nil {
		return Leader{}, err
	}
	pod, _, _ := strings.Cut(*lease.Spec.HolderIdentity, "_")
	return Leader{Namespace: lease.Namespace, Pod: pod}, nil
}

func isHeld(lease *coordinationv1.Lease) bool { return ptr.Deref(lease.Spec.HolderIdentity, "") != "" }

func isFresh(lease *coordinationv1.Lease) bool {
	duration := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second
	return lease.Spec.RenewTime != nil && time.Since(lease.Spec.RenewTime.Time).Abs() < duration/3
}

// findLease returns nil if there is none.
func findLease(ctx context.Context, client *kube.Client, namespace string) (*coordinationv1.Lease, error) {
	lease, err := client.CoordinationV1().Leases(namespace).Get(ctx, names.Coordinator, metav1.GetOptions{})
	if !apierrors.IsNotFound(err) {
		return lease, err
	}
	leases, err := client.CoordinationV1().Leases(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + names.Coordinator})
	if err != nil || len(leases.Items) == 0 {
		return nil, err
	}
	return &leases.Items[0], nil
}
