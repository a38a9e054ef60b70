package scenarios

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	"github.com/nodedrain/nodedrain/tools/release/image"
)

func TestEveryPodIsAdmittedOnGKE(t *testing.T) {
	s := harness.StartUninstalled(t)
	require.NoError(t, s.Cluster.AdmitLikeGKE(t.Context()))
	awaitRefusal(t, s, "insufficient quota to match these scopes", func(pod *corev1.PodSpec) { pod.PriorityClassName = "system-node-critical" })
	awaitRefusal(t, s, "insufficient quota to match these scopes", func(pod *corev1.PodSpec) { pod.PriorityClassName = "system-cluster-critical" })
	admitsEveryInstallation(t, s)
}

func TestEveryPodIsAdmittedOnOpenShift(t *testing.T) {
	s := harness.StartUninstalled(t)
	require.NoError(t, s.Cluster.AdmitLikeOpenShift(t.Context()))
	awaitRefusal(t, s, "only IDs in the namespace's range", func(pod *corev1.PodSpec) {
		pod.SecurityContext = &corev1.PodSecurityContext{RunAsUser: new(int64(65532))}
	})
	awaitRefusal(t, s, "no access to the host", func(pod *corev1.PodSpec) { pod.HostPID = true })
	admitsEveryInstallation(t, s)

	privileged := func(namespace, account string) error {
		return tryPod(t, s, namespace, corev1.PodSpec{ServiceAccountName: account, HostPID: true, Containers: anyContainer})
	}
	assert.NoError(t, privileged("with-host", sandbox.Agent))
	assert.ErrorContains(t, privileged("with-host", sandbox.Coordinator), "no access to the host")
	assert.ErrorContains(t, privileged("plain", sandbox.Agent), "no access to the host")
}

var anyContainer = []corev1.Container{{Name: "app", Image: "registry.invalid/app"}}

// awaitRefusal shows that a platform's rule is in force.
func awaitRefusal(t *testing.T, s *harness.Scenario, refusal string, edit func(*corev1.PodSpec)) {
	t.Helper()
	spec := corev1.PodSpec{Containers: anyContainer}
	edit(&spec)
	s.Await("the API server to say: "+refusal, func() bool {
		err := tryPod(t, s, metav1.NamespaceDefault, spec)
		return err != nil && strings.Contains(err.Error(), refusal)
	})
}

// admitsEveryInstallation tries the pods of the chart and of kustomize, with no component and with all. Then it
// installs the base for real, and drains a node.
func admitsEveryInstallation(t *testing.T, s *harness.Scenario) {
	manifests := os.DirFS("../../manifests")
	entries, err := os.ReadDir("../../manifests/components")
	require.NoError(t, err)
	var all []string
	for _, entry := range entries {
		all = append(all, entry.Name())
	}

	for _, choice := range []struct {
		namespace  string
		components []string
	}{{"plain", nil}, {"with-host", all}} {
		args := []string{"template", "nodedrain", "manifests/chart", "--namespace=" + choice.namespace, "--set=image=registry.invalid/nodedrain:v1"}
		for _, component := range choice.components {
			args = append(args, "--set="+component+".enabled=true")
		}
		s.Kubectl("create", "namespace", choice.namespace)
		admitsPodsOf(t, s, fmt.Sprint("the chart with ", choice.components), s.HelmSucceeds(args...))

		kustomized, err := image.Installation{
			Manifests: manifests, Components: choice.components,
			Kubectl: func(ctx context.Context, args ...string) *exec.Cmd {
				return s.Cluster.Command(ctx, s.Cluster.KubectlPath(), args...)
			},
		}.Render(t.Context(), "registry.invalid/nodedrain:v1")
		require.NoError(t, err)
		admitsPodsOf(t, s, fmt.Sprint("kustomize with ", choice.components), string(kustomized))
	}
	require.False(t, t.Failed(), "the daemons would never start")

	s.Kubectl("apply", "--kustomize=manifests")
	s.Run(sandbox.Namespace)
	s.AddNodes(fixture.Nodes("n1", "n2")...)
	s.AwaitDaemons()
	s.Given(fixture.Deployment("web", 1, fixture.On("n1")))
	s.Succeeds("run", "n1", "--yes")
	s.Succeeds("cleanup", "--yes")
	s.Finish()
}

// admitsPodsOf installs the objects that bear on admission, and tries each workload's pod as a dry run. It installs no
// workload, since the reboot command of the component "host" is real.
func admitsPodsOf(t *testing.T, s *harness.Scenario, installation, manifests string) {
	t.Helper()
	var grants []string
	var workloads []appsv1.Deployment // a DaemonSet has its template in the same place
	for _, document := range regexp.MustCompile(`(?m)^---$`).Split(manifests, -1) {
		var object appsv1.Deployment
		require.NoError(t, yaml.Unmarshal([]byte(document), &object.TypeMeta))
		switch object.Kind {
		case "Namespace", "ResourceQuota", "ServiceAccount", "Role", "RoleBinding":
			grants = append(grants, document)
		case "Deployment", "DaemonSet":
			require.NoError(t, yaml.Unmarshal([]byte(document), &object))
			workloads = append(workloads, object)
		}
	}
	file := filepath.Join(t.TempDir(), "grants.yaml")
	require.NoError(t, os.WriteFile(file, []byte(strings.Join(grants, "\n---\n")), 0o600))
	s.Kubectl("apply", "--filename="+file)

	require.Len(t, workloads, 2, installation)
	for _, workload := range workloads {
		// Admission reads quotas and roles from caches.
		assert.EventuallyWithT(t, func(attempt *assert.CollectT) {
			assert.NoError(attempt, tryPod(t, s, workload.Namespace, workload.Spec.Template.Spec))
		}, 20*time.Second, 100*time.Millisecond, "%s of %s", workload.Name, installation)
	}
}

func tryPod(t *testing.T, s *harness.Scenario, namespace string, spec corev1.PodSpec) error {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "trial"}, Spec: spec}
	_, err := s.Cluster.Client.CoreV1().Pods(namespace).Create(t.Context(), pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	return err
}

// A quota whose status moved with each pod would look like an edit, and cost every scenario a new cluster.
func TestTheQuotaLeavesASandboxReusable(t *testing.T) {
	t.Parallel()
	cluster, err := sandbox.Start(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cluster.Stop()) })
	require.NoError(t, cluster.AddSystemNode(t.Context(), fixture.Node(harness.SystemNode)))
	assert.NoError(t, cluster.Reset(t.Context()))
}
