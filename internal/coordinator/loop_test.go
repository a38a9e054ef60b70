package coordinator

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestALoopRemembersRealFailuresOnly(t *testing.T) {
	var result error
	l := newLoop("test", func(context.Context, string) (time.Time, error) { return time.Time{}, result })
	defer l.queue.ShutDown()
	broken := errors.New("broken")
	for _, step := range []struct{ result, want error }{{errStale, nil}, {broken, broken}, {errStale, broken}, {nil, nil}} {
		result = step.result
		l.process(t.Context(), "key")
		assert.Equal(t, step.want, l.failing("key", 0))
		assert.NoError(t, l.failing("key", time.Hour))
	}
}

func TestAPanicFailsOnlyItsOwnPass(t *testing.T) {
	l := newLoop("test", func(context.Context, string) (time.Time, error) { panic("bug") })
	defer l.queue.ShutDown()
	l.process(t.Context(), "key")
	assert.ErrorContains(t, l.failing("key", 0), "bug")
}
