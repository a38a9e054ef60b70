package windows_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/drain/admission/windows"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestWhenAWindowIsOpen(t *testing.T) {
	saturdayNight := v1.Window{Days: []string{"Sat"}, Start: "22:00", Duration: "4h"}
	daily := func(start, zone string) []v1.Window {
		return []v1.Window{{Start: start, Duration: "1h", TimeZone: zone}}
	}
	// 7 March 2026 is a Saturday. New York's clocks skip 02:00 on the 8th, and repeat 01:00 on 1 November.
	// Berlin's skip 02:00 on 29 March, and repeat it on 25 October.
	for rule, test := range map[string]struct {
		windows    []v1.Window
		now, until string
		open       bool
	}{
		"before it":               {[]v1.Window{saturdayNight}, "03-07 21:59", "03-07 22:00", false},
		"at its start":            {[]v1.Window{saturdayNight}, "03-07 22:00", "03-08 02:00", true},
		"past midnight":           {[]v1.Window{saturdayNight}, "03-08 01:59", "03-08 02:00", true},
		"at its end":              {[]v1.Window{saturdayNight}, "03-08 02:00", "03-14 22:00", false},
		"the nearest of several":  {[]v1.Window{saturdayNight, {Days: []string{"tuesday"}, Start: "9:00", Duration: "1h"}}, "03-08 02:00", "03-10 09:00", false},
		"for days":                {[]v1.Window{{Days: []string{"Mon"}, Start: "00:00", Duration: "5d"}}, "03-06 23:00", "03-07 00:00", true},
		"on the zone's own day":   {[]v1.Window{{Days: []string{"Sun"}, Start: "02:00", Duration: "1h", TimeZone: "Asia/Tokyo"}}, "03-07 17:30", "03-07 18:00", true},
		"by summer time":          {daily("04:00", "America/New_York"), "03-08 00:00", "03-08 08:00", false},
		"a skipped start, west":   {daily("02:30", "America/New_York"), "03-08 00:00", "03-08 07:30", false},
		"a skipped start, east":   {daily("02:30", "Europe/Berlin"), "03-29 00:00", "03-29 01:30", false},
		"a repeated start, first": {daily("02:30", "Europe/Berlin"), "10-25 00:00", "10-25 00:30", false},
		"and not again":           {daily("01:30", "America/New_York"), "11-01 06:30", "11-02 06:30", false},
	} {
		now, err := time.Parse("2006-01-02 15:04", "2026-"+test.now)
		require.NoError(t, err)
		state := windows.At(test.windows, now)
		assert.Equal(t, test.open, state.Closed == "", rule)
		assert.Equal(t, test.until, state.Until.UTC().Format("01-02 15:04"), rule)
	}
}

func TestNoWindowsMeansAlwaysAndAnUnreadableOneNever(t *testing.T) {
	assert.Zero(t, windows.At(nil, time.Unix(0, 0)))
	assert.Contains(t, windows.At([]v1.Window{{Start: "00:00", Duration: "1d", TimeZone: "Mars/Olympus"}}, time.Unix(0, 0)).Closed, "Mars/Olympus")
}
