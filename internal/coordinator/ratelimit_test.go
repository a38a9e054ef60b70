package coordinator

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/testutil"
)

func TestCallersTakeTurnsWithinTheRate(t *testing.T) {
	const callers, pods, perSecond = 16, 60, 5
	limiter := newEvictionLimiter(perSecond)
	reservations, sent := make([]reservation, callers), make([]int, callers)
	total, now := 0, testutil.Now
	for ; total < callers*pods; now = now.Add(50 * time.Millisecond) {
		for i := range callers {
			allowed := limiter.reserve(&reservations[i], min(2, pods-sent[i]), now)
			sent[i], total = sent[i]+allowed, total+allowed
		}
		require.LessOrEqual(t, float64(total), perSecond*(2+now.Sub(testutil.Now).Seconds())+0.01, "the burst, and then the rate")
		require.LessOrEqual(t, slices.Max(sent)-slices.Min(sent), 3, "nobody is left behind")
	}
	assert.InDelta(t, (callers*pods-2*perSecond)/perSecond, now.Sub(testutil.Now).Seconds(), 0.1, "and none of the rate is wasted")
}

func TestAReservationSaysWhenToComeBack(t *testing.T) {
	limiter := newEvictionLimiter(1)
	var place reservation
	assert.Equal(t, 2, limiter.reserve(&place, 30, testutil.Now))
	assert.Zero(t, place.at)
	for range 2 {
		assert.Zero(t, limiter.reserve(&place, 28, testutil.Now))
		assert.Equal(t, testutil.Now.Add(time.Second), place.at, "asking again does not lose the place")
	}
	assert.Equal(t, 1, limiter.reserve(&place, 28, place.at))
	assert.Zero(t, place.at)

	assert.Equal(t, 30, newEvictionLimiter(math.MaxFloat64/4).reserve(&place, 30, testutil.Now))
}
