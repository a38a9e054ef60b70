package run

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/testutil"
)

func TestCompleteByIsADurationOrATime(t *testing.T) {
	for _, typed := range []string{"2m", " 1M 60s", "2030-01-01T12:02:00Z", "2030-01-01t12:02:00z", "2030-01-01 13:02:00+01:00"} {
		at, err := parseTime("--complete-by", typed, testutil.Now)
		require.NoError(t, err, typed)
		assert.Equal(t, 2*time.Minute, at.Sub(testutil.Now), typed)
	}
	for typed, cause := range map[string]string{"120": "such as 110s", "2030-01-01T12:02:00": "with its zone", "0s": "has passed", "2029-01-01T12:02:00Z": "has passed"} {
		_, err := parseTime("--complete-by", typed, testutil.Now)
		assert.ErrorContains(t, err, cause, typed)
	}
}
