package calendar_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func FuzzAWindowOpensWhenItSays(f *testing.F) {
	f.Add("Sat Sun", "02:00", "4h", "UTC", uint32(1_900_000_000))
	f.Add("", "02:30", "1m", "Europe/Berlin", uint32(1_901_149_200))       // the clocks skip it
	f.Add("Fri", "23:59", "9999d", "Pacific/Apia", uint32(1_325_200_000))  // they skip that Friday
	f.Add("sunday", "0:00", "90s", "Australia/Lord_Howe", uint32(1<<32-1)) // they move by half an hour
	f.Add("Someday", "25:00", "-1h", "../../etc/passwd", uint32(0))
	f.Fuzz(func(t *testing.T, days, start, length, zone string, seconds uint32) {
		window := []v1.Window{{Days: strings.Fields(days), Start: start, Duration: v1.Duration(length), TimeZone: zone}}
		now := time.Unix(int64(seconds), 0)
		state := calendar.Calendar{Windows: window}.At(now)
		if state.Until.IsZero() {
			require.Contains(t, state.Describe(), "No window will open")
			return
		}
		require.True(t, state.Until.After(now), "a time that has passed would make the scheduler spin")
		if lasts, _ := window[0].Duration.Parse(); state.Closed && lasts > 0 {
			require.False(t, calendar.Calendar{Windows: window}.At(state.Until).Closed)
			require.True(t, calendar.Calendar{Windows: window}.At(state.Until.Add(-time.Nanosecond)).Closed)
		}
	})
}
