package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// One import is enough to add 10 MB to every node: see package lean.
func TestTheAgentDoesNotLinkEveryAPIGroup(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	packages := strings.Fields(string(out))
	assert.Contains(t, packages, "k8s.io/client-go/rest")
	assert.NotContains(t, packages, "k8s.io/client-go/kubernetes/scheme")
}
