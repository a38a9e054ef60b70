package cluster

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/operators"
)

// startFailures are the reasons with which the kubelet says that it could not start a container at all.
var startFailures = []string{
	"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError", "RegistryUnavailable",
	"SignatureValidationFailed", "CreateContainerConfigError", "CreateContainerError",
}

func (p *Pod) readStatus(status *corev1.PodStatus, known operators.Pod) {
	p.Phase, p.Restarts = status.Phase, restartsIn(status)
	if status.StartTime != nil {
		p.Started = status.StartTime.Time
	}
	for _, condition := range status.Conditions {
		switch {
		case condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue:
			p.Ready, p.ReadySince = true, condition.LastTransitionTime.Time
		case condition.Type == corev1.PodReady:
			p.UnreadySince = condition.LastTransitionTime.Time
		case condition.Type == corev1.DisruptionTarget:
			p.Evicted = condition.Status == corev1.ConditionTrue && condition.Reason == "EvictionByEvictionAPI"
		case condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse:
			p.Unschedulable = true
			if p.unscheduled != nil {
				p.unscheduled.since = condition.LastTransitionTime.Time
			}
			// What follows is about preemption, and seldom the cause.
			p.NotReadyReason, _, _ = strings.Cut(condition.Message, " preemption:")
			// Kubernetes 1.34 adds this to every such message.
			p.NotReadyReason = strings.TrimSuffix(p.NotReadyReason, " no new claims to deallocate,")
		}
	}
	switch {
	case p.Ready:
		p.readRestarts(status)
	case p.Phase == corev1.PodSucceeded:
		p.readEnd(status)
		fallthrough
	case !p.Unschedulable:
		p.readWaiting(status, known)
		p.readCrashes(status)
		p.readRunning(status)
		if p.UnreadySince.IsZero() {
			p.UnreadySince = p.Started
		}
	}
}

const (
	// crashRestarts leaves a container a minute of the kubelet's back-off in which to find what it depends on.
	crashRestarts = 3
	// stableRun is how long a container has to run for the kubelet to forget its crashes. A restart count never goes
	// down, so without this an old pod would seem to crash after every reboot.
	stableRun = 10 * time.Minute
)

// readCrashes also counts the moments between two crashes, in which the container is not in CrashLoopBackOff.
func (p *Pod) readCrashes(status *corev1.PodStatus) {
	for _, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		if container.Ready || container.RestartCount < crashRestarts {
			continue
		}
		last, waiting := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated), container.State.Waiting
		// For a container that has vanished, as in a reimage, the kubelet makes up an exit with no times.
		endedSoon := last != nil && last.ExitCode != 0 && !last.StartedAt.IsZero() && last.FinishedAt.Sub(last.StartedAt.Time) < stableRun
		if endedSoon || waiting != nil && waiting.Reason == "CrashLoopBackOff" {
			p.Crashing, p.NotReadyReason = true, cmp.Or(p.NotReadyReason, "container "+container.Name+" keeps crashing")
		}
	}
}

func (p *Pod) readRunning(status *corev1.PodStatus) {
	for _, container := range status.ContainerStatuses {
		if running := container.State.Running; running != nil && !p.Started.IsZero() && running.StartedAt.After(p.Started) {
			p.runningAfter = max(p.runningAfter, int32(running.StartedAt.Sub(p.Started)/time.Second))
		}
	}
}

// RunningSince returns since when the containers of a pod that is not Ready have run, by its node's clock, or zero.
func (p *Pod) RunningSince() time.Time {
	if p.Phase != corev1.PodRunning || p.Ready || p.Started.IsZero() {
		return time.Time{}
	}
	return p.Started.Add(time.Duration(p.runningAfter) * time.Second)
}

// readRestarts is for a container that came back so quickly that the pod's condition never changed.
func (p *Pod) readRestarts(status *corev1.PodStatus) {
	for _, container := range status.ContainerStatuses {
		if running := container.State.Running; running != nil && running.StartedAt.After(p.ReadySince) {
			p.ReadySince = running.StartedAt.Time
		}
	}
}

func (p *Pod) readWaiting(status *corev1.PodStatus, known operators.Pod) {
	isInitialized := slices.ContainsFunc(status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodInitialized && condition.Status == corev1.ConditionTrue
	})
	hasWork, hasFailed := false, false
	for i, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		isInit := i < len(status.InitContainerStatuses)
		// An init container that runs on in an initialized pod is a sidecar.
		isSidecar := known.IsSidecar(container.Name) || isInit && isInitialized
		hasWork = hasWork || !isSidecar && (container.State.Running != nil || !isInit && container.State.Terminated != nil)
		waiting := container.State.Waiting
		if waiting == nil || waiting.Reason == "PodInitializing" {
			continue
		}
		hasFailed = hasFailed || slices.Contains(startFailures, waiting.Reason)
		if p.NotReadyReason == "" {
			p.NotReadyReason = strings.TrimSuffix("container "+container.Name+" is in "+waiting.Reason+": "+waiting.Message, ": ")
		}
	}
	if p.Phase == corev1.PodPending && !p.Started.IsZero() && !hasWork {
		p.IdleSince = p.Started
		p.CannotStart = !p.readInitialization(status) && hasFailed
	}
}

// briefInit is the longest that an init container may run without its work being worth a wait.
const briefInit = time.Minute

// readInitialization counts a pod as idle only from the end of its last init container.
func (p *Pod) readInitialization(status *corev1.PodStatus) (hasWorked bool) {
	for _, container := range status.InitContainerStatuses {
		if ended := container.State.Terminated; ended != nil {
			hasWorked = hasWorked || ended.FinishedAt.Sub(ended.StartedAt.Time) > briefInit
			if ended.FinishedAt.After(p.IdleSince) {
				p.IdleSince = ended.FinishedAt.Time
			}
		}
	}
	return hasWorked
}

func (p *Pod) readEnd(status *corev1.PodStatus) {
	for _, container := range status.ContainerStatuses {
		if ended := container.State.Terminated; ended != nil && !p.Started.IsZero() {
			p.ranFor = max(p.ranFor, int32(min(ended.FinishedAt.Sub(p.Started).Seconds(), math.MaxInt32)))
		}
	}
}

// RanFor returns how long a pod that has succeeded ran, and otherwise zero.
func (p *Pod) RanFor() time.Duration { return time.Duration(p.ranFor) * time.Second }
