package v1

import (
	"slices"
)

// HookNamespace holds the CronJobs that hooks name, and the Jobs that are made from them.
const HookNamespace = "nodedrain-hooks"

// What a hook's Job and its pods carry, besides DrainAnnotation.
const (
	// HookLabel holds the HookPoint.
	HookLabel = "nodedrain.dev/hook"
	// CronJobLabel names the CronJob.
	CronJobLabel = "nodedrain.dev/cronjob"
	// NodeAnnotation names the node that is drained, and NodeUIDAnnotation holds its UID.
	NodeAnnotation    = "nodedrain.dev/node"
	NodeUIDAnnotation = "nodedrain.dev/node-uid"
)

// Hooks are an operator's own steps around a drain. Each names a suspended CronJob in the namespace nodedrain-hooks.
type Hooks struct {
	// Runs once the slot is held, before the cordon; on another node, where there is one.
	//
	// Beside Karpenter, its pod avoids the node by the label nodedrain.dev/before-drain-HASH, so keep matchFields and the hostname label
	// out of its template.
	//
	// +optional
	BeforeDrain CronJobName `json:"beforeDrain,omitempty"`

	// Runs on a node that is drained for the pool's revision. Its success writes that revision.
	//
	// It replaces every other updater in the pool. If the revision changes meanwhile, it finishes and runs again. A kubelet that is
	// shutting down rejects the Job's next pods, which no podFailurePolicy can exempt, so set a high backoffLimit.
	//
	// +optional
	Update CronJobName `json:"update,omitempty"`

	// Runs on a node in mode Maintain once that is released and healthy, before the uncordon.
	//
	// +optional
	BeforeReturn CronJobName `json:"beforeReturn,omitempty"`

	// Runs after the uncordon, before the slot is freed. It also runs after a drain that ends early, if beforeDrain had started.
	//
	// Of a node's several drains only the last runs it. It runs at once if the Node is deleted, and otherwise whenever the cordon is
	// lifted, however late.
	//
	// +optional
	AfterReturn CronJobName `json:"afterReturn,omitempty"`
}

// At returns the name of a hook's CronJob, or nothing.
func (h Hooks) At(point HookPoint) string {
	return string(map[HookPoint]CronJobName{
		HookBeforeDrain: h.BeforeDrain, HookUpdate: h.Update, HookBeforeReturn: h.BeforeReturn, HookAfterReturn: h.AfterReturn,
	}[point])
}

// CronJobName is the name of a CronJob in the namespace nodedrain-hooks. An empty one is no hook.
//
// +kubebuilder:validation:MaxLength=52
// +kubebuilder:validation:XValidation:rule=`self.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$')`,message="must be the name of a CronJob in the namespace nodedrain-hooks, without that namespace"
type CronJobName string

// HookPoint is where in a drain a hook runs.
type HookPoint string

// The points.
const (
	HookBeforeDrain  HookPoint = "beforeDrain"
	HookUpdate       HookPoint = "update"
	HookBeforeReturn HookPoint = "beforeReturn"
	HookAfterReturn  HookPoint = "afterReturn"
)

// HookPoints has the points in the order of a drain.
var HookPoints = []HookPoint{HookBeforeDrain, HookUpdate, HookBeforeReturn, HookAfterReturn}

// IsOnHost reports whether the hook runs on the drained node, and so may touch its host.
func (p HookPoint) IsOnHost() bool { return p == HookUpdate || p == HookBeforeReturn }

// HookRun is the latest attempt at one of a drain's hooks.
type HookRun struct {
	// beforeDrain, update, beforeReturn or afterReturn.
	Hook HookPoint `json:"hook"`

	// Pending, Starting or Running, and then Succeeded, Failed or Skipped.
	State HookState `json:"state"`

	// How many attempts came before this one.
	//
	// +optional
	Retries int32 `json:"retries,omitempty"`

	// The CronJob that the Job is made from.
	//
	// +optional
	CronJob string `json:"cronJob,omitempty"`

	// The Job, in the namespace nodedrain-hooks.
	//
	// +optional
	Job string `json:"job,omitempty"`

	// The Job's REVISION.
	//
	// +optional
	Revision string `json:"revision,omitempty"`

	// Why it does not get on, has failed or was skipped.
	//
	// +optional
	Message string `json:"message,omitempty"`

	// The end of what its last failed container printed.
	//
	// +optional
	Output string `json:"output,omitempty"`
}

// HookState is where a HookRun stands.
type HookState string

// The states. Starting is stored before the Job is created, so that any coordinator can carry on.
const (
	HookPending   HookState = "Pending"
	HookStarting  HookState = "Starting"
	HookRunning   HookState = "Running"
	HookSucceeded HookState = "Succeeded"
	HookFailed    HookState = "Failed"
	HookSkipped   HookState = "Skipped"
)

// Is reports whether there is a run, and it is in one of these states.
func (r *HookRun) Is(states ...HookState) bool { return r != nil && slices.Contains(states, r.State) }

// IsActive reports whether the run's Job may exist, and has no outcome on record.
func (r *HookRun) IsActive() bool { return r.Is(HookStarting, HookRunning) }

// Hook returns the drain's run of a hook, or nil.
func (s *NodeDrainStatus) Hook(point HookPoint) *HookRun {
	return s.findHook(func(run *HookRun) bool { return run.Hook == point })
}

// ActiveHook returns the run that is Starting or Running, or nil.
func (s *NodeDrainStatus) ActiveHook() *HookRun { return s.findHook((*HookRun).IsActive) }

// FailedHook returns a run that has failed, or nil.
func (s *NodeDrainStatus) FailedHook() *HookRun {
	return s.findHook(func(run *HookRun) bool { return run.State == HookFailed })
}

// HasHooksLeft reports whether a hook runs, or afterReturn has yet to.
func (s *NodeDrainStatus) HasHooksLeft() bool {
	return s.ActiveHook() != nil || s.Hook(HookAfterReturn).Is(HookPending)
}

func (s *NodeDrainStatus) findHook(matches func(*HookRun) bool) *HookRun {
	for i := range s.Hooks {
		if matches(&s.Hooks[i]) {
			return &s.Hooks[i]
		}
	}
	return nil
}
