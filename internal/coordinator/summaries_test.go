package coordinator

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestEachObjectsSummaryIsPacedAfterABurst(t *testing.T) {
	var limiter summaryLimiter
	for range summaryBurst {
		assert.True(t, limiter.allow("roll", testutil.Now))
	}
	assert.False(t, limiter.allow("roll", testutil.Now))
	assert.True(t, limiter.allow("other", testutil.Now))
	assert.True(t, limiter.allow("roll", testutil.Now.Add(summaryInterval)))
}

func TestOnlyCountsAndWordsAreASummary(t *testing.T) {
	degraded := func(status metav1.ConditionStatus, message string) []metav1.Condition {
		return []metav1.Condition{{Type: v1.ConditionDegraded, Status: status, Message: message}}
	}
	isSummary := func(status v1.DrainRequestStatus) bool {
		return differsOnlyInSummary(v1.DrainRequestStatus{}, status, requestFacts)
	}
	assert.True(t, isSummary(v1.DrainRequestStatus{Succeeded: 1, Message: "1 of 2 nodes done."}))
	assert.False(t, isSummary(v1.DrainRequestStatus{}), "no change uses up no turn")
	assert.False(t, isSummary(v1.DrainRequestStatus{Phase: v1.RequestSucceeded}))
	assert.False(t, isSummary(v1.DrainRequestStatus{Failed: 1}))
	assert.False(t, isSummary(v1.DrainRequestStatus{Targets: []v1.Target{{Name: "n1"}}}))

	pool := v1.DrainPoolStatus{Draining: 2, Conditions: degraded(metav1.ConditionTrue, "n1")}
	assert.True(t, differsOnlyInSummary(pool, v1.DrainPoolStatus{Queued: 1, Conditions: degraded(metav1.ConditionTrue, "n2")}, poolFacts))
	assert.False(t, differsOnlyInSummary(pool, v1.DrainPoolStatus{Draining: 2, Conditions: degraded(metav1.ConditionFalse, "n1")}, poolFacts))
	assert.False(t, differsOnlyInSummary(pool, v1.DrainPoolStatus{Conditions: pool.Conditions}, poolFacts), "the last drain has ended")
	assert.False(t, differsOnlyInSummary(pool, v1.DrainPoolStatus{Draining: 2, ObservedGeneration: 2, Conditions: pool.Conditions}, poolFacts))
}
