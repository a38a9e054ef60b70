package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestATeamGivesItsPodsAWarmUpWithTheRoleEditAlone(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Pool: v1.DrainPoolSpec{Surge: v1.SurgeNever}})
	viewer, editor := givenShop(s), "--as=lead"
	s.Kubectl("create", "rolebinding", "lead", "-n", "shop", "--clusterrole=edit", "--user=lead")
	s.Given(inShop(fixture.Deployment("cart", 2, fixture.On("n1")), fixture.MaxUnavailable("cart", 1))...)

	file := filepath.Join(t.TempDir(), "policy.yaml")
	require.NoError(t, os.WriteFile(file, []byte(`---
{apiVersion: nodedrain.dev/v1, kind: DrainPolicy, metadata: {name: cart}, spec: {podSelector: {matchLabels: {app: cart}}, warmUp: 2s}}
---
{apiVersion: nodedrain.dev/v1, kind: DrainPolicy, metadata: {name: typo}, spec: {podSelector: {matchLabels: {app: crat}}}}
`), 0o600))
	s.Kubectl("apply", "-f", file, "-n", "shop", editor)
	for _, args := range [][]string{
		{"create", "-f", file, "-n", "default", editor},
		{"patch", "drainpolicy", "cart", "-n", "shop", "--subresource=status", "--type=merge", "-p", `{"status": {"pods": 9}}`, editor},
		{"delete", "drainpolicy", "cart", "-n", "shop", viewer},
	} {
		_, err := s.Cluster.Kubectl(t.Context(), args...)
		assert.ErrorContains(t, err, "Forbidden", args)
	}
	s.Await("the policy's status", func() bool {
		return s.Kubectl("get", "drainpolicy", "cart", "-n", "shop", "-o", "jsonpath={.status.pods}", viewer) == "2"
	})
	expectExit(t, 0, s.Plugin("check", "--for-namespace", "shop", viewer), "cart covers 2 pods. Its pods may move now.", "typo covers no pod")
	expectExit(t, 0, s.Plugin("check", "--for-namespace", "shop", "-o", "json", viewer), `"inEffect": true`, `"pods": 2`)

	request := fixture.Drain("patch", "n1")
	s.Create(request)
	s.AwaitMessage("n1", "1 waits for a warm-up")
	s.AwaitRequest(request, v1.RequestSucceeded)
	s.AwaitReason("n1", v1.PhaseDrained, v1.ReasonEmpty)
	freedAt := time.Now()

	pods, err := s.Cluster.Client.CoreV1().Pods("shop").List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	var readyAt []time.Time
	for _, pod := range pods.Items {
		i := slices.IndexFunc(pod.Status.Conditions, func(each corev1.PodCondition) bool { return each.Type == corev1.PodReady })
		readyAt = append(readyAt, pod.Status.Conditions[i].LastTransitionTime.Time)
	}
	slices.SortFunc(readyAt, time.Time.Compare)
	require.Len(t, readyAt, 2)
	evictions := s.Calls(sandbox.CoordinatorUser, "create", "pods/eviction")
	assert.GreaterOrEqual(t, evictions[len(evictions)-1].At.Sub(readyAt[0]), 2*time.Second, "the second eviction")
	assert.GreaterOrEqual(t, freedAt.Sub(readyAt[1]), 2*time.Second, "the slot")
}

// Any tenant can write a policy, and one that did not decode would stop every drain.
func TestTheSchemaBoundsAPolicy(t *testing.T) {
	s := harness.Start(t, harness.Setup{NoDaemons: true})
	s.Create(&v1.DrainPolicy{ObjectMeta: metav1.ObjectMeta{Name: "x", Namespace: metav1.NamespaceDefault}})
	client := s.Cluster.Client.Policies(metav1.NamespaceDefault)
	try := func(spec string) (*v1.DrainPolicy, error) {
		return client.Patch(t.Context(), "x", types.MergePatchType, []byte(`{"spec": `+spec+`}`), metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}})
	}
	until := func(at string) string { return `{"freezes": [{"until": ` + at + `}]}` }
	zone := func(name string) string {
		return fmt.Sprintf(`{"windows": [{"start": "02:00", "duration": "1h", "timeZone": %q}]}`, name)
	}
	values := func(count int) string {
		return `{"podSelector": {"matchExpressions": [{"key": "a", "operator": "In", "values": ["v"` + strings.Repeat(`, "v"`, count-1) + `]}]}}`
	}

	for _, spec := range []string{
		`{"warmUp": "1h1s"}`, `{"warmUp": "61m"}`, `{"warmUp": "1d"}`, `{"warmUp": "-1m"}`, `{"warmUp": "10"}`, `{"warmUp": 10}`, `{"warmUp": ""}`,
		until(`"2030-01-01"`), until(`"2030-01-01T00:00:00+25:00"`), until(`"0000-01-01T00:00:00+01:00"`), until(`"10000-01-01T00:00:00Z"`), until(`"2030-13-01T00:00:00Z"`),
		until(`"2030-01-01T24:00:00Z"`), until(`"2030-01-01T00:00:00.Z"`), until(`"2030-01-01T00:00:00Z\n"`), until(`""`), until(`null`), until(`5`),
		`{"freezes": [null]}`, `{"freezes": [{"from": "2031-01-01T00:00:00Z", "until": "2030-01-01T00:00:00Z"}]}`,
		`{"freezes": [{"until": "2030-01-01T00:00:00Z", "reason": "` + strings.Repeat("x", 129) + `"}]}`,
		`{"freezes": [` + strings.Repeat(`{"until": "2030-01-01T00:00:00Z"},`, 32) + `{"until": "2030-01-01T00:00:00Z"}]}`,
		zone("Mars/Olympus"), zone("Local"), zone("+01:00"), zone(""),
		`{"windows": [{"start": "24:00", "duration": "1h"}]}`, `{"windows": [{"start": "02:00", "duration": "0s"}]}`,
		`{"windows": [{"start": "02:00", "duration": "1h", "days": ["Someday"]}]}`,
		`{"podSelector": {"matchLabels": {"a b": "c"}}}`, `{"podSelector": {"matchLabels": {"a": 1}}}`, `{"podSelector": "app=web"}`,
		`{"podSelector": {"matchExpressions": [{"key": "a", "operator": "In"}]}}`,
		`{"podSelector": {"matchExpressions": [{"key": "a", "operator": "Gt", "values": ["1"]}]}}`, values(65),
	} {
		_, err := try(spec)
		assert.True(t, apierrors.IsInvalid(err), "%s: got %v", spec, err)
	}
	for _, spec := range []string{
		`null`, `{"warmUp": "1h"}`, `{"warmUp": "0"}`, `{"warmUp": "0.5h30m"}`, `{"podSelector": {}}`, values(64), zone("Asia/Kathmandu"),
		until(`"2030-01-01T00:00:00+01:00"`), until(`"0000-01-01T00:00:00Z"`), until(`"0001-01-01T00:00:00Z"`), until(`"9999-12-31T23:59:59.999999999Z"`),
		`{"windows": [{"start": "2:00", "duration": "9999d99999h", "days": ["MONDAY"]}]}`,
	} {
		policy, err := try(spec)
		require.NoError(t, err, spec)
		_, err = policy.Spec.PodSelector.Compile()
		require.NoError(t, err, spec)
		// The coordinator sends the spec back with each status.
		_, err = client.UpdateStatus(t.Context(), policy, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
		assert.NoError(t, err, spec)
	}
}
