package coordinator

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
)

func TestPressingKeysGoFirstAndStarveNoOther(t *testing.T) {
	pressing := sets.New("draining")
	l := newController("test", nil, clock.RealClock{}, newQueue("test", pressing.Has))
	defer l.queue.ShutDown()
	next := func() string {
		key, _ := l.queue.Get()
		l.queue.Done(key)
		return key
	}
	for _, key := range []string{"a", "b", "c", "draining"} {
		l.enqueue(key)
	}
	pressing.Insert("b")
	l.enqueue("b")
	assert.Equal(t, []string{"draining", "b", "a", "c"}, []string{next(), next(), next(), next()})
	assert.Zero(t, l.queue.Len())

	l.enqueue("a")
	for range maxRun {
		l.enqueue("draining")
		assert.Equal(t, "draining", next())
	}
	l.enqueue("draining")
	assert.Equal(t, "a", next())
}
