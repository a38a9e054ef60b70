package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAPoolFileIsReadAsPeopleSaveIt(t *testing.T) {
	const clean = "apiVersion: nodedrain.dev/v1\nkind: DrainPool\nmetadata:\n  name: default\nspec:\n  triggers:\n  - name: gpu\n    condition: {type: Healthy, status: \"False\"}\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	read := func(content string) (*inspect.Facts, error) {
		file := filepath.Join(t.TempDir(), "my pool.yaml")
		require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
		facts, err := inspect.Of([]*corev1.Node{testutil.Node("n1").Condition("Healthy", corev1.ConditionFalse).Node})
		require.NoError(t, err)
		pools, err := readPools([]string{file})
		if err != nil {
			return nil, err
		}
		return facts, suppose(t.Context(), nil, facts, pools)
	}

	for name, content := range map[string]string{
		"clean": clean, "on Windows": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "by PowerShell": utf16,
		"without quotes": strings.ReplaceAll(clean, `"`, ""), "among others": "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n---\n" + clean + "---\n",
	} {
		facts, err := read(content)
		require.NoError(t, err, name)
		want := []check.Trigger{{Pool: "default", Name: "gpu", Signal: "Healthy=False", Nodes: []string{"n1"}}}
		assert.Equal(t, want, check.Each(facts, &v1.DrainRequest{}, testutil.Now).Triggers, name)
	}
	for content, cause := range map[string]string{
		"": "no DrainPool", strings.Replace(clean, "condition", "conditions", 1): "conditions", strings.Replace(clean, "False", "Bad", 1): "True, False or Unknown",
	} {
		_, err := read(content)
		assert.ErrorContains(t, err, cause)
	}
}
