package coordinator

import (
	"context"

	"github.com/nodedrain/nodedrain/internal/coordinator/webhook"
)

// judgeEviction is the webhook's Judge. It allows every eviction.
func (c *Coordinator) judgeEviction(context.Context, webhook.Eviction) *webhook.Refusal { return nil }
