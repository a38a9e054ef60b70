package events_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/pkg/events"
)

func TestAnOutboxPacesByObjectAndNeverWaitsForItsDelivery(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		outbox, began := events.NewOutbox(), time.Now()
		offer := func(workload int, now time.Time) time.Time {
			return outbox.Offer(events.Notice{About: corev1.ObjectReference{UID: types.UID(fmt.Sprint(workload))}, Every: time.Hour}, now)
		}
		for pod := range 100_000 {
			require.Equal(t, began.Add(time.Hour), offer(pod%200, began))
		}
		offer(0, began.Add(time.Hour))

		var delivered atomic.Int32
		go outbox.Run(t.Context(), func(events.Notice) { delivered.Add(1) })
		time.Sleep(time.Second)
		assert.LessOrEqual(t, delivered.Load(), int32(41))
		time.Sleep(time.Minute)
		assert.EqualValues(t, 201, delivered.Load())
	})
}
