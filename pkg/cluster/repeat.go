package cluster

import (
	"cmp"
	"strings"
	"time"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// RepeatEvery returns the pool's repeatEvery, or 0 for never.
func (p *Pool) RepeatEvery() time.Duration { return lengthOf(p.Spec.RepeatEvery, 0) }

// readRound makes the latest round the pool's revision, so that all code which follows a revision follows the round too.
// A change of revision ends the round, and so does the removal of repeatEvery.
func (p *Pool) readRound() {
	round := cmp.Or(p.Status.Repeat, &v1.RepeatStatus{}).Round
	if p.RepeatEvery() > 0 && p.Withdrawn == "" && round != nil && v1.WithoutRound(round.Revision) == p.Spec.Revision {
		p.Round, p.Spec.Revision = round, round.Revision
	}
}

// UpdatedAt returns when the node last finished an update, or zero if that is not recorded.
func (n *Node) UpdatedAt() time.Time { return timeIn(n.Annotations, v1.UpdatedAtAnnotation) }

// RebootedAt returns when the node last rebooted during a drain, or zero if that is not recorded.
func (n *Node) RebootedAt() time.Time { return timeIn(n.Annotations, v1.RebootedAtAnnotation) }

// FreshAt returns the time that repeatEvery counts from: the node's last update, or else its creation.
func (n *Node) FreshAt() time.Time { return cmp.Or(n.UpdatedAt(), n.Created) }

// timeIn returns zero for an annotation that is missing, or is no RFC 3339 time.
func timeIn(annotations map[string]string, key string) time.Time {
	at, err := time.Parse(time.RFC3339, strings.TrimSpace(annotations[key]))
	if err != nil {
		return time.Time{}
	}
	return at.UTC()
}
