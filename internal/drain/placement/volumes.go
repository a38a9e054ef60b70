package placement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/component-helpers/storage/ephemeral"
	storagehelpers "k8s.io/component-helpers/storage/volume"
	csitranslation "k8s.io/csi-translation-lib"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// storage is the part of an Inventory that is about volumes.
type storage struct {
	// claimed holds the volumes by namespace/claim, and volumes by their own names.
	claimed, volumes map[string]*volume
	csiNodes         map[string][]storagev1.CSINodeDriver
	drivers          map[string]storagev1.CSIDriverSpec
	classes          map[string]*storagev1.StorageClass
}

func newStorage() storage {
	return storage{
		claimed: map[string]*volume{}, volumes: map[string]*volume{}, csiNodes: map[string][]storagev1.CSINodeDriver{},
		drivers: map[string]storagev1.CSIDriverSpec{}, classes: map[string]*storagev1.StorageClass{},
	}
}

type volume struct {
	name, class string
	// driver and handle are empty for a volume that no CSI driver serves.
	driver, handle string
	// reach is the node affinity, or nil. zones are the labels that said the same before there was one.
	reach *nodeaffinity.LazyErrorNodeSelector
	zones map[string][]string
	// where is both of those, for people.
	where string
	// selector is what reach was compiled from.
	selector *corev1.NodeSelector
	// onePod means ReadWriteOncePod.
	onePod bool
	// isEphemeral is set on a pod's own copy of a volume that ends with the pod.
	isEphemeral bool
}

// zoneLabels has each label that confines a volume, with the label that a node may have in its place.
var zoneLabels = map[string]string{
	corev1.LabelTopologyZone: corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone: corev1.LabelTopologyZone,
	corev1.LabelTopologyRegion: corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
}

var translator = csitranslation.New()

func (s *storage) addVolume(object *corev1.PersistentVolume) {
	v := &volume{
		name: object.Name, class: storagehelpers.GetPersistentVolumeClass(object),
		onePod: slices.Contains(object.Spec.AccessModes, corev1.ReadWriteOncePod),
	}
	if translator.IsPVMigratable(object) {
		v.servedAs(translator.TranslateInTreePVToCSI(klog.Logger{}, object))
	} else {
		v.servedAs(object, nil)
	}
	var zones []string
	for key, value := range object.Labels {
		// The scheduler ignores a list with an empty entry.
		if values := strings.Split(value, "__"); zoneLabels[key] != "" && !slices.Contains(values, "") {
			if v.zones == nil {
				v.zones = map[string][]string{}
			}
			v.zones[key], zones = values, append(zones, key+"="+strings.Join(values, "|"))
		}
	}
	if affinity := object.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
		v.confineTo(affinity.Required)
	}
	slices.Sort(zones)
	v.where = cmp.Or(v.where, strings.Join(zones, ", "))

	s.volumes[v.name] = v
	if claim := object.Spec.ClaimRef; claim != nil && object.Status.Phase != corev1.VolumeReleased && object.Status.Phase != corev1.VolumeFailed {
		// Others may be reserved for a claim that is bound already.
		if key := claim.Namespace + "/" + claim.Name; s.claimed[key] == nil || object.Status.Phase == corev1.VolumeBound {
			s.claimed[key] = v
		}
	}
}

// servedAs takes the result of a translation. The scheduler, too, counts no volume that it cannot translate.
func (v *volume) servedAs(object *corev1.PersistentVolume, err error) {
	if err == nil && object.Spec.CSI != nil {
		v.driver, v.handle = object.Spec.CSI.Driver, object.Spec.CSI.VolumeHandle
	}
}

func (v *volume) confineTo(selector *corev1.NodeSelector) {
	v.selector, v.reach, v.where = selector, nodeaffinity.NewLazyErrorNodeSelector(selector), describe(selector)
}

func (v *volume) isConfined() bool { return v.where != "" }

func (v *volume) reaches(node *nodeInfo) bool {
	if v.reach != nil {
		if matches, _ := v.reach.Match(node.Node); !matches {
			return false
		}
	}
	for key, values := range v.zones {
		value, has := node.Labels[key]
		if !has {
			value = node.Labels[zoneLabels[key]]
		}
		if !slices.Contains(values, value) {
			return !hasZone(node)
		}
	}
	return true
}

// hasZone is false in a cluster of a single zone, where the scheduler ignores a volume's zone labels.
func hasZone(node *nodeInfo) bool {
	for key := range zoneLabels {
		if labels.Set(node.Labels).Has(key) {
			return true
		}
	}
	return false
}

