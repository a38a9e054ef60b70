package coordinator

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	// summaryBurst lets every step of a short drain show at once.
	summaryBurst    = 10
	summaryInterval = 3 * time.Second
)

// summaryLimiter paces the writes that change only the counts and words in a request's or a pool's status. In a large roll
// those change with every step of every node, and no decision reads them. It is safe for concurrent use.
type summaryLimiter struct {
	// limiters holds a *rate.Limiter by its object's UID.
	limiters sync.Map
}

// allow takes a turn for an object, if it has one. If not, it has one after summaryInterval.
func (s *summaryLimiter) allow(uid types.UID, now time.Time) bool {
	limiter, _ := s.limiters.LoadOrStore(uid, rate.NewLimiter(rate.Every(summaryInterval), summaryBurst))
	return limiter.(*rate.Limiter).AllowN(now, 1)
}

func (s *summaryLimiter) forget(uid types.UID) { s.limiters.Delete(uid) }

// differsOnlyInSummary is true of two statuses that differ, but not in their facts.
func differsOnlyInSummary[Status any](a, b Status, facts func(Status) Status) bool {
	return !equality.Semantic.DeepEqual(a, b) && equality.Semantic.DeepEqual(facts(a), facts(b))
}

func requestFacts(status v1.DrainRequestStatus) v1.DrainRequestStatus {
	status.Succeeded, status.Reason, status.Message, status.Conditions = 0, "", "", conditionFacts(status.Conditions)
	return status
}

// poolFacts keeps whether the pool has any drain, so that one which has come to rest says so at once.
func poolFacts(status v1.DrainPoolStatus) v1.DrainPoolStatus {
	status.Updated, status.Ready, status.Queued, status.Draining = 0, 0, 0, min(1, status.Queued+status.Draining)
	status.Message, status.Conditions = "", conditionFacts(status.Conditions)
	return status
}

func conditionFacts(conditions []metav1.Condition) (facts []metav1.Condition) {
	for _, condition := range conditions {
		facts = append(facts, metav1.Condition{Type: condition.Type, Status: condition.Status})
	}
	return facts
}
