// Package recovery records what was running before a drain, and tells whether it is running again. It
// is pure.
package recovery

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Presumption is how long a custom controller may be without any pod before it is taken to have been
// deleted. Nothing else would tell us, since we cannot read every kind of resource.
const Presumption = time.Minute

// Lagging describes each moved workload that has fewer Ready pods than it should have by now.
func Lagging(view cluster.Snapshot, baseline *v1.Baseline, waited time.Duration) []string {
	if baseline == nil {
		return nil
	}
	var lagging []string
	for _, moved := range baseline.Workloads {
		if lag := lagOf(view, moved, waited); lag != "" {
			lagging = append(lagging, lag)
		}
	}
	return lagging
}

func lagOf(view cluster.Snapshot, moved v1.MovedWorkload, waited time.Duration) string {
	pods := slices.DeleteFunc(view.PodsOf(moved.UID), func(pod *cluster.Pod) bool { return !pod.Live() })
	wanted, known := view.Wanted(ownerOf(moved))
	if !known {
		if len(pods) == 0 && waited >= Presumption {
			return ""
		}
		wanted = moved.Ready
	}

	ready := countReady(pods)
	if ready >= min(moved.Ready, wanted) {
		return ""
	}
	var why string
	for _, pod := range pods {
		if pod.Ready {
			continue
		}
		// It cannot start until that node is back, so to wait for it could be to wait for ourselves.
		if node := view.PinnedTo(pod); node != nil && node.Cordoned {
			wanted--
		} else if why == "" && pod.Trouble != "" {
			why = " (" + Trouble(pod) + ")"
		}
	}
	if needed := min(moved.Ready, wanted); ready < needed {
		return fmt.Sprintf("%s has %d of %s Ready%s", nameOf(moved), ready, text.Count(needed, "pod"), why)
	}
	return ""
}

// Trouble says why a pod is not Ready, in the scheduler's or the container's own words where it can.
func Trouble(pod *cluster.Pod) string {
	state := "is not Ready"
	if pod.Phase == corev1.PodPending {
		state = "is Pending"
	}
	if pod.Trouble == "" {
		return pod.Name + " " + state
	}
	return pod.Name + " " + state + ": " + strings.TrimSuffix(text.Line(pod.Trouble, 300), ".")
}

// Illness says how a node is less healthy than before its drain, or is empty if it is not.
func Illness(view cluster.Snapshot, node *cluster.Node, baseline *v1.Baseline) string {
	if !node.Ready {
		return "the node is not Ready"
	}
	if baseline == nil {
		return ""
	}
	pods := view.PodsOn(node.Name)
	for _, name := range baseline.StaticPods {
		if !slices.ContainsFunc(pods, func(pod *cluster.Pod) bool { return pod.String() == name && pod.Serving() }) {
			return "static pod " + name + " is not Ready"
		}
	}
	for _, uid := range baseline.DaemonSets {
		if illness := daemonIllness(view, pods, uid); illness != "" {
			return illness
		}
	}
	return ""
}

func daemonIllness(view cluster.Snapshot, onNode []*cluster.Pod, daemonSet types.UID) string {
	var unready *cluster.Pod
	for _, pod := range onNode {
		if pod.Owner.UID == daemonSet {
			if pod.Serving() {
				return ""
			}
			unready = pod
		}
	}
	if unready != nil {
		return "DaemonSet pod " + unready.Namespace + "/" + Trouble(unready)
	}
	// With no pod here and none missing, it has been deleted or no longer selects this node.
	if workload := view.Workload(daemonSet); workload != nil && int32(len(view.PodsOf(daemonSet))) < workload.Wanted {
		return "DaemonSet " + workload.String() + " has no pod on the node"
	}
	return ""
}

func countReady(pods []*cluster.Pod) (ready int32) {
	for _, pod := range pods {
		if pod.Serving() {
			ready++
		}
	}
	return ready
}

func ownerOf(moved v1.MovedWorkload) cluster.Owner {
	return cluster.Owner{APIVersion: moved.APIVersion, Kind: moved.Kind, Name: moved.Name, UID: moved.UID}
}

func nameOf(moved v1.MovedWorkload) string {
	return moved.Kind + " " + moved.Namespace + "/" + moved.Name
}
