package doctor

import (
	"context"
	"crypto/x509"
	"fmt"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
)

const unprotected = ", so other programs' drains are only observed"

// webhook makes a real call. The webhook fails open, so nothing else would show that the API server cannot reach it.
func (e *diagnosis) webhook(ctx context.Context) (Check, error) {
	_, err := e.client.CoreV1().Services(e.namespace).Get(ctx, names.Webhook, metav1.GetOptions{})
	hasService := err == nil
	if !hasService && !apierrors.IsNotFound(err) {
		return Check{}, err
	}
	configuration, err := e.client.AdmissionregistrationV1().ValidatingWebhookConfigurations().Get(ctx, names.Webhook, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err) && hasService:
		check := reinstallWebhook("the ValidatingWebhookConfiguration %s is missing, as it is after cleanup%s", names.Webhook, unprotected)
		check.Verdict = Warning
		return check, nil
	case apierrors.IsNotFound(err):
		return ok("the component webhook is not installed%s", unprotected), nil
	case err != nil:
		return Check{}, err
	case !hasService:
		return reinstallWebhook("the Service %s is missing from namespace %s%s", names.Webhook, e.namespace, unprotected), nil
	}

	probe := e.probeWebhook(ctx)
	answered := apierrors.HasStatusCause(probe, names.WebhookProbeCause)
	// An eviction that gets past admission finds no pod.
	if !answered && probe != nil && !apierrors.IsNotFound(probe) {
		return Check{
			Verdict: Unknown, Message: "could not call the webhook with a dry run of an eviction: " + text.Plain(probe.Error()),
			Fix: "run doctor as someone who may evict pods in namespace " + e.namespace,
		}, nil
	}
	if check, err := e.webhookRights(ctx); err != nil || check.Verdict != OK {
		return check, err
	}
	secret, err := e.client.CoreV1().Secrets(e.namespace).Get(ctx, names.Webhook, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return reinstallWebhook("the Secret %s is missing, so a coordinator that starts has no certificate", names.Webhook), nil
	case err != nil:
		return Check{}, err
	case !answered:
		return e.explainSilence(configuration, secret), nil
	}
	return ok("the API server called the webhook, and it answered"), nil
}

func (e *diagnosis) probeWebhook(ctx context.Context) error {
	return e.client.CoreV1().RESTClient().Post().Namespace(e.namespace).Resource("pods").Name(names.WebhookProbe).SubResource("eviction").
		Param("dryRun", metav1.DryRunAll).MaxRetries(0).
		Body(&policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: names.WebhookProbe}}).Do(ctx).Error()
}

// webhookRights matters while the webhook still answers, too: without them its certificate will expire, and without
// their policies they reach too far.
func (e *diagnosis) webhookRights(ctx context.Context) (Check, error) {
	for _, each := range []right{
		{resource: "secrets", namespace: e.namespace},
		{resource: "validatingwebhookconfigurations", group: registrationv1.GroupName},
	} {
		each.account, each.name = names.Coordinator, names.Webhook
		for _, each.verb = range []string{"get", "list", "watch", "update"} {
			if allowed, err := e.isAllowed(ctx, each); !allowed {
				return reinstallWebhook("%s cannot %s %s/%s, so it cannot keep the webhook's certificate", each.account, each.verb, each.resource, each.name), err
			}
		}
	}
	for _, each := range []confinement{
		{names.Webhook + "-configuration", names.Coordinator, ", so the coordinator's token can have the webhook see or refuse any write"},
		{names.Webhook, names.Coordinator, ", so the coordinator's token can change more of its Secret than the data"},
	} {
		check, err := e.enforces(ctx, each)
		if check.Command == installation.InstallCommand {
			check = reinstallWebhook("%s", check.Message)
		}
		if err != nil || check.Verdict != OK {
			return check, err
		}
	}
	return Check{Verdict: OK}, nil
}

// explainSilence has to infer the cause, since the API server tells only its own log why it failed open.
func (e *diagnosis) explainSilence(configuration *registrationv1.ValidatingWebhookConfiguration, secret *corev1.Secret) Check {
	if err := verifyCertificate(configuration, secret, names.WebhookHost(e.namespace)); err != nil {
		return Check{
			Verdict: Failed, Message: fmt.Sprintf("the API server cannot trust the webhook's certificate%s: %s", unprotected, text.Plain(err.Error())),
			Fix:     "a coordinator with --webhook-listen mends that within seconds, so look at their logs",
			Command: fmt.Sprintf("kubectl logs -n %s -l %s=%s", e.namespace, names.AppLabel, names.Coordinator),
		}
	}
	return Check{
		Verdict: Failed, Message: "the API server got no answer from the webhook, whose certificate is good" + unprotected,
		Fix:     "see that the Service has endpoints, and that no firewall or NetworkPolicy keeps the control plane from their port",
		Command: fmt.Sprintf("kubectl describe service -n %s %s", e.namespace, names.Webhook),
	}
}

func verifyCertificate(configuration *registrationv1.ValidatingWebhookConfiguration, secret *corev1.Secret, host string) error {
	chain, err := cert.ParseCertsPEM(secret.Data[corev1.TLSCertKey])
	if err != nil {
		return fmt.Errorf("the Secret %s holds no certificate", secret.Name)
	}
	roots := x509.NewCertPool()
	if len(configuration.Webhooks) == 0 || !roots.AppendCertsFromPEM(configuration.Webhooks[0].ClientConfig.CABundle) {
		return fmt.Errorf("the ValidatingWebhookConfiguration %s has no caBundle", configuration.Name)
	}
	_, err = chain[0].Verify(x509.VerifyOptions{DNSName: host, Roots: roots})
	return err
}

// reinstallWebhook has no command, since one that left out the user's other components would turn those off.
func reinstallWebhook(format string, args ...any) Check {
	return Check{Verdict: Failed, Message: fmt.Sprintf(format, args...), Fix: "install nodedrain again the way you first did, with the component webhook"}
}
