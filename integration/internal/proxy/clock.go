package proxy

import (
	"bufio"
	"io"
	"net/http"
	"regexp"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
)

var timestamp = regexp.MustCompile(`"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"`)

// ClockAhead makes a client's clock seem wrong by this much, which may be negative: the times that it sends
// move forward, and those that it is told move back. Times that it sends as protobuf stay as they are.
func ClockAhead(by time.Duration) Fault {
	return func(x *Exchange) {
		x.body = shift(x.body, by)
		x.incoming.Header.Set("Accept", runtime.ContentTypeJSON)
		x.incoming.Header.Set("Accept-Encoding", "identity")
		x.upstream.ModifyResponse = func(reply *http.Response) error {
			date, err := http.ParseTime(reply.Header.Get("Date"))
			reply.Header.Set("Date", date.Add(-by).Format(http.TimeFormat))
			reply.Body = &shiftedBody{Closer: reply.Body, lines: bufio.NewReader(reply.Body), by: -by}
			return err
		}
	}
}

func shift(text []byte, by time.Duration) []byte {
	const layout = `"` + time.RFC3339 + `"`
	return timestamp.ReplaceAllFunc(text, func(quoted []byte) []byte {
		at, err := time.Parse(layout, string(quoted))
		if err != nil {
			return quoted
		}
		return at.Add(by).AppendFormat(nil, layout)
	})
}

// shiftedBody goes line by line, as a watch has an event on each.
type shiftedBody struct {
	io.Closer
	lines *bufio.Reader
	by    time.Duration
	ready []byte
}

func (b *shiftedBody) Read(p []byte) (int, error) {
	if len(b.ready) == 0 {
		line, err := b.lines.ReadBytes('\n')
		if len(line) == 0 {
			return 0, err
		}
		b.ready = shift(line, b.by)
	}
	n := copy(p, b.ready)
	b.ready = b.ready[n:]
	return n, nil
}
