package outside_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/outside"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestATryOnAnotherDayIsNotTakenForASlowCaller(t *testing.T) {
	asked := func(name string, ago time.Duration) testutil.RequestBuilder {
		return testutil.Request(name, "n1").From(v1.SourceOutside).With(func(spec *v1.DrainRequestSpec) {
			spec.Outside = &v1.Outside{Asked: map[types.UID]v1.AskedPod{"web": {}}, LastAskedAt: new(testutil.Ago(ago))}
		})
	}
	for gap, want := range map[time.Duration]time.Duration{5 * time.Minute: 10 * time.Minute, 24 * time.Hour: time.Minute} {
		earlier, present := asked("earlier", gap), asked("present", 0)
		gaveUp := earlier.Drain("n1").With(func(status *v1.NodeDrainStatus) { status.Reason = v1.ReasonCallerGaveUp })
		drain := present.Drain("n1")
		drain.CreationTimestamp = testutil.Ago(0)
		snapshot := testutil.Cluster(t, testutil.Node("n1"), earlier, gaveUp, present, drain)
		assert.Equal(t, want, outside.Silence(snapshot, model.Resolve(snapshot, drain.NodeDrain)), "after %s", gap)
	}
}
