package recovery

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/when"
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
	if requeueAt = when.Latest(boot.RebootedAt.Time, node.ReadySince).Add(statusDelay); now.Before(requeueAt) {
		return requeueAt
	}
	boot.LastReadyBefore = nil
	return time.Time{}
}

func isFromBeforeReboot(pod *cluster.Pod, boot *v1.Boot) bool {
	return boot != nil && boot.LastReadyBefore != nil && !pod.ReadySince.IsZero() && !pod.ReadySince.After(boot.LastReadyBefore.Time)
}
