package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestANodeTakesPodsOnlyOnceItsDaemonSetsHaveReportedSinceTheReboot(t *testing.T) {
	const noRemediation = "remediation.medik8s.io/exclude-from-remediation"
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2")})
	boot := func(id string) {
		s.Kubectl("patch", "node", "n1", "--subresource=status", "--type=merge", `-p={"status": {"nodeInfo": {"bootID": "`+id+`"}}}`)
	}
	boot("first")
	s.Given(fixture.DaemonSet("cni"), fixture.Deployment("web", 1, fixture.On("n1")))
	s.Desire("drain", "n1")
	s.AwaitApplied("n1", "drain")
	assert.Equal(t, "true", s.Node("n1").Labels[noRemediation])

	// The reboot is too quick for anyone to mark the node's pods unready.
	boot("second")
	s.Desire("uncordon", "n1")
	s.AwaitMessage("n1", "has not reported since the reboot")
	s.AnnotatePods("cni", sandbox.Fault, sandbox.CrashLoop)
	s.AwaitMessage("n1", "CrashLoopBackOff")
	s.Keeps("the cordon stays", func() bool { return s.Cordoned("n1") })

	// The agent's own pod has to report too.
	s.Kubectl("delete", "pods", "-n", sandbox.Namespace, "--field-selector=spec.nodeName=n1", "--wait=false")
	s.LetStart("cni")
	s.AwaitReason("n1", v1.PhaseCompleted, v1.ReasonReturned)
	assert.False(t, s.Cordoned("n1"))
	assert.NotContains(t, s.Node("n1").Labels, noRemediation)
}

func TestNodesThatRunOnlyEtcdGoOneAtATime(t *testing.T) {
	var nodes []*corev1.Node
	for _, name := range []string{"e1", "e2", "e3"} {
		nodes = append(nodes, fixture.Node(name, fixture.Labelled("node-role.kubernetes.io/etcd", "true")))
	}
	s := harness.Start(t, harness.Setup{Nodes: nodes, Pool: v1.DrainPoolSpec{MaxUnavailable: new(intstr.FromInt32(2))}})
	s.Desire("drain", "e1")
	s.AwaitApplied("e1", "drain")
	s.Desire("drain", "e2")
	s.AwaitQueued("e2", v1.ReasonControlPlaneBusy)

	s.Desire("uncordon", "e1")
	s.AwaitApplied("e2", "drain")
}
