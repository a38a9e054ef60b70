package agent

import (
	"context"
	"log/slog"
	"strings"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/nodedrain/nodedrain/internal/marks"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// watchSentinel asks for the node's drain while its host wants a reboot, as any other program would: by
// the desired annotation. It asks once, so that a person who says uncordon has the last word.
func (a *Agent) watchSentinel(ctx context.Context) {
	askedIn, hasAsked := "", false
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		wanted, err := a.host.WantsReboot(ctx)
		switch node := a.node(); {
		case err != nil || node == nil:
		case !wanted:
			hasAsked = false
			err = a.annotate(ctx, v1.DesiredAnnotation, sentinelRelease)
		case strings.HasPrefix(node.Annotations[v1.DesiredAnnotation], sentinelDrain):
			askedIn, hasAsked = node.BootID, true
		case sentinelRequest(node) != "" && (!hasAsked || askedIn != node.BootID):
			// Noted at once, since a person may say uncordon before the next look.
			err = a.annotate(ctx, v1.DesiredAnnotation, sentinelRequest)
			askedIn, hasAsked = node.BootID, err == nil
		}
		if err != nil && ctx.Err() == nil {
			slog.ErrorContext(ctx, "cannot follow the reboot sentinel", "err", err)
		}
	}, a.host.SentinelInterval())
}

// sentinelRequest leaves a value alone with which someone else asks for something.
func sentinelRequest(node *cluster.Node) string {
	if wish := marks.DesiredOf(node).Wish; wish == marks.WishDrain || wish == marks.WishInvalid {
		return ""
	}
	return sentinelDrain + names.Digest(node.BootID)
}

// sentinelRelease takes back only the agent's own request.
func sentinelRelease(node *cluster.Node) string {
	if desired := node.Annotations[v1.DesiredAnnotation]; strings.HasPrefix(desired, sentinelDrain) {
		return "uncordon" + strings.TrimPrefix(desired, "drain")
	}
	return ""
}
