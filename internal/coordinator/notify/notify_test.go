package notify

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	promtestutil "github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodedrain/nodedrain/internal/drain/oncall"
	"github.com/nodedrain/nodedrain/internal/testutil"
)

func timedOut(node int) oncall.Item {
	return oncall.Item{Type: "Warning", Reason: "DrainTimedOut", Kind: "Node", Name: fmt.Sprint("n", node), Message: strings.Repeat("long ", 200)}
}

// play feeds one item in each gap, and returns the messages that come of it.
func play(count int, gap time.Duration) (messages []Message) {
	var d digest
	var now, next time.Time
	for node := 0; node < count || !next.IsZero(); {
		if arrives := testutil.Now.Add(time.Duration(node) * gap); node < count && (next.IsZero() || !arrives.After(next)) {
			now = arrives
			d.add(timedOut(node), now)
			node++
		} else {
			now = next
		}
		var due []Message
		due, next = d.due(now)
		messages = append(messages, due...)
	}
	return messages
}

func TestAWholeQueueThatTimesOutIsNoFlood(t *testing.T) {
	for gap, most := range map[time.Duration]int{0: 1, 10 * time.Millisecond: 3, 3 * time.Second: 5 + 250} {
		messages, told := play(5000, gap), 0
		assert.LessOrEqual(t, len(messages), most, gap)
		for _, message := range messages {
			told += message.Count
			assert.Less(t, len(message.worded("prod").Text), 2000)
		}
		assert.Equal(t, 5000, told, gap)
	}
}

func TestTextFromTheClusterMentionsNobody(t *testing.T) {
	said := Message{Count: 1, Items: []oncall.Item{{Message: "<!channel> @everyone <https://x|y> [a](b)\x1b[2J\nforged"}}}.worded("prod").Text
	for _, active := range []string{"<", "@everyone", "](", "\x1b", "\nforged"} {
		assert.NotContains(t, said, active)
	}
}

func urlFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "urls")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestAFileIsReadHoweverItWasSaved(t *testing.T) {
	const clean = "# chat\nslack://hook:T00000000-B00000000-XXXXXXXXXXXXXXXXXXXXXXXX@webhook\n\nhttps://hooks.invalid/a\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, content := range []string{clean, wide, "\ufeff" + clean, strings.TrimSpace(clean), strings.ReplaceAll(clean, "\n", " \r\n\t")} {
		receivers, err := readReceivers(urlFile(t, content), nil)
		require.NoError(t, err)
		require.Len(t, receivers, 2)
		assert.Equal(t, []any{"slack", 2, "https", 4}, []any{receivers[0].service, receivers[0].line, receivers[1].service, receivers[1].line})
	}
}

func TestABadURLIsRefusedByItsLineAlone(t *testing.T) {
	for _, line := range []string{"s3cret", "s3cret://x", "slack://s3cret", "https:///s3cret", "https://x/%s3cret", "hooks.invalid:443/s3cret"} {
		_, err := New(urlFile(t, "\n"+line))
		require.ErrorContains(t, err, "line 2")
		assert.NotContains(t, err.Error(), "s3cret")
	}
	_, err := New(urlFile(t, strings.Repeat("https://hooks.invalid\n", 17)))
	require.ErrorContains(t, err, "more than 16")
}

func TestNoFailureQuotesItsURL(t *testing.T) {
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			http.Redirect(w, r, r.URL.Path, http.StatusFound)
		}
	}))
	defer refusing.Close()
	gone := httptest.NewServer(nil)
	gone.Close()
	for _, address := range []string{refusing.URL, gone.URL, "generic+" + refusing.URL, "generic+" + gone.URL} {
		each, err := newReceiver(address + "/s3cret")
		require.NoError(t, err)
		err = each.send(t.Context(), Message{Text: "x"})
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "s3cret")
		assert.NotContains(t, err.Error(), "127.0.0.1")
	}
}

func TestTheLastMessagesGoToTheURLsOfTheMoment(t *testing.T) {
	bodies := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- r.URL.Path + " " + string(body)
	}))
	defer server.Close()
	path := urlFile(t, server.URL+"/old")
	notifier, err := New(path)
	require.NoError(t, err)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for _, content := range []string{"generic+" + server.URL + "/new", "mistake"} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		notifier.Notify("prod", timedOut(1))
		notifier.Run(stopped)
		require.Len(t, bodies, 1)
		assert.Contains(t, <-bodies, "/new nodedrain in prod: Warning DrainTimedOut")
	}
	assert.InDelta(t, 1, promtestutil.ToFloat64(notifier.outcomes.WithLabelValues(fileService, "Failed")), 0)
}

func TestAServerThatNeedsALoginIsNotAskedUntilThereIsAMessage(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer server.Close()
	n, err := New(urlFile(t, "matrix://kim:secret@"+server.Listener.Addr().String()+"/?disableTLS=yes"))
	require.NoError(t, err)
	require.NoError(t, n.reload())
	assert.Zero(t, calls.Load())
	require.EqualError(t, n.receivers[0].send(t.Context(), Message{}), "it did not accept the message")
	assert.NotZero(t, calls.Load())
}
