//go:build e2e

package e2e

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"
	containers "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/e2e/internal/lab"
	"github.com/nodedrain/nodedrain/integration/internal/process"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/tools/programs"
	"github.com/nodedrain/nodedrain/tools/release/build"
	"github.com/nodedrain/nodedrain/tools/release/image"
)

const (
	standinImage = "registry.invalid/standin:dev"
	// patience is only ever spent on a failure, so it allows for a very busy machine.
	patience = 3 * time.Minute
)

// A cluster is a sandbox's control plane, a registry, and the nodes n1 and n2.
type cluster struct {
	*sandbox.Cluster

	lab      lab.Lab
	registry string
	nodes    []*lab.Node
	recorder *promises.Recorder
	ctx      context.Context // the whole test's
}

// startCluster stops nothing at the end, since the lab's processes end with this one.
func startCluster(t *testing.T, l lab.Lab) *cluster {
	c := &cluster{Cluster: must(sandbox.StartForKubelets(t.Context(), lab.Address))(t), lab: l, ctx: t.Context()}
	require.NoError(t, os.Symlink(binDir(l), c.Bin()))

	server := &httptest.Server{
		Listener: must(new(net.ListenConfig).Listen(t.Context(), "tcp", lab.Address+":5000"))(t),
		Config:   &http.Server{Handler: registry.New(registry.Logger(log.New(io.Discard, "", 0))), ReadHeaderTimeout: time.Minute},
	}
	server.Start()
	c.registry = server.Listener.Addr().String()

	equipment := lab.Equipment{
		RuntimePath: must(programs.ContainerRuntime(t.Context()))(t), Kubeconfig: c.KubeletKubeconfig(),
		Registry: c.registry, Archive: c.saveStandin(t), SandboxImage: standinImage,
	}
	var err error
	equipment.Kubelet, equipment.Plugins, err = programs.Kubelet(t.Context())
	require.NoError(t, err)
	c.nodes = must(l.Nodes(equipment, "n1", "n2"))(t)
	for _, node := range c.nodes {
		require.NoError(t, node.Boot())
	}
	return c
}

// imageOf describes an image of programs that were built before the lab was entered.
func (c *cluster) imageOf(names ...string) image.Spec {
	return image.Spec{
		Programs: names, Platforms: []build.Platform{platform}, Version: version,
		Compile: func(_ context.Context, name string, _ build.Platform, _, _ string) (string, error) {
			return filepath.Join(binDir(c.lab), name), nil
		},
	}
}

// saveStandin writes a tarball as make image does. A pod's sandbox takes its command from the image.
func (c *cluster) saveStandin(t *testing.T) string {
	index := must(c.imageOf("standin").Build(t.Context()))(t)
	only := must(index.IndexManifest())(t).Manifests[0]
	standin := must(mutate.Config(must(index.Image(only.Digest))(t), containers.Config{User: "65532", Entrypoint: []string{"/standin"}}))(t)
	index = mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: standin, Descriptor: containers.Descriptor{Platform: only.Platform}})

	file := filepath.Join(c.lab.Dir, "standin.tar")
	require.NoError(t, image.Save(index, must(image.ParseName(standinImage, version))(t), file))
	return file
}

func (c *cluster) await(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for end := time.Now().Add(patience); !condition(); time.Sleep(200 * time.Millisecond) {
		require.NoError(t, c.Err())
		for _, node := range c.nodes {
			require.NoError(t, node.Err())
		}
		require.True(t, time.Now().Before(end), "waiting for %s", what)
	}
}

func (c *cluster) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return must(c.Kubectl(t.Context(), args...))(t)
}

func (c *cluster) node(t *testing.T, name string) *corev1.Node {
	t.Helper()
	return must(c.Client.CoreV1().Nodes().Get(t.Context(), name, metav1.GetOptions{}))(t)
}

func (c *cluster) pods(t *testing.T, namespace string) []corev1.Pod {
	t.Helper()
	return must(c.Client.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{}))(t).Items
}

func (c *cluster) daemonLogs(t *testing.T) (lines []string) {
	t.Helper()
	for _, pod := range c.pods(t, sandbox.Namespace) {
		if pod.DeletionTimestamp == nil { // the others' logs may go at any moment
			lines = append(lines, strings.Split(strings.TrimSpace(c.kubectl(t, "logs", "--namespace="+pod.Namespace, pod.Name)), "\n")...)
		}
	}
	return lines
}

// checkPromises holds the run to what every scenario is held to.
func (c *cluster) checkPromises(t *testing.T) {
	record := must(c.recorder.Record(t.Context()))(t)
	record.Logs = c.daemonLogs(t)
	kubeletsOwn := []string{"CgroupV1", "InvalidDiskCapacity", "Rebooted"}
	for _, breach := range promises.Check(record, promises.Allowed{Warnings: append(kubeletsOwn, v1.EventDrainFailed), Degraded: true}) {
		t.Error(breach)
	}
}

func (c *cluster) describe(t *testing.T) {
	for _, command := range []string{
		"get nodes,pods,nodedrains,drainpools --all-namespaces --output=wide",
		"events --all-namespaces",
		"logs --namespace=" + sandbox.Namespace + " --selector=app.kubernetes.io/name --prefix --ignore-errors --tail=20",
	} {
		out, _ := c.Kubectl(t.Context(), strings.Fields(command)...) // a failure is in the output
		t.Logf("kubectl %s\n%s", command, out)
	}
	for _, node := range c.nodes {
		t.Logf("the log of %s ends:\n%s", node.Name(), process.Tail(node.Log(), 30))
	}
}
