package coordinator

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/schedule"
)

func TestAGrantIsTakenBackBeforeItsSlotIsDropped(t *testing.T) {
	var s scheduler
	earlier := map[string]schedule.Verdict{"dropped": {Granted: true}, "kept": {Granted: true}}
	s.verdicts.Store(&earlier)
	s.revoke([]string{"dropped"})
	assert.Equal(t, map[string]schedule.Verdict{"kept": {Granted: true}}, s.currentVerdicts())
	assert.Len(t, earlier, 2, "a pass may be reading those")
}
