package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// Answer is how the webhook dealt with a call.
type Answer string

// The answers.
const (
	AnswerAllowed    Answer = "Allowed"
	AnswerRefused    Answer = "Refused"
	AnswerFailedOpen Answer = "FailedOpen"
	AnswerWrongPath  Answer = "WrongPath"
)

var answerBuckets = []float64{0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1}

// Webhook counts and times the webhook's answers.
type Webhook struct {
	answers   *prometheus.CounterVec
	durations prometheus.Histogram
}

// NewWebhook starts each series at zero, so that increase() sees its first answer.
func NewWebhook() Webhook {
	w := Webhook{
		answers:   newCounter(webhookAnswers),
		durations: prometheus.NewHistogram(prometheus.HistogramOpts{Name: webhookDuration.Name, Help: webhookDuration.Help, Buckets: answerBuckets}),
	}
	for _, answer := range []Answer{AnswerAllowed, AnswerRefused, AnswerFailedOpen, AnswerWrongPath} {
		w.answers.WithLabelValues(string(answer))
	}
	return w
}

// Count counts one answer. Only the API server's calls are timed.
func (w Webhook) Count(answer Answer, took time.Duration) {
	w.answers.WithLabelValues(string(answer)).Inc()
	if answer != AnswerWrongPath {
		w.durations.Observe(took.Seconds())
	}
}

// Describe implements prometheus.Collector.
func (w Webhook) Describe(descriptions chan<- *prometheus.Desc) {
	w.answers.Describe(descriptions)
	w.durations.Describe(descriptions)
}

// Collect implements prometheus.Collector.
func (w Webhook) Collect(samples chan<- prometheus.Metric) {
	w.answers.Collect(samples)
	w.durations.Collect(samples)
}
