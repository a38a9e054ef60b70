package v1

import (
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// ResumedAnnotation is an RFC 3339 time on a DrainPool. It ends each pause between steps, and accepts each regression, whose
// stoppedAt is no later. "kubectl nodedrain resume" sets it.
const ResumedAnnotation = "nodedrain.dev/resumed"

// Rollout says how a pool's revision, and each roll --exec of its nodes, is tried out.
type Rollout struct {
	// The steps, in order. After the last one the roll goes on within the pool's limits. An empty list turns steps off.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:default={{nodes: 1}}
	Steps []RolloutStep `json:"steps,omitzero"`

	// What happens when workloads do worse on the updated nodes than on the others. Halt starts no drain in the pool until it is
	// resumed or gets another revision. Rollback returns the nodes to status.previousRevision, and leaves spec.revision as it is.
	// It halts instead for a roll --exec, without a previous revision, and the second time.
	//
	// A pod on an updated node fails if it crash-loops or cannot start for 30 s; if it is not Ready after a minute plus three times its
	// siblings' start (at least 10 minutes if it is Pending, and 20 if their start is unknown); or if two were OOM-killed or restarted
	// more than once. That is a regression if over half of the workload's pods on updated nodes fail and none elsewhere does, or if two
	// or more do, in a split that chance would give less than once in 1,000 times. A workload with no pod elsewhere is judged only if
	// the roll moved it while it was Ready.
	//
	// +optional
	// +kubebuilder:default=Halt
	OnRegression RegressionPolicy `json:"onRegression,omitempty"`
}

// RolloutStep is one stage of a roll.
type RolloutStep struct {
	// How many nodes are updated in all when the step ends: a number, or a percentage, which is rounded down but is at least 1.
	//
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(([1-9][0-9]?|100)%|[1-9][0-9]{0,5})$`
	// +kubebuilder:validation:XValidation:rule=`type(self) != int || self >= 1 && self <= 1000000`,message="must be a number from 1, or a percentage from 1% to 100%"
	Nodes intstr.IntOrString `json:"nodes"`

	// How long those nodes must run their pods, Ready, before another node is updated.
	//
	// The node that gave them their pods stays cordoned meanwhile, unless one of those finds no other node. If no pod could land, the
	// step goes by DaemonSets. Without a bake, a pod with no readiness probe must stay up for a third of a node's update, from 2 s to 30
	// s.
	//
	// +optional
	Bake Duration `json:"bake,omitempty"`

	// Whether the roll then waits for "kubectl nodedrain resume".
	//
	// +optional
	Pause bool `json:"pause,omitempty"`
}

// RegressionPolicy is what a regression does to its pool.
//
// +kubebuilder:validation:Enum=Halt;Rollback
type RegressionPolicy string

// The values of onRegression.
const (
	OnRegressionHalt     RegressionPolicy = "Halt"
	OnRegressionRollback RegressionPolicy = "Rollback"
)

// RolloutPhase is where a roll stands in one pool.
type RolloutPhase string

// The phases of a roll.
const (
	// RolloutUpdating means that nodes are being updated, for a step or after the last one.
	RolloutUpdating RolloutPhase = "Updating"
	// RolloutLoading means that a step's nodes are back, and are getting pods or starting them.
	RolloutLoading RolloutPhase = "Loading"
	RolloutBaking  RolloutPhase = "Baking"
	RolloutPaused  RolloutPhase = "Paused"
	// RolloutWatching means that pods on updated nodes have just failed, and that no update begins until that has passed or lasted.
	RolloutWatching   RolloutPhase = "Watching"
	RolloutRegressed  RolloutPhase = "Regressed"
	RolloutRolledBack RolloutPhase = "RolledBack"
	// RolloutCompleted means that the revision is proved. A node that joins later needs no step.
	RolloutCompleted RolloutPhase = "Completed"
)

// RolloutStatus is where one roll stands in a pool.
type RolloutStatus struct {
	// The pool's spec.revision or its round, for the roll of that.
	//
	// +optional
	Revision string `json:"revision,omitempty"`

	// The DrainRequest, for a roll --exec.
	//
	// +optional
	Request string `json:"request,omitempty"`

	// Updating, Loading, Baking, Paused, Watching, Regressed, RolledBack or Completed.
	Phase RolloutPhase `json:"phase"`

	// Where the steps stand, for people.
	//
	// +optional
	Message string `json:"message,omitempty"`

	// When the coordinator first saw the roll.
	StartedAt metav1.Time `json:"startedAt"`

	// How many steps are passed.
	//
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	Passed int32 `json:"passed,omitempty"`

	// Since when the present step's nodes have run their pods, Ready.
	//
	// +optional
	BakingSince *metav1.Time `json:"bakingSince,omitempty"`

	// Whether no pod could land on the nodes of the last step that was judged, so that it went by their DaemonSets alone.
	//
	// +optional
	Unloaded bool `json:"unloaded,omitempty"`

	// Since when the roll has been Paused, Regressed or RolledBack.
	//
	// +optional
	StoppedAt *metav1.Time `json:"stoppedAt,omitempty"`

	// Whether the revision is the pool's previous one. That has no steps, and is not judged.
	//
	// +optional
	GoesBack bool `json:"goesBack,omitempty"`

	// Whether onRegression has rolled this revision back before.
	//
	// +optional
	WasRolledBack bool `json:"wasRolledBack,omitempty"`

	// The evidence, while the roll is Regressed or RolledBack.
	//
	// +optional
	Regression *Regression `json:"regression,omitempty"`

	// How many pods of each template were down on nodes that had not had the update. As many may be down after it. A DaemonSet's are
	// counted by node.
	//
	// +optional
	AlreadyDown map[string]int32 `json:"alreadyDown,omitempty"`

	// The templates of the regressions that were accepted. They are not judged again in this roll.
	//
	// +optional
	// +listType=atomic
	Accepted []string `json:"accepted,omitempty"`
}

// Regression is the evidence that workloads do worse on the updated nodes.
type Regression struct {
	// The workloads and what their pods do, for people.
	Evidence string `json:"evidence"`

	// Their pod templates, each as its workload's UID and its hash.
	//
	// +listType=atomic
	Templates []string `json:"templates"`

	// The updated nodes that get the taint nodedrain.dev/regressed, those with failing pods first.
	//
	// +optional
	// +listType=atomic
	Nodes []string `json:"nodes,omitempty"`
}

var revisionSyntax = regexp.MustCompile(`^[A-Za-z0-9._][A-Za-z0-9._+-]{0,62}$`)

// IsRevision reports whether a name has the form of a revision.
func IsRevision(name string) bool { return revisionSyntax.MatchString(name) }
