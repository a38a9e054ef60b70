package events

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Recorder puts Events on objects. It creates each one directly: client-go's recorders would drop most of
// a long drain's Events, or keep showing the first one's text.
type Recorder struct {
	events    Creator
	component string
}

// Creator is the part of client-go's typed client that a Recorder needs. Kubernetes keeps the Events of
// Nodes in the namespace default, so an Event without a namespace has to go there.
type Creator interface {
	Create(ctx context.Context, event *corev1.Event, options metav1.CreateOptions) (*corev1.Event, error)
}

// NewRecorder returns a Recorder whose Events name component as their source.
func NewRecorder(events Creator, component string) *Recorder {
	return &Recorder{events: events, component: component}
}

var resend = wait.Backoff{Duration: 100 * time.Millisecond, Factor: 3, Steps: 3}

// OnNode refers to a Node.
func OnNode(node *cluster.Node) corev1.ObjectReference {
	return corev1.ObjectReference{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}
}

// OnOwn refers to one of nodedrain's own resources.
func OnOwn(kind string, object metav1.Object) corev1.ObjectReference {
	return corev1.ObjectReference{APIVersion: v1.GroupVersion.String(), Kind: kind, Name: object.GetName(), UID: object.GetUID()}
}

// RecordOn creates an Event. now has to differ from one Event to the next, as it makes the name.
func (r *Recorder) RecordOn(ctx context.Context, about corev1.ObjectReference, event Event, now time.Time) error {
	object := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			// Timestamps have whole seconds, so it is the names that keep quick Events in order.
			Name:        names.WithSuffix(about.Name, fmt.Sprintf(".%x", now.UnixNano())),
			Namespace:   about.Namespace,
			Annotations: event.Annotations,
		},
		InvolvedObject:      about,
		Type:                event.Type,
		Reason:              event.Reason,
		Message:             event.Message,
		Source:              corev1.EventSource{Component: r.component},
		ReportingController: r.component,
		FirstTimestamp:      metav1.NewTime(now),
		LastTimestamp:       metav1.NewTime(now),
		Count:               1,
	}
	mayPass := func(err error) bool {
		return ctx.Err() == nil && !apierrors.IsAlreadyExists(err) && !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err)
	}
	err := retry.OnError(resend, mayPass, func() error {
		_, err := r.events.Create(ctx, object, metav1.CreateOptions{})
		return err
	})
	// AlreadyExists means that an earlier try arrived, and only its reply was lost.
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("recording Event %s on %s %s: %w", event.Reason, about.Kind, about.Name, err)
	}
	return nil
}
