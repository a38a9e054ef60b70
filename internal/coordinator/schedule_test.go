package coordinator

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
)

func TestAGrantIsTakenBackBeforeItsSlotIsDropped(t *testing.T) {
	var s scheduler
	earlier := map[string]admission.Verdict{"dropped": {Granted: true}, "kept": {Granted: true}}
	s.verdicts.Store(&earlier)
	s.revoke([]string{"dropped"})
	assert.Equal(t, map[string]admission.Verdict{"kept": {Granted: true}}, s.currentVerdicts())
	assert.Len(t, earlier, 2, "a pass may be reading those")
}
