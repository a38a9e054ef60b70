// Package dra tells whether a node has devices for a pod's ResourceClaims. It runs the scheduler's own
// allocator on objects that it is given, and so is pure.
package dra

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// Inventory is a cluster's devices and claims. It is not safe for concurrent use.
type Inventory struct {
	// claims are by namespace/name.
	claims  map[string]*resourcev1.ResourceClaim
	classes classes
	slices  map[string]*resourcev1.ResourceSlice
	rules   map[string]*resourcev1.DeviceTaintRule
}

// NewInventory returns an empty Inventory.
func NewInventory() *Inventory {
	return &Inventory{
		claims: map[string]*resourcev1.ResourceClaim{}, classes: classes{},
		slices: map[string]*resourcev1.ResourceSlice{}, rules: map[string]*resourcev1.DeviceTaintRule{},
	}
}

// Add records an object, if it is of a kind that bears on devices.
func (inv *Inventory) Add(object runtime.Object) {
	switch object := object.(type) {
	case *resourcev1.ResourceClaim:
		inv.claims[object.Namespace+"/"+object.Name] = object
	case *resourcev1.DeviceClass:
		inv.classes[object.Name] = object
	case *resourcev1.ResourceSlice:
		inv.slices[object.Name] = object
	case *resourcev1.DeviceTaintRule:
		inv.rules[object.Name] = object
	}
}

// Provides reports whether a DeviceClass can stand in for an extended resource that a node does not list.
func (inv *Inventory) Provides(name corev1.ResourceName) bool {
	for _, class := range inv.classes {
		if ptr.Deref(class.Spec.ExtendedResourceName, "") == string(name) {
			return true
		}
	}
	return strings.HasPrefix(string(name), resourcev1.ResourceDeviceClassPrefix)
}

// tainted returns a slice with the taints that rules add to its devices.
func (inv *Inventory) tainted(slice *resourcev1.ResourceSlice) *resourcev1.ResourceSlice {
	if len(inv.rules) == 0 {
		return slice
	}
	slice = slice.DeepCopy()
	allows := func(wanted *string, actual string) bool { return wanted == nil || *wanted == actual }
	for _, rule := range inv.rules {
		selector := rule.Spec.DeviceSelector
		if selector == nil || !allows(selector.Driver, slice.Spec.Driver) || !allows(selector.Pool, slice.Spec.Pool.Name) {
			continue
		}
		for i := range slice.Spec.Devices {
			if device := &slice.Spec.Devices[i]; allows(selector.Device, device.Name) {
				device.Taints = append(device.Taints, rule.Spec.Taint)
			}
		}
	}
	return slice
}

// classes are by name. The allocator looks them up through these methods.
type classes map[string]*resourcev1.DeviceClass

func (c classes) List() ([]*resourcev1.DeviceClass, error) {
	return slices.Collect(maps.Values(c)), nil
}

func (c classes) Get(name string) (*resourcev1.DeviceClass, error) {
	if c[name] == nil {
		return nil, fmt.Errorf("there is no DeviceClass %s", name)
	}
	return c[name], nil
}

// Ref is one of a pod's claims.
type Ref struct {
	// name is namespace/name.
	name string
	// generated means that it was made from a template, and ends with the pod.
	generated bool
}

// RefsOf returns a pod's claims.
func RefsOf(pod *corev1.Pod) (refs []Ref) {
	for _, each := range pod.Spec.ResourceClaims {
		name := each.ResourceClaimName
		if i := slices.IndexFunc(pod.Status.ResourceClaimStatuses,
			func(status corev1.PodResourceClaimStatus) bool { return status.Name == each.Name }); name == nil && i >= 0 {
			// A status without a name says that no claim was needed.
			if name = pod.Status.ResourceClaimStatuses[i].ResourceClaimName; name == nil {
				continue
			}
		}
		if ref := (Ref{name: pod.Namespace + "/" + ptr.Deref(name, ""), generated: each.ResourceClaimName == nil}); !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs
}
