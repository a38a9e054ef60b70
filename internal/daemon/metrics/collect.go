package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Term is what a leader knows at one moment.
type Term struct {
	Snapshot cluster.Snapshot
	Counters *Counters
	// Failing says of each loop whether it keeps failing.
	Failing map[string]bool
}

// OfCoordinator exports a coordinator's metrics. current returns nil unless it leads.
func OfCoordinator(current func() *Term, now func() time.Time) prometheus.Collector {
	return collector(func(out chan<- prometheus.Metric) {
		g, term := gauges{}, current()
		g.flag(leader, term != nil)
		if term != nil {
			g.readPools(term.Snapshot.Pools())
			g.readDrains(term.Snapshot.Drains(), now())
			g.readOverdueJobs(term.Snapshot)
			for loop, failing := range term.Failing {
				g.flag(loopFailing, failing, loop)
			}
			term.Counters.collect(term.Snapshot.Pools(), out)
			term.Counters.waits.collect(term.Snapshot, now(), out)
		}
		g.send(out)
	})
}

// OfAgent exports an agent's metrics. current returns nil unless it watches a drain.
func OfAgent(current func() *v1.NodeDrain, now func() time.Time) prometheus.Collector {
	return collector(func(out chan<- prometheus.Metric) {
		if drain := current(); drain != nil {
			g := gauges{}
			g.readErrors(drain, now())
			g.send(out)
		}
	})
}

type collector func(chan<- prometheus.Metric)

func (collector) Describe(out chan<- *prometheus.Desc) {
	for _, metric := range defined {
		// These have collectors of their own.
		if metric != notifications && metric != webhookAnswers && metric != webhookDuration {
			out <- metric.desc
		}
	}
}

func (collect collector) Collect(out chan<- prometheus.Metric) { collect(out) }

// gauges gathers one scrape's values. Two drains of one node may give the same series, and sending that
// twice would fail the whole scrape.
type gauges map[series]float64

type series struct {
	metric *Metric
	labels [3]string
}

func seriesOf(metric *Metric, labels []string) series {
	s := series{metric: metric}
	copy(s.labels[:], labels)
	return s
}

func (g gauges) add(metric *Metric, value float64, labels ...string) {
	g[seriesOf(metric, labels)] += value
}

// raise sets a gauge, unless it is higher already.
func (g gauges) raise(metric *Metric, value float64, labels ...string) {
	s := seriesOf(metric, labels)
	g[s] = max(g[s], value)
}

func (g gauges) flag(metric *Metric, holds bool, labels ...string) {
	value := 0.0
	if holds {
		value = 1
	}
	g.raise(metric, value, labels...)
}

func (g gauges) send(out chan<- prometheus.Metric) {
	for s, value := range g {
		out <- prometheus.MustNewConstMetric(s.metric.desc, prometheus.GaugeValue, value, s.labels[:len(s.metric.Labels)]...)
	}
}
