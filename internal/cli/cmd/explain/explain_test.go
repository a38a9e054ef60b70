package explain

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/cli/explain"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/internal/testutil/clitest"
)

func TestHowAnExplanationLooks(t *testing.T) {
	for file, format := range map[string]string{"explain.golden": "", "explain-json.golden": "json"} {
		clitest.AssertLooksLike(t, file, format, func(out *output.Printer) {
			explanation := explain.Node(clitest.TroubledCluster(t, 1, nil), testutil.Now)
			explanation.Causes = pinCauses(out, explanation.Causes)
			require.NoError(t, out.Report(explanation, func() { printExplanation(out, explanation) }))
		})
	}
}
