// Package recovery records what was running before a drain, and tells whether it is running again. It
// is pure.
package recovery

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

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
	pods := slices.DeleteFunc(view.PodsOf(moved.UID), func(pod *cluster.Pod) bool {
		// A deleted node's pods go on saying that they are Ready until they are collected.
		return !pod.Live() || slices.Contains(moved.Pods, pod.UID) && pod.Node != "" && view.Node(pod.Node) == nil
	})
	wanted, known := view.Wanted(ownerOf(moved))
	if !known {
		if len(pods) == 0 && waited >= Presumption {
			return ""
		}
		wanted = moved.Ready
		if moved.Replaced && len(pods) > 0 {
			wanted = int32(len(pods))
		}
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

// NoteReplacements marks the custom controllers that have made up for their moved pods. Nothing tells us how
// many pods such a controller wants, so only this tells a later scale-down from a missing replacement.
func NoteReplacements(view cluster.Snapshot, baseline *v1.Baseline, started time.Time) {
	for i := range baseline.Workloads {
		moved := &baseline.Workloads[i]
		if _, known := view.Wanted(ownerOf(*moved)); known || moved.Replaced || moved.Ready == 0 {
			continue
		}
		pods := view.PodsOf(moved.UID)
		if slices.ContainsFunc(pods, func(pod *cluster.Pod) bool { return pod.Live() && slices.Contains(moved.Pods, pod.UID) }) {
			continue
		}
		// In case that moment was missed: new pods, one for each that was moved. That proves nothing of a group,
		// which may be restarting as a whole. The drain's start is stored in whole seconds.
		fresh := slices.DeleteFunc(slices.Clone(pods), func(pod *cluster.Pod) bool {
			return pod.Owner.UID != moved.UID || pod.Started.Before(started.Add(time.Second))
		})
		moved.Replaced = countReady(pods) >= moved.Ready || int(countReady(fresh)) >= max(1, len(moved.Pods))
	}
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
