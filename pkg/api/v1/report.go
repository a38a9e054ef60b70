package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Report is the pre-check of a node as its agent sees it. It is for people: the coordinator works out
// each pod's action afresh, so safety never rests on it.
type Report struct {
	// Agent, or Coordinator where that reports in the agent's place.
	Reporter Reporter `json:"reporter"`

	// When the report was last written, by the reporter's clock. A report is not written again while it stays the same, so
	// an old time does not mean that the reporter has stopped.
	Heartbeat metav1.Time `json:"heartbeat"`

	// The pods that still have to leave.
	Remaining PodList `json:"remaining"`

	// The pods that stay by choice.
	//
	// +optional
	Exceptions *PodList `json:"exceptions,omitempty"`

	// How far the agent has got with updating or rebooting its host.
	//
	// +optional
	Update *Update `json:"update,omitempty"`

	// What stands in the way, or may; blockers first.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Findings []Finding `json:"findings,omitempty"`

	// How many findings there are, including those past the first 20.
	//
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	FindingCount int32 `json:"findingCount,omitempty"`
}

// Reporter is who wrote a Report.
//
// +kubebuilder:validation:Enum=Agent;Coordinator
type Reporter string

// The reporters.
const (
	ReporterAgent       Reporter = "Agent"
	ReporterCoordinator Reporter = "Coordinator"
)

// PodList counts some pods and lists the first of them.
type PodList struct {
	// How many pods there are.
	//
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	Count int32 `json:"count"`

	// The first 128.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	Pods []PodEntry `json:"pods,omitempty"`
}

// PodEntry is one pod, and what the drain does with it.
type PodEntry struct {
	// The pod's namespace.
	//
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`

	// The pod's name.
	//
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// The pod's UID, as a key for the request's podActions.
	//
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	UID types.UID `json:"uid"`

	// What the drain does with the pod.
	Action Action `json:"action"`

	// What the pod is waiting for, or why it stays.
	State PodState `json:"state"`
}

// PodState is what a pod is waiting for, or why it stays.
//
// +kubebuilder:validation:MaxLength=64
type PodState string

// The states of pods that have to leave.
const (
	// PodNext can be removed now.
	PodNext PodState = "Next"
	// PodShuttingDown has been removed, and is within its grace period or held by a finalizer.
	PodShuttingDown PodState = "ShuttingDown"
	// PodUnconfirmed has been removed from a node that is not Ready, and may still run.
	PodUnconfirmed PodState = "Unconfirmed"
	// PodWaitsForBudget waits for a PDB.
	PodWaitsForBudget PodState = "WaitsForBudget"
	// PodWaitsForWave waits until the pods of an earlier wave are gone.
	PodWaitsForWave PodState = "WaitsForWave"
	// PodWaitsForTeam stays until its DrainPolicy allows it to move, while other teams' pods leave in their own windows.
	PodWaitsForTeam PodState = "WaitsForTeam"
	// PodServesNode stays while pods that may need it are left to finish, or wait for a decision.
	PodServesNode PodState = "ServesNode"
	// PodFinishing is left to run until it ends, its do-not-disturb marker expires, or maxWait has passed.
	PodFinishing PodState = "Finishing"
	// PodNeedsDecision has the action Ask.
	PodNeedsDecision PodState = "NeedsDecision"
	// PodDenied was refused eviction by an admission webhook, which may be moving it itself.
	PodDenied PodState = "Denied"
	// PodSurging waits until its replacement is Ready.
	PodSurging PodState = "Surging"
	// PodWaitsForRoom fits on no other node, and stays while one is added.
	PodWaitsForRoom PodState = "WaitsForRoom"
	// PodKeptReady is its workload's last Ready pod, and waits for a sibling's replacement.
	PodKeptReady PodState = "KeptReady"
	// PodWaitsForWarmUp waits until a replacement in its workload or under its PDB has been Ready for a DrainPolicy's warmUp.
	PodWaitsForWarmUp PodState = "WaitsForWarmUp"
	// PodNoReplacement stays because its replacement could not be created or started.
	PodNoReplacement PodState = "NoReplacement"
	// PodMovesTogether stays with a pod that is not going yet, because its replacement could not start while that one is here.
	PodMovesTogether PodState = "MovesTogether"
	// PodWaitsForDetach serves the node, and stays until the other pods' volumes have detached.
	PodWaitsForDetach PodState = "WaitsForDetach"
	// PodKeepsReturning belongs to a workload whose new pods land on the cordoned node.
	PodKeepsReturning PodState = "KeepsReturning"
	// PodLeaderWaits is the leading coordinator, which goes last, once a peer is Ready elsewhere.
	PodLeaderWaits PodState = "LeaderWaits"
)

// The states of pods that stay.
const (
	// PodSkipped stays by choice, and is an exception.
	PodSkipped PodState = "Skipped"
	// PodLeaderStays is the leading coordinator where no peer can take over, and is an exception.
	PodLeaderStays PodState = "LeaderStays"
	// PodResident is a DaemonSet's or a static pod.
	PodResident PodState = "Resident"
	// PodFinished has stopped by itself.
	PodFinished PodState = "Finished"
)

// PodNote is a pod's state where it depends on more than the node's own pods and their PDBs.
type PodNote struct {
	// The pod's UID.
	UID types.UID `json:"uid"`

	// What the pod is waiting for, or why it stays. Absent where the note only adds a finding.
	//
	// +optional
	State PodState `json:"state,omitempty"`

	// For a Job's pod that cannot start: Evict if the Job would try again, and otherwise Wait.
	//
	// +optional
	Action Action `json:"action,omitempty"`

	// The finding that the message is the text of, if it is one.
	//
	// +optional
	Finding FindingReason `json:"finding,omitempty"`

	// More about it, such as a webhook's own words.
	//
	// +optional
	Message string `json:"message,omitempty"`

	// What to do about the finding.
	//
	// +optional
	Remedy string `json:"remedy,omitempty"`
}

// Finding is one cause that stands in a drain's way, or may, with its remedy.
type Finding struct {
	// The cause, as one word.
	Reason FindingReason `json:"reason"`

	// Blocker: the drain cannot finish until something changes. Question: it needs a decision. Risk: it
	// can finish, but someone may be surprised.
	Severity Severity `json:"severity"`

	// The PDB, workload or kind of pod that the finding is about.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Subject string `json:"subject,omitempty"`

	// The cause, for people.
	//
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message"`

	// What to do about it.
	//
	// +kubebuilder:validation:MaxLength=1024
	Remedy string `json:"remedy"`

	// A command that applies the remedy, where there is one.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Command string `json:"command,omitempty"`

	// The pods that it affects, as namespace/name. A status lists the first 10.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	// +kubebuilder:validation:items:MaxLength=317
	Pods []string `json:"pods,omitempty"`

	// How many pods it affects.
	//
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	PodCount int32 `json:"podCount"`
}

// Severity is how much a Finding matters.
//
// +kubebuilder:validation:Enum=Blocker;Question;Risk
type Severity string

// The severities.
const (
	SeverityBlocker  Severity = "Blocker"
	SeverityQuestion Severity = "Question"
	SeverityRisk     Severity = "Risk"
)
