//go:build chaos

package chaos

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/proxy"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAnAgentThatWasCutOffRaisesNoFalseAlarm(t *testing.T) {
	// That deadline has passed by the time that the coordinator stands in.
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Pool: v1.DrainPoolSpec{Timeout: "15s"}, Proxied: true})
	request := midDrain(s, "n1")
	s.AwaitEvent("n1", v1.EventDrainProgressing)

	deaf := s.Proxy.CutOff(agents.And(isWatch))
	mute := s.Proxy.CutOff(agents)
	s.Patch(request, `{"spec": {"timeout": "1h"}}`)
	awaitReporter(s, "n1", v1.ReporterCoordinator)
	s.Keeps("the drain goes on", func() bool { return s.Cordoned("n1") })

	// Its requests get through before its watches have caught up.
	mute()
	s.Keeps("there is no alarm", func() bool { return len(s.Events("n1", v1.EventDrainTimedOut)) == 0 })
	deaf()
	awaitReporter(s, "n1", v1.ReporterAgent)
	s.LetStop("n1")
	s.AwaitRequest(request, v1.RequestSucceeded)
}

func TestAnAgentsWrongClockMovesNoTimeout(t *testing.T) {
	t.Parallel()
	for name, ahead := range map[string]time.Duration{"ahead": 2 * time.Hour, "behind": -2 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			s := harness.Start(t, harness.Setup{
				Nodes: fixture.Nodes("n1", "n2"), Proxied: true,
				Allow: promises.Allowed{Warnings: []string{v1.EventDrainTimedOut}, Degraded: true},
			})
			s.Proxy.Inject(agents, proxy.ClockAhead(ahead))
			s.Proxy.DropWatches(agents)
			request := midDrain(s, "n1")
			awaitReporter(s, "n1", v1.ReporterAgent)

			told := s.AwaitEvent("n1", v1.EventDrainProgressing, v1.EventDrainTimedOut)
			require.Equal(t, v1.EventDrainProgressing, told.Reason)
			assert.WithinDuration(t, time.Now(), s.Drain("n1").Status.Report.Heartbeat.Time, time.Minute)

			s.Patch(request, `{"spec": {"timeout": "1s"}}`)
			s.AwaitEvent("n1", v1.EventDrainTimedOut)
		})
	}
}

// An API server that has just started refuses everyone, until it has read the roles.
func TestAnUpdateOutlastsAMomentOfForbidden(t *testing.T) {
	s := harness.StartWithHosts(t, harness.Setup{Nodes: fixture.Nodes("n1"), Proxied: true})
	var refused atomic.Int64
	s.Proxy.Inject(agents.To("patch", "nodes"), func(x *proxy.Exchange) {
		if refused.Add(1) <= 2 {
			x.Refuse(http.StatusForbidden)
		}
	})
	s.Create(fixture.Workers(v1.DrainPoolSpec{Revision: "v2"}))
	s.Host("n1").AwaitActions("apply v2", "reboot")
	s.Host("n1").Reboot()
	s.Await("the update to end", func() bool { return s.Drain("n1").Status.Phase.Finished() })
	assert.Equal(t, v1.ReasonReturned, s.Drain("n1").Status.Reason)
	assert.Greater(t, refused.Load(), int64(2))
}
