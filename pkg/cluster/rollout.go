package cluster

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func (p *Pool) readRollout() {
	rollout := &p.Spec.Rollout
	rollout.OnRegression = cmp.Or(rollout.OnRegression, v1.OnRegressionHalt)
	if rollout.Steps == nil {
		rollout.Steps = []v1.RolloutStep{{Nodes: intstr.FromInt32(1)}}
	}
	stored := cmp.Or(p.RevisionRollout(), &v1.RolloutStatus{})
	if stored.Revision == p.Spec.Revision && stored.Phase == v1.RolloutRolledBack && stored.Regression != nil {
		p.Withdrawn, p.Spec.Revision = p.Spec.Revision, p.Status.PreviousRevision
	}
}

// AskedRevision returns the spec.revision that is stored, also while that is rolled back or repeated.
func (p *Pool) AskedRevision() string { return v1.WithoutRound(p.TriedRevision()) }

// TriedRevision returns the revision that the pool's steps try out: the one that is asked for, or its latest round.
func (p *Pool) TriedRevision() string { return cmp.Or(p.Withdrawn, p.Spec.Revision) }

// RevisionRollout returns what the status says of the roll of a revision, which may be an earlier one, or nil.
func (p *Pool) RevisionRollout() *v1.RolloutStatus { return p.RolloutOf("") }

// RolloutOf returns what the status says of a roll --exec, or nil.
func (p *Pool) RolloutOf(request string) *v1.RolloutStatus {
	if i := slices.IndexFunc(p.Status.Rollouts, func(each v1.RolloutStatus) bool { return each.Request == request }); i >= 0 {
		return &p.Status.Rollouts[i]
	}
	return nil
}

// HasSameSpec reports whether two versions of a pool have the same settings. A rollback or a round changes those, but not the generation.
func (p *Pool) HasSameSpec(other *Pool) bool {
	return p.UID == other.UID && p.Generation == other.Generation && p.Spec.Revision == other.Spec.Revision
}

// ResumedAt returns the time in the annotation that resume sets, or zero.
func (p *Pool) ResumedAt() time.Time { return timeIn(p.Annotations, v1.ResumedAnnotation) }

// StepSize returns how many of a roll's nodes are updated in all when a step ends.
func StepSize(step v1.RolloutStep, nodes int) int { return min(nodes, shareOf(&step.Nodes, nodes)) }

// BakeOf returns a step's bake.
func BakeOf(step v1.RolloutStep) time.Duration { return lengthOf(step.Bake, 0) }
