package checkview

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/internal/testutil/clitest"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestHowACheckLooks(t *testing.T) {
	var singles testutil.Objects
	for i := range RisksShown + 2 {
		singles = append(singles, testutil.Pod(fmt.Sprint("solo", i)).Of("StatefulSet", fmt.Sprint("app", i)).On("n2"))
	}
	unread, err := inspect.Of([]*corev1.Node{testutil.Worker("n1").Node})
	require.NoError(t, err)
	unread.Gaps = []inspect.Gap{{Resource: "pods", Unchecked: "anything about pods"}}

	one := check.Check(clitest.TroubledCluster(t, 1, nil), &v1.DrainRequest{}, testutil.Now)
	for file, report := range map[string]check.Report{
		"check-one.golden":    one,
		"check-all.golden":    check.Each(clitest.TroubledCluster(t, 3, singles), &v1.DrainRequest{}, testutil.Now),
		"check-unread.golden": check.Check(unread, &v1.DrainRequest{}, testutil.Now),
	} {
		t.Run(file, func(t *testing.T) {
			clitest.AssertLooksLike(t, file, "", func(out *output.Printer) { Print(out, report) })
		})
	}
	clitest.AssertLooksLike(t, "check-wide.golden", "wide", func(out *output.Printer) { Print(out, one) })
	clitest.AssertLooksLike(t, "check-json.golden", "json", func(out *output.Printer) { require.NoError(t, out.Report(Pin(out, one), nil)) })
}
