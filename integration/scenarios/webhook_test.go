package scenarios

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	"github.com/nodedrain/nodedrain/internal/names"
)

var (
	webhookSecret        = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.Namespace, Name: names.Webhook}}
	webhookConfiguration = &registrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: names.Webhook}}
)

func TestTheWebhookKeepsItsOwnCertificate(t *testing.T) {
	s := harness.Start(t, harness.Setup{Webhook: true})
	registered := func() registrationv1.WebhookClientConfig {
		return harness.Get(s, webhookConfiguration).Webhooks[0].ClientConfig
	}
	first := registered()

	// A new certificate, a re-apply, and a restart of each coordinator in turn.
	stopProbing := probeWebhook(t, s)
	s.Patch(webhookSecret, `{"data": {"tls.crt": "Z2FyYmFnZQ=="}}`)
	s.Await("the bundle to hold both authorities", func() bool { return bytes.Count(registered().CABundle, []byte("BEGIN")) == 2 })
	s.Kubectl("apply", "--filename=manifests/components/webhook/webhook.yaml")
	s.Await("the new path", func() bool { return *registered().Service.Path != *first.Service.Path })
	for _, coordinator := range s.Runner.Daemons(runner.Coordinators()) {
		s.Runner.Hold(runner.Selector{Pod: coordinator.Pod})
		s.Runner.Release()
		s.AwaitDaemons()
	}
	stopProbing()
	assertTheWebhooksRightsAreConfined(t, s)

	key := harness.Get(s, webhookSecret).Data[corev1.TLSPrivateKeyKey]
	s.Kubectl("patch", "validatingwebhookconfiguration", names.Webhook, "--type=json",
		`--patch=[{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}, {"op": "remove", "path": "/webhooks/0/clientConfig/service/path"}]`)
	s.Await("the registration to be mended", func() bool { return registered().Service.Path != nil })
	s.AwaitDaemons()
	assert.Equal(t, key, harness.Get(s, webhookSecret).Data[corev1.TLSPrivateKeyKey])

	s.Delete(webhookSecret)
	expectExit(t, 1, s.Plugin("doctor"), "failed webhook the Secret nodedrain-webhook is missing")
	assert.NoError(t, s.Cluster.ProbeWebhook(t.Context()), "the running coordinators still have their certificate")
	s.Kubectl("apply", "--filename=manifests/components/webhook/webhook.yaml")
	s.Await("the new Secret to be filled", func() bool { return len(harness.Get(s, webhookSecret).Data) > 0 })
}

// probeWebhook fails the test if the API server fails open even once before stop is called.
func probeWebhook(t *testing.T, s *harness.Scenario) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var probing sync.WaitGroup
	probes := 0
	probing.Go(func() {
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			probes++
			assert.NoError(t, s.Cluster.ProbeWebhook(context.WithoutCancel(ctx)), "probe %d", probes)
		}, 20*time.Millisecond)
	})
	t.Cleanup(probing.Wait)
	return func() {
		cancel()
		probing.Wait()
		t.Logf("%d probes", probes)
	}
}

