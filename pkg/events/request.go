package events

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// RequestFailed tells that a request has failed before it had a node. halted names the pool that this halts, if any.
func RequestFailed(request *v1.DrainRequest, halted []string) Event {
	facts := map[string]string{v1.RequestAnnotation: request.Name, v1.ModeAnnotation: string(request.Spec.Mode)}
	consequence := ""
	if len(halted) > 0 {
		facts[v1.PoolAnnotation] = halted[0]
		consequence = fmt.Sprintf("Pool %s is halted until that is acknowledged, or the request is deleted.", halted[0])
	}
	failed := event(v1.EventDrainFailed, "Request "+request.Name+" failed.", consequence, request.Status.Message)
	failed.Annotations = facts
	return failed
}

// RecordOnRequest is Record for an Event that has no Node to go on.
func (r *Recorder) RecordOnRequest(ctx context.Context, request *v1.DrainRequest, event Event, now time.Time) error {
	return r.record(ctx, corev1.ObjectReference{APIVersion: v1.GroupVersion.String(), Kind: "DrainRequest", Name: request.Name, UID: request.UID}, event, now)
}
