// Package gate asks Prometheus whether a pool's drains may start.
package gate

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"time"

	"github.com/prometheus/client_golang/api"
	prometheus "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"github.com/nodedrain/nodedrain/internal/text"
)

// timeout is short, because the scheduler waits for the answer.
const timeout = 5 * time.Second

// Asker asks one Prometheus. The zero Asker has none, and finds every gate closed.
type Asker struct {
	api prometheus.API
}

// NewAsker returns the zero Asker for an empty address.
func NewAsker(address string) (Asker, error) {
	if address == "" {
		return Asker{}, nil
	}
	// The address is not quoted, as it may hold a password.
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return Asker{}, errors.New("it must be a URL such as http://prometheus.monitoring:9090")
	}
	client, err := api.NewClient(api.Config{Address: address})
	return Asker{api: prometheus.NewAPI(client)}, err
}

// Closed says why a gate is closed, or is empty if it is open. The words hold no sample's value and no
// count, since each change in them is a write for every queued node.
func (a Asker) Closed(ctx context.Context, query string) string {
	if a.api == nil {
		return "it cannot be answered, because the coordinator has no --prometheus-url"
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// With no time given, Prometheus goes by its own clock.
	value, _, err := a.api.Query(ctx, query, time.Time{})
	if failure, ok := errors.AsType[*url.Error](err); ok {
		if failure.Timeout() {
			return "it cannot be answered, because Prometheus took more than " + timeout.String()
		}
		return "it cannot be answered, because Prometheus cannot be reached"
	}
	if err != nil {
		return "it cannot be answered: " + text.Line(err.Error(), 300)
	}

	var series []string
	switch value := value.(type) {
	case model.Vector:
		for _, sample := range value {
			series = append(series, sample.Metric.String())
		}
	case model.Matrix:
		for _, stream := range value {
			series = append(series, stream.Metric.String())
		}
	default:
		return "it cannot be answered, because its result is a single value and not series"
	}
	if len(series) == 0 {
		return ""
	}
	return "it returns " + text.Line(slices.Min(series), 300)
}
