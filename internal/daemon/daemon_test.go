package daemon

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestBadFlagsAreNamed(t *testing.T) {
	for flag, opts := range map[string]options{
		"--progress-interval": {logLevel: "info", Common: Common{Namespace: "system"}},
		"--namespace":         {logLevel: "info", Common: Common{Namespace: "Not/One", ProgressInterval: time.Minute}},
		"--log-level":         {logLevel: "loud", Common: Common{Namespace: "system", ProgressInterval: time.Minute}},
	} {
		_, err := opts.build(Program{}, io.Discard)
		assert.ErrorContains(t, err, flag)
	}
}

func TestClientGoNeverLogsAnError(t *testing.T) {
	logged := func(level slog.Level) string {
		var out bytes.Buffer
		slog.New(atMostWarn{slog.NewJSONHandler(&out, &slog.HandlerOptions{Level: level})}).With("a", 1).WithGroup("g").Error("dropped")
		return out.String()
	}
	assert.Contains(t, logged(slog.LevelInfo), `"level":"WARN"`)
	assert.Empty(t, logged(slog.LevelError))
}

func TestAProbeSaysWhyItFails(t *testing.T) {
	for code, err := range map[int]error{http.StatusOK: nil, http.StatusServiceUnavailable: errors.New("still reading")} {
		reply := httptest.NewRecorder()
		probe(func() error { return err })(reply, nil)
		assert.Equal(t, code, reply.Code)
		assert.Equal(t, err != nil, strings.Contains(reply.Body.String(), "still reading"))
	}
}
