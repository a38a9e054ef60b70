// Package reasons says what each reason for a wait means to the rest of nodedrain. The scheduler, the conditions that alerts
// and GitOps tools read, the plugin and the reference all go by this one table, so they cannot disagree on who has to act.
package reasons

import (
	"maps"
	"slices"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Info is one row of the table. The zero Info is a wait that passes by itself.
type Info struct {
	// BehindOthers means that only other drains are ahead.
	BehindOthers bool
	// StopsQueue means that a whole roll stands still, and nobody can tell for how long.
	StopsQueue bool
	// TimesOut means that a queued drain becomes Degraded if it waits this way for longer than the timeout. One that has
	// started does so whatever its reason.
	TimesOut bool
	// TimesOutIfSick means the same of a trigger's drain only. Its node does harm while it waits, and whatever is ahead of it
	// may be another pool's, with a timeout of weeks.
	TimesOutIfSick bool
	// Degrades means that the drain is Degraded at once, with a Warning.
	Degrades bool
	// NeedsPerson means that status lists it at once. OfPool means that it does so once for the pool, and not for its drains.
	NeedsPerson, OfPool bool
	// Stalls means that the request is Stalled at once, and so is the pool if the drain is for its revision. That fails a
	// GitOps tool's run, so it is only for waits that nothing in the cluster can end.
	Stalls bool
	// IsPlanned means that someone chose this wait. It has a Fix, and still blocks nothing.
	IsPlanned bool
	// Fix says what would start a queued drain.
	Fix string
	// command is to be followed by the pool's name.
	command string
}

const (
	resume   = "kubectl nodedrain resume "
	editPool = "kubectl edit drainpool "
)

var table = map[v1.Reason]Info{
	v1.ReasonWaitingForSlot:   {BehindOthers: true, TimesOutIfSick: true},
	v1.ReasonWaitingForDomain: {BehindOthers: true, TimesOutIfSick: true},
	v1.ReasonWaitingForBudget: {BehindOthers: true, TimesOutIfSick: true},
	v1.ReasonWaitingForStep:   {BehindOthers: true},
	v1.ReasonWaitingForGang:   {BehindOthers: true},
	v1.ReasonWaitingTogether:  {BehindOthers: true},
	v1.ReasonGoesLast:         {TimesOutIfSick: true},
	v1.ReasonControlPlaneBusy: {TimesOutIfSick: true},
	v1.ReasonNodeBusy:         {TimesOutIfSick: true},
	v1.ReasonBlocked:          {NeedsPerson: true},
	v1.ReasonUnconfirmed:      {NeedsPerson: true},
	v1.ReasonNeedsDecision:    {TimesOut: true, NeedsPerson: true, Stalls: true},
	v1.ReasonPaused: {
		StopsQueue: true,
		Fix:        "resume the pool", command: resume,
	},
	v1.ReasonHalted: {
		StopsQueue: true, NeedsPerson: true, OfPool: true, Stalls: true,
		Fix: "look into the failure, and then acknowledge it", command: resume,
	},
	v1.ReasonRevisionRegressed: {
		StopsQueue: true, NeedsPerson: true, OfPool: true, Stalls: true,
		Fix: "roll the pool back, or accept the evidence and resume it", command: "kubectl describe drainpool ",
	},
	v1.ReasonStepPaused: {
		StopsQueue: true, IsPlanned: true,
		Fix: "once the updated nodes have proved themselves, resume the pool", command: resume,
	},
	v1.ReasonUnattended: {
		StopsQueue: true, TimesOut: true, NeedsPerson: true, Stalls: true,
		Fix: "run the same roll --exec again, or cancel its request",
	},
	v1.ReasonOutsideWindow: {
		StopsQueue: true,
		Fix:        "wait for the window, or make the request urgent",
	},
	v1.ReasonScheduled: {
		StopsQueue: true, IsPlanned: true,
		Fix: "wait, or move the request's notBefore",
	},
	v1.ReasonWaitingForTeam: {
		IsPlanned: true,
		Fix:       "wait, ask the team to change its DrainPolicy, or make the request urgent",
	},
	v1.ReasonGateClosed: {
		StopsQueue: true, TimesOut: true,
		Fix: "fix what the gate's query finds, or change the pool's gate",
	},
	v1.ReasonRepairHeld: {
		TimesOut: true, Degrades: true, NeedsPerson: true,
		Fix: "mend that pod; or, if the node can be spared, drain it with run --urgent",
	},
	v1.ReasonNodeBeingLost: {
		TimesOut: true,
		Fix:      "delete the Node once its machine is gone",
	},
	v1.ReasonOutsideFailures: {
		TimesOut: true, NeedsPerson: true,
		Fix: "fix or uncordon those nodes, or raise the pool's maxUnavailable; label one that is down on purpose " + v1.ParkedLabel + "=true",
	},
	v1.ReasonControlPlaneUnhealthy: {
		TimesOut: true, NeedsPerson: true,
		Fix: "fix that node first",
	},
	v1.ReasonTooManyTriggered: {
		NeedsPerson: true, OfPool: true,
		Fix: "if the signal is wrong, fix its source or remove the trigger; if it is right, raise the pool's maxTriggered", command: editPool,
	},
	v1.ReasonDomainLabelMissing: {
		TimesOut: true, NeedsPerson: true, OfPool: true,
		Fix: "correct the pool's failureDomain.label, or label its nodes", command: editPool,
	},
	v1.ReasonAfterInvalid: {
		TimesOut: true, NeedsPerson: true, OfPool: true,
		Fix: "correct the pools' after", command: editPool,
	},
}

// Of returns a reason's row.
func Of(reason v1.Reason) Info { return table[reason] }

// All returns the reasons that have a row, in order of name.
func All() []v1.Reason { return slices.Sorted(maps.Keys(table)) }

// HasClock reports whether a queued drain times out on this reason.
func (i Info) HasClock(isTriggered bool) bool { return i.TimesOut || i.TimesOutIfSick && isTriggered }

// Command returns the command that goes with the Fix, or nothing.
func (i Info) Command(pool string) string {
	if i.command == "" {
		return ""
	}
	return i.command + pool
}
