package coordinator

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/utils/clock"
)

func TestALoopRemembersRealFailuresOnly(t *testing.T) {
	var result error
	l := newController("test", func(context.Context, string) (time.Time, error) { return time.Time{}, result }, clock.RealClock{}, newQueue("test", nil))
	defer l.queue.ShutDown()
	broken := errors.New("broken")
	for _, step := range []struct{ result, want error }{{errStale, nil}, {broken, broken}, {errStale, broken}, {nil, nil}} {
		result = step.result
		_ = l.process(t.Context(), "key")
		assert.Equal(t, step.want, l.failing("key", 0))
		assert.NoError(t, l.failing("key", time.Hour))
	}
}

func TestAPanicFailsOnlyItsOwnReconcile(t *testing.T) {
	l := newController("test", func(context.Context, string) (time.Time, error) { panic("bug") }, clock.RealClock{}, newQueue("test", nil))
	defer l.queue.ShutDown()
	_ = l.process(t.Context(), "key")
	assert.ErrorContains(t, l.failing("key", 0), "bug")
}

func TestALoopKeepsFailingOnlyAfterAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newController("test", func(context.Context, string) (time.Time, error) { return time.Time{}, errors.New("broken") }, clock.RealClock{}, newQueue("test", nil))
		defer l.queue.ShutDown()
		_ = l.process(t.Context(), "key")
		time.Sleep(59 * time.Second)
		assert.False(t, l.keepsFailing())
		time.Sleep(time.Second)
		assert.True(t, l.keepsFailing())
	})
}
