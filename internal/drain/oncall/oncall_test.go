package oncall_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/drain/oncall"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestTheEndOfARollIsNotCalledASuccess(t *testing.T) {
	for _, test := range []struct {
		source string
		phase  v1.RequestPhase
		want   string
	}{
		{v1.SourceRevision, v1.RequestSucceeded, "Request r has ended after 1h. What happened."},
		{v1.SourceRevision, v1.RequestFailed, "Request r has ended as Failed after 1h. What happened."},
		{v1.SourceCLI, v1.RequestSucceeded, "Request r has ended as Succeeded after 1h. What happened."},
	} {
		request := testutil.Request("r", "n1").From(test.source).Aged(time.Hour).InPhase(test.phase)
		request.Status.FinishedAt, request.Status.Message = new(testutil.Ago(0)), "What happened."
		items := oncall.OfRequest(v1.RequestInProgress, request.DrainRequest)
		require.Len(t, items, 1)
		assert.Equal(t, test.want, items[0].Message)
	}
}
