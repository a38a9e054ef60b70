// Package metrics defines what the daemons export to Prometheus. Gauges are read from the current state
// at each scrape, so a node's series go when its drain does.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Degraded is one drain that needs a person.
type Degraded struct {
	Node, Pool string
	Reason     v1.Reason
}

// DegradedOf returns a drain's series, or nil if it needs nobody. It reads the clock as well as the
// condition, so that an agent sees a timeout pass when there is no coordinator to say so.
func DegradedOf(drain *v1.NodeDrain, now time.Time) *Degraded {
	series := &Degraded{Node: drain.Spec.NodeName, Pool: drain.Status.Pool, Reason: v1.ReasonTimedOut}
	if condition := meta.FindStatusCondition(drain.Status.Conditions, v1.ConditionDegraded); condition != nil && condition.Status == metav1.ConditionTrue {
		series.Reason = v1.Reason(condition.Reason)
	} else if !drain.Status.Wait.IsOverdue(now) {
		return nil
	}
	return series
}

// DegradedDrains exports whatever its function returns.
type DegradedDrains func() []Degraded

var degraded = prometheus.NewDesc("nodedrain_drain_degraded",
	"1 while a node's drain is past its timeout (reason TimedOut), keeps running into an error (Error) or has a failed update (UpdateFailed).",
	[]string{"node", "pool", "reason"}, nil)

// Describe implements prometheus.Collector.
func (DegradedDrains) Describe(out chan<- *prometheus.Desc) { out <- degraded }

// Collect implements prometheus.Collector.
func (current DegradedDrains) Collect(out chan<- prometheus.Metric) {
	// Two drains of one node would be one series twice, which fails the whole scrape.
	for drain := range sets.New(current()...) {
		out <- prometheus.MustNewConstMetric(degraded, prometheus.GaugeValue, 1, drain.Node, drain.Pool, string(drain.Reason))
	}
}

// Leader exports whether this coordinator leads.
func Leader(leads func() bool) prometheus.Collector {
	options := prometheus.GaugeOpts{Name: "nodedrain_leader", Help: "1 in the coordinator that leads, and 0 in a standby."}
	return prometheus.NewGaugeFunc(options, func() float64 {
		if leads() {
			return 1
		}
		return 0
	})
}
