package lookup

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/testutil"
)

func TestNodeNamesAreReadAsPeoplePasteThem(t *testing.T) {
	assert.Equal(t, []string{"n1", "n2", "n3"}, NodeNames([]string{"n2,N1,", "node/n1", "nodes/n3\r\nn2"}))
	assert.Equal(t, " (the nearest is ip-10-0-0-1.ec2.internal)", DidYouMean("ip-10-0-0-1", []string{"ip-10-0-0-2", "ip-10-0-0-1.ec2.internal"}))
}

func TestARequestIsNamedAsKubectlPrintsIt(t *testing.T) {
	snapshot := testutil.Cluster(t, testutil.Request("r"))
	for _, typed := range []string{"r", "request/r", "DrainRequest/r", "drainrequests/r", "drainrequest.nodedrain.dev/r"} {
		named, err := FindTarget(t.Context(), nil, snapshot, typed)
		assert.NoError(t, err, typed)
		assert.NotNil(t, named.Request, typed)
	}
}
