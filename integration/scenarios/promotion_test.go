package scenarios

import (
	"bytes"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// promotion is the guide's shell loop while it runs.
type promotion struct {
	printed bytes.Buffer
	// ended gets the exit code.
	ended chan int
}

// promote starts the guide's loop, with a kubeconfig whose only contexts are the two clusters.
func promote(t *testing.T, staging, production *patchedFleet, revision string) *promotion {
	guide, err := os.ReadFile("../../docs/guides/rollouts.md")
	require.NoError(t, err)
	script := regexp.MustCompile("(?s)# promote.sh POOL REVISION\n.*?\ndone\n").Find(guide)
	require.NotEmpty(t, script)

	both, kubeconfig := clientcmdapi.NewConfig(), filepath.Join(t.TempDir(), "kubeconfig")
	for name, fleet := range map[string]*patchedFleet{"staging": staging, "production": production} {
		own, err := clientcmd.LoadFromFile(fleet.Cluster.Kubeconfig)
		require.NoError(t, err)
		context := own.Contexts[own.CurrentContext]
		both.Clusters[name], both.AuthInfos[name] = own.Clusters[context.Cluster], own.AuthInfos[context.AuthInfo]
		both.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	}
	require.NoError(t, clientcmd.WriteToFile(*both, kubeconfig))

	p := &promotion{ended: make(chan int, 1)}
	cmd := staging.Cluster.Command(t.Context(), "/bin/sh", "-c", string(script), "promote.sh", staging.pool.Name, revision)
	path := filepath.Dir(staging.PluginPath()) + string(filepath.ListSeparator) + filepath.Dir(staging.Cluster.KubectlPath())
	cmd.Env = append(cmd.Env, "KUBECONFIG="+kubeconfig, "PATH="+path)
	cmd.Stdout, cmd.Stderr = &p.printed, &p.printed
	require.NoError(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // the exit code is all that matters
		p.ended <- cmd.ProcessState.ExitCode()
	}()
	return p
}

// expectEnd keeps the fleets going until the loop has exited.
func (p *promotion) expectEnd(t *testing.T, code int, fleets ...*patchedFleet) {
	fleets[0].Await("the loop to end", func() bool {
		for _, fleet := range fleets {
			fleet.play()
		}
		return len(p.ended) > 0
	})
	require.Equal(t, code, <-p.ended, p.printed.String())
}

func TestTheGuidesLoopPromotesOnlyAGoodRevision(t *testing.T) {
	var received inbox
	receiver := httptest.NewServer(&received)
	t.Cleanup(receiver.Close)
	urls := filepath.Join(t.TempDir(), "urls")
	require.NoError(t, os.WriteFile(urls, []byte(receiver.URL), 0o600))
	allowed, nodes := brokenUpdate, []string{"a1", "a2"}
	allowed.Warnings = append([]string{v1.EventRevisionRegressed}, allowed.Warnings...)
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Zoned("a1", "a2", "a3"), Allow: allowed, Flags: map[string][]string{sandbox.Coordinator: {"--notify-url-file=" + urls}},
	})
	baked := v1.Rollout{Steps: []v1.RolloutStep{{Nodes: intstr.FromInt32(1), Bake: "1h"}}}
	staging := newFleet(s, v1.DrainPoolSpec{Rollout: baked}, []string{"a1", "a2", "a3"})
	production := newFleet(s.Another(harness.Setup{Nodes: fixture.Zoned(nodes...)}), v1.DrainPoolSpec{}, nodes)
	// Two pods that keep restarting are a regression at once. One would take 30 s.
	s.Kubectl("scale", "deployment", "web", "--replicas=6")
	require.NoError(t, s.Cluster.Settle(t.Context(), fixture.Deployment("web", 6)))
	health := func() string { return verdicts(t, s.Kubectl("get", "drainpool", staging.pool.Name, "-o", "json")) }

	t.Log("A revision that regresses in staging never reaches production.")
	loop := promote(t, staging, production, "v2")
	staging.playUntil(0, "the bake", inPhase(v1.RolloutBaking))
	assert.Equal(t, "InProgress Progressing", health())
	staging.isHarmful = true
	loop.expectEnd(t, 1, staging)
	assert.Equal(t, "v1", production.Pool(production.pool.Name).Spec.Revision)
	assert.Equal(t, "Failed Degraded", health())
	expectOneAlarm(t, staging, &received)

	t.Log("A good one does, once staging's pause is over.")
	s.Patch(staging.pool, `{"spec": {"rollout": {"steps": [{"nodes": 1, "pause": true}]}}}`)
	loop = promote(t, staging, production, "v3")
	staging.playUntil(0, "the pause", inPhase(v1.RolloutPaused))
	assert.Equal(t, "InProgress Suspended", health())
	assert.Equal(t, "v1", production.Pool(production.pool.Name).Spec.Revision)
	s.Succeeds("resume", staging.pool.Name)
	loop.expectEnd(t, 0, staging, production)
	assert.Equal(t, "Current Healthy", health())
	for _, node := range nodes {
		assert.Equal(t, "v3", production.Node(node).Annotations[v1.RevisionAnnotation])
	}
	items, _, _ := received.told()
	assert.Equal(t, 1, items[v1.EventRevisionRegressed])
}

