package v1

import (
	"regexp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RepeatStatus is where a pool's repeatEvery stands.
type RepeatStatus struct {
	// The latest round of the pool's revision.
	//
	// +optional
	Round *Round `json:"round,omitempty"`

	// When the next round is to begin. It waits for a roll that is under way, paused or halted.
	//
	// +optional
	NextRound *metav1.Time `json:"nextRound,omitempty"`

	// How many nodes were last updated longer ago than repeatEvery. Parked nodes do not count.
	//
	// +optional
	Overdue int32 `json:"overdue,omitempty"`

	// How long a node's update took, on average, from its cordon until it was back in service. The next round is planned with it.
	//
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000000
	NodeSeconds int64 `json:"nodeSeconds,omitempty"`
}

// Round is one more roll of a pool's revision.
type Round struct {
	// The revision that hooks and updaters get: the pool's, and the time at which the round began, as in v2.r20270103-220000.
	//
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9._][A-Za-z0-9._+-]{0,62}$`
	Revision string `json:"revision"`

	// When it began.
	StartedAt metav1.Time `json:"startedAt"`

	// When it first had no node left to update.
	//
	// +optional
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`

	// The round leaves out the nodes that run the pool's revision, and were updated or created after this time.
	SparesAfter metav1.Time `json:"sparesAfter"`
}

// roundSyntax is the end of a round's revision. The schema keeps a pool's own revision from ending so.
var roundSyntax = regexp.MustCompile(`(^|\.)r[0-9]{8}-[0-9]{6}$`)

// RoundRevision names the round that begins at a time. The pool's revision may be empty.
func RoundRevision(revision string, at time.Time) string {
	if revision != "" {
		revision += "."
	}
	return revision + at.UTC().Format("r20060102-150405")
}

// IsRound reports whether a revision is that of a round.
func IsRound(revision string) bool { return roundSyntax.MatchString(revision) }

// WithoutRound returns the pool's revision that a round repeats. It returns any other revision as it is.
func WithoutRound(revision string) string { return roundSyntax.ReplaceAllString(revision, "") }
