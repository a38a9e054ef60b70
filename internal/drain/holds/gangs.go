package holds

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// lastGang is LastReady for a service whose replicas are gangs. A gang serves only while it is whole, so it returns all the going
// pods of one gang, and only if another gang could take over from that. isLost is true of the pods that other drains take down.
func (in Input) lastGang(of *cluster.Pod, going []precheck.Plan, isLost func(*cluster.Pod) bool) []*cluster.Pod {
	siblings := slices.DeleteFunc(in.Snapshot.PodsOf(in.Snapshot.WorkloadOf(of).UID), (*cluster.Pod).Finished)
	if slices.ContainsFunc(siblings, in.Snapshot.MayNeverGetRoom) {
		return nil
	}
	// A gang that starts again may have a Ready leader before its workers exist, so the largest one says what is whole.
	gangs, wholeSize := map[string][]*cluster.Pod{}, 0
	for _, pod := range siblings {
		gangs[pod.Gang()] = append(gangs[pod.Gang()], pod)
		wholeSize = max(wholeSize, len(gangs[pod.Gang()]))
	}
	// For a moment it may have no pod at all.
	before := recovery.Find(in.Snapshot, in.Policy.Moved, of)
	if len(gangs) == 1 && (before == nil || int(before.Ready) <= wholeSize) {
		return nil
	}
	isWhole := func(gang []*cluster.Pod) bool {
		return len(gang) == wholeSize && !slices.ContainsFunc(gang, func(pod *cluster.Pod) bool { return !pod.Serving() || isLost(pod) })
	}
	goingOf := func(gang []*cluster.Pod) []precheck.Plan {
		return slices.DeleteFunc(slices.Clone(going), func(plan precheck.Plan) bool { return !slices.Contains(gang, plan.Pod) })
	}
	for _, gang := range gangs {
		if isWhole(gang) && len(goingOf(gang)) == 0 {
			return nil
		}
	}
	cannotStay := func(plan precheck.Plan) bool {
		return plan.Action != v1.ActionEvict || plan.OutOfTime || in.isTiedToSibling(plan.Pod)
	}
	for _, plan := range in.notInFlightFirst(going) {
		gang := gangs[plan.Pod.Gang()]
		if members := goingOf(gang); isWhole(gang) && !slices.ContainsFunc(members, cannotStay) {
			kept := make([]*cluster.Pod, len(members))
			for i, member := range members {
				kept[i] = member.Pod
			}
			return kept
		}
	}
	return nil
}
