package sandbox

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/names"
)

// InstallWebhook installs the component "webhook", but for its Service and its patch of the Deployment, which Reset
// could not undo. The Service that it makes leads the API server to a port on loopback.
func (c *Cluster) InstallWebhook(ctx context.Context, port int) error {
	const component = "--filename=manifests/components/webhook/"
	if _, err := c.Kubectl(ctx, "apply", "--warnings-as-errors", component+"policy.yaml", component+"rbac.yaml", component+"webhook.yaml"); err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `[{"op": "replace", "path": "/webhooks/0/clientConfig/service/port", "value": %d}]`, port)
	_, err := c.Client.AdmissionregistrationV1().ValidatingWebhookConfigurations().Patch(ctx, names.Webhook, types.JSONPatchType, patch, metav1.PatchOptions{})
	if err != nil {
		return err
	}
	return c.Create(ctx, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: names.Webhook},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "localhost"},
	})
}

// ProbeWebhook returns nil if the API server calls a coordinator about an eviction.
func (c *Cluster) ProbeWebhook(ctx context.Context) error {
	err := c.Client.CoreV1().Pods(metav1.NamespaceDefault).EvictV1(ctx, &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Name: names.WebhookProbe},
		DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}},
	})
	if apierrors.HasStatusCause(err, names.WebhookProbeCause) {
		return nil
	}
	return errors.Join(errors.New("the webhook is not in force"), err)
}
