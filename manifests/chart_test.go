package manifests

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/tools/programs"
)

// image is the base's placeholder.
const image = "registry.invalid/nodedrain:dev"

func TestTheChartInstallsWhatKustomizeDoes(t *testing.T) {
	components, err := os.ReadDir("components")
	require.NoError(t, err)
	choices := map[string][]string{"base": nil}
	for _, component := range components {
		choices[component.Name()] = []string{component.Name()}
		choices["all"] = append(choices["all"], component.Name())
	}

	for name, components := range choices {
		t.Run(name, func(t *testing.T) {
			args := []string{"--namespace=nodedrain-system", "--include-crds"}
			for _, component := range components {
				args = append(args, "--set="+component+".enabled=true")
			}
			chart, kustomized := render(t, args...), kustomize(t, components)

			// The namespace of a release is its user's. Without the chart, the coordinator creates the pool.
			delete(kustomized, "Namespace /nodedrain-system")
			delete(chart, "DrainPool /default")
			for id, object := range kustomized {
				assert.Equal(t, object, chart[id], "%s differs: run make generate, or change its template", id)
			}
			assert.Len(t, chart, len(kustomized))
		})
	}
}

func TestTheChartFitsAnyNamespace(t *testing.T) {
	for _, namespace := range []string{"ops", "default", "123"} {
		objects := render(t, "--namespace="+namespace, "--set=hooks.enabled=true,host.enabled=true,monitoring.enabled=true,webhook.enabled=true")
		for id, object := range objects {
			assert.NotContains(t, object, "nodedrain-system", id)
			assert.NotContains(t, object, "namespace: 123", "%s has a number for a namespace", id)
		}
		assert.Contains(t, objects, "Deployment "+namespace+"/nodedrain-coordinator")
		for _, id := range []string{
			"ValidatingAdmissionPolicy /nodedrain-surge", "ValidatingAdmissionPolicy /nodedrain-webhook", "ValidatingWebhookConfiguration /nodedrain-webhook",
		} {
			assert.Contains(t, objects[id], "'system:serviceaccount:"+namespace+":nodedrain-coordinator'")
		}
		for _, policy := range []string{"nodedrain-agent", "nodedrain-host"} {
			assert.Contains(t, objects["ValidatingAdmissionPolicy /"+policy], "'system:serviceaccount:"+namespace+":nodedrain-agent'")
		}
	}
}

func TestValuesReachTheirObjects(t *testing.T) {
	objects := render(t, "--namespace=ops", "--values=testdata/values.yaml")
	for id, phrases := range map[string][]string{
		"DaemonSet ops/nodedrain-agent": {
			"--update-hook=/usr/local/sbin/node-update", "--hook-timeout=1h",
			`'--reboot-sentinel-command=/bin/sh -c "a: #b"'`, "--sentinel-interval=30s", "--log-level=debug", "name: pull", "key: edge",
		},
		"Deployment ops/nodedrain-coordinator": {"replicas: 3", "--keep-requests=90d", "--eviction-rate=10", "team: ops", "pool: system", "memory: 4Gi", "name: pull"},
		"DrainPool /web":                       {"maxUnavailable: 25%", "pool: web", "bake: 30m", "nodes: 1\n", "nodes: 10%", "onRegression: Rollback"},
		"DrainPool /batch":                     {"steps: []"},
		"PodMonitor ops/nodedrain":             {"release: prometheus"},
		"PrometheusRule ops/nodedrain":         {"release: prometheus"},
	} {
		for _, phrase := range phrases {
			assert.Contains(t, objects[id], phrase, id)
		}
	}
}

func TestTheQuotaCoversOnlyTheCriticalClassesInUse(t *testing.T) {
	const quota = "ResourceQuota ops/nodedrain-critical-pods"
	one := render(t, "--namespace=ops", "--set=agent.priorityClassName=high")[quota]
	assert.Contains(t, one, "values:\n      - system-cluster-critical\n")
	assert.NotContains(t, one, "system-node-critical")
	assert.NotContains(t, one, "high")
	assert.NotContains(t, render(t, "--namespace=ops", "--set=agent.priorityClassName=high,coordinator.priorityClassName=null"), quota)
}

func TestBadValuesAreRefusedByName(t *testing.T) {
	for set, cause := range map[string]string{
		"image=":                                 "make image IMAGE=",
		"image=two words":                        "/image",
		"hooks.enable=true":                      "'enable' not allowed",
		"host.updateHook=/sbin/update":           "without host.enabled=true",
		"host.hookTimeout=soon":                  "/host/hookTimeout",
		"pools.Web.timeout=1h":                   "Web",
		"pools.default.onTimeout=Shrug":          "/pools/default/onTimeout",
		"pools.default.rollout.steps[0].bake=1h": "missing property 'nodes'",
		"host.rebootCommand=reboot":              "/host/rebootCommand",
		"host.enabled=true,host.rebootSentinel=/a,host.rebootSentinelCommand=/b": "not both",
		"host.enabled=true,host.rebootSentinel=/a,host.rebootCommand=":           "needs host.rebootCommand",
		"pools.default.failureDomain.lable=x":                                    "'lable' not allowed",
	} {
		printed, err := helmTemplate(t, "--set="+set).CombinedOutput()
		assert.Error(t, err, set)
		assert.Contains(t, string(printed), cause, set)
	}
}

func helmTemplate(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	helm, err := programs.Helm(t.Context())
	require.NoError(t, err)
	return exec.CommandContext(t.Context(), helm, append([]string{"template", "nodedrain", "./chart", "--set=image=" + image}, args...)...)
}

func render(t *testing.T, args ...string) map[string]string {
	t.Helper()
	return objectsFrom(t, helmTemplate(t, args...))
}

// kustomize builds an overlay as a user would write it. The chart puts the base's label on the components too.
func kustomize(t *testing.T, components []string) map[string]string {
	t.Helper()
	kubernetes, err := programs.Kubernetes(t.Context())
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "manifests"), os.DirFS(".")))
	overlay := []byte("resources: [manifests]\nlabels: [{pairs: {app.kubernetes.io/part-of: nodedrain}}]\ncomponents:\n")
	for _, component := range components {
		overlay = fmt.Appendf(overlay, "  - manifests/components/%s\n", component)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), overlay, 0o600))
	return objectsFrom(t, exec.CommandContext(t.Context(), filepath.Join(kubernetes, "kubectl"), "kustomize", dir))
}

// objectsFrom returns what a command prints in one layout, by "Kind namespace/name".
func objectsFrom(t *testing.T, cmd *exec.Cmd) map[string]string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = []string{"HOME=" + t.TempDir()}, &stderr // so that it finds no kubeconfig
	printed, err := cmd.Output()
	require.NoError(t, err, "%s", &stderr)

	objects := map[string]string{}
	for _, document := range regexp.MustCompile(`(?m)^---$`).Split(string(printed), -1) {
		var object unstructured.Unstructured
		require.NoError(t, yaml.Unmarshal([]byte(document), &object.Object))
		if object.Object == nil {
			continue
		}
		layout, err := yaml.Marshal(object.Object)
		require.NoError(t, err)
		id := object.GetKind() + " " + object.GetNamespace() + "/" + object.GetName()
		require.Empty(t, objects[id], "there are two of %s", id)
		// kustomize adds blank lines to some folded strings.
		objects[id] = strings.ReplaceAll(string(layout), "\n\n", "\n")
	}
	require.NotEmpty(t, objects)
	return objects
}
