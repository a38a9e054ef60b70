//go:build karpenter

package karpenter

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/process"
	"github.com/nodedrain/nodedrain/tools/programs"
)

const (
	nodeClass = `
apiVersion: karpenter.kwok.sh/v1alpha1
kind: KWOKNodeClass
metadata: {name: default}
spec: {nodeRegistrationDelay: 12s}
`
	// Its nodes have 4 CPUs, and are removed as soon as they are empty.
	nodePool = `
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: %s}
spec:
  disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 0s, budgets: [{nodes: 100%%}]}
  template:
    metadata: {labels: {tier: app}}
    spec:
      nodeClassRef: {group: karpenter.kwok.sh, kind: KWOKNodeClass, name: default}
      requirements:
        - {key: node.kubernetes.io/instance-type, operator: In, values: [c-4x-amd64-linux]}
        - {key: topology.kubernetes.io/zone, operator: In, values: [test-zone-a]}
`
)

// cluster is a scenario in which Karpenter makes the nodes.
type cluster struct {
	*harness.Scenario
	t *testing.T
}

// start gives Karpenter the NodePool blue.
func start(t *testing.T) cluster { return startWith(t, harness.Setup{}) }

func startWith(t *testing.T, setup harness.Setup) cluster {
	// That Warning is Karpenter's own, for any pod that is not gone at once.
	setup.Allow.Warnings = []string{"FailedDraining"}
	c := cluster{harness.Start(t, setup), t}
	program, source, err := programs.Karpenter(t.Context())
	require.NoError(t, err)
	c.Kubectl("apply", "--server-side", "-f", filepath.Join(source, "charts", "crds"), "-f", filepath.Join(source, "apis", "crds"))
	c.AwaitCRDs()
	c.apply(nodeClass)
	c.apply(fmt.Sprintf(nodePool, "blue"))

	args := []string{"--disable-leader-election"}
	for _, flag := range []string{"--metrics-port=", "--health-probe-port="} {
		port, err := process.FreePort(t.Context())
		require.NoError(t, err)
		args = append(args, fmt.Sprint(flag, port))
	}
	log := filepath.Join(t.TempDir(), "log")
	karpenter, err := process.Start(process.Spec{Path: program, Args: args, Env: []string{"KUBECONFIG=" + c.Cluster.Kubeconfig}, Dir: t.TempDir(), Log: log})
	require.NoError(t, err)
	t.Cleanup(func() {
		if karpenter.Kill(); t.Failed() {
			t.Log(process.Tail(log, 40))
		}
	})
	return c
}

func (c cluster) apply(manifest string) {
	file := filepath.Join(c.t.TempDir(), "manifest.yaml")
	require.NoError(c.t, os.WriteFile(file, []byte(manifest), 0o600))
	c.Kubectl("apply", "-f", file)
}

func (c cluster) nodesOf(pool string) []string {
	return strings.Fields(c.Kubectl("get", "nodes", "-l", "karpenter.sh/nodepool="+pool, "-o", "jsonpath={.items[*].metadata.name}"))
}

func onKarpenter(pod *corev1.PodTemplateSpec) {
	pod.Spec.NodeSelector = map[string]string{"tier": "app"}
}

// outageUntil waits for a condition, and returns the longest that any one of the apps had no Ready pod meanwhile.
func (c cluster) outageUntil(what string, condition func() bool, apps ...string) (longest time.Duration) {
	upAt := map[string]time.Time{}
	for _, app := range apps {
		upAt[app] = time.Now()
	}
	c.AwaitAfter(2*time.Minute, what, func() bool {
		done := condition()
		for _, app := range apps {
			if longest = max(longest, time.Since(upAt[app])); slices.ContainsFunc(c.Pods(app), harness.IsServing) {
				upAt[app] = time.Now()
			} else {
				done = false
			}
		}
		return done
	})
	c.t.Logf("The longest outage was %s.", longest.Round(10*time.Millisecond))
	return longest
}
