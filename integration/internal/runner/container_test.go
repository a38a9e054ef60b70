package runner

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
)

func TestAPodWithARebootCommandIsRefused(t *testing.T) {
	for _, args := range [][]string{{"--reboot-command=stand-in"}, {"-reboot-command", "stand-in"}, {"--$(FLAG)=stand-in"}} {
		_, _, err := commandLine(&corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{
			Command: []string{"/agent"}, Args: args, Env: []corev1.EnvVar{{Name: "FLAG", Value: "reboot-command"}},
		}}}})
		assert.ErrorContains(t, err, "refuses", args)
	}
}
