//go:build karpenter

package karpenter

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/shlex"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// shortOutage is far less than a node takes to boot.
const shortOutage = 3 * time.Second

// service is a single replica that fills a node.
func service(name string) sandbox.Object {
	return fixture.Deployment(name, 1, onKarpenter, fixture.NeedsCPU("3"))
}

func TestAFullNodeDrainsWithoutWaitingForABoot(t *testing.T) {
	for waitForRoom, isShort := range map[v1.Duration]bool{"": true, "0s": false} {
		t.Run("waitForRoom="+string(waitForRoom), func(t *testing.T) {
			c := start(t)
			c.Given(service("web"))
			node := c.Pods("web")[0].Spec.NodeName

			c.Create(fixture.Request("r", v1.DrainRequestSpec{Nodes: []string{node}, WaitForRoom: waitForRoom}))
			outage := c.outageUntil("web to move", func() bool { return c.Drain(node).Status.DrainedAt != nil }, "web")
			assert.Equal(t, isShort, outage < shortOutage)
		})
	}
}

func TestARollReplacesEveryNode(t *testing.T) {
	c := start(t)
	c.Given(service("web"), service("api"), fixture.StatefulSet("db", 1, onKarpenter, fixture.NeedsCPU("3"), fixture.StopsIn(time.Second)))
	old := c.nodesOf("blue")
	require.Len(t, old, 3)

	roll := c.StartPlugin("roll", "-l", "tier=app", "--yes", "--exec", `kubectl delete node "$NODE"`)
	outage := c.outageUntil("the roll to end", func() bool {
		return slices.ContainsFunc(c.Requests(), func(request v1.DrainRequest) bool { return request.Status.Phase.Finished() })
	}, "web", "api", "db")
	outcome := roll.Wait()
	assert.Zero(t, outcome.Code, outcome.Stdout+outcome.Stderr)
	assert.Less(t, outage, shortOutage+time.Second, "db takes a second to stop")
	assert.Len(t, c.nodesOf("blue"), 3)
	for _, node := range old {
		assert.NotContains(t, c.nodesOf("blue"), node)
	}
}

func TestAnEmptyNodeIsKeptThroughItsMaintenance(t *testing.T) {
	c := start(t)
	web, idle := service("web"), service("idle")
	c.Given(web, idle)
	maintained, control := c.Pods("web")[0].Spec.NodeName, c.Pods("idle")[0].Spec.NodeName

	c.Desire("drain", maintained)
	c.AwaitApplied(maintained, "drain")
	c.Delete(idle)
	c.Await("Karpenter to remove a node that was emptied later", func() bool { return !slices.Contains(c.nodesOf("blue"), control) })
	require.Nil(t, c.Node(maintained).DeletionTimestamp)

	c.Desire("uncordon", maintained)
	c.Await("Karpenter to remove it once it is released", func() bool { return !slices.Contains(c.nodesOf("blue"), maintained) })
}

func TestTheCommandsThatRetirePrintsTakeAPoolToZero(t *testing.T) {
	c := start(t)
	c.Given(service("web"), fixture.Job("train", onKarpenter, fixture.NeedsCPU("3")))
	job := c.Pods("train")[0]

	printed := c.Succeeds("retire", "-l", "karpenter.sh/nodepool=blue", "--yes", "--no-wait")
	_, command, found := strings.Cut(printed, "kubectl patch")
	require.True(t, found, printed)
	command, _, _ = strings.Cut(strings.ReplaceAll(command, "\\\n", ""), "\n")
	args, err := shlex.Split("patch" + command)
	require.NoError(t, err)
	c.Kubectl(args...)

	t.Log("Blue is retired first, and green added only then.")
	c.AwaitMessage(c.Pods("web")[0].Spec.NodeName, "waits for room")
	c.apply(fmt.Sprintf(nodePool, "green"))
	outage := c.outageUntil("only the job's node to be left", func() bool { return len(c.nodesOf("blue")) == 1 && len(c.nodesOf("green")) > 0 }, "web")
	assert.Less(t, outage, shortOutage)
	require.Equal(t, job.UID, c.Pods("train")[0].UID)
	require.Nil(t, c.Pods("train")[0].DeletionTimestamp)

	c.AnnotatePods("train", sandbox.RunFor, "1ms")
	c.Await("blue to have no node", func() bool { return len(c.nodesOf("blue")) == 0 })
	assert.Equal(t, "1", c.Kubectl("get", "job", "train", "-o", "jsonpath={.status.succeeded}"))
}
