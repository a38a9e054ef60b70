package evict_test

import (
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/evict"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func TestCallersTakeTurnsWithinTheRate(t *testing.T) {
	const callers, pods, perSecond = 16, 60, 5
	remover := evict.NewRemover(nil, perSecond)
	reservations, sent := make([]evict.Reservation, callers), make([]int, callers)
	total, now := 0, testutil.Now
	for ; total < callers*pods; now = now.Add(50 * time.Millisecond) {
		for i := range callers {
			allowed := remover.Reserve(&reservations[i], min(2, pods-sent[i]), now)
			sent[i], total = sent[i]+allowed, total+allowed
		}
		require.LessOrEqual(t, float64(total), perSecond*(2+now.Sub(testutil.Now).Seconds())+0.01, "the burst, and then the rate")
		require.LessOrEqual(t, slices.Max(sent)-slices.Min(sent), 3, "nobody is left behind")
	}
	assert.InDelta(t, (callers*pods-2*perSecond)/perSecond, now.Sub(testutil.Now).Seconds(), 0.1, "and none of the rate is wasted")
}

func TestAReservationSaysWhenToComeBack(t *testing.T) {
	remover := evict.NewRemover(nil, 1)
	var reservation evict.Reservation
	assert.Equal(t, 2, remover.Reserve(&reservation, 30, testutil.Now))
	assert.Zero(t, reservation.At())
	for range 2 {
		assert.Zero(t, remover.Reserve(&reservation, 28, testutil.Now))
		assert.Equal(t, testutil.Now.Add(time.Second), reservation.At(), "asking again does not lose the place")
	}
	assert.Equal(t, 1, remover.Reserve(&reservation, 28, reservation.At()))
	assert.Zero(t, reservation.At())

	assert.Equal(t, 30, evict.NewRemover(nil, math.MaxFloat64/4).Reserve(&reservation, 30, testutil.Now))
}

func TestNothingIsSentOnceItIsNotWanted(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusCreated)
	}))
	defer server.Close()
	client, err := corev1client.NewForConfig(&rest.Config{Host: server.URL, QPS: -1})
	require.NoError(t, err)
	removals := slices.Repeat([]evict.Removal{{Pod: testutil.Cluster(t, testutil.Pod("p")).Pod(testutil.Namespace, "p")}}, 64)

	outcomes := evict.NewRemover(client.RESTClient(), 1).Send(t.Context(), removals, nil, func() bool { return requests.Load() == 0 })
	assert.Len(t, outcomes, int(requests.Load()))
	assert.NotEmpty(t, outcomes)
	assert.LessOrEqual(t, len(outcomes), 16, "only those that set out together with the first")
}

func TestRefusedPodsNeitherCrowdOutTheRestNorCountAsAdvancing(t *testing.T) {
	view := testutil.Cluster(t, testutil.Pod("a"), testutil.Pod("b"))
	a, b := view.Pod(testutil.Namespace, "a"), view.Pod(testutil.Namespace, "b")
	plans := []precheck.Plan{{Pod: a, Action: v1.ActionEvict, State: v1.PodDenied}, {Pod: b, Action: v1.ActionEvict, State: v1.PodNext}}
	var history evict.History
	deny := func(pod *cluster.Pod) {
		history.Record([]evict.Outcome{{Removal: evict.Removal{Pod: pod}, Kind: evict.Denied}}, testutil.Now)
	}

	deny(a)
	batch := evict.Select(plans, &history, false, testutil.Now.Add(time.Minute))
	assert.Equal(t, []evict.Removal{{Pod: b}, {Pod: a}}, batch.Removals)
	assert.True(t, batch.Advances)

	deny(b)
	batch = evict.Select(plans, &history, false, testutil.Now.Add(time.Minute))
	assert.Len(t, batch.Removals, 2)
	assert.False(t, batch.Advances)
}
