package precheck

import v1 "github.com/nodedrain/nodedrain/pkg/api/v1"

// stateInfo is what a pod's state means to the rest of the drain. The zero one is for a pod that may be there for days, or
// that nothing will ever confirm gone.
type stateInfo struct {
	// holdsWave means that the pods of later waves wait for it.
	holdsWave bool
	// needsSlot means that the drain is still moving it. A Retire gives up its slot once no pod is in such a state.
	needsSlot bool
	// forcible means that onTimeout: Force deletes it. That is false of a pod which stays for the sake of another on its
	// node, since it follows as soon as that one has gone.
	forcible bool
	// skipsTurns means that no sibling's replacement will free it, so under a deadline it goes as soon as it is Late.
	skipsTurns bool
}

var onItsWay = stateInfo{holdsWave: true, needsSlot: true, forcible: true}

var states = map[v1.PodState]stateInfo{
	v1.PodNext:           onItsWay,
	v1.PodWaitsForBudget: onItsWay,
	v1.PodDenied:         onItsWay,
	v1.PodSurging:        onItsWay,
	v1.PodKeptReady:      onItsWay,
	v1.PodWaitsForWarmUp: onItsWay,
	v1.PodWaitsForRoom:   onItsWay,
	v1.PodNoReplacement:  onItsWay,
	v1.PodShuttingDown:   {holdsWave: true, needsSlot: true},
	v1.PodWaitsForWave:   {needsSlot: true, forcible: true},
	v1.PodWaitsForDetach: {needsSlot: true},
	v1.PodLeaderWaits:    {needsSlot: true, skipsTurns: true},
	v1.PodWaitsForTeam:   {holdsWave: true},
	v1.PodMovesTogether:  {skipsTurns: true},
	v1.PodKeepsReturning: {skipsTurns: true},
}

// NeedsSlot reports whether the drain is still moving the pod.
func (p Plan) NeedsSlot() bool {
	return p.Moves() && states[p.State].needsSlot || p.NeedsSecondDelete()
}
