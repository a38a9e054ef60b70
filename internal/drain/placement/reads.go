package placement

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// The methods in this file tell a reader what else an Inventory needs before some pods can be judged.

// LooksBeyondItsNamespace reports whether pods of other namespaces have a say in where this one may go.
func (inv *Inventory) LooksBeyondItsNamespace(pod types.UID) bool {
	own := inv.pods[pod]
	return own != nil && slices.ContainsFunc(slices.Concat(own.affinity, own.antiAffinity), func(t *term) bool { return t.home == "" })
}

// SelectsNamespaces reports whether any pod's affinity or anti-affinity goes by the labels of namespaces.
func (inv *Inventory) SelectsNamespaces() bool { return inv.selectsNamespaces }

// Neighbours selects, in a pod's namespace, the pods that it has to be near, apart from or spread among,
// and those of workloads that keep it out of their zones.
func (inv *Inventory) Neighbours(pod *cluster.Pod) []labels.Selector {
	own := inv.pods[pod.UID]
	if own == nil || !moves(pod) {
		return nil
	}
	var selectors []labels.Selector
	for _, t := range slices.Concat(own.affinity, own.antiAffinity) {
		selectors = append(selectors, t.pods)
	}
	for _, rule := range own.spreads {
		selectors = append(selectors, rule.pods)
	}
	for _, each := range inv.antiAffinities[pod.Namespace] {
		if each.avoids.Matches(labels.Set(pod.Labels)) {
			selectors = append(selectors, each.pods)
		}
	}
	return selectors
}

// Uses is what some pods' replacements ask for, beyond what nodes and pods tell.
type Uses struct {
	// CSI takes CSINodes, CSIDrivers and VolumeAttachments. NewVolumes takes StorageClasses.
	CSI, NewVolumes bool
	// Devices takes all of dynamic resource allocation. ExtendedResources takes DeviceClasses.
	Devices, ExtendedResources bool
}

// UsesOf needs the PersistentVolumes to have been added.
func (inv *Inventory) UsesOf(pods []*cluster.Pod) (uses Uses) {
	for _, pod := range pods {
		own := inv.pods[pod.UID]
		if own == nil || !pod.Live() || !moves(pod) {
			continue
		}
		uses.CSI = uses.CSI || slices.ContainsFunc(inv.volumesOf(pod, own), func(v *volume) bool { return v.driver != "" })
		uses.NewVolumes = uses.NewVolumes || len(own.ephemeral) > 0
		uses.Devices = uses.Devices || len(own.devices) > 0
		for name := range own.amounts {
			uses.ExtendedResources = uses.ExtendedResources || strings.Contains(string(name), "/")
		}
	}
	return uses
}
