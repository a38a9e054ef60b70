package adoption

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// selectorAnnotation holds the -l, --pool or --all that a roll's nodes were chosen by.
const selectorAnnotation = "nodedrain.dev/selector"

// Roll is one run of roll --exec.
type Roll struct {
	// Snapshot is the cluster as the pre-check read it.
	Snapshot cluster.Snapshot
	// Nodes are those that were asked for, in order of name. Rule is the flag that chose them, or empty if they were named.
	Nodes []string
	Rule  string
	Pods  Pods
	// Digest identifies the command.
	Digest string
	// TakeOver is the user's word that no earlier command still runs on another machine.
	TakeOver bool
	// BeganHere reports whether an earlier run on this machine began the command for a node.
	BeganHere func(node types.UID) bool
}

// Annotations returns what a new request needs for a later run to recognize it.
func (r Roll) Annotations() map[string]string {
	annotations := map[string]string{hostwork.DigestAnnotation: r.Digest}
	if r.Rule != "" {
		annotations[selectorAnnotation] = r.Rule
	}
	return annotations
}

// Same returns the unfinished roll that this one is a repeat of, or nil.
func (r Roll) Same() *v1.DrainRequest {
	for _, earlier := range adoptable(r.Snapshot, v1.ModeMaintain) {
		if !r.Pods.areThoseOf(earlier) {
			// Its nodes would be drained of other pods than this command needs gone.
			continue
		}
		// The same rule counts even if it now selects other nodes. A roll can take days, in which nodes come and go, and
		// to begin again would repeat the nodes that are done.
		isSameRule := r.Rule != "" && earlier.Annotations[selectorAnnotation] == r.Rule
		if isSameRule || slices.Equal(earlier.Spec.Nodes, r.Nodes) || slices.Equal(r.resultOf(earlier).Pending, r.Nodes) {
			return earlier
		}
	}
	return nil
}

// Overlap is a stopped roll, and the nodes that it shares with this one.
type Overlap struct {
	*v1.DrainRequest
	Nodes []string
}

// Overlaps is for a roll that repeats none. It returns the stopped rolls whose every remaining node this one does, and the
// first that keeps one of this roll's nodes cordoned. This roll would wait behind that one for ever.
func (r Roll) Overlaps(now time.Time) (superseded []Overlap, blocker *Overlap) {
	for _, earlier := range adoptable(r.Snapshot, v1.ModeMaintain) {
		result := r.resultOf(earlier)
		switch held := intersection(result.Out, r.Nodes); {
		case hostwork.LeaseOf(earlier).IsHeld(now):
			// That roll still runs, and its command goes first on each node that the two share.
		case len(held) > 0:
			return superseded, &Overlap{earlier, held}
		case len(result.Pending) > 0 && len(difference(result.Pending, r.Nodes)) == 0 &&
			(r.commandOf(earlier) != OtherCommand || len(intersection(result.Ended, r.Nodes)) > 0):
			superseded = append(superseded, Overlap{earlier, result.Pending})
		}
	}
	return superseded, nil
}

// Command says which command an earlier request was made for.
type Command int

// The values of Command. An earlier release stored no digest, so its command is unknown.
const (
	SameCommand Command = iota
	OtherCommand
	UnknownCommand
)

func (r Roll) commandOf(earlier *v1.DrainRequest) Command {
	switch earlier.Annotations[hostwork.DigestAnnotation] {
	case r.Digest:
		return SameCommand
	case "":
		return UnknownCommand
	}
	return OtherCommand
}

// Refusal is why a request is not carried on. It is empty if it is.
type Refusal string

// The refusals, in the order in which they are checked.
const (
	// MovedOn means that the request has ended, or another plugin has its lease, since it was first read.
	MovedOn Refusal = "MovedOn"
	// Deselected means that it would go on to nodes that were relabelled or parked, perhaps to spare them.
	Deselected Refusal = "Deselected"
	// WouldMiss means that it was made for another command, and some nodes that were asked for would not get this one.
	WouldMiss Refusal = "WouldMiss"
	// MayStillRun means that a plugin on another machine began a command and vanished. Only a person can tell whether that has ended.
	MayStillRun Refusal = "MayStillRun"
)

// Verdict says whether a request is carried on.
type Verdict struct {
	Result
	// Refusal is about Nodes. With WouldMiss, CanNarrow means that a roll of just the Pending nodes would be accepted.
	Refusal   Refusal
	Nodes     []string
	CanNarrow bool
	// Command is set once the request's command is found to be no obstacle.
	Command Command
	// Joined and NotRepeated were asked for and will not get the command: the request never had them, or has done them.
	Joined, NotRepeated []string
}

