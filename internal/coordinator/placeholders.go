package coordinator

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"log/slog"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/lifecycle"
	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// syncPlaceholders deletes those of a drain's placeholders that are no longer needed, and creates the missing ones.
// The pods wait no longer for an error here than they would for room.
func (r *nodeReconcile) syncPlaceholders(ctx context.Context, step lifecycle.Step) error {
	var errs []error
	for _, pod := range room.Placeholders(r.snapshot, step.Drain) {
		if pod.Namespace != r.config.Namespace || step.Room.Keep.Has(pod.Name) {
			continue
		}
		if err := r.api.Placeholders.Delete(ctx, pod); ignoreStale(err) != nil {
			errs = append(errs, fmt.Errorf("cannot delete placeholder %s: %w", pod, err))
		}
	}
	for _, pod := range step.Room.Create {
		r.requeue(r.now.Add(creationCheck))
		if err := r.api.Placeholders.Create(ctx, pod); err == nil {
			slog.InfoContext(ctx, "asked for room", "node", step.Drain.Spec.NodeName, "placeholder", pod.Name)
		} else if !apierrors.IsAlreadyExists(err) {
			errs = append(errs, fmt.Errorf("cannot create a placeholder to ask for room: %w", err))
			break
		}
	}

	memory, err := r.memory.of(step.Drain), errors.Join(errs...)
	if step.Room.Tried {
		memory.roomTriedAt = r.now
	}
	if (memory.roomErr == nil) != (err == nil) {
		r.requeue(r.now)
	}
	memory.roomErr = err
	return err
}

// PlaceholderClient writes the pods that ask for room.
type PlaceholderClient interface {
	// Create adds the namespace and the image.
	Create(ctx context.Context, placeholder *corev1.Pod) error
	Delete(ctx context.Context, placeholder *cluster.Pod) error
}

type placeholderClient struct {
	pods    corev1client.PodInterface
	podName string
	// own is the pod that this runs in, once it has been read.
	own atomic.Pointer[corev1.Pod]
}

func (c *placeholderClient) Create(ctx context.Context, placeholder *corev1.Pod) error {
	if c.own.Load() == nil {
		own, err := c.pods.Get(ctx, c.podName, metav1.GetOptions{})
		if err != nil {
			return fmt.Errorf("reading the image from the coordinator's pod (--pod-name): %w", err)
		}
		c.own.Store(own)
	}
	own, placeholder := c.own.Load().Spec, placeholder.DeepCopy()
	for _, container := range own.Containers {
		if container.Name == "coordinator" {
			placeholder.Spec.Containers[0].Image, placeholder.Spec.ImagePullSecrets = container.Image, own.ImagePullSecrets
		}
	}
	_, err := c.pods.Create(ctx, placeholder, metav1.CreateOptions{FieldManager: names.FieldManager})
	return err
}

func (c *placeholderClient) Delete(ctx context.Context, placeholder *cluster.Pod) error {
	return c.pods.Delete(ctx, placeholder.Name, metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(placeholder.UID))})
}
