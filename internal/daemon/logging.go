package daemon

import (
	"context"
	"io"
	"log/slog"

	"k8s.io/klog/v2"
)

func setUpLogging(out io.Writer, level slog.Level) {
	handler := slog.NewJSONHandler(out, &slog.HandlerOptions{Level: level})
	slog.SetDefault(slog.New(handler))
	klog.SetSlogLogger(slog.New(atMostWarn{handler}))
}

// atMostWarn is for client-go, which logs a dropped watch or a lost race for the Lease as an error and
// then fixes it by itself. An error in our log means that someone should look.
type atMostWarn struct {
	slog.Handler
}

func (h atMostWarn) Handle(ctx context.Context, record slog.Record) error {
	if record.Level = min(record.Level, slog.LevelWarn); !h.Enabled(ctx, record.Level) {
		return nil
	}
	return h.Handler.Handle(ctx, record)
}

func (h atMostWarn) WithAttrs(attrs []slog.Attr) slog.Handler {
	return atMostWarn{h.Handler.WithAttrs(attrs)}
}

func (h atMostWarn) WithGroup(name string) slog.Handler { return atMostWarn{h.Handler.WithGroup(name)} }
