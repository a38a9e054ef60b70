package webhook

import (
	"context"
	"errors"
	"strconv"
	"sync"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/nodedrain/nodedrain/internal/kube/lean"
	"github.com/nodedrain/nodedrain/internal/names"
)

// stored is one object in an API server that refuses a stale write. Its watch shows nothing: the scenarios test those.
type stored[T, L any, PT lean.Object[T], PL lean.List[L]] struct {
	mu      sync.Mutex
	object  PT
	version int
	// beforeWrite is called once, between a read and its write.
	beforeWrite func()
}

func (s *stored[T, L, PT, PL]) Get(context.Context, string, metav1.GetOptions) (PT, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.object == nil {
		return nil, apierrors.NewNotFound(schema.GroupResource{}, names.Webhook)
	}
	read := runtime.Object(s.object).DeepCopyObject().(PT)
	read.SetResourceVersion(strconv.Itoa(s.version))
	return read, nil
}

func (s *stored[T, L, PT, PL]) Update(_ context.Context, object PT, _ metav1.UpdateOptions) (PT, error) {
	if interlude := s.beforeWrite; interlude != nil {
		s.beforeWrite = nil
		interlude()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if object.GetResourceVersion() != strconv.Itoa(s.version) {
		return nil, apierrors.NewConflict(schema.GroupResource{}, names.Webhook, errors.New("it has changed"))
	}
	s.object = object
	s.version++
	return object, nil
}

func (s *stored[T, L, PT, PL]) List(context.Context, metav1.ListOptions) (PL, error) {
	return new(L), nil
}

func (s *stored[T, L, PT, PL]) Watch(context.Context, metav1.ListOptions) (watch.Interface, error) {
	return watch.NewFake(), nil
}

// cluster holds the two objects.
type cluster struct {
	secret        stored[corev1.Secret, corev1.SecretList, *corev1.Secret, *corev1.SecretList]
	configuration stored[
		registrationv1.ValidatingWebhookConfiguration, registrationv1.ValidatingWebhookConfigurationList,
		*registrationv1.ValidatingWebhookConfiguration, *registrationv1.ValidatingWebhookConfigurationList,
	]
}

// newCluster has them as they are shipped.
func newCluster() *cluster {
	c := &cluster{}
	c.secret.object = &corev1.Secret{}
	c.configuration.object = &registrationv1.ValidatingWebhookConfiguration{Webhooks: []registrationv1.ValidatingWebhook{{
		ClientConfig: registrationv1.WebhookClientConfig{Service: &registrationv1.ServiceReference{Namespace: namespace, Name: names.Webhook}},
	}}}
	return c
}

func (c *cluster) replica() *keeper {
	return &keeper{secrets: &c.secret, configurations: &c.configuration, namespace: namespace}
}

func (c *cluster) client() *registrationv1.WebhookClientConfig {
	return &c.configuration.object.Webhooks[0].ClientConfig
}

func (c *cluster) writes() int { return c.secret.version + c.configuration.version }