// expectOneAlarm checks that each way to hear of a regression carries it once, although a node repeats the pool's Event.
func expectOneAlarm(t *testing.T, f *patchedFleet, received *inbox) {
	var warnings []corev1.Event
	f.Await("the Warnings and the notification", func() bool {
		list, err := f.Cluster.Client.CoreV1().Events("").List(t.Context(), metav1.ListOptions{FieldSelector: "reason=" + v1.EventRevisionRegressed})
		require.NoError(t, err)
		warnings = list.Items
		items, _, _ := received.told()
		return len(warnings) == 2 && items[v1.EventRevisionRegressed] > 0
	})
	var posted []string
	for _, warning := range warnings {
		if fields := exported(t, warning); fields != nil {
			posted = append(posted, fields["key"])
		}
	}
	assert.Equal(t, []string{"workers//RevisionRegressed"}, posted)

	page, err := f.Leader().Get(t.Context(), "/metrics")
	require.NoError(t, err)
	assert.Contains(t, page, `nodedrain_pool_regressed{phase="Regressed",pool="workers",revision="v2"} 1`)
	assert.Contains(t, page, `nodedrain_pool_halted{pool="workers"} 0`)
}

func TestOnlyAPoolsEditorCanResumeItsRollAndOnlyWithATime(t *testing.T) {
	s := harness.Start(t, harness.Setup{NoDaemons: true})
	s.Create(fixture.Pool(v1.DefaultPool, v1.DrainPoolSpec{}))
	resume := func(user, value string) error {
		_, err := s.Cluster.Kubectl(t.Context(), "annotate", "--overwrite", "--as="+user, "drainpool/default", v1.ResumedAnnotation+value)
		return err
	}
	const requester, editor, stoppedAt = "nodedrain-requester", "nodedrain-pool-editor", "=2030-01-02T03:04:05Z"
	for _, role := range []string{requester, editor} {
		s.Kubectl("create", "clusterrolebinding", "test-"+role, "--clusterrole="+role, "--user="+role)
	}
	s.Await("the editor to resume", func() bool { return resume(editor, stoppedAt) == nil })

	for _, value := range []string{"=true", "=", "=2030-01-02", "=9999-12-31T23:59:59Z"} {
		require.ErrorContains(t, resume(editor, value), "must be the stoppedAt", value)
	}
	require.NoError(t, resume(editor, "=2030-01-02T05:04:05+01:00"))
	require.NoError(t, resume(editor, "-"))
	const daemon = "system:serviceaccount:" + sandbox.Namespace + ":nodedrain-"
	for _, user := range []string{requester, daemon + "agent", daemon + "coordinator"} {
		require.ErrorContains(t, resume(user, stoppedAt), "is forbidden: User", user)
	}
}
