// Package promises checks a recording of a cluster for breaches of what
// nodedrain promises. It sees only what a user could: objects, Events, the
// audit log and the daemons' logs. It shares no logic with the product, so
// that a mistake there is not repeated here.
package promises

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

// reactionTime is how long nodedrain may go on believing what someone else has
// just made untrue. It is far more than it needs, since tests share their CPUs.
const reactionTime = 10 * time.Second

// A Record is what happened in a cluster.
type Record struct {
	// Changes are in the order in which they were stored.
	Changes []Change
	Calls   []sandbox.Call
	// Logs are the daemons' lines.
	Logs []string
	End  time.Time
}

// A Change is one stored version of an object.
type Change struct {
	// At is when the recorder saw it, which is a little after it happened.
	At      time.Time
	Object  runtime.Object
	Deleted bool
}

// Allowed lists what a scenario provokes on purpose. The zero value allows nothing.
type Allowed struct {
	// Warnings are reasons of Warning Events.
	Warnings []string
	Degraded bool
	// ErrorLogs are texts; an error may be logged if its line holds one.
	ErrorLogs []string
	// Deletes lets the coordinator delete pods, which bypasses their budgets.
	Deletes bool
}

// A Promise names one thing that nodedrain promises.
type Promise string

// The promises that a record can show to be broken.
const (
	DrainedIsTrue      Promise = "Drained is true"
	BudgetsHold        Promise = "budgets hold"
	WorkloadsUntouched Promise = "no workload is edited"
	CordonComesFirst   Promise = "no eviction precedes the cordon"
	LimitsHold         Promise = "limits hold"
	LossMadeGood       Promise = "a slot is freed only once the loss is made good"
	Quiet              Promise = "quiet until the timeout"
	UndoOnlyOurs       Promise = "we undo only what we did"
	NothingLeftBehind  Promise = "nothing is left behind"
	CanComeBack        Promise = "nothing is taken away that cannot come back"
	BrokenNodeStops    Promise = "a broken node stops its roll"
	WithinMaxSurge     Promise = "no more than maxSurge"
	KeepsItsPool       Promise = "a drain keeps its pool"
)

// A Breach is one broken promise.
type Breach struct {
	Promise Promise
	Detail  string
}

func (b Breach) String() string { return fmt.Sprintf("broken promise, %q: %s", b.Promise, b.Detail) }

// Check returns the distinct breaches in a record.
func Check(record Record, allowed Allowed) []Breach {
	r := newReplay(record, allowed)
	r.checkLogs()
	r.run(
		r.checkDrained, r.checkVolumes, r.checkRemoval, r.checkPartial, r.checkEviction, r.checkLimits, r.checkHolds, r.checkCapacity(), r.checkHealth(),
		r.checkQuiet, r.checkUndo, r.checkHostWork(), r.checkHooks, r.checkOwnPool, r.checkSurges(), r.checkSteps, r.checkOutside, r.checkClosings(),
	)
	r.checkCalls()
	for node := range r.untrueSince {
		r.checkWithdrawn(node, record.End)
	}
	return r.breaches
}

func (r *replay) breach(promise Promise, format string, args ...any) {
	breach := Breach{promise, fmt.Sprintf(format, args...)}
	if !slices.Contains(r.breaches, breach) {
		r.breaches = append(r.breaches, breach)
	}
}
