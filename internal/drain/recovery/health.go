package recovery

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// statusDelay is how long after a reboot a Ready kubelet has surely looked at its pods. Whatever their
// statuses say is believed from then on, so that a clock which was set back holds no node for good.
const statusDelay = 2 * time.Minute

// FollowBoot keeps the baseline's Boot up to date. It returns when that will change by time alone, or zero.
func FollowBoot(snapshot cluster.Snapshot, node *cluster.Node, baseline *v1.Baseline, now time.Time) (requeueAt time.Time) {
	if node.BootID == "" {
		return time.Time{}
	}
	if baseline.Boot == nil {
		baseline.Boot = &v1.Boot{ID: node.BootID}
	}
	boot := baseline.Boot
	if boot.ID != node.BootID {
		boot.ID, boot.RebootedAt, boot.LastReadyBefore = node.BootID, new(metav1.NewTime(now.Truncate(time.Second))), boot.LastReady
	}
	boot.LastReady = nil
	for _, pod := range snapshot.PodsOn(node.Name) {
		isOwn := pod.Static || pod.OfDaemonSet()
		if isOwn && !pod.ReadySince.IsZero() && (boot.LastReady == nil || pod.ReadySince.After(boot.LastReady.Time)) {
			boot.LastReady = new(metav1.NewTime(pod.ReadySince))
		}
	}
	if boot.LastReadyBefore == nil || !node.Ready {
		return time.Time{}
	}
	if requeueAt = latest(boot.RebootedAt.Time, node.ReadySince).Add(statusDelay); now.Before(requeueAt) {
		return requeueAt
	}
	boot.LastReadyBefore = nil
	return time.Time{}
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// UnhealthyReason says how a node is less healthy than before its drain, or is empty if it is not.
func UnhealthyReason(snapshot cluster.Snapshot, node *cluster.Node, baseline *v1.Baseline) string {
	if !node.Ready {
		return "the node is not Ready"
	}
	if unhealthy := unhealthyPods(snapshot, node, baseline); len(unhealthy) > 0 {
		return unhealthy[0].message
	}
	return ""
}

// unhealthyPod is one of the node's own pods that was Ready, and is not known to be so now.
type unhealthyPod struct{ namespace, message string }

func unhealthyPods(snapshot cluster.Snapshot, node *cluster.Node, baseline *v1.Baseline) (unhealthy []unhealthyPod) {
	if baseline == nil {
		return nil
	}
	onNode := snapshot.PodsOn(node.Name)
	for _, name := range baseline.StaticPods {
		pods := slices.DeleteFunc(slices.Clone(onNode), func(pod *cluster.Pod) bool { return pod.String() != name })
		switch {
		case !slices.ContainsFunc(pods, (*cluster.Pod).Serving):
			unhealthy = append(unhealthy, unhealthyPod{message: "static pod " + name + " is not Ready"})
		case isFromBeforeReboot(pods[0], baseline.Boot):
			unhealthy = append(unhealthy, unhealthyPod{message: "static pod " + name + " has not reported since the reboot"})
		}
	}
	for _, uid := range baseline.DaemonSets {
		pods := slices.DeleteFunc(slices.Clone(onNode), func(pod *cluster.Pod) bool { return pod.Owner.UID != uid })
		if each := unhealthyDaemonPod(snapshot, snapshot.Workload(uid), pods, baseline.Boot); each != nil {
			unhealthy = append(unhealthy, *each)
		}
	}
	return unhealthy
}

func unhealthyDaemonPod(snapshot cluster.Snapshot, daemonSet *cluster.Workload, pods []*cluster.Pod, boot *v1.Boot) *unhealthyPod {
	serving := slices.IndexFunc(pods, (*cluster.Pod).Serving)
	switch {
	case serving >= 0 && isFromBeforeReboot(pods[serving], boot):
		return &unhealthyPod{message: "DaemonSet pod " + pods[serving].String() + " has not reported since the reboot"}
	case serving >= 0:
		return nil
	case len(pods) > 0:
		pod := pods[len(pods)-1]
		return &unhealthyPod{namespace: pod.Namespace, message: "DaemonSet pod " + pod.Namespace + "/" + NotReadyMessage(pod)}
	case daemonSet != nil && int32(len(snapshot.PodsOf(daemonSet.UID))) < daemonSet.Replicas:
		return &unhealthyPod{namespace: daemonSet.Namespace, message: "DaemonSet " + daemonSet.String() + " has no pod on the node"}
	default:
		// With no pod here and none missing, it has been deleted or no longer selects this node.
		return nil
	}
}

func isFromBeforeReboot(pod *cluster.Pod, boot *v1.Boot) bool {
	return boot != nil && boot.LastReadyBefore != nil && !pod.ReadySince.IsZero() && !pod.ReadySince.After(boot.LastReadyBefore.Time)
}

// Nothing says what a DaemonSet's pod depends on, so these bound how long a cordon waits for one while it
// keeps another pod from running.
const (
	// likelyDependency is for a pod from the same namespace, or a system-critical one: its operator, perhaps.
	likelyDependency = 30 * time.Second
	// anyDependency leaves a driver time to load before the pods that use it arrive.
	anyDependency = 5 * time.Minute
)

// CordonTimeout returns how long the cordon of a Ready node may wait for its own pods. That is for good,
// and bounded is false, unless a pod that they may need finds no node and could run on this one.
func CordonTimeout(snapshot cluster.Snapshot, node *cluster.Node, baseline *v1.Baseline) (patience time.Duration, bounded bool) {
	unhealthy := unhealthyPods(snapshot, node, baseline)
	for _, pod := range snapshot.UnschedulablePods() {
		if !snapshot.Suits(node, pod) {
			continue
		}
		isNeighbour := slices.ContainsFunc(unhealthy, func(each unhealthyPod) bool { return each.namespace == pod.Namespace })
		// A large cluster always has some Pending pod, and most have nothing to do with this node.
		if isKeptOut := Find(snapshot, baseline.Workloads, pod) != nil || hasNoOtherNode(snapshot, node, pod); isNeighbour || isKeptOut && pod.SystemCritical {
			return likelyDependency, true
		} else if isKeptOut {
			bounded = true
		}
	}
	return anyDependency, bounded
}

func hasNoOtherNode(snapshot cluster.Snapshot, node *cluster.Node, pod *cluster.Pod) bool {
	return !slices.ContainsFunc(snapshot.Nodes(), func(other *cluster.Node) bool {
		return other.Name != node.Name && other.Ready && !other.Cordoned && snapshot.Suits(other, pod)
	})
}

// UpSince returns since when a Ready node's pods have had the chance to start.
func UpSince(node *cluster.Node, baseline *v1.Baseline, released time.Time) time.Time {
	if baseline.Boot != nil && baseline.Boot.RebootedAt != nil {
		return latest(released, node.ReadySince, baseline.Boot.RebootedAt.Time)
	}
	return latest(released, node.ReadySince)
}
