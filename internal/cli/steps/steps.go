// Package steps words where a roll stands in its steps, and what a person can do about a pause or a regression. It is pure.
//
// The pool's status has a message for each roll too, but the commands in that cannot name the user's context.
package steps

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Roll is a pool's revision, or a roll --exec of some of its nodes.
type Roll struct {
	v1.RolloutStatus
	Pool *cluster.Pool
	// Ended marks a roll --exec that is over or cancelled. Only its regression is left.
	Ended bool
	// WaitsFor names an earlier pool that keeps the revision from rolling.
	WaitsFor string
}

// In returns a pool's rolls. It leaves out what the status still says of an earlier revision, or of a stop that has been resumed.
func In(snapshot cluster.Snapshot, pool *cluster.Pool) (rolls []Roll) {
	for _, status := range pool.Status.Rollouts {
		isResumed := status.StoppedAt != nil && !pool.ResumedAt().Before(status.StoppedAt.Time)
		if isResumed || status.Request == "" && status.Revision != pool.TriedRevision() {
			continue
		}
		request := snapshot.Request(status.Request)
		hasEnded := request != nil && (request.Spec.Cancel || request.Status.Phase.Finished())
		roll := Roll{RolloutStatus: status, Pool: pool, Ended: hasEnded}
		if status.Request == "" && status.Phase == v1.RolloutUpdating && pool.Status.Draining == 0 {
			roll.WaitsFor = rollout.OrderOf(snapshot.Pools(), pool).WaitsFor
		}
		rolls = append(rolls, roll)
	}
	return rolls
}

// Stopped returns those of a pool's rolls that wait for resume: the paused, the regressed and the rolled back.
func Stopped(snapshot cluster.Snapshot, pool *cluster.Pool) []Roll {
	return slices.DeleteFunc(In(snapshot, pool), func(roll Roll) bool { return roll.StoppedAt == nil })
}

// HasRegressed is also true of a roll that has been rolled back for that.
func (r Roll) HasRegressed() bool { return r.Regression != nil }

// Halts reports whether the roll keeps every routine drain of its pool from starting.
func (r Roll) Halts() bool { return r.HasRegressed() && r.Phase == v1.RolloutRegressed }

// Left returns the steps that the roll has yet to pass.
func (r Roll) Left() []v1.RolloutStep {
	all := r.Pool.Spec.Rollout.Steps
	if r.GoesBack || r.Phase == v1.RolloutRolledBack || r.Phase == v1.RolloutCompleted {
		return nil
	}
	return all[min(len(all), int(r.Passed)):]
}

// BakeEnds returns when the present step has baked, or zero if it is not baking.
func (r Roll) BakeEnds() time.Time {
	if left := r.Left(); r.BakingSince != nil && len(left) > 0 {
		return r.BakingSince.Add(cluster.BakeOf(left[0]))
	}
	return time.Time{}
}

// Covers reports whether a request's drains in the pool are part of the roll. Those that only carry out an automatic
// rollback are not.
func (r Roll) Covers(request *v1.DrainRequest) bool {
	if r.Request != "" || model.SourceOf(request) != model.FromRevision {
		return r.Request != "" && r.Request == request.Name
	}
	undoesIt := r.Phase == v1.RolloutRolledBack && !request.CreationTimestamp.Before(r.StoppedAt)
	return request.Annotations[v1.PoolAnnotation] == r.Pool.Name && !request.Status.FinishedAt.Before(&r.StartedAt) && !undoesIt
}

// Subject names what the roll puts on its nodes.
func (r Roll) Subject() string {
	if r.Request != "" {
		return "the command of request " + r.Request
	}
	return "revision " + r.Revision
}

// Summary says where the roll stands, with no command. It is empty if there is nothing to say of its steps.
func (r Roll) Summary() string {
	switch {
	case r.HasRegressed():
		outcome := "The pool is halted."
		if r.Phase == v1.RolloutRolledBack {
			outcome = "The pool is rolled back to " + r.Pool.Status.PreviousRevision + "."
		}
		return text.Sentence(text.Plain(r.Subject()+" harms workloads in pool "+r.Pool.Name+": "+r.Regression.Evidence)) + " " + outcome
	case r.Phase == v1.RolloutPaused:
		summary := fmt.Sprintf("Pool %s, %s: Step %d of %d is passed, and the roll is paused.",
			r.Pool.Name, r.Subject(), r.Passed+1, len(r.Pool.Spec.Rollout.Steps))
		if r.Unloaded {
			summary += " No pod landed on its nodes, so they were judged by their DaemonSets alone."
		}
		return summary
	case r.WaitsFor != "":
		return "Pool " + r.Pool.Name + ", " + r.Subject() + ": The roll waits until pool " + r.WaitsFor + " is Updated."
	case r.Message == "" || r.Phase == v1.RolloutCompleted:
		return ""
	default:
		return text.Plain("Pool " + r.Pool.Name + ", " + r.Subject() + ": " + r.Message)
	}
}

