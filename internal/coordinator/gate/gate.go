// Package gate asks Prometheus whether a pool's drains may start, and remembers the answers.
//
// Nothing slow runs in the scheduler. What a node needs from its PDBs is cached until its pods change. Each gate has a worker, which
// also reads the hooks' CronJobs and evaluates the health checks. The scheduler reads its last answer. An open answer starts only
// the drains that were free to start before the query was sent, so it never predates the last drain's effects.
package gate

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/prometheus/client_golang/api"
	prometheus "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/config"
	"github.com/prometheus/common/model"

	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	// timeout is short, because a drain keeps its domain's turn while it waits for an answer.
	timeout = 5 * time.Second
	// maxQuoted bounds Prometheus's own words.
	maxQuoted = 300
)

// Client asks one Prometheus. The zero Client has none, and finds every gate closed.
type Client struct {
	api prometheus.API
}

// NewClient returns the zero Client for an empty address. configFile is optional, and holds an HTTP client's
// configuration as Prometheus itself reads it. The files that it names are read again when they change.
func NewClient(address, configFile string) (Client, error) {
	if address == "" {
		if configFile != "" {
			return Client{}, errors.New("--prometheus-http-config needs --prometheus-url")
		}
		return Client{}, nil
	}
	// The address is not quoted, as it may hold a password.
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return Client{}, errors.New("--prometheus-url: it must be a URL such as http://prometheus.monitoring:9090")
	}
	options := api.Config{Address: address}
	if configFile != "" {
		var err error
		if options.Client, err = httpClient(configFile); err != nil {
			return Client{}, fmt.Errorf("--prometheus-http-config: %w", err)
		}
	}
	client, err := api.NewClient(options)
	return Client{api: prometheus.NewAPI(client)}, err
}

func httpClient(configFile string) (*http.Client, error) {
	settings, _, err := config.LoadHTTPConfigFile(configFile)
	if err != nil {
		return nil, err
	}
	return config.NewClientFromConfig(*settings, names.Coordinator)
}

// Answer is what came of asking a gate. The zero Answer is an open gate.
type Answer struct {
	// Reason is GateClosed, GateUnanswered or GateInvalid.
	Reason v1.Reason
	// Why holds no sample's value, count, port or time, since each change in it is a write for queued nodes.
	Why string
	// Err has the details that Why leaves out, for the log.
	Err error
}

// Ask runs a gate's query. Only a complete answer with no series opens the gate.
func (c Client) Ask(ctx context.Context, query string) Answer {
	if c.api == nil {
		return Answer{Reason: v1.ReasonGateInvalid, Why: "it cannot be answered, because the coordinator has no --prometheus-url"}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// With no time given, Prometheus goes by its own clock.
	value, warnings, err := c.api.Query(ctx, query, time.Time{})
	if refusal, ok := errors.AsType[*prometheus.Error](err); ok && refusal.Type == prometheus.ErrBadData {
		return Answer{Reason: v1.ReasonGateInvalid, Why: "it cannot be answered: " + text.Line(refusal.Msg, maxQuoted)}
	}
	if err != nil {
		return Answer{Reason: v1.ReasonGateUnanswered, Why: "it cannot be answered, because " + describe(err), Err: err}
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
		return Answer{Reason: v1.ReasonGateInvalid, Why: "it cannot be answered, because its result is a single value and not series"}
	}
	switch {
	case len(series) > 0:
		return Answer{Reason: v1.ReasonGateClosed, Why: "it returns " + text.Line(slices.Min(series), maxQuoted)}
	case len(warnings) > 0:
		// Thanos answers so when the store that has the series is down.
		return Answer{Reason: v1.ReasonGateUnanswered, Why: "its answer may be incomplete, because Prometheus warns: " + text.Line(slices.Min(warnings), maxQuoted)}
	default:
		return Answer{}
	}
}

func describe(err error) string {
	if refusal, ok := errors.AsType[*prometheus.Error](err); ok {
		// The client has the status code in no other form.
		if refusal.Msg == "client error: 401" || refusal.Msg == "client error: 403" {
			return "Prometheus refuses the coordinator (" + refusal.Msg + "); see --prometheus-http-config"
		}
		return "Prometheus replies " + text.Line(refusal.Error(), maxQuoted)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the certificate of Prometheus cannot be verified; see --prometheus-http-config"
	}
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return "the coordinator cannot read " + text.Line(file.Path, maxQuoted)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "Prometheus took more than " + timeout.String()
	}
	if _, ok := errors.AsType[*url.Error](err); ok {
		return "Prometheus cannot be reached"
	}
	return "the reply of Prometheus cannot be read"
}
