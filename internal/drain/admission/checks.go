package admission

import (
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// startCheck is one way to keep a drain queued.
type startCheck struct {
	reason v1.Reason
	scope  scope
	// only, unless it is zero, limits the check to candidates with that trait. One with any trait of passedBy passes it.
	only, passedBy traits
	// why returns the message of a candidate that the check holds, and otherwise nothing. The message must not name a slot holder,
	// the active domain or a place in the queue, or else each step forward would be a write for every drain that shows it.
	why func(*cycle, *candidate) string
	// keep, if set, saves a held candidate's place, so that those behind it cannot overtake it for ever.
	keep func(*cycle, *candidate)
	// behind, if set, reports whether a slot holder is one that the candidate waits for.
	behind func(*candidate, holder) bool
	// toAll means that every drain that it holds says so, however far back in its queue.
	toAll bool
}

// scope is what a check's answer depends on, and so how often a cycle runs it.
type scope int

const (
	perPool scope = iota
	perRequest
	// perLine checks run on a line's head, and hold for all of it. Of the node they may read only what a candidate's
	// traits say, or what gives it a line to itself.
	perLine
	// perNode checks come no earlier than the stage behindOthers. When one holds a candidate, the next in its line is tried.
	perNode
)

// stage says what it means to be held by a check.
type stage int

const (
	// stopped drains wait for a person's word, for their time, or for a bake. That also stops one that has its slot, but has yet to cordon its node.
	stopped stage = iota
	// blocked drains could not start even if no other were running, and deferred ones let others go first. Neither holds up another.
	blocked
	deferred
	// behindOthers is plain queueing.
	behindOthers
	// Drains at the last three stages are next to start, and count against the limits meanwhile.
	preChecking
	awaitingGate
	awaitingPeers
)

// startChecks has every check, in order. The first that holds a drain gives it its reason.
var startChecks = [...][]startCheck{
	stopped: {
		{reason: v1.ReasonScheduled, scope: perRequest, only: early, why: (*cycle).notYet, toAll: true},
		{reason: v1.ReasonPaused, scope: perPool, passedBy: atOnce | poolsOpen, why: (*cycle).poolPaused},
		{reason: v1.ReasonHalted, scope: perLine, passedBy: atOnce | poolsOpen, why: (*cycle).poolHalted},
		// A sick node may well be one that the update has harmed.
		{reason: v1.ReasonRevisionRegressed, scope: perPool, passedBy: atOnce | triggered | poolsOpen, why: (*cycle).poolRegressed},
		{reason: v1.ReasonStepPaused, scope: perLine, only: maintain, passedBy: stepless, why: (*cycle).stepPaused},
		{reason: v1.ReasonBaking, scope: perLine, only: maintain, passedBy: stepless, why: (*cycle).stepBakes},
		{reason: v1.ReasonUnattended, scope: perRequest, passedBy: previewed, why: (*cycle).rollUnattended},
	},
	blocked: {
		{reason: v1.ReasonNodeBeingLost, scope: perPool, only: doomed, why: always(beingLost), toAll: true},
		{reason: v1.ReasonDomainLabelMissing, scope: perPool, passedBy: atOnce, why: (*cycle).domainLabelMissing},
		{reason: v1.ReasonTooManyTriggered, scope: perPool, only: triggered, passedBy: atOnce | started, why: (*cycle).tooManyTriggered},
		// Earlier pools are there to try a revision first, so of the repairs only a rollback passes them.
		{reason: v1.ReasonAfterInvalid, scope: perPool, only: revision, passedBy: atOnce | started | rollback, why: (*cycle).afterInvalid},
		{reason: v1.ReasonWaitingForPool, scope: perPool, only: revision, passedBy: atOnce | started | rollback, why: (*cycle).earlierPool},
		// Each node's teams are told of the window, by a drain that gives this reason.
		// One that stood aside began in a window, and goes on past its end as any running drain does.
		{reason: v1.ReasonOutsideWindow, scope: perPool, passedBy: anyTime | dated, why: (*cycle).windowClosed, toAll: true},
		{reason: v1.ReasonOutsideWindow, scope: perLine, only: dated, passedBy: anyTime, why: (*cycle).windowInTime, toAll: true},
		{reason: v1.ReasonWaitingForTeam, scope: perLine, only: heldByTeam, why: (*cycle).teamsSay},
		{reason: v1.ReasonWaitingForTeam, scope: perPool, only: inParts, passedBy: midway, why: (*cycle).enoughInParts},
		{reason: v1.ReasonNeedsDecision, scope: perPool, only: undecided, why: always("Waiting for a decision."), toAll: true},
		{reason: v1.ReasonRepairHeld, scope: perLine, only: ailing, passedBy: atOnce, why: (*cycle).heldByOwnPod},
		// A gate may stay closed until a broken node is back. But a mistake holds repairs too, since they need their hooks.
		{reason: v1.ReasonGateClosed, scope: perPool, passedBy: atOnce | repair, why: gateSays(v1.ReasonGateClosed, v1.ReasonGateUnanswered)},
		{reason: v1.ReasonGateClosed, scope: perPool, passedBy: atOnce | repair | retry | spent, why: gateSays(v1.ReasonUnhealthy)},
		{reason: v1.ReasonGateClosed, scope: perPool, passedBy: atOnce, why: (*cycle).gateBroken},
		{reason: v1.ReasonGateClosed, scope: perPool, only: heldByGate, passedBy: atOnce, why: (*cycle).gateNotAskedYet},
		{reason: v1.ReasonControlPlaneUnhealthy, scope: perLine, only: controlPlane, why: (*cycle).peerDown},
		// Two sick nodes would otherwise each wait for the other.
		{reason: v1.ReasonControlPlaneUnhealthy, scope: perLine, only: controlPlane, passedBy: atOnce | triggered, why: (*cycle).peerSick},
		{reason: v1.ReasonOutsideFailures, scope: perLine, passedBy: atOnce | cure | together, why: (*cycle).limitUsedByFailures},
		{reason: v1.ReasonOutsideFailures, scope: perLine, only: together, passedBy: atOnce, why: (*cycle).failuresBeside},
		{reason: v1.ReasonOutsideFailures, scope: perLine, passedBy: atOnce | cure, why: (*cycle).otherDomainShort},
	},
	deferred: {
		{reason: v1.ReasonWaitingTogether, scope: perLine, only: together, passedBy: atOnce, why: (*cycle).peerHeld},
		{reason: v1.ReasonWaitingForJobs, scope: perLine, only: closed | awaitsJobs, why: (*cycle).jobsRunning, toAll: true},
		{reason: v1.ReasonGoesLast, scope: perLine, only: stuck, why: (*cycle).othersGoFirst},
		{reason: v1.ReasonWaitingForDomain, scope: perLine, only: awaitsJobs, passedBy: closed, why: (*cycle).closingElsewhere, behind: inOtherDomain},
		{reason: v1.ReasonWaitingForGang, scope: perLine, only: stopsGang, passedBy: closed, why: (*cycle).gangNotClosed},
		{
			reason: v1.ReasonControlPlaneBusy, scope: perLine, passedBy: atOnce | together | repair | started | controlPlane,
			why: (*cycle).controlPlaneGoesFirst, behind: onControlPlane,
		},
	},
	behindOthers: {
		{reason: v1.ReasonWaitingForSlot, scope: perNode, only: awaitsJobs, passedBy: atOnce | together, why: (*cycle).podIsLanding},
		{reason: v1.ReasonWaitingTogether, scope: perLine, only: together, passedBy: atOnce, why: (*cycle).othersOut, behind: ofOtherRequest},
		{reason: v1.ReasonWaitingTogether, scope: perLine, passedBy: unlimited | cure, why: (*cycle).unitGoesFirst, behind: ofOtherRequest},
		// A drain with a deadline takes its node over.
		{reason: v1.ReasonNodeBusy, scope: perNode, only: sharesNode, passedBy: deadline, why: (*cycle).nodeBeingEmptied, behind: onSameNode},
		{reason: v1.ReasonNodeBusy, scope: perNode, only: sharesNode, passedBy: evictsByDeadline | previewed, why: (*cycle).hostBusy},
		{reason: v1.ReasonYielded, scope: perNode, only: gaveWay, passedBy: deadline, why: (*cycle).olderDrainRunning, behind: wasYieldedTo},
		{reason: v1.ReasonWaitingForGang, scope: perNode, only: stopsGang | closed, why: (*cycle).otherGangsTurn, behind: inSamePool},
		{reason: v1.ReasonControlPlaneBusy, scope: perLine, only: controlPlane, why: (*cycle).peerDraining},
		{reason: v1.ReasonWaitingForSlot, scope: perLine, only: inParts, passedBy: midway, why: (*cycle).otherPartsStarting},
		{reason: v1.ReasonWaitingForSlot, scope: perNode, only: repair, passedBy: atOnce, why: (*cycle).otherRepairs},
		{
			reason: v1.ReasonWaitingForDomain, scope: perLine, passedBy: unlimited,
			why: (*cycle).otherDomainsTurn, keep: (*cycle).claimTurn, behind: inOtherDomain,
		},
		{reason: v1.ReasonWaitingForSlot, scope: perLine, passedBy: unlimited, why: (*cycle).poolFull, behind: inSamePool},
		{reason: v1.ReasonWaitingForDomain, scope: perLine, passedBy: unlimited, why: (*cycle).domainTaken, behind: inSameDomain},
		{reason: v1.ReasonWaitingForStep, scope: perLine, only: maintain, passedBy: stepless &^ previewed, why: (*cycle).stepFull, behind: inSamePool},
		{
			reason: v1.ReasonWaitingForBudget, scope: perNode, passedBy: unlimited,
			why: (*cycle).budgetContested, keep: (*cycle).reserveBudgets, behind: underSameBudget,
		},
	},
	preChecking: {
		// A drain with a deadline asks nobody, so no pre-check could hold it.
		{reason: v1.ReasonPreChecking, scope: perNode, passedBy: deadline | previewed, why: (*cycle).noOutlook},
		{reason: v1.ReasonPreChecking, scope: perNode, passedBy: atOnce | previewed, why: (*cycle).noReport},
		{reason: v1.ReasonPreChecking, scope: perRequest, passedBy: deadline | previewed, why: (*cycle).stillTainting},
	},
	awaitingGate: {
		// One stray open answer must not restart the timeout of a drain that the gate has held.
		{reason: v1.ReasonGateClosed, scope: perNode, only: heldByGate, passedBy: atOnce, why: (*cycle).noNewAnswer, keep: (*cycle).askGate},
		{reason: v1.ReasonPreChecking, scope: perNode, passedBy: atOnce, why: (*cycle).noNewAnswer, keep: (*cycle).askGate},
	},
	awaitingPeers: {
		{reason: v1.ReasonPreChecking, scope: perRequest, only: together, passedBy: atOnce | previewed, why: (*cycle).peerNotReady, keep: (*cycle).askGate},
	},
}

func always(message string) func(*cycle, *candidate) string {
	return func(*cycle, *candidate) string { return message }
}

// Hold is why a drain does not start. The zero Hold is none.
type Hold struct {
	Reason  v1.Reason
	Message string
}

func (h Hold) verdict() Verdict { return Verdict{Reason: h.Reason, Message: h.Message} }

// question is a check, asked of one pool or one request.
type question struct {
	check *startCheck
	about string
}

// firstCheck returns the first check of these stages that holds a candidate, or nil.
func (s *cycle) firstCheck(c *candidate, from, to stage) (*startCheck, Hold) {
	has := s.traitsOf(c)
	for _, checks := range startChecks[from : to+1] {
		for i := range checks {
			if hold := s.run(&checks[i], c, has); hold.Reason != "" {
				return &checks[i], hold
			}
		}
	}
	return nil, Hold{}
}

// firstHold is firstCheck for the checks of any stage that a caller picks.
func (s *cycle) firstHold(c *candidate, picks func(*startCheck) bool) Hold {
	for check := range allChecks {
		if picks(check) {
			if hold := s.run(check, c, s.traitsOf(c)); hold.Reason != "" {
				return hold
			}
		}
	}
	return Hold{}
}

func allChecks(yield func(*startCheck) bool) {
	for _, checks := range startChecks {
		for i := range checks {
			if !yield(&checks[i]) {
				return
			}
		}
	}
}

// traitsOf adds the traits that depend on what the cycle has admitted so far.
func (s *cycle) traitsOf(c *candidate) traits {
	return c.traits | s.assumed | sharesSlot.when(c.is(sharesNode) && s.sharesSlot(c)) | unblocks.when(c.is(triggered) && s.unblocks(c))
}

func (s *cycle) run(check *startCheck, c *candidate, has traits) Hold {
	if has&check.only != check.only || has&check.passedBy != 0 {
		return Hold{}
	}
	if message := s.answer(check, c); message != "" {
		return Hold{Reason: check.reason, Message: message}
	}
	return Hold{}
}

// answer runs a check that is about a pool or a request only once for it.
func (s *cycle) answer(check *startCheck, c *candidate) string {
	asked := question{check, c.slot.Pool}
	switch check.scope {
	case perPool:
	case perRequest:
		asked.about = c.requestName
	case perLine, perNode:
		return check.why(s, c)
	}
	message, known := s.answers[asked]
	if !known {
		message = check.why(s, c)
		s.answers[asked] = message
	}
	return message
}

func (s *cycle) keepPlace(c *candidate, check *startCheck) {
	if check.keep != nil {
		check.keep(s, c)
	}
}
