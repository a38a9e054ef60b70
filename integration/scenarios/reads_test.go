package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

func TestCheckOfOneNodeReadsOnlyWhatItNeeds(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3"), NoDaemons: true})
	s.Given(
		fixture.Deployment("web", 2, fixture.On("n1"), fixture.OnePerNode()),
		fixture.StatefulSet("db", 1, fixture.On("n1")),
		fixture.Deployment("stranger", 1, fixture.On("n3")),
	)
	kubeconfig, err := s.Cluster.AddOperator(t.Context())
	require.NoError(t, err)
	s.Await("the role to take effect", func() bool {
		_, err := s.Cluster.Kubectl(t.Context(), "auth", "can-i", "list", "pods", "--kubeconfig="+kubeconfig)
		return err == nil
	})

	causes := causesIn(checkReport(t, s, 0, "n1", "--kubeconfig="+kubeconfig))
	assert.Contains(t, causes, "AllReplicasLeave StatefulSet default/db")
	assert.NotContains(t, causes, "AllReplicasLeave Deployment default/web", "its replica on another node has been read")

	reads, err := s.Cluster.Reads(sandbox.OperatorUser)
	require.NoError(t, err)
	var podLists []string
	for _, read := range reads {
		assert.False(t, read.IsUnpagedList(), "not in pages: %+v", read)
		if read.Resource == "pods" {
			podLists = append(podLists, read.Query.Get("fieldSelector")+read.Query.Get("labelSelector"))
		}
	}
	assert.Subset(t, podLists, []string{"spec.nodeName=n1", "app=web", "app=db"})
	assert.NotContains(t, podLists, "", "a list of pods has no selector")
}
