package outside

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/warmup"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Answer is the webhook's word on one eviction. The zero Answer lets it pass unnoticed.
type Answer struct {
	// Refusal says what the eviction waits for, or is empty.
	Refusal string
	// Brief means that it waits only for the leader's word, which takes a moment.
	Brief bool
	// Record means that the leader has to hear of the eviction.
	Record bool
}

// leaderTimeout is how long the leader may leave an ask unanswered before evictions pass. It allows for a change of leader.
const leaderTimeout = 30 * time.Second

// Unchecked is the refusal of an eviction about which too little is known yet.
func Unchecked(node string) Answer {
	return Answer{Refusal: "nodedrain is checking whether the pod can leave node " + node + " safely; try again", Brief: true, Record: true}
}

// MayDelay is false of an eviction that passes whether or not its node is closed.
func MayDelay(snapshot cluster.Snapshot, node *cluster.Node, pod *cluster.Pod, now time.Time) bool {
	policy := PolicyFor(node, snapshot.Pools().Of(node))
	protects := policy == v1.OutsideProtect && pod.Serving() && snapshot.Pools().Of(node).MaxHold() > 0
	return pod.Live() && !pod.Placeholder && (policy == v1.OutsideQueue || protects) && MayHoldPods(snapshot, node, now)
}

// MayHoldPods is false of a node whose pods gain nothing by staying, because it is down or about to be lost.
func MayHoldPods(snapshot cluster.Snapshot, node *cluster.Node, now time.Time) bool {
	return node.Ready && !hasNotice(snapshot, node, now)
}

// Judge answers another program's request to evict a pod from a node that is closed. Every refusal has an end that does not depend
// on the leader: a time, or the leader's silence.
func Judge(snapshot cluster.Snapshot, node *cluster.Node, pod *cluster.Pod, now time.Time) Answer {
	j := judge{snapshot: snapshot, node: node, pod: pod, pool: snapshot.Pools().Of(node), now: now}
	mayDelay := MayDelay(snapshot, node, pod, now)
	if own := ownDrain(snapshot, node); own != nil {
		return j.besideOwnDrain(own, mayDelay)
	}
	if !pod.Live() || pod.Placeholder || isCalledOff(snapshot, node) {
		return Answer{}
	}
	request, drain, _ := current(snapshot, node)
	answer := Answer{}
	if mayDelay && !j.isUnattended(request, drain) {
		answer = j.inOutsideDrain(request, cmp.Or(drain, &v1.NodeDrain{}))
	}
	// A DaemonSet's pod is evicted to restart it, which alone is no drain.
	answer.Record = answer.Refusal != "" || !pod.OfDaemonSet()
	return answer
}

type judge struct {
	snapshot cluster.Snapshot
	node     *cluster.Node
	pod      *cluster.Pod
	pool     *cluster.Pool
	now      time.Time
}

// besideOwnDrain keeps another program from evicting a pod that our own drain of the node is holding back.
func (j judge) besideOwnDrain(own *v1.NodeDrain, mayDelay bool) Answer {
	note := noteOn(own, j.pod)
	if !mayDelay || own.Status.Phase != v1.PhaseDraining || !Holds(j.snapshot, j.pod, note.State) {
		return Answer{}
	}
	return j.hold(note, j.holdUntil(own.Status.StartedAt.Time, own.Status.StartedAt.Time))
}

// isUnattended is true where nobody would ever let a refused pod through. Either argument may be nil.
func (j judge) isUnattended(request *v1.DrainRequest, drain *v1.NodeDrain) bool {
	known := request.Outside()
	if known == nil || known.LastAskedAt == nil {
		return false
	}
	_, isRecorded := known.Asked[j.pod.UID]
	isBroken := drain != nil && drain.Status.Phase == v1.PhaseQueued && drain.Status.Error != nil
	return isBroken || request.Spec.Cancel || !isRecorded && len(known.Asked) >= v1.MaxAskedPods ||
		!hasBeenSeen(known, drain) && j.now.Sub(known.LastAskedAt.Time) > leaderTimeout
}

