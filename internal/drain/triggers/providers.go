package triggers

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// providerNotice is a signal that says, by its writer's own definition, that a provider is taking the node away. Providers do take
// a whole pool at once, so such a signal is a notice on any number of nodes.
type providerNotice struct {
	// signal is a taint's key, or a condition's type with the status True.
	signal string
	// advisory begins the message of a condition that only says that the node might be taken.
	advisory string
}

var providerNotices = []providerNotice{
	// github.com/aws/aws-node-termination-handler, pkg/node/node.go. Its rebalance recommendation is only advice.
	{signal: "aws-node-termination-handler/spot-itn"},
	{signal: "aws-node-termination-handler/asg-lifecycle-termination"},
	{signal: "aws-node-termination-handler/scheduled-maintenance"},
	// AKS's node-problem-detector, as read by github.com/Azure/karpenter-provider-azure, pkg/controllers/node/interruption.
	{signal: "PreemptionScheduled", advisory: "SpotRebalanceRecommendation"},
	// GKE sets this before host maintenance of a GPU or TPU node.
	{signal: "cloud.google.com/impending-node-termination"},
}

// providerOf returns the row for a trigger's signal, or nil.
func providerOf(trigger *cluster.Trigger) *providerNotice {
	for i, each := range providerNotices {
		if trigger.Taint == each.signal || trigger.Status == corev1.ConditionTrue && strings.EqualFold(trigger.Condition, each.signal) {
			return &providerNotices[i]
		}
	}
	return nil
}

func isAdvisory(trigger *cluster.Trigger, signal cluster.Signal) bool {
	provider := providerOf(trigger)
	return provider != nil && provider.advises(signal)
}

// HasNotice reports whether a signal says that a node is being taken away: one that a trigger believes, or a provider's own, whether
// or not any trigger names that.
func HasNotice(node *cluster.Node) bool {
	for _, notice := range nodestate.MarksOf(node).Notices {
		if notice.Doubt == "" {
			return true
		}
	}
	return slices.ContainsFunc(providerNotices, func(provider providerNotice) bool {
		return node.HasTaint(provider.signal) || slices.ContainsFunc(node.Signals, func(signal cluster.Signal) bool {
			return signal.Type == provider.signal && signal.Status == corev1.ConditionTrue && !provider.advises(signal)
		})
	})
}

func (p *providerNotice) advises(signal cluster.Signal) bool {
	return p.advisory != "" && strings.HasPrefix(strings.TrimSpace(signal.Message), p.advisory)
}