// Adopt judges the request that Same returned, by a snapshot that was taken after its lease was seen to be free.
func (r Roll) Adopt(seen *v1.DrainRequest, fresh cluster.Snapshot) Verdict {
	earlier := fresh.Request(seen.Name)
	if earlier == nil || earlier.UID != seen.UID || earlier.Status.Phase.Finished() || IsRenewed(seen, earlier) {
		return Verdict{Refusal: MovedOn}
	}
	drains := fresh.DrainsOf(earlier)
	result, command := ResultOf(earlier, drains, earlier.Spec.Nodes), r.commandOf(earlier)
	var rebooting, unaccounted []string
	for _, drain := range drains {
		switch {
		case !hostwork.InProgress(drain):
		case drain.Annotations[hostwork.DoneAnnotation] != "":
			rebooting = append(rebooting, drain.Spec.NodeName)
		case !r.BeganHere(drain.Spec.NodeUID):
			// On this machine, the command's lock file shows whether it still runs.
			unaccounted = append(unaccounted, drain.Spec.NodeName)
		}
	}
	deselected := slices.DeleteFunc(difference(result.Pending, slices.Concat(r.Nodes, r.spared(earlier))), func(node string) bool {
		return r.Snapshot.Node(node) == nil
	})
	switch missed := difference(r.Nodes, difference(result.Pending, rebooting)); {
	case len(deselected) > 0:
		return Verdict{Result: result, Refusal: Deselected, Nodes: deselected}
	case command == OtherCommand && len(missed) > 0:
		return Verdict{Result: result, Refusal: WouldMiss, Nodes: missed, CanNarrow: len(result.Pending) > 0 && len(rebooting) == 0}
	case len(unaccounted) > 0 && hostwork.LeaseOf(earlier).ID != "" && !r.TakeOver:
		// A plugin gives its lease up only after its commands have ended, so without a lease none can be running.
		return Verdict{Result: result, Refusal: MayStillRun, Nodes: unaccounted, Command: command}
	}
	return Verdict{Result: result, Command: command, Joined: difference(r.Nodes, earlier.Spec.Nodes), NotRepeated: intersection(result.Done, r.Nodes)}
}

// IsRenewed reports whether a plugin has written a request's lease since it was seen, and so is alive.
func IsRenewed(seen, current *v1.DrainRequest) bool {
	return hostwork.LeaseOf(current).ID != "" && current.Annotations[hostwork.LeaseAnnotation] != seen.Annotations[hostwork.LeaseAnnotation]
}

// Left returns the nodes that were asked for and that an adopted request has yet to do.
func (r Roll) Left(earlier *v1.DrainRequest) []string {
	return intersection(r.resultOf(earlier).Pending, r.Nodes)
}

// Scope is the nodes that a roll's success is judged by.
type Scope struct {
	Nodes []string
	// Redone had the command fail in an earlier run, and need it no more.
	Redone []string
}

// Scope takes the request that was adopted, or nil.
func (r Roll) Scope(earlier *v1.DrainRequest) Scope {
	if earlier == nil {
		return Scope{Nodes: r.Nodes}
	}
	result, nodes := r.resultOf(earlier), earlier.Spec.Nodes
	if r.Rule != "" {
		// Whoever cancels a node, and takes it out of the selection, does not want it done.
		nodes = difference(nodes, difference(r.spared(earlier), r.Nodes))
	} else if slices.Equal(r.Nodes, result.Pending) {
		nodes = r.Nodes
	}
	return Scope{Nodes: nodes, Redone: slices.DeleteFunc(result.Acknowledged, func(node string) bool { return !r.isRedone(earlier, node) })}
}

// ResultOf counts an acknowledged failure as Ended unless its node was redone. To acknowledge lets the pool go on, and
// does nothing for the node.
func (s Scope) ResultOf(request *v1.DrainRequest, drains []*v1.NodeDrain) Result {
	result := ResultOf(request, drains, s.Nodes)
	result.Ended = append(result.Ended, difference(result.Acknowledged, s.Redone)...)
	result.Acknowledged = intersection(result.Acknowledged, s.Redone)
	return result
}

// isRedone reports whether a node that failed in the earlier request has had a command succeed since, or is gone.
func (r Roll) isRedone(earlier *v1.DrainRequest, name string) bool {
	node, drains := r.Snapshot.Node(name), r.Snapshot.DrainsOn(name)
	i := slices.IndexFunc(drains, func(drain *v1.NodeDrain) bool { return metav1.IsControlledBy(drain, earlier) })
	return node == nil || node.UID != drains[i].Spec.NodeUID || slices.ContainsFunc(drains, func(later *v1.NodeDrain) bool {
		return hostwork.CommandIsDone(later) && later.Status.StartedAt != nil && !later.Status.StartedAt.Before(drains[i].Status.FinishedAt)
	})
}

// spared names the nodes whose drains in the earlier request were cancelled before they began.
func (r Roll) spared(earlier *v1.DrainRequest) (nodes []string) {
	for _, drain := range r.Snapshot.DrainsOf(earlier) {
		if drain.Spec.Cancel && drain.Status.StartedAt == nil {
			nodes = append(nodes, drain.Spec.NodeName)
		}
	}
	return nodes
}

func (r Roll) resultOf(roll *v1.DrainRequest) Result {
	return ResultOf(roll, r.Snapshot.DrainsOf(roll), roll.Spec.Nodes)
}

// intersection and difference keep the order of their first list.
func intersection(a, b []string) []string { return difference(a, difference(a, b)) }

func difference(a, b []string) []string {
	without := sets.New(b...)
	return slices.DeleteFunc(slices.Clone(a), without.Has)
}
