package events_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/pkg/events"
)

func TestASharedEventIsAllowedOnceInAWhileForEachObject(t *testing.T) {
	var repeats events.Repeats
	on := func(workload int) events.Shared {
		return events.Shared{About: corev1.ObjectReference{UID: types.UID(fmt.Sprint(workload))}, Every: time.Hour}
	}
	for pod := range 1000 {
		allowed, next := repeats.Allow(on(pod%200), testutil.Now)
		require.Equal(t, pod < 200, allowed)
		require.Equal(t, testutil.Now.Add(time.Hour), next)
	}
	allowed, _ := repeats.Allow(on(0), testutil.Now.Add(time.Hour))
	require.True(t, allowed)
}
