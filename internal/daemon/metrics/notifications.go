package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
)

const outcomeSent, outcomeFailed = "Sent", "Failed"

// Notifications counts the messages to each kind of receiver.
type Notifications struct{ *prometheus.CounterVec }

// NewNotifications returns a count of nothing.
func NewNotifications() Notifications { return Notifications{newCounter(notifications)} }

// Open starts a service's series at zero, so that increase() sees its first failure.
func (n Notifications) Open(service string) {
	n.WithLabelValues(service, outcomeSent)
	n.WithLabelValues(service, outcomeFailed)
}

// Count counts one message.
func (n Notifications) Count(service string, sent bool) {
	outcome := outcomeFailed
	if sent {
		outcome = outcomeSent
	}
	n.WithLabelValues(service, outcome).Inc()
}
