package cluster

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// slim returns a shallow copy of one of our own objects without its status's managed fields, which can be most of
// its size. The API server takes no notice of the rest when they come back in a status update.
func slim[T any, P interface {
	*T
	metav1.Object
}](object P) P {
	shallow := P(new(*object))
	var kept []metav1.ManagedFieldsEntry
	for _, entry := range object.GetManagedFields() {
		if entry.Subresource == "" {
			kept = append(kept, entry)
		}
	}
	shallow.SetManagedFields(kept)
	return shallow
}

// Request returns the DrainRequest of this name, or nil.
func (s Snapshot) Request(name string) *v1.DrainRequest {
	return first[v1.DrainRequest](s, requests, byID, name)
}

// Requests returns every DrainRequest, in order of name.
func (s Snapshot) Requests() []*v1.DrainRequest { return all[v1.DrainRequest](s, requests, byID) }

// RequestOf returns the DrainRequest that a drain belongs to. It returns nil once that is gone, even
// if another has taken its name.
func (s Snapshot) RequestOf(drain *v1.NodeDrain) *v1.DrainRequest {
	if request := s.Request(drain.Spec.Request); request != nil && metav1.IsControlledBy(drain, request) {
		return request
	}
	return nil
}

// NodeOf returns a drain's node. It returns nil once that is gone, even if another has taken its name.
func (s Snapshot) NodeOf(drain *v1.NodeDrain) *Node {
	if node := s.Node(drain.Spec.NodeName); node != nil && node.UID == drain.Spec.NodeUID {
		return node
	}
	return nil
}

// Drain returns the NodeDrain of this name, or nil.
func (s Snapshot) Drain(name string) *v1.NodeDrain { return first[v1.NodeDrain](s, drains, byID, name) }

// Drains returns every NodeDrain, in order of name.
func (s Snapshot) Drains() []*v1.NodeDrain { return all[v1.NodeDrain](s, drains, byID) }

// DrainsOn returns the NodeDrains for a node's name, finished ones too, in order of name.
func (s Snapshot) DrainsOn(node string) []*v1.NodeDrain {
	return all[v1.NodeDrain](s, drains, byNode, node)
}

// DrainsOf returns a request's NodeDrains, in order of name.
func (s Snapshot) DrainsOf(request *v1.DrainRequest) []*v1.NodeDrain {
	return all[v1.NodeDrain](s, drains, byOwner, string(request.UID))
}

// FailedDrainsOf returns those of a request's NodeDrains that have failed, in order of name.
func (s Snapshot) FailedDrainsOf(request *v1.DrainRequest) []*v1.NodeDrain {
	return all[v1.NodeDrain](s, drains, byFailedOwner, string(request.UID))
}

// DrainsUnderWay returns the NodeDrains that hold a slot, in order of name.
func (s Snapshot) DrainsUnderWay() []*v1.NodeDrain {
	return all[v1.NodeDrain](s, drains, bySlot, holdsSlot)
}