// ownVolumesOf returns the names of a pod's ephemeral claims, and the cloud disks that it mounts without one.
func ownVolumesOf(pod *corev1.Pod) (claims []string, inline []*volume) {
	for i := range pod.Spec.Volumes {
		switch each := &pod.Spec.Volumes[i]; {
		case each.Ephemeral != nil:
			claims = append(claims, ephemeral.VolumeClaimName(pod, each))
		case each.Projected == nil && each.PersistentVolumeClaim == nil && translator.IsInlineMigratable(each):
			disk := &volume{name: each.Name}
			disk.servedAs(translator.TranslateInTreeInlineVolumeToCSI(klog.Logger{}, each, pod.Namespace))
			inline = append(inline, disk)
		}
	}
	return claims, inline
}

func (s *storage) volumesOf(pod *cluster.Pod, own *needs) []*volume {
	volumes := slices.Clip(own.inline)
	for _, claim := range pod.Claims {
		bound := s.claimed[pod.Namespace+"/"+claim]
		if bound == nil {
			continue
		}
		if slices.Contains(own.ephemeral, claim) {
			bound = new(*bound)
			bound.isEphemeral = true
		}
		volumes = append(volumes, bound)
	}
	return volumes
}

// renewed returns the volume that a replacement gets in place of an ephemeral one, and why that is unsure.
func (s *storage) renewed(old *volume) (fresh *volume, doubt string) {
	fresh = &volume{name: "of storage class " + old.class, driver: old.driver, handle: old.handle + " renewed"}
	class := s.classes[old.class]
	switch {
	case class == nil, class.Provisioner == storagehelpers.NotSupportedProvisioner:
		return fresh, "an ephemeral volume needs a PersistentVolume that no provisioner makes"
	case ptr.Deref(s.drivers[class.Provisioner].StorageCapacity, false):
		return fresh, fmt.Sprintf("an ephemeral volume depends on the capacity that %s has left", class.Provisioner)
	case old.isConfined() && ptr.Deref(class.VolumeBindingMode, "") != storagev1.VolumeBindingWaitForFirstConsumer:
		return fresh, fmt.Sprintf("storage class %s chooses where an ephemeral volume is made", class.Name)
	case len(class.AllowedTopologies) > 0 && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer:
		fresh.confineTo(selectorOf(class.AllowedTopologies))
	}
	return fresh, ""
}

func selectorOf(topologies []corev1.TopologySelectorTerm) *corev1.NodeSelector {
	selector := &corev1.NodeSelector{NodeSelectorTerms: make([]corev1.NodeSelectorTerm, len(topologies))}
	for i, topology := range topologies {
		for _, each := range topology.MatchLabelExpressions {
			term := &selector.NodeSelectorTerms[i]
			term.MatchExpressions = append(term.MatchExpressions,
				corev1.NodeSelectorRequirement{Key: each.Key, Operator: corev1.NodeSelectorOpIn, Values: each.Values})
		}
	}
	return selector
}

// exhaustedDriver names a CSI driver that cannot attach the pod's volumes to the node, or is empty.
func (s *storage) exhaustedDriver(pod *podInfo, node *nodeInfo) string {
	for _, v := range pod.volumes {
		if v.driver == "" {
			continue
		}
		installed := s.csiNodes[node.Name]
		i := slices.IndexFunc(installed, func(driver storagev1.CSINodeDriver) bool { return driver.Name == v.driver })
		if i < 0 && ptr.Deref(s.drivers[v.driver].PreventPodSchedulingIfMissing, false) {
			return v.driver
		}
		if i >= 0 && installed[i].Allocatable != nil && installed[i].Allocatable.Count != nil && exceeds(pod, node, v.driver, int(*installed[i].Allocatable.Count)) {
			return v.driver
		}
	}
	return ""
}

// exceeds lets a pod onto a node that is over its limit, if other pods there use all of its volumes already.
func exceeds(pod *podInfo, node *nodeInfo, driver string, limit int) bool {
	handles := sets.New[string]()
	count := func(volumes []*volume) int {
		for _, v := range volumes {
			if v.driver == driver {
				handles.Insert(v.handle)
			}
		}
		return handles.Len()
	}
	for _, other := range node.pods {
		count(other.volumes)
	}
	inUse := handles.Len()
	return count(pod.volumes) > inUse && count(node.attached) > limit
}
