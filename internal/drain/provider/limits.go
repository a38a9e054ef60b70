package provider

import (
	"time"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// DrainLimit is how long a managed provider lets the drain of one node take, when it upgrades that node's group.
// Labels do not show a group's own settings, so this is the provider's default.
type DrainLimit struct {
	// Provider is its short name, such as "EKS".
	Provider string
	Limit    time.Duration
	// Then is a clause that says what happens once the limit has passed.
	Then string
}

var (
	// The EKS user guide, "Understand each phase of node updates". The error is PodEvictionFailure. An update with
	// --force deletes the pods instead.
	eksLimit = DrainLimit{Provider: "EKS", Limit: 15 * time.Minute, Then: "the upgrade fails"}
	// The default of drainTimeoutInMinutes, in the reference of Azure's AgentPoolUpgradeSettings.
	aksLimit = DrainLimit{Provider: "AKS", Limit: 30 * time.Minute, Then: "the upgrade fails"}
	// GKE's page "Node upgrade strategies", as other projects quote it. This is for surge upgrades, which are the default.
	gkeLimit = DrainLimit{Provider: "GKE", Limit: time.Hour, Then: "the remaining pods are removed by force"}
)

// DrainLimitOf is zero for a node whose labels show no managed group. That includes Karpenter's nodes in any
// cloud: Karpenter replaces them itself, and no upgrade of a group drains them.
func DrainLimitOf(node *cluster.Node) DrainLimit {
	if key := keyOf(node); key.provider != nil {
		return key.drainLimit
	}
	return DrainLimit{}
}
