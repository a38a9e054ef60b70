// Package metrics defines what the daemons export to Prometheus. Gauges are read from the current state
// at each scrape, so a node's series go when its drain does.
package metrics

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"
)

// Kind is a metric's type.
type Kind string

// The kinds in use.
const (
	Gauge     Kind = "gauge"
	Counter   Kind = "counter"
	Histogram Kind = "histogram"
)

// Source is who exports a metric.
type Source string

// The sources.
const (
	Coordinators   Source = "each coordinator"
	Leader         Source = "the leader"
	LeaderAndAgent Source = "the leader and the node's agent"
)

// A Metric is one row of the reference.
type Metric struct {
	Name   string
	Kind   Kind
	Source Source
	Labels []string
	Help   string

	desc *prometheus.Desc
}

// No label holds free text or a pod's name. A node is a label only once its drain has started or is degraded.
var (
	degraded = define("drain_degraded", Gauge, LeaderAndAgent, []string{"node", "pool", "reason"},
		"1 while a node's drain is past its timeout (reason TimedOut), keeps running into an error (Error) or has a failed update (UpdateFailed).")
	notReturned = define("drain_not_returned", Gauge, LeaderAndAgent, []string{"node", "pool"},
		"1 while a drain keeps its slot past the timeout because its node is not back in service, or keeps it after a failed update.")
	startedAt = define("drain_start_time_seconds", Gauge, Leader, []string{"node", "pool"},
		"When a drain that is under way cordoned its node, in Unix time.")
	waitsUntil = define("drain_timeout_time_seconds", Gauge, Leader, []string{"node", "pool"},
		"When the current wait of a drain that is under way times out, in Unix time. Absent without a timeout.")
	podsRemaining = define("drain_pods_remaining", Gauge, Leader, []string{"node", "pool", "reason"},
		"Pods that still have to leave a draining node, by their state in its report. Those past the report's first 128 have the reason Other.")

	drains = define("drains", Gauge, Leader, []string{"pool", "phase", "reason"},
		"Unfinished drains, by their status. Those in phase Queued are the queue.")
	queueAge = define("queue_oldest_age_seconds", Gauge, Leader, []string{"pool"},
		"How long ago the oldest queued drain was asked for, or 0 if there is none.")
	blocked = define("drains_blocked", Gauge, Leader, []string{"pool", "reason"},
		"Queued and draining drains whose report has a blocker or a question, by the finding's reason. Only drains near the head of the queue have a report.")
	finished = define("drains_finished_total", Counter, Leader, []string{"pool", "phase"},
		"Drains that ended as Completed, Cancelled or Failed. A drain that leaves its node cordoned ends only when the node is uncordoned or deleted, or the request is.")
	stages = define("stage_duration_seconds", Histogram, Leader, []string{"pool", "stage"},
		"How long drains took from being asked for to the cordon (stage queue), from there to the first Drained (drain), and from there until a Maintain's node was back in service (maintenance).")
	evictions = define("evictions_total", Counter, Leader, []string{"pool", "method", "outcome"},
		"Calls to remove a pod, by method (evict or delete) and outcome: Accepted, Gone, HeldByBudget, Denied, Throttled or Failed. Only Failed is an error.")
	waited = define("wait_seconds_total", Counter, Leader, []string{"pool", "cause", "namespace"},
		"Time that drains have spent, by its cause as in their history, and by the namespace of the PDB or workload that they waited for. Things that are waited for together share the time. Past 500 series, the namespace of a new one is _other.")

	poolNodes = define("pool_nodes", Gauge, Leader, []string{"pool"},
		"Nodes in the pool.")
	poolReady = define("pool_nodes_ready", Gauge, Leader, []string{"pool"},
		"Nodes that are Ready and not cordoned.")
	poolUpdated = define("pool_nodes_updated", Gauge, Leader, []string{"pool"},
		"Nodes that run the revision in nodedrain_pool_revision_info. Without a revision, all do.")
	poolRevision = define("pool_revision_info", Gauge, Leader, []string{"pool", "revision"},
		"1 for the revision that the pool takes its nodes to, if it has one. While onRegression has rolled it back, that is the previous revision.")
	poolOverdue = define("pool_nodes_overdue", Gauge, Leader, []string{"pool"},
		"Nodes that were last updated longer ago than the pool's repeatEvery, as report --by-node lists them. Absent without repeatEvery.")
	poolSlots = define("pool_slots", Gauge, Leader, []string{"pool"},
		"The pool's maxUnavailable, in nodes.")
	poolSlotsHeld = define("pool_slots_held", Gauge, Leader, []string{"pool"},
		"Nodes that hold a slot.")
	poolPaused = define("pool_paused", Gauge, Leader, []string{"pool"},
		"1 while the pool is paused, else 0.")
	poolHalted = define("pool_halted", Gauge, Leader, []string{"pool"},
		"1 while a failure that nobody has acknowledged halts the pool, else 0. A regression has a metric of its own.")
	poolRegressed = define("pool_regressed", Gauge, Leader, []string{"pool", "revision", "phase"},
		"1 while a revision that harms workloads halts the pool (phase Regressed) or is rolled back (RolledBack). "+
			"For a roll --exec, the revision is empty.")
	poolTriggered = define("pool_nodes_triggered", Gauge, Leader, []string{"pool"},
		"Nodes that match one of the pool's triggers. Absent without triggers.")
	poolTooManyTriggered = define("pool_too_many_triggered", Gauge, Leader, []string{"pool"},
		"1 while the pool's maxTriggered keeps a drain queued, else 0. Absent without triggers.")

	leader = define("leader", Gauge, Coordinators, nil,
		"1 in the coordinator that leads, once it has read the cluster, else 0.")
	notifications = define("notifications_total", Counter, Coordinators, []string{"service", "outcome"},
		"Notifications by their URL's scheme, and by outcome: Sent, or Failed after three tries. The service file counts each time that the file of URLs was unusable. Absent without --notify-url-file.")
	webhookAnswers = define("webhook_answers_total", Counter, Coordinators, []string{"outcome"},
		"Calls of the eviction webhook, by outcome: Allowed, Refused, FailedOpen (allowed, because it could not be read or judged in time) "+
			"or WrongPath (turned away, because the caller lacks the secret path). Absent without --webhook-listen.")
	webhookDuration = define("webhook_duration_seconds", Histogram, Coordinators, nil,
		"How long the eviction webhook took to answer the API server. Absent without --webhook-listen.")
	loopFailing = define("loop_failing", Gauge, Leader, []string{"loop"},
		"1 while one of the leader's loops (node, request, schedule, pools) has been failing on some object for a minute, else 0.")
)

var defined []*Metric

func define(name string, kind Kind, source Source, labels []string, help string) *Metric {
	name = "nodedrain_" + name
	metric := &Metric{Name: name, Kind: kind, Source: source, Labels: labels, Help: help, desc: prometheus.NewDesc(name, help, labels, nil)}
	defined = append(defined, metric)
	return metric
}

// All returns every metric that a daemon can export.
func All() []*Metric { return slices.Clone(defined) }
