// Package warmup tells which replacements are Ready but do not count yet, because a DrainPolicy gives them a warmUp. It is pure.
package warmup

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Of returns the longest warmUp among a pod's policies, and the policy that has it. That is nil if none has any.
func Of(snapshot cluster.Snapshot, pod *cluster.Pod) (longest time.Duration, by *cluster.Policy) {
	for _, policy := range snapshot.PoliciesIn(pod.Namespace) {
		if policy.Spec.WarmUp != "" && policy.Selects(pod) && policy.WarmUp() > longest {
			longest, by = policy.WarmUp(), policy
		}
	}
	return longest, by
}

// Binds reports whether a request waits for warm-ups in a pool.
func Binds(pool *cluster.Pool, asked *v1.DrainRequestSpec) bool {
	return pool.MaxTeamDelay() > 0 && !asked.Urgent && asked.CompleteBy == nil
}

// Applies reports whether a drain waits for warm-ups now. It does not where another drain of its node passes them, since only
// one of the two evicts at a time.
func Applies(snapshot cluster.Snapshot, d model.Drain, now time.Time) bool {
	if passes(d) || isUsedUp(d, now) || d.Node != nil && snapshot.IsTriggered(d.Node) {
		return false
	}
	return !slices.ContainsFunc(snapshot.DrainsOn(d.Spec.NodeName), func(other *v1.NodeDrain) bool {
		return other.Name != d.Name && model.IsActive(other.Status.Phase) && other.Status.Slot != nil && passes(model.Resolve(snapshot, other))
	})
}

func passes(d model.Drain) bool {
	return !Binds(d.Pool, d.Asked) || d.Source == model.FromTrigger || d.Status.Slot != nil && d.Status.Slot.Repair
}

// Wait is a pod that is Ready, and does not count yet.
type Wait struct {
	Pod    *cluster.Pod
	Policy *cluster.Policy
	Until  time.Time
}

func (w Wait) String() string {
	return fmt.Sprintf("%s has to stay Ready for %s, until %s, as DrainPolicy %s asks",
		w.Pod.Name, text.Duration(w.Policy.WarmUp()), w.Until.UTC().Format("15:04:05 MST"), w.Policy)
}

// Waits are in order of their ends.
type Waits []Wait

// Compare orders Waits.
func Compare(a, b Wait) int {
	return cmp.Or(a.Until.Compare(b.Until), cmp.Compare(a.Pod.UID, b.Pod.UID))
}

// Last returns the one that ends last. There must be one.
func (w Waits) Last() Wait { return w[len(w)-1] }

// Until returns when all have ended, or zero if there are none.
func (w Waits) Until() time.Time {
	if len(w) == 0 {
		return when.Never
	}
	return w.Last().Until
}

// Young returns those of the pods that have not been Ready for their warmUp, whether or not they replace any.
func Young(snapshot cluster.Snapshot, pods []*cluster.Pod, now time.Time) (waits Waits) {
	for _, pod := range pods {
		if !pod.Serving() {
			continue
		}
		// ReadySince is in whole seconds, so the pod may have become Ready almost a second after it.
		length, policy := Of(snapshot, pod)
		if until := when.RoundUp(pod.ReadySince.Add(length + time.Second)); policy != nil && now.Before(until) {
			waits = append(waits, Wait{Pod: pod, Policy: policy, Until: until})
		}
	}
	slices.SortFunc(waits, Compare)
	return waits
}

// startMargin allows for a node whose clock is behind, and for another program's drain, which is seen only after its first eviction.
const startMargin = time.Minute

// Replacements returns those of the young pods that may have taken the place of a pod which some drain under way has moved. So a
// workload that has just been deployed does not delay its first eviction, and an old pod that restarts delays none.
func Replacements(snapshot cluster.Snapshot, pods []*cluster.Pod, now time.Time) Waits {
	since := map[types.UID]time.Time{}
	return slices.DeleteFunc(Young(snapshot, pods, now), func(wait Wait) bool {
		workload := snapshot.WorkloadOf(wait.Pod).UID
		if _, known := since[workload]; !known {
			since[workload] = movingSince(snapshot, workload)
		}
		return since[workload].IsZero() || isSurged(wait.Pod) || wait.Pod.Started.Before(since[workload].Add(-startMargin))
	})
}

// movingSince returns the start of the first drain under way that has removed or surged one of a workload's pods, or zero.
func movingSince(snapshot cluster.Snapshot, workload types.UID) (since time.Time) {
	for _, drain := range snapshot.DrainsUnderWay() {
		for _, moved := range drain.Status.Baseline.Moved() {
			if moved.UID == workload && drain.Status.StartedAt != nil && hasLostPod(snapshot, moved) {
				since = when.Earliest(since, drain.Status.StartedAt.Time)
			}
		}
	}
	return since
}

func hasLostPod(snapshot cluster.Snapshot, moved v1.MovedWorkload) bool {
	staying := 0
	for _, pod := range snapshot.PodsOf(moved.UID) {
		if pod.Live() && !isSurged(pod) && slices.Contains(moved.Pods, pod.UID) {
			staying++
		}
	}
	return staying < len(moved.Pods)
}

func isSurged(pod *cluster.Pod) bool { return pod.Markers[names.SurgeAnnotation] != "" }
