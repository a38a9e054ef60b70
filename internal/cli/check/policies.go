package check

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/status/policies"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Policy is a DrainPolicy as it stands now, whatever its stored status says.
type Policy struct {
	Name string `json:"name"`
	// InEffect is false where the namespace has too many.
	InEffect bool `json:"inEffect"`
	// Pods is how many it covers.
	Pods int32 `json:"pods"`
	// NextWindow is when they may next move, while they may not.
	NextWindow *metav1.Time `json:"nextWindow,omitempty"`
	Message    string       `json:"message"`
}

// policiesIn takes the snapshot of a single namespace.
func policiesIn(snapshot cluster.Snapshot, now time.Time) (found []Policy) {
	all := snapshot.Policies()
	if len(all) == 0 {
		return nil
	}
	for _, status := range policies.In(snapshot, all[0].Namespace, now) {
		found = append(found, Policy{
			Name: status.Policy.Name, InEffect: status.InEffect, Pods: status.Pods, NextWindow: status.NextWindow, Message: status.Message,
		})
	}
	return found
}
