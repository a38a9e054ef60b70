package contract_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Whatever another module can import has to stay compatible for good, test helpers included.
func TestOnlyPkgCanBeImported(t *testing.T) {
	const module = "github.com/nodedrain/nodedrain"
	const withCode = `{{if and (ne .Name "main") .GoFiles (ne (join .GoFiles " ") "doc.go")}}{{.ImportPath}}{{end}}`
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-tags=chaos,dist,e2e", "-f", withCode, module+"/...").Output()
	require.NoError(t, err)

	var importable []string
	for path := range strings.FieldsSeq(string(listed)) {
		if !strings.Contains(path, "/internal/") {
			importable = append(importable, strings.TrimPrefix(path, module+"/"))
		}
	}
	assert.Equal(t, []string{"pkg/api/v1", "pkg/cluster", "pkg/events", "pkg/evict", "pkg/precheck"}, importable)
}
