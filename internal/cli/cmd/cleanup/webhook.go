package cleanup

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/names"
)

func (r remover) hasWebhook(ctx context.Context) (bool, error) {
	_, err := r.client.AdmissionregistrationV1().ValidatingWebhookConfigurations().Get(ctx, names.Webhook, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

// removeWebhook comes before all else. While the webhook is in force, another program's drain can start new surges.
func (r remover) removeWebhook(ctx context.Context) error {
	err := r.client.AdmissionregistrationV1().ValidatingWebhookConfigurations().Delete(ctx, names.Webhook, r.deletion())
	if ignoreRace(err) != nil {
		return fmt.Errorf("removing the webhook: %w", err)
	}
	return nil
}
