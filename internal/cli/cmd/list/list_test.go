package list

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestListLeavesOutOnlyOldRequestsThatHaveNoEffect(t *testing.T) {
	ended := func(name string, phase v1.RequestPhase, ago time.Duration) testutil.RequestBuilder {
		request := testutil.Request(name).InPhase(phase)
		request.Status.FinishedAt = new(testutil.Ago(ago))
		return request
	}
	objects := []runtime.Object{testutil.Request("running"), ended("halting", v1.RequestFailed, 99*time.Hour), ended("old", v1.RequestSucceeded, 25*time.Hour)}
	names := func() (names []string) {
		for _, request := range currentRequests(testutil.Cluster(t, objects...), testutil.Now) {
			names = append(names, request.Name)
		}
		return names
	}
	assert.Equal(t, []string{"halting", "running"}, names())
	for i := range 3000 {
		objects = append(objects, ended(fmt.Sprint("r", i), v1.RequestSucceeded, time.Duration(i)*time.Second))
	}
	assert.Len(t, names(), 22)
	assert.Contains(t, names(), "r19")
}
