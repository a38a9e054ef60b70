package scenarios

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	"github.com/nodedrain/nodedrain/internal/coordinator/notify"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// inbox is a receiver of notifications.
type inbox struct {
	mu       sync.Mutex
	messages []notify.Message
}

func (i *inbox) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	var message notify.Message
	if json.NewDecoder(r.Body).Decode(&message) == nil {
		i.messages = append(i.messages, message)
	}
}

// told counts the items and the messages of each reason.
func (i *inbox) told() (items, messages map[string]int, said string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	items, messages = map[string]int{}, map[string]int{}
	for _, message := range i.messages {
		items[message.Reason] += message.Count
		messages[message.Reason]++
		said += message.Text + "\n"
	}
	return items, messages, said
}

func TestThePersonOnCallIsToldOnceAndSeesWhatToDo(t *testing.T) {
	var received inbox
	live, dead := httptest.NewServer(&received), httptest.NewServer(nil)
	t.Cleanup(live.Close)
	dead.Close()
	urls := filepath.Join(t.TempDir(), "urls")
	require.NoError(t, os.WriteFile(urls, []byte(dead.URL+"/s3cret\ngeneric+"+dead.URL+"/s3cret\n"+live.URL+"/s3cret\n"), 0o600))
	queue := []string{"q1", "q2", "q3", "q4", "q5", "q6", "q7", "q8"}
	s := harness.Start(t, harness.Setup{
		Race:  true,
		Nodes: fixture.Nodes(append(queue, "n1")...), Pool: v1.DrainPoolSpec{Timeout: "6s"},
		Flags: map[string][]string{sandbox.Coordinator: {"--notify-url-file=" + urls, "--cluster-name=prod-eu"}},
		Allow: promises.Allowed{Degraded: true, Warnings: []string{v1.EventDrainTimedOut, v1.EventInvalidDrainRequest}},
	})
	awaitTold := func(want map[string]int) {
		s.Await(fmt.Sprint("the notifications ", want), func() bool { items, _, _ := received.told(); return maps.Equal(items, want) })
	}
	s.Given(fixture.Deployment("cache", 1, fixture.On("n1"), fixture.WithEmptyDir(), fixture.StopsIn(2*time.Second)))
	s.Create(fixture.Request("ask", v1.DrainRequestSpec{Nodes: []string{"n1"}, Timeout: "0s", Reason: "<!channel> disk"}))
	awaitTold(map[string]int{"NeedsDecision": 1})
	expectExit(t, 0, s.Plugin("status"), "NEEDS A PERSON", "kubectl nodedrain resolve request/ask")
	s.PatchPool(`{"spec": {"actions": {"localStorage": "Evict"}}}`)
	s.AwaitReason("n1", v1.PhaseDrained, v1.ReasonEmpty)
	s.Succeeds("uncordon", "n1", "--yes")

	t.Log("A node that someone else has cordoned holds the whole queue past its timeout.")
	s.Cordon("n1")
	s.Desire("drian", "n1")
	s.Create(fixture.Drain("queue", queue...))
	want := map[string]int{"NeedsDecision": 1, "RequestStarted": 1, "RequestEnded": 1, v1.EventInvalidDrainRequest: 1, v1.EventDrainTimedOut: len(queue)}
	awaitTold(want)
	status := s.Plugin("status")
	expectExit(t, 0, status, "Outside nodedrain", "Past the timeout", "kubectl nodedrain explain q")
	assert.LessOrEqual(t, strings.Count(status.Stdout, "\n"), 24)
	leader := s.Leader()
	s.Await("the dead receivers to show", func() bool {
		page, _ := leader.Get(t.Context(), "/metrics")
		return regexp.MustCompile(`nodedrain_notifications_total\{outcome="Failed",service="http"\} [1-9]`).MatchString(page)
	})
	log, err := leader.Lines()
	require.NoError(t, err)
	assert.Contains(t, strings.Join(log, ""), "a notification was lost")
	assert.NotContains(t, strings.Join(log, ""), "s3cret")

	items, messages, said := received.told()
	assert.Equal(t, want, items, "the Event repeats, and the notification does not")
	assert.LessOrEqual(t, messages[v1.EventDrainTimedOut], 2)
	assert.Contains(t, said, "nodedrain in prod-eu")
	assert.NotContains(t, said, "<!channel>")
}
