package calendar_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestTheNextStretchOfOpenWindows(t *testing.T) {
	for name, test := range map[string]struct {
		windows       []v1.Window
		opens, closes float64
	}{
		"later today":      {[]v1.Window{{Start: "22:00", Duration: "1h"}}, 10, 11},
		"what is left":     {[]v1.Window{{Start: "11:00", Duration: "3h"}}, 0, 2},
		"two that overlap": {[]v1.Window{{Start: "22:00", Duration: "2h"}, {Start: "23:00", Duration: "3h"}}, 10, 14},
	} {
		opens, closes := calendar.Calendar{Windows: test.windows}.Next(testutil.Now)
		assert.Equal(t, []float64{test.opens, test.closes}, []float64{opens.Sub(testutil.Now).Hours(), closes.Sub(testutil.Now).Hours()}, name)
	}
	_, closes := calendar.Calendar{Windows: []v1.Window{{Start: "00:00", Duration: "48h"}}}.Next(testutil.Now)
	assert.GreaterOrEqual(t, closes.Sub(testutil.Now), 7*24*time.Hour, "one that never closes")
	_, closes = calendar.Calendar{}.Next(testutil.Now)
	assert.Zero(t, closes)
}
