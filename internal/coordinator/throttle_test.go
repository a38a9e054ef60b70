package coordinator

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/testutil"
)

func TestThrottlingIsCountedOnceAndOnlyWhileItLasts(t *testing.T) {
	at := func(second int) time.Time { return testutil.Now.Add(time.Duration(second) * time.Second) }
	var counter throttle
	for _, pass := range []struct {
		what             string
		held             bool
		turn, now, total int
	}{
		{"nothing is held", false, 0, 1, 0},
		{"a wait counts in advance", true, 15, 10, 5},
		{"a pass during it adds nothing", true, 15, 12, 5},
		{"its turn comes late, and is not enough", true, 0, 16, 6},
		{"the next wait, with the time since", true, 20, 18, 10},
		{"its last pod goes", false, 0, 21, 11},
		{"a wait for something else", false, 0, 100, 11},
		{"a retry's turn", false, 205, 200, 11},
		{"held again", true, 303, 300, 14},
	} {
		before := counter.total
		grew := counter.note(pass.held, at(pass.turn), at(pass.now))
		assert.Equal(t, time.Duration(pass.total)*time.Second, counter.total, pass.what)
		assert.Equal(t, counter.total > before, grew, pass.what)
	}
}
