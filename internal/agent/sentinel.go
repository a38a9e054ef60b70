package agent

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// watchSentinel asks for the node's drain while its host wants a reboot, as any other program would: by
// the desired annotation.
func (a *Agent) watchSentinel(ctx context.Context) {
	if doubt := a.host.SentinelDoubt(); doubt != "" {
		slog.WarnContext(ctx, "the reboot sentinel may never appear", "why", doubt)
	}
	var asked askedIn
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		wanted, err := a.host.WantsReboot(ctx)
		if ctx.Err() != nil {
			return
		}
		if a.sentinel.record(err) {
			slog.ErrorContext(ctx, "cannot tell whether the host needs a reboot", "err", err)
		}
		node := a.node()
		if err != nil || node == nil {
			return
		}
		next, desired := asked.look(node, wanted)
		if err := a.annotate(ctx, v1.DesiredAnnotation, desired); err == nil {
			asked = next
		} else if ctx.Err() == nil {
			slog.ErrorContext(ctx, "cannot follow the reboot sentinel", "err", err)
		}
	}, a.host.SentinelInterval())
}

// sentinelHealth is how the last look at the sentinel went. The agent is Ready only while it can tell whether its
// host needs a reboot, so a wrong flag stops the DaemonSet's rollout, and doctor names the nodes.
type sentinelHealth struct{ last atomic.Pointer[error] }

// record reports whether err is a failure that the look before did not have.
func (h *sentinelHealth) record(err error) (isNew bool) {
	before := h.last.Swap(&err)
	return err != nil && (before == nil || *before == nil || (*before).Error() != err.Error())
}

func (h *sentinelHealth) err() error {
	if last := h.last.Load(); last != nil {
		return *last
	}
	return errors.New("the reboot sentinel has not been looked at yet")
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
	case a != thisBoot && sentinelRepeat(node) != "":
		return thisBoot, sentinelRepeat
	case strings.HasPrefix(node.Annotations[v1.DesiredAnnotation], hostwork.SentinelDrain):
		return thisBoot, leave
	case a != thisBoot && sentinelRequest(node) != "":
		return thisBoot, sentinelRequest
	default:
		return a, leave
	}
}

// sentinelRequest leaves a value alone with which someone else asks for something.
func sentinelRequest(node *cluster.Node) string {
	if desired := nodestate.DesiredOf(node).State; desired == nodestate.DesiredDrain || desired == nodestate.DesiredInvalid {
		return ""
	}
	return hostwork.SentinelDrain + names.Digest(node.BootID)
}

// sentinelRepeat replaces a request whose drain was cancelled, since the coordinator answers no value twice. A reboot that
// has failed is not repeated.
func sentinelRepeat(node *cluster.Node) string {
	desired := node.Annotations[v1.DesiredAnnotation]
	if !strings.HasPrefix(desired, hostwork.SentinelDrain) || node.Annotations[v1.StateAnnotation] != string(v1.PhaseCancelled) ||
		nodestate.MarksOf(node).Refused == "" {
		return ""
	}
	return hostwork.SentinelDrain + names.Digest(desired)
}

// sentinelRelease takes back only the agent's own request.
func sentinelRelease(node *cluster.Node) string {
	if desired := node.Annotations[v1.DesiredAnnotation]; strings.HasPrefix(desired, hostwork.SentinelDrain) {
		return "uncordon" + strings.TrimPrefix(desired, "drain")
	}
	return ""
}
