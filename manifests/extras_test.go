package manifests

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestEachDaemonTakesVolumesAndVariables(t *testing.T) {
	for _, host := range []bool{false, true} {
		args := []string{"--namespace=ops", fmt.Sprint("--set=host.enabled=", host)}
		for _, daemon := range []string{"coordinator", "agent"} {
			args = append(args,
				fmt.Sprintf(`--set-json=%s.extraEnv=[{"name": "WHO", "value": "%[1]s: #1"}]`, daemon),
				fmt.Sprintf(`--set-json=%s.extraVolumes=[{"name": "extra", "secret": {"secretName": "%[1]s"}}]`, daemon),
				fmt.Sprintf(`--set-json=%s.extraVolumeMounts=[{"name": "extra", "mountPath": "/etc/%[1]s"}]`, daemon))
		}
		objects := render(t, args...)
		for daemon, kind := range map[string]string{"coordinator": "Deployment", "agent": "DaemonSet"} {
			var workload struct {
				Spec struct{ Template corev1.PodTemplateSpec }
			}
			require.NoError(t, yaml.Unmarshal([]byte(objects[kind+" ops/nodedrain-"+daemon]), &workload))
			pod := workload.Spec.Template.Spec
			assert.Contains(t, pod.Containers[0].Env, corev1.EnvVar{Name: "WHO", Value: daemon + ": #1"})
			assert.Contains(t, pod.Containers[0].VolumeMounts, corev1.VolumeMount{Name: "extra", MountPath: "/etc/" + daemon})
			assert.Contains(t, pod.Volumes, corev1.Volume{Name: "extra", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: daemon}}})
			assert.Equal(t, host && daemon == "agent", len(pod.Volumes) == 2, "the host's root stays mounted")
		}
	}
}

func TestAMountWithoutAPathIsRefused(t *testing.T) {
	printed, err := helmTemplate(t, "--set=coordinator.extraVolumeMounts[0].name=extra").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(printed), "mountPath")
}
