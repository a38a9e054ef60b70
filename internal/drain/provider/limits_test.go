package provider_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/provider"
	"github.com/nodedrain/nodedrain/internal/testutil"
)

func TestOnlyAManagedGroupHasADrainLimit(t *testing.T) {
	for rule, c := range map[string]struct {
		node     testutil.NodeBuilder
		provider string
		limit    time.Duration
	}{
		"EKS": {in(eks, "ml"), "EKS", 15 * time.Minute},
		"AKS": {in(aks, "ml"), "AKS", 30 * time.Minute},
		"GKE": {in(gke, "ml"), "GKE", time.Hour},
		"Karpenter's node with its cloud's label": {node: in(karpenter, "ml").Label(aks, "ml")},
		"a self-managed group on EKS":             {node: in("alpha.eksctl.io/nodegroup-name", "ml")},
		"no label":                                {node: testutil.Node("n1")},
	} {
		got := provider.DrainLimitOf(testutil.Cluster(t, c.node).Node("n1"))
		assert.Equal(t, c.provider, got.Provider, rule)
		assert.Equal(t, c.limit, got.Limit, rule)
		assert.Equal(t, c.limit == 0, got.Then == "", rule)
	}
}