// Report is a Roll for a program to read. Its JSON is public: add fields, and never change one.
type Report struct {
	Pool     string          `json:"pool"`
	Revision string          `json:"revision,omitempty"`
	Request  string          `json:"request,omitempty"`
	Phase    v1.RolloutPhase `json:"phase"`
	Passed   int32           `json:"passed"`
	Steps    int             `json:"steps"`
	Message  string          `json:"message"`
}

// Report returns the roll for a program to read.
func (r Roll) Report() Report {
	steps := len(r.Pool.Spec.Rollout.Steps)
	if r.GoesBack || r.Phase == v1.RolloutCompleted {
		steps = int(r.Passed)
	}
	return Report{
		Pool: r.Pool.Name, Revision: r.Revision, Request: r.Request, Phase: r.Phase,
		Passed: r.Passed, Steps: steps, Message: r.Summary(),
	}
}

// Remedy is one way on from a stop. Its JSON is public.
type Remedy struct {
	// Purpose is a phrase, such as "to go on".
	Purpose string `json:"remedy"`
	Command string `json:"command"`
}

// Remedies returns the ways on, the safest first. There is at least one for a roll that is stopped, and none for another.
func (r Roll) Remedies() []Remedy {
	remedy := func(purpose string, words ...string) Remedy {
		return Remedy{Purpose: purpose, Command: "kubectl nodedrain " + strings.Join(words, " ")}
	}
	pool, previous := r.Pool.Name, r.Pool.Status.PreviousRevision
	accept := remedy("to accept that, and go on with the roll", "resume", pool)
	switch {
	case r.StoppedAt == nil:
		return nil
	case !r.HasRegressed():
		return []Remedy{remedy("to go on", "resume", pool)}
	case r.Ended:
		return []Remedy{remedy("once "+text.List(r.Regression.Nodes, 3)+" can take pods again, end the halt", "resume", pool)}
	case r.Request != "":
		return []Remedy{remedy("to stop the roll", "cancel", r.Request), accept}
	case r.Phase == v1.RolloutRolledBack:
		return []Remedy{
			remedy("to keep the pool at "+previous, "rollback", pool), remedy("to accept that, and roll to "+r.Revision+" again", "resume", pool),
		}
	case v1.IsRound(r.Revision):
		return []Remedy{remedy("to go on to a fixed revision", "roll --pool", pool, "--to REVISION"), accept}
	case previous == "":
		return []Remedy{remedy("to go back, or on to a fixed revision", "roll --pool", pool, "--to REVISION"), accept}
	default:
		return []Remedy{remedy("to go back to "+previous, "rollback", pool), accept}
	}
}

// Step is one of a pool's steps, for a roll of a known size. Its JSON is public: add fields, and never change one.
type Step struct {
	// Nodes is how many are updated in all when it ends.
	Nodes       int   `json:"nodes"`
	BakeSeconds int64 `json:"bakeSeconds"`
	Pause       bool  `json:"pause"`
}

// Sized returns the steps of a roll of so many nodes.
func Sized(steps []v1.RolloutStep, nodes int) (sized []Step) {
	for _, step := range steps {
		sized = append(sized, Step{Nodes: cluster.StepSize(step, nodes), BakeSeconds: int64(cluster.BakeOf(step).Seconds()), Pause: step.Pause})
	}
	return sized
}

// Describe puts a pool's steps in one sentence.
func Describe(pool string, steps []Step) string {
	var parts []string
	for i, step := range steps {
		part := text.Count(step.Nodes, "node")
		if i > 0 {
			part = "up to " + part
		}
		if step.BakeSeconds > 0 {
			part += ", a bake of " + text.Seconds(step.BakeSeconds)
		}
		if step.Pause {
			part += ", a pause"
		}
		parts = append(parts, part)
	}
	return "A roll of pool " + pool + " goes in steps: " + strings.Join(parts, "; ") + "; then any others."
}
