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
// the desired annotation.
func (a *Agent) watchSentinel(ctx context.Context) {
	var asked askedIn
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		wanted, err := a.host.WantsReboot(ctx)
		if node := a.node(); err == nil && node != nil {
			next, desired := asked.look(node, wanted)
			if err = a.annotate(ctx, v1.DesiredAnnotation, desired); err == nil {
				asked = next
			}
		}
		if err != nil && ctx.Err() == nil {
			slog.ErrorContext(ctx, "cannot follow the reboot sentinel", "err", err)
		}
	}, a.host.SentinelInterval())
}

// askedIn stands for the boot in which the agent has asked for a reboot, or is empty. It asks once, so that
// a person who says uncordon has the last word.
type askedIn string

// look returns what to make of the desired annotation, and what has been asked once that is written.
func (a askedIn) look(node *cluster.Node, wantsReboot bool) (next askedIn, desired func(*cluster.Node) string) {
	thisBoot := askedIn(names.Digest(node.BootID))
	leave := func(*cluster.Node) string { return "" }
	switch {
	case !wantsReboot:
		return "", sentinelRelease
	case strings.HasPrefix(node.Annotations[v1.DesiredAnnotation], sentinelDrain):
		return thisBoot, leave
	case a != thisBoot && sentinelRequest(node) != "":
		return thisBoot, sentinelRequest
	default:
		return a, leave
	}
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
