package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/when"
)

const (
	reconcileTimeout      = 10 * time.Second
	firstRetry, lastRetry = 250 * time.Millisecond, 30 * time.Second
	// pace bounds the cost of a tool that keeps undoing our writes.
	pace = 100 * time.Millisecond
	// watchLifetime is the least time before a watch is renewed, as for the coordinator's other watches.
	watchLifetime = 30 * time.Minute
)

// errUninstalled is an error that only a change to one of the two objects can end, so it is not retried.
var errUninstalled = errors.New("install the component webhook again")

// objects is what the keeper needs of a typed client.
type objects[T, L runtime.Object] interface {
	Get(ctx context.Context, name string, options metav1.GetOptions) (T, error)
	Update(ctx context.Context, object T, options metav1.UpdateOptions) (T, error)
	List(ctx context.Context, options metav1.ListOptions) (L, error)
	Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
}

// keeper keeps an identity in the Secret, and the API server's trust in it. Every replica runs one. Each write is a
// compare-and-swap, so they need no leader.
type keeper struct {
	secrets        objects[*corev1.Secret, *corev1.SecretList]
	configurations objects[*registrationv1.ValidatingWebhookConfiguration, *registrationv1.ValidatingWebhookConfigurationList]
	namespace      string

	rotation atomic.Pointer[rotation]
	tried    atomic.Bool
}

func newKeeper(client kubernetes.Interface, namespace string) *keeper {
	return &keeper{
		secrets:        client.CoreV1().Secrets(namespace),
		configurations: client.AdmissionregistrationV1().ValidatingWebhookConfigurations(),
		namespace:      namespace,
	}
}

func (k *keeper) current() rotation { return ptr.Deref(k.rotation.Load(), rotation{}) }

func (k *keeper) accepts(path string) bool { return k.current().accepts(path) }

func (k *keeper) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if serving := k.current().serving; serving != nil {
		return &serving.certificate, nil
	}
	return nil, errors.New("the webhook has no certificate")
}

// run reconciles when either object changes, and when a step of a rotation is due.
func (k *keeper) run(ctx context.Context) {
	wake := when.NewNotifier()
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { notifyOfChanges(ctx, k.secrets, &corev1.Secret{}, wake) })
	watching.Go(func() { notifyOfChanges(ctx, k.configurations, &registrationv1.ValidatingWebhookConfiguration{}, wake) })

	for retry := firstRetry; ctx.Err() == nil; when.Sleep(ctx, pace) {
		next, err := k.reconcile(ctx, time.Now())
		switch {
		case err == nil, ctx.Err() != nil:
			retry = firstRetry
		case apierrors.IsConflict(err):
			continue // another replica was first, so read what it wrote
		case errors.Is(err, errUninstalled):
			slog.WarnContext(ctx, "cannot keep the webhook's certificate", "error", err)
		default:
			slog.WarnContext(ctx, "cannot keep the webhook's certificate, and will try again", "error", err)
			next, retry = time.Now().Add(retry), min(2*retry, lastRetry)
		}
		k.tried.Store(true)
		wake.Wait(ctx, next)
	}
}

// reconcile returns when to run again, or zero to wait for a change.
func (k *keeper) reconcile(ctx context.Context, now time.Time) (next time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, reconcileTimeout)
	defer cancel()
	// Both are read afresh, and the configuration first. A Secret that was older than the configuration would make
	// another replica's new authority look like an old one, to be removed.
	configuration, configurationErr := k.configurations.Get(ctx, names.Webhook, metav1.GetOptions{})
	if err := k.keepSecret(ctx, now); err != nil {
		return time.Time{}, describe("the Secret", err)
	}
	if configurationErr == nil {
		next, configurationErr = k.keepConfiguration(ctx, configuration, now)
	}
	return next, describe("the ValidatingWebhookConfiguration", configurationErr)
}

func describe(kind string, err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsNotFound(err):
		return fmt.Errorf("%s %s is missing: %w", kind, names.Webhook, errUninstalled)
	default:
		return fmt.Errorf("%s %s: %w", kind, names.Webhook, err)
	}
}

// keepSecret takes up the Secret's identity, and replaces one that is unusable or due.
func (k *keeper) keepSecret(ctx context.Context, now time.Time) error {
	secret, err := k.secrets.Get(ctx, names.Webhook, metav1.GetOptions{})
	if err != nil {
		return err
	}
	host := names.WebhookHost(k.namespace)
	if stored, err := readIdentity(secret.Data, host, now); err == nil {
		// Also one that is due: it serves until its successor is trusted.
		k.rotation.Store(new(k.current().toward(stored)))
		if now.Before(stored.renewAt()) {
			return nil
		}
	}

	if secret.Data, err = newIdentityData(host); err != nil {
		return err
	}
	made, err := readIdentity(secret.Data, host, now)
	if err != nil {
		return err
	}
	if _, err := k.secrets.Update(ctx, secret, metav1.UpdateOptions{FieldManager: names.FieldManager}); err != nil {
		return err
	}
	slog.InfoContext(ctx, "made a certificate for the webhook", "expires", made.certificate.Leaf.NotAfter)
	k.rotation.Store(new(k.current().toward(made)))
	return nil
}

// keepConfiguration takes the rotation's next step. Its own write wakes the keeper again.
func (k *keeper) keepConfiguration(ctx context.Context, configuration *registrationv1.ValidatingWebhookConfiguration, now time.Time) (next time.Time, err error) {
	index := slices.IndexFunc(configuration.Webhooks, func(webhook registrationv1.ValidatingWebhook) bool {
		service := webhook.ClientConfig.Service
		return service != nil && service.Namespace == k.namespace && service.Name == names.Webhook
	})
	if index < 0 {
		return time.Time{}, fmt.Errorf("no webhook in it calls the Service %s/%s: %w", k.namespace, names.Webhook, errUninstalled)
	}
	client := &configuration.Webhooks[index].ClientConfig
	registered := registration{bundle: readBundle(client.CABundle), path: ptr.Deref(client.Service.Path, "")}
	rotation := k.current().seeing(registered, now)
	k.rotation.Store(&rotation)

	wanted := rotation.wants(registered, now)
	if caBundle := wanted.bundle.encode(); wanted.path != registered.path || !bytes.Equal(caBundle, registered.bundle.encode()) {
		client.CABundle, client.Service.Path = caBundle, &wanted.path
		_, err = k.configurations.Update(ctx, configuration, metav1.UpdateOptions{FieldManager: names.FieldManager})
	}
	return rotation.next(wanted, now), err
}

// notifyOfChanges watches the one object of its kind that has the webhook's name, until ctx ends.
func notifyOfChanges[T, L runtime.Object](ctx context.Context, client objects[T, L], kind T, wake when.Notifier) {
	named := func(options metav1.ListOptions) metav1.ListOptions {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, names.Webhook).String()
		return options
	}
	notify := func(any) { wake.Notify() }
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: kind, MinWatchTimeout: watchLifetime,
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				return client.List(ctx, named(options))
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				return client.Watch(ctx, named(options))
			},
		},
		Handler: cache.ResourceEventHandlerFuncs{AddFunc: notify, UpdateFunc: func(_, _ any) { wake.Notify() }, DeleteFunc: notify},
	})
	informer.RunWithContext(ctx)
}
