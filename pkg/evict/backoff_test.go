package evict

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/nodedrain/nodedrain/internal/testutil"
)

func TestABusyServerStopsEveryRemovalForLongerEachTime(t *testing.T) {
	var b backoff
	now := testutil.Now
	after := func(outcome Outcome) time.Duration {
		now = now.Add(b.left(now))
		b.note(outcome, now)
		b.note(outcome, now) // a second reply from the same batch
		return b.left(now)
	}
	busy := func(seconds int) Outcome { return classify(Removal{}, apierrors.NewTooManyRequests("busy", seconds)) }

	for _, want := range []int{1, 2, 4, 8, 10, 10} {
		assert.Equal(t, time.Duration(want)*time.Second, after(busy(0)))
	}
	assert.Zero(t, after(Outcome{Kind: Accepted}))
	assert.Zero(t, after(Outcome{Kind: HeldByBudget, Err: busy(10).Err}), "a closed PDB is no pushback")
	assert.Equal(t, 3*time.Second, after(busy(3)))
	assert.Equal(t, time.Minute, after(busy(86400)))
}
