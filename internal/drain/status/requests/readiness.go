package requests

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/reasons"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Readiness is where a pool or a request stands, for Flux and every other reader of kstatus.
type Readiness struct {
	// Is names the one of Ready, Reconciling and Stalled that is True.
	Is      string
	Reason  v1.Reason
	Message string
}

// Conditions returns all three. Ready always has the reason, since that is the one that people look at.
func (r Readiness) Conditions() (conditions []metav1.Condition) {
	for _, each := range []string{v1.ConditionReady, v1.ConditionReconciling, v1.ConditionStalled} {
		condition := metav1.Condition{Type: each, Status: metav1.ConditionFalse, Reason: string(v1.ReasonAsExpected)}
		if each == r.Is {
			condition.Status = metav1.ConditionTrue
		}
		if each == r.Is || each == v1.ConditionReady {
			condition.Reason, condition.Message = string(cmp.Or(r.Reason, v1.ReasonAsExpected)), r.Message
		}
		conditions = append(conditions, condition)
	}
	return conditions
}

func readinessOf(status *v1.DrainRequestStatus, request *v1.DrainRequest, degraded metav1.Condition) Readiness {
	readiness := Readiness{Is: v1.ConditionStalled, Reason: status.Reason, Message: status.Message}
	switch {
	case degraded.Status == metav1.ConditionTrue:
		readiness.Reason, readiness.Message = v1.Reason(degraded.Reason), degraded.Message
	case status.Phase == v1.RequestSucceeded, status.Phase == v1.RequestCancelled && request.Spec.Cancel:
		readiness.Is = v1.ConditionReady
	case !status.Phase.Finished() && !reasons.Of(status.Reason).Stalls:
		readiness.Is = v1.ConditionReconciling
	}
	return readiness
}
