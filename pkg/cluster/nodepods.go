package cluster

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

// Pods are most of the snapshot. Two things here keep them small: nodePods, and share.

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

func (n *nodePods) place(pod *Pod) (at int, found bool) {
	return slices.BinarySearchFunc(n.pods, pod, func(a, b *Pod) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

func (n *nodePods) add(pod *Pod) {
	if at, _ := n.place(pod); pod.Node != "" && !pod.Placeholder {
		n.pods = slices.Insert(n.pods, at, pod)
	}
}

func (n *nodePods) remove(pod *Pod) {
	if at, found := n.place(pod); found {
		n.pods = slices.Delete(n.pods, at, at+1)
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
