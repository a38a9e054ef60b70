// Package localdata judges whether a pod's emptyDirs and writable hostPaths hold data, from the pod alone. In doubt, they do.
// It is pure, and runs for every pod in the cluster, so it allocates next to nothing.
//
// In doubt, a volume holds data. A needless question costs one answer, and a wrong eviction cannot be taken back. Only the pod is
// read, so the agent, the coordinator and the plugin agree.
package localdata

import (
	"iter"

	corev1 "k8s.io/api/core/v1"
)

// Verdict is what one volume holds.
type Verdict struct {
	Volume string
	// HostPath is empty for an emptyDir.
	HostPath string
	// Data means that it holds something that the pod's replacement would lack, or that nothing shows otherwise.
	Data   bool
	Reason Reason
}

// Pod is a pod, with what is known of it beyond its spec.
type Pod struct {
	*corev1.Pod
	// OwnerKind is the kind of its controller.
	OwnerKind string
	// ServesNode means that it is never replaced on another node, whatever its spec allows.
	ServesNode bool
	// Marked and Known name the volumes that the pod's annotation and the table of operators give up.
	Marked, Known func(volume string) bool
	// Optional names the volumes that, by that table, stay empty unless a setting points there.
	Optional func(volume string) bool
}

// Judge gives a verdict on each emptyDir, and on each hostPath that a container can write to.
func Judge(pod Pod) iter.Seq[Verdict] {
	return func(yield func(Verdict) bool) {
		for i := range pod.Spec.Volumes {
			volume := &pod.Spec.Volumes[i]
			if volume.EmptyDir == nil && (volume.HostPath == nil || !pod.canWrite(volume.Name)) {
				continue
			}
			found := pod.judge(volume)
			verdict := Verdict{Volume: volume.Name, Data: found.data, Reason: found.reason}
			if volume.HostPath != nil {
				verdict.HostPath = volume.HostPath.Path
			}
			if !yield(verdict) {
				return
			}
		}
	}
}

// judge takes the worst of a volume's mounts, since one volume can back both /tmp and a database.
func (p Pod) judge(volume *corev1.Volume) outcome {
	for _, row := range volumeEvidence {
		if row.applies(p, volume) {
			return row.outcome
		}
	}
	name := meaningOfName(volume)
	var found outcome
	for each := range p.mountsOf(volume.Name) {
		if !each.writesWhileRunning() {
			continue
		}
		if next := p.useOf(volume, name, each).judge(); next.data {
			return next
		} else if found.reason == "" {
			found = next
		}
	}
	return found
}

func (u use) judge() outcome {
	for _, row := range mountEvidence {
		if row.applies(u) {
			return row.outcome
		}
	}
	return data(NoEvidence)
}
