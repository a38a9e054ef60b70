package cluster

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

// Pods are most of the view, so two things here keep them small.

// tenancy is one node's pods, in order of namespace and name. It takes the place of an index, which would
// cost 600 bytes a pod. A node has few enough pods to copy the list at each change.
type tenancy struct {
	Meta
	pods []*Pod
}

// PodsOn returns a node's pods, in order of namespace and name.
func (s Snapshot) PodsOn(node string) []*Pod {
	if row := first[tenancy](s, tenancies, byID, node); row != nil {
		return slices.Clone(row.pods)
	}
	return nil
}

func (t *tenancy) place(pod *Pod) (at int, found bool) {
	return slices.BinarySearchFunc(t.pods, pod, func(a, b *Pod) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

func (t *tenancy) add(pod *Pod) {
	if at, _ := t.place(pod); pod.Node != "" {
		t.pods = slices.Insert(t.pods, at, pod)
	}
}

func (t *tenancy) remove(pod *Pod) {
	if at, found := t.place(pod); found {
		t.pods = slices.Delete(t.pods, at, at+1)
	}
}

// tenancyOf returns the writer's own copy.
func (w *writer) tenancyOf(node string) *tenancy {
	if w.tenancies[node] == nil {
		w.tenancies[node] = &tenancy{Meta: Meta{Name: node}, pods: w.before.PodsOn(node)}
	}
	return w.tenancies[node]
}

func (w *writer) storeTenancies() (err error) {
	for _, row := range w.tenancies {
		if len(row.pods) > 0 {
			err = errors.Join(err, w.txn.Insert(tenancies, row))
		} else if w.stored(tenancies, row) != nil {
			err = errors.Join(err, w.txn.Delete(tenancies, row))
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
