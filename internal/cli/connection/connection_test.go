package connection

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSuggestedCommandsNameTheClusterButNoCredential(t *testing.T) {
	c := New()
	*c.Flags.KubeConfig, *c.Flags.BearerToken = "/home/a b/config", "secret"
	c.ContextName = "prod; reboot"
	assert.Equal(t, `kubectl get pods --kubeconfig='/home/a b/config' --context='prod; reboot'`, c.Pin("kubectl get pods"))
	assert.Empty(t, c.Pin(""))
}
