package apiclock

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheClockFollowsTheAPIServerOnlyWhereItsOwnIsWrong(t *testing.T) {
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	received := noon.Add(700 * time.Millisecond)
	for rule, test := range map[string]struct {
		dates []time.Time
		took  time.Duration
		want  time.Time
	}{
		"a right clock keeps its fraction":    {dates: []time.Time{noon}, want: received},
		"a slow reply proves nothing":         {dates: []time.Time{noon.Add(-time.Minute)}, took: time.Hour, want: received},
		"one that is ahead is never early":    {dates: []time.Time{noon.Add(-time.Hour)}, want: noon.Add(-time.Hour)},
		"one that is behind catches up":       {dates: []time.Time{noon.Add(time.Hour)}, want: noon.Add(time.Hour)},
		"it is believed again once it agrees": {dates: []time.Time{noon.Add(time.Hour), noon}, want: received},
	} {
		clock := New(noon)
		for _, date := range test.dates {
			clock.observe(date, received.Add(-test.took), received)
		}
		assert.Equal(t, test.want.Add(time.Minute), clock.at(received.Add(time.Minute)), rule)
	}
}
