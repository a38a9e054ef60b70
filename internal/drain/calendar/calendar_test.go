package calendar_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/calendar"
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
		state := calendar.Calendar{Windows: test.windows}.At(now)
		assert.Equal(t, test.open, !state.Closed, rule)
		assert.Equal(t, test.until, state.Until.UTC().Format("01-02 15:04"), rule)
	}
}

func TestNoWindowsMeansAlwaysAndAnUnreadableOneNever(t *testing.T) {
	assert.Zero(t, calendar.Calendar{}.At(time.Unix(0, 0)))
	assert.Contains(t, calendar.Calendar{Windows: []v1.Window{{Start: "00:00", Duration: "1d", TimeZone: "Mars/Olympus"}}}.At(time.Unix(0, 0)).Describe(), "Mars/Olympus")
}

func freeze(from, until time.Duration, reason string) v1.Freeze {
	f := v1.Freeze{Until: metav1.NewTime(midnight.Add(until)), Reason: reason}
	if from != 0 {
		f.From = new(metav1.NewTime(midnight.Add(from)))
	}
	return f
}

var midnight = time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)

func TestAFreezeClosesACalendar(t *testing.T) {
	const h = time.Hour
	nightly := []v1.Window{{Start: "02:00", Duration: "2h"}}
	for rule, test := range map[string]struct {
		calendar   calendar.Calendar
		now, until time.Duration
		says       string
	}{
		"before it":           {calendar.Calendar{Freezes: []v1.Freeze{freeze(2*h, 3*h, "")}}, h, 2 * h, ""},
		"from its start":      {calendar.Calendar{Freezes: []v1.Freeze{freeze(2*h, 3*h, "")}}, 2 * h, 3 * h, "There is a freeze, and drains may next start Mon 1 Mar 03:00 UTC."},
		"with no start":       {calendar.Calendar{Freezes: []v1.Freeze{freeze(0, 3*h, "a \x1b[2J\n\"sale\"")}}, 0, 3 * h, `\"sale\""`},
		"one after another":   {calendar.Calendar{Freezes: []v1.Freeze{freeze(3*h, 5*h, "b"), freeze(0, 3*h, "a")}}, 0, 5 * h, `"a"`},
		"cuts a window short": {calendar.Calendar{Windows: nightly, Freezes: []v1.Freeze{freeze(3*h, 9*h, "")}}, 2 * h, 3 * h, ""},
		"skips a window":      {calendar.Calendar{Windows: nightly, Freezes: []v1.Freeze{freeze(h, 9*h, "sale")}}, 0, 26 * h, `"sale"`},
		"ends in a window":    {calendar.Calendar{Windows: nightly, Freezes: []v1.Freeze{freeze(0, 3*h, "sale")}}, 0, 3 * h, `"sale"`},
		"over":                {calendar.Calendar{Windows: nightly, Freezes: []v1.Freeze{freeze(0, h, "sale")}}, h, 2 * h, "The next window"},
	} {
		state := test.calendar.At(midnight.Add(test.now))
		assert.Equal(t, test.until, state.Until.Sub(midnight), rule)
		assert.Equal(t, test.says != "", state.Closed, rule)
		assert.Contains(t, state.Describe(), test.says, rule)
		assert.NotContains(t, state.Describe(), "\x1b", rule)
	}
}

func TestWhenCalendarsOverlap(t *testing.T) {
	daily := func(start string, days ...string) calendar.Calendar {
		return calendar.Calendar{Windows: []v1.Window{{Days: days, Start: start, Duration: "2h"}}}
	}
	week := midnight.AddDate(0, 0, 7)
	overlap := func(calendars ...calendar.Calendar) time.Time {
		return calendar.FirstOverlap(calendars, midnight, week)
	}
	assert.Equal(t, midnight, overlap(calendar.Calendar{}, daily("23:00")))
	assert.Equal(t, midnight.Add(51*time.Hour), overlap(daily("02:00"), daily("03:00", "Wed")))
	assert.Zero(t, overlap(daily("02:00"), daily("04:00")))
	assert.Zero(t, overlap(calendar.Calendar{Freezes: []v1.Freeze{freeze(0, 7*24*time.Hour, "")}}))
}
