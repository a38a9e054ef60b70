package cluster

import (
	"unique"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/operators"
)

// Gang names the pods that stop together with this one, such as "JobSet team/train". It is empty for a pod that works alone.
// The name is unique in the cluster, and stays the same when the gang restarts.
func (p *Pod) Gang() string {
	if p.gang == (unique.Handle[string]{}) {
		return ""
	}
	return p.gang.Value()
}

func (p *Pod) joinGang(object *corev1.Pod) {
	if gang := operators.GangOf(object, p.RunsToCompletion); gang != "" {
		p.gang = unique.Make(gang)
	}
}

// PodsOfGang returns a gang's pods in order of name, with those that have finished or have no node yet.
func (s Snapshot) PodsOfGang(gang string) []*Pod { return all[Pod](s, pods, byGang, gang) }
