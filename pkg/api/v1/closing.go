package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ClosedTaint is the key of the NoSchedule taint on a queued node that takes no new pods while its jobs finish. The prefix makes the
// Cluster Autoscaler leave it out of its template for new nodes. Without that, it would stop growing the node's group.
const ClosedTaint = "status-taint.cluster-autoscaler.kubernetes.io/nodedrain-closed"

// Closing is how a queued node has been closed ahead of its turn.
type Closing struct {
	// Since when the node has been closed. maxWait counts from then. It is absent once the node has been opened again.
	//
	// +optional
	Since *metav1.Time `json:"since,omitempty"`

	// Since when more capacity has been idle on the pool's closed nodes than maxUnavailable allows. After a minute, this node is opened.
	//
	// +optional
	ExcessSince *metav1.Time `json:"excessSince,omitempty"`

	// Whether the node has been opened to give its capacity back. It counts as at least half idle from then on.
	//
	// +optional
	Reopened bool `json:"reopened,omitempty"`

	// Whether a job has landed on the node all the same. It then takes a slot, and is cordoned.
	//
	// +optional
	Futile bool `json:"futile,omitempty"`

	// The first three jobs that it waits for.
	//
	// +optional
	// +listType=atomic
	Jobs []string `json:"jobs,omitempty"`

	// The gangs that have had a pod here since then.
	//
	// +optional
	// +listType=atomic
	Gangs []string `json:"gangs,omitempty"`
}

// IsClosed takes nil, the Closing of a node that was never closed.
func (c *Closing) IsClosed() bool { return c != nil && c.Since != nil }