func assertTheWebhooksRightsAreConfined(t *testing.T, s *harness.Scenario) {
	t.Helper()
	config := rest.CopyConfig(s.Cluster.Config)
	config.Impersonate.UserName = sandbox.CoordinatorUser
	ctx, coordinator := t.Context(), kubernetes.NewForConfigOrDie(config)
	secrets, configurations := coordinator.CoreV1().Secrets(sandbox.Namespace), coordinator.AdmissionregistrationV1().ValidatingWebhookConfigurations()
	dryRun, other := metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}}, metav1.ObjectMeta{Name: "other"}

	_, read := secrets.Get(ctx, other.Name, metav1.GetOptions{})
	_, list := secrets.List(ctx, metav1.ListOptions{})
	_, create := secrets.Create(ctx, webhookSecret, metav1.CreateOptions{})
	_, elsewhere := coordinator.CoreV1().Secrets(metav1.NamespaceDefault).Get(ctx, names.Webhook, metav1.GetOptions{})
	_, register := configurations.Create(ctx, &registrationv1.ValidatingWebhookConfiguration{ObjectMeta: other}, metav1.CreateOptions{})
	_, change := configurations.Update(ctx, &registrationv1.ValidatingWebhookConfiguration{ObjectMeta: other}, dryRun)
	for what, err := range map[string]error{
		"read another Secret": read, "list Secrets": list, "create a Secret": create, "read a namesake": elsewhere,
		"add a webhook": register, "change another webhook": change,
	} {
		assert.True(t, apierrors.IsForbidden(err), "RBAC must not let the coordinator %s: got %v", what, err)
	}

	type configuration = registrationv1.ValidatingWebhookConfiguration
	update := func(edit func(*configuration, *registrationv1.ValidatingWebhook)) error {
		edited := harness.Get(s, webhookConfiguration)
		edit(edited, &edited.Webhooks[0])
		_, err := configurations.Update(ctx, edited, dryRun)
		return err
	}
	// The API server takes a moment to load a new policy.
	s.Await("the policy to refuse a label", func() bool {
		return apierrors.IsInvalid(update(func(c *configuration, _ *registrationv1.ValidatingWebhook) { c.Labels = map[string]string{"a": "b"} }))
	})
	for what, edit := range map[string]func(*configuration, *registrationv1.ValidatingWebhook){
		"see Secrets": func(_ *configuration, w *registrationv1.ValidatingWebhook) {
			w.Rules[0].Resources = []string{"secrets"}
		},
		"fail closed": func(_ *configuration, w *registrationv1.ValidatingWebhook) {
			w.FailurePolicy = new(registrationv1.Fail)
		},
		"drop a field":   func(_ *configuration, w *registrationv1.ValidatingWebhook) { w.MatchConditions = nil },
		"call elsewhere": func(_ *configuration, w *registrationv1.ValidatingWebhook) { w.ClientConfig.Service.Name = "other" },
		"call a URL": func(_ *configuration, w *registrationv1.ValidatingWebhook) {
			w.ClientConfig = registrationv1.WebhookClientConfig{URL: new("https://other.invalid")}
		},
		"have no webhook": func(c *configuration, _ *registrationv1.ValidatingWebhook) { c.Webhooks = nil },
		"have a second webhook": func(c *configuration, w *registrationv1.ValidatingWebhook) {
			c.Webhooks = append(c.Webhooks, *w)
			c.Webhooks[1].Name = "second.nodedrain.dev"
		},
	} {
		assert.ErrorContains(t, update(edit), "only the caBundle", "the policy must not let the configuration %s", what)
	}
	for what, edit := range map[string]func(*corev1.Secret){
		"annotate": func(secret *corev1.Secret) { secret.Annotations["copy-from"] = "other" },
		"label":    func(secret *corev1.Secret) { secret.Labels = map[string]string{"a": "b"} },
		"freeze":   func(secret *corev1.Secret) { secret.Immutable = new(true) },
	} {
		secret := harness.Get(s, webhookSecret)
		edit(secret)
		_, err := secrets.Update(ctx, secret, dryRun)
		assert.ErrorContains(t, err, "only the data", "the policy must not let the coordinator %s its Secret", what)
	}
}

func TestTheWebhookFailsOpenAndDoctorSaysSo(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Webhook: true})
	s.Given(fixture.Deployment("web", 1, fixture.On("n1")))
	expectExit(t, 0, s.Plugin("doctor"), "ok webhook the API server called the webhook")
	s.Kubectl("create", "clusterrole", "reader", "--verb=get", "--resource=services,validatingwebhookconfigurations")
	s.Kubectl("create", "clusterrolebinding", "reader", "--clusterrole=reader", "--user=reader")
	s.Await("doctor to say what it could not try", func() bool {
		return strings.Contains(unwrapped(s.Plugin("doctor", "--as=reader").Stdout), "unknown webhook could not call the webhook")
	})
	keeping := func() int {
		return len(s.Calls(sandbox.CoordinatorUser, "get", "secrets")) + len(s.Calls(sandbox.CoordinatorUser, "update", "validatingwebhookconfigurations"))
	}
	calls := keeping()
	require.NotZero(t, calls)
	s.Keeps("nothing is polled or written", func() bool { return keeping() == calls })

	s.Runner.Hold(runner.Coordinators())
	assert.NotContains(t, s.Kubectl("drain", "n1", "--ignore-daemonsets", "--timeout=1m"), "retry")
	assert.False(t, slices.ContainsFunc(s.Pods("web"), func(pod corev1.Pod) bool { return pod.Spec.NodeName == "n1" }))
	s.Uncordon("n1")
	expectExit(t, 1, s.Plugin("doctor"), "failed webhook the API server got no answer")
	s.Kubectl("patch", "validatingwebhookconfiguration", names.Webhook, "--type=json", `--patch=[{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}]`)
	expectExit(t, 1, s.Plugin("doctor"), "cannot trust the webhook's certificate", "has no caBundle")

	for _, dryRun := range []string{"client", "server"} {
		expectExit(t, 0, s.Plugin("cleanup", "--dry-run="+dryRun), "The webhook nodedrain-webhook")
	}
	expectExit(t, 0, s.Plugin("cleanup", "--yes"), "The webhook nodedrain-webhook")
	// A coordinator works without the configuration, and does not bring it back.
	s.Runner.Release()
	s.Await("doctor to pass with a warning", func() bool {
		outcome := s.Plugin("doctor")
		return outcome.Code == 0 && strings.Contains(unwrapped(outcome.Stdout), "warning webhook the ValidatingWebhookConfiguration nodedrain-webhook is missing")
	})
	s.Desire("drain", "n1")
	s.AwaitApplied("n1", "drain")
}
