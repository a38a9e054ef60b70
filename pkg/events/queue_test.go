package events_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/when"
	"github.com/nodedrain/nodedrain/pkg/events"
)

type slowSink struct {
	latency time.Duration
	mu      sync.Mutex
	got     map[string][]string
}

func (s *slowSink) RecordOn(ctx context.Context, about corev1.ObjectReference, event events.Event, _ time.Time) error {
	if when.Sleep(ctx, s.latency); ctx.Err() != nil {
		return ctx.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.got[about.Name] = append(s.got[about.Name], event.Message)
	return nil
}

func (s *slowSink) of(name string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.got[name])
}

func queueOf(t *testing.T, latency time.Duration, count int, objects ...corev1.ObjectReference) (*events.Queue, *slowSink) {
	t.Helper()
	sink := &slowSink{latency: latency, got: map[string][]string{}}
	queue := events.NewQueue(sink)
	for _, about := range objects {
		for i := range count {
			require.NoError(t, queue.RecordOn(t.Context(), about, events.Event{Message: fmt.Sprintf("%04d", i)}, time.Now()))
		}
	}
	return queue, sink
}

var aNode, aWorkload = corev1.ObjectReference{Name: "n1"}, corev1.ObjectReference{Namespace: "shop", Name: "web"}

func TestTeamsEventsArePacedAndDelayNoNodes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, sink := queueOf(t, time.Millisecond, 200, aWorkload, aNode)
		go queue.Run(t.Context())
		time.Sleep(time.Second)
		assert.Len(t, sink.of("n1"), 200)
		assert.IsIncreasing(t, sink.of("n1"))
		assert.LessOrEqual(t, len(sink.of("web")), 41)
		time.Sleep(time.Minute)
		assert.Len(t, sink.of("web"), 200)
	})
}

func TestAQueueThatStopsSendsWhatItCanInTwoSeconds(t *testing.T) {
	for count, sent := range map[int]int{3: 3, 100: 6} {
		synctest.Test(t, func(t *testing.T) {
			queue, sink := queueOf(t, 300*time.Millisecond, count, aNode)
			stopped, stop := context.WithCancel(t.Context())
			stop()
			queue.Run(stopped)
			assert.Len(t, sink.of("n1"), sent)
		})
	}
}

func TestAFullQueueDropsAndNeverWaits(t *testing.T) {
	queue, _ := queueOf(t, 0, 20_000, aWorkload)
	require.ErrorIs(t, queue.RecordOn(t.Context(), aWorkload, events.Event{}, time.Now()), events.ErrQueueFull)
	require.NoError(t, queue.RecordOn(t.Context(), aNode, events.Event{}, time.Now()))
}
