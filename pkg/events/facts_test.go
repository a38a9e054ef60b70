package events_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
)

func TestEveryEventAboutADrainCarriesItsFacts(t *testing.T) {
	drain, fresh := waiting(v1.PhaseDraining), check(t, testutil.Pod("cart-0"), testutil.Pod("cart-1"))
	drain.Status.Pool, drain.Status.Domain, drain.Status.Error = "web", "zone-a", &v1.DrainError{}
	drain.Status.Report = &v1.Report{Remaining: v1.PodList{Count: 7}}
	strict := check(t, testutil.Pod("cart-0"), testutil.Budget("cart").MinAvailable("1").Counting(1, 1))

	remaining := map[string]string{}
	all := []events.Event{
		events.ForDrain(drain, &fresh, v1.EventDrainStarted, ""),
		tell(drain, strict, 0)[0], tell(drain, fresh, time.Minute)[0], tell(drain, fresh, 2*time.Hour)[0],
	}
	for _, reason := range []string{"DrainQueued", "Drained", "NodeReturned", "DrainCancelled", "DrainFailed", "DrainError", "PodForceDeleted"} {
		all = append(all, events.ForDrain(drain, nil, reason, ""))
	}
	for _, event := range all {
		remaining[event.Reason] = event.Annotations[v1.PodsRemainingAnnotation]
		assert.Subset(t, event.Annotations, map[string]string{
			"nodedrain.dev/pool": "web", "nodedrain.dev/domain": "zone-a",
			"nodedrain.dev/request": drain.Spec.Request, "nodedrain.dev/drain": drain.Name, "nodedrain.dev/mode": "Drain",
		}, event.Reason)
		assert.Len(t, event.Annotations, len(wording.EventAnnotations), event.Reason)
	}
	assert.Equal(t, map[string]string{
		"DrainStarted": "2", "DrainBlocked": "1", "DrainProgressing": "2", "DrainTimedOut": "2", "Drained": "0",
		"DrainQueued": "7", "NodeReturned": "7", "DrainCancelled": "7", "DrainFailed": "7", "DrainError": "7", "PodForceDeleted": "7",
	}, remaining, "a count comes from the pre-check where there is one, and else from the report")
}

func TestAnUnknownFactIsLeftOut(t *testing.T) {
	drain := waiting(v1.PhaseReturning)
	drain.Status.Domain, drain.Status.Report, drain.Status.DrainedAt = "", &v1.Report{}, new(testutil.Ago(0))
	progress := tell(drain, check(t, testutil.Pod("newcomer")), time.Minute)[0]
	drain.Status.Phase = v1.PhaseCompleted

	for _, event := range []events.Event{progress, events.ForDrain(drain, nil, v1.EventNodeReturned, "")} {
		assert.NotContains(t, event.Annotations, v1.DomainAnnotation)
		assert.NotContains(t, event.Annotations, v1.PodsRemainingAnnotation, "the pods on a released node may stay")
	}
}
