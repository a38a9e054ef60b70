package scenarios

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// blocksOf returns a page's blocks of one language.
func blocksOf(t *testing.T, page, language string) (blocks []string) {
	content, err := os.ReadFile("../../docs/" + page)
	require.NoError(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(content), -1) {
		blocks = append(blocks, match[1])
	}
	require.NotEmpty(t, blocks)
	return blocks
}

// besideCheckout returns a directory to write in, from which the checkout's examples and manifests can be reached.
func besideCheckout(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range []string{"examples", "manifests"} {
		require.NoError(t, os.CopyFS(filepath.Join(dir, name), os.DirFS("../../"+name)))
	}
	return dir
}

func TestTheFirstUnattendedPatchGoesAsItsPageSays(t *testing.T) {
	s := harness.Start(t, harness.Setup{NoSystemNode: true, Nodes: fixture.Zoned("a1", "b1", "c1")})
	s.Given(fixture.Deployment("web", 3), fixture.MaxUnavailable("web", 1))
	// This stands in for the first block, which builds and pushes images.
	s.GrantHookRights()
	dir, patched := besideCheckout(t), 0
	for _, block := range blocksOf(t, "start/first-patch.md", "sh")[1:] {
		run := s.StartShell(dir, "REGISTRY=registry.example.com\n"+strings.ReplaceAll(block, "bake: 30m", "bake: 1s"))
		for ; strings.Contains(block, " --to ") && patched < 3; patched++ {
			s.Await("the next update", func() bool { return len(s.HooksRun()) > patched })
			s.LetSucceed(strings.TrimPrefix(s.HooksRun()[patched], "update "), v1.HookUpdate)
		}
		outcome := run.Wait()
		t.Log(block, outcome.Stdout)
		require.Zero(t, outcome.Code, outcome.Stderr)
	}
	assert.Equal(t, 3, patched)
	s.Await("the next round to be planned", func() bool {
		repeat := s.Pool("workers").Status.Repeat
		return repeat != nil && repeat.NextRound != nil && repeat.Overdue == 0
	})
	assert.GreaterOrEqual(t, s.FewestReady()["web"], 2)
}

func TestTheRecipeTakesAStoreOutOneWholeZoneAtATime(t *testing.T) {
	nodes := fixture.Zoned("a1", "a2", "b1", "b2")
	for _, node := range nodes {
		node.Labels["pool"] = "store"
	}
	s := harness.Start(t, harness.Setup{Nodes: nodes})
	for _, zone := range []string{"a", "b"} {
		s.Given(fixture.StatefulSet("store-"+zone, 2, fixture.Selects(corev1.LabelTopologyZone, zone), fixture.OnePerNode()))
	}
	recipe := strings.ReplaceAll(blocksOf(t, "guides/zoned-store.md", "yaml")[0], "namespace: store", "namespace: default")
	require.Zero(t, s.StartShell(t.TempDir(), "kubectl apply -f - <<'END'\n"+recipe+"END").Wait().Code)
	s.Create(fixture.Request("patch", v1.DrainRequestSpec{Mode: v1.ModeMaintain, NodeSelector: fixture.Matching("pool", "store")}))

	for i, zone := range [][]string{{"a1", "a2"}, {"b1", "b2"}} {
		for _, node := range zone {
			s.AwaitPhase(node, v1.PhaseDrained)
		}
		assert.Equal(t, zone, slices.Sorted(slices.Values(s.Cordons()[2*i:])))
		s.Succeeds("uncordon", zone[0], zone[1])
	}
	s.AwaitPhase("b2", v1.PhaseCompleted)
}

func TestTheInstallerSetsTheRunbooksAddress(t *testing.T) {
	const want = "runbook_url: https://docs.example.com/nodedrain/alerts#nodedrainnoleader"
	s, dir := harness.Start(t, harness.Setup{NoDaemons: true}), besideCheckout(t)
	kustomization := "resources: [manifests]\ncomponents: [manifests/components/monitoring]\n" + blocksOf(t, "guides/alerts.md", "yaml")[0]
	require.NoError(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(kustomization), 0o600))
	assert.Contains(t, s.Kubectl("kustomize", dir), want)
	assert.Contains(t, s.HelmSucceeds("template", filepath.Join(dir, "manifests", "chart"), "--set", "image=example", "--set", "monitoring.enabled=true",
		"--set", "monitoring.runbookURL=https://docs.example.com/nodedrain/alerts"), want)
}
