package cluster

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

// Pods are most of the snapshot, so two things here keep them small.

// nodePods is one node's pods, in order of namespace and name. It takes the place of an index, which would
// cost 600 bytes a pod. A node has few enough pods to copy the list at each change.
type nodePods struct {
	Meta
	pods []*Pod
}

// PodsOn returns a node's pods, in order of namespace and name.
func (s Snapshot) PodsOn(node string) []*Pod {
	if row := first[nodePods](s, podsByNode, byID, node); row != nil {
		return slices.Clone(row.pods)
	}
	return nil
}

func (t *nodePods) place(pod *Pod) (at int, found bool) {
	return slices.BinarySearchFunc(t.pods, pod, func(a, b *Pod) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

func (t *nodePods) add(pod *Pod) {
	if at, _ := t.place(pod); pod.Node != "" && !pod.Placeholder {
		t.pods = slices.Insert(t.pods, at, pod)
	}
}

func (t *nodePods) remove(pod *Pod) {
	if at, found := t.place(pod); found {
		t.pods = slices.Delete(t.pods, at, at+1)
	}
}

// podsOn returns the writer's own copy.
func (w *writer) podsOn(node string) *nodePods {
	if w.podsByNode[node] == nil {
		w.podsByNode[node] = &nodePods{Meta: Meta{Name: node}, pods: w.before.PodsOn(node)}
	}
	return w.podsByNode[node]
}

func (w *writer) storePodsByNode() (err error) {
	for _, row := range w.podsByNode {
		if len(row.pods) > 0 {
			err = errors.Join(err, w.txn.Insert(podsByNode, row))
		} else if w.stored(podsByNode, row) != nil {
			err = errors.Join(err, w.txn.Delete(podsByNode, row))
		}
	}
	return err
}

// share returns a copy of a pod that points to a sibling's memory wherever the two say the same.
func (w *writer) share(pod *Pod) *Pod {
	owner := pod.Owner.UID
	if w.siblings[owner] == nil {
		w.siblings[owner] = cmp.Or(first[Pod](w.before, pods, byOwner, string(owner)), pod)
	}
	sibling := w.siblings[owner]
	if sibling.Owner != pod.Owner || sibling.Namespace != pod.Namespace {
		return pod
	}
	shared := *pod
	shared.Owner, shared.Namespace = sibling.Owner, sibling.Namespace
	if maps.Equal(sibling.Labels, pod.Labels) {
		shared.Labels = sibling.Labels
	}
	return &shared
}