func (j judge) inOutsideDrain(request *v1.DrainRequest, drain *v1.NodeDrain) Answer {
	status, began, asked := &drain.Status, j.now, j.now
	if request != nil {
		began = request.CreationTimestamp.Time
		asked = cmp.Or(request.Outside().Asked[j.pod.UID].Since.Time, j.now)
	}
	if PolicyFor(j.node, j.pool) == v1.OutsideQueue {
		switch {
		case status.StartedAt != nil:
			asked = when.Latest(asked, status.StartedAt.Time)
		case status.Phase == "" || status.Reason == v1.ReasonPreChecking:
			return Unchecked(j.node.Name)
		default:
			return Answer{Refusal: fmt.Sprintf("nodedrain has queued the drain of node %s (%s): %s To let it pass: kubectl nodedrain cancel request/%s",
				j.node.Name, status.Reason, status.Message, request.Name)}
		}
	}
	until, note := j.holdUntil(began, asked), noteOn(drain, j.pod)
	switch {
	case !j.pod.Serving() || !j.now.Before(until), status.Outside != nil && slices.Contains(status.Outside.Cleared, j.pod.UID):
		return Answer{}
	case Holds(j.snapshot, j.pod, note.State):
		return j.hold(note, until)
	case j.isSurelySafe():
		return Answer{}
	default:
		return Unchecked(j.node.Name)
	}
}

// holdUntil takes when the program began its drain, and when the pod's hold began.
func (j judge) holdUntil(began, asked time.Time) time.Time {
	return when.Earliest(asked.Add(j.pool.MaxHold()), callerOf(j.node).givesUpAt(j.node, j.pod, began))
}

func (j judge) hold(note v1.PodNote, until time.Time) Answer {
	if !j.now.Before(until) {
		return Answer{}
	}
	why := wording.PodState(note.State, 1)
	if note.Message != "" {
		why += " (" + text.Line(note.Message, 400) + ")"
	}
	return Answer{Refusal: fmt.Sprintf("pod %s %s; nodedrain lets it go at %s at the latest", j.pod.Name, why, until.UTC().Format(time.RFC3339))}
}

// isSurelySafe spares a retry where the leader could not come to hold the pod. It may be false of a pod that it would not hold.
func (j judge) isSurelySafe() bool {
	pod, surges := j.pod, j.pool.Surge(&v1.DrainRequestSpec{})
	if pod.Owner.UID == "" || pod.KnownJob || pod.OfDaemonSet() || pod.Static {
		return true
	}
	if _, policy := warmup.Of(j.snapshot, pod); policy != nil && j.pool.MaxTeamDelay() > 0 {
		return false
	}
	maySurge := surges != v1.SurgeNever && (pod.Owner.Kind == "ReplicaSet" || pod.Owner.Kind == "Deployment")
	waitForRoom, _ := j.pool.WaitForRoom(&v1.DrainRequestSpec{})
	if maySurge && surges == v1.SurgeAlways || waitForRoom > 0 && j.snapshot.HasAutoscaler() {
		return false
	}
	return hasSiblingInService(j.snapshot, pod) || !maySurge && len(j.snapshot.PodsOf(j.snapshot.WorkloadOf(pod).UID)) == 1
}

// hasSiblingInService does not count on a pod whose node is closed too, since that may be evicted in this very moment.
func hasSiblingInService(snapshot cluster.Snapshot, pod *cluster.Pod) bool {
	return slices.ContainsFunc(snapshot.PodsOf(snapshot.WorkloadOf(pod).UID), func(sibling *cluster.Pod) bool {
		if !sibling.Serving() {
			return false
		}
		node := snapshot.Node(sibling.Node)
		return node != nil && node.Ready && !node.IsClosed()
	})
}

// Holds reports whether a pod in this state is kept from another program. Of the pods that could not come back, only a workload's
// last is: to hold the others would delay the drain, and mend nothing.
func Holds(snapshot cluster.Snapshot, pod *cluster.Pod, state v1.PodState) bool {
	return state == v1.PodSurging || state == v1.PodWaitsForRoom || state == v1.PodKeptReady || state == v1.PodWaitsForWarmUp ||
		state == v1.PodNoReplacement && !hasSiblingInService(snapshot, pod)
}

func noteOn(drain *v1.NodeDrain, pod *cluster.Pod) v1.PodNote {
	for _, note := range drain.Status.Notes {
		if note.UID == pod.UID && note.State != "" {
			return note
		}
	}
	return v1.PodNote{}
}
