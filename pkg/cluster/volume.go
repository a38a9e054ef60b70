package cluster

import (
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"
)

// Volume is what draining needs to know of a PersistentVolume.
type Volume struct {
	Meta
	// Shared means that several nodes can have it at once.
	Shared bool
	// Reach is its node affinity, or nil. Zones are the labels that said the same before there was one.
	Reach *corev1.NodeSelector
	Zones map[string]string

	// claim is the namespace/name that the volume is bound to.
	claim string
	// nodeAffinity is where the volume can be used, or nil for anywhere.
	nodeAffinity *nodeaffinity.LazyErrorNodeSelector
}

func volumeFrom(object *corev1.PersistentVolume) *Volume {
	modes := object.Spec.AccessModes
	row := &Volume{Meta: metaFrom(object), Shared: slices.Contains(modes, corev1.ReadWriteMany) || slices.Contains(modes, corev1.ReadOnlyMany)}
	if claim := object.Spec.ClaimRef; claim != nil && object.Status.Phase != corev1.VolumeReleased {
		row.claim = claim.Namespace + "/" + claim.Name
	}
	if affinity := object.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
		row.Reach, row.nodeAffinity = affinity.Required, nodeaffinity.NewLazyErrorNodeSelector(affinity.Required)
	}
	row.Zones = keep(object.Labels, func(key string) bool { return strings.HasSuffix(key, "/zone") || strings.HasSuffix(key, "/region") })
	return row
}

// VolumeOf returns the volume that a claim is bound to, or nil.
func (s Snapshot) VolumeOf(namespace, claim string) *Volume {
	return first[Volume](s, volumes, byClaim, namespace+"/"+claim)
}

// Attachment is a VolumeAttachment. It exists until its volume has been detached from its node.
type Attachment struct {
	Meta
	Node, Volume string
	// DetachError is the driver's reason why the volume does not detach, if it has given one.
	DetachError string
}

func attachmentFrom(object *storagev1.VolumeAttachment) *Attachment {
	row := &Attachment{Meta: metaFrom(object), Node: object.Spec.NodeName, Volume: ptr.Deref(object.Spec.Source.PersistentVolumeName, "")}
	if failure := object.Status.DetachError; failure != nil {
		row.DetachError = failure.Message
	}
	return row
}

// AttachmentsOn returns a node's attachments.
func (s Snapshot) AttachmentsOn(node string) []*Attachment {
	return all[Attachment](s, attachments, byNode, node)
}

// nodeConstraintsOf returns what an unscheduled pod's selector, affinity and volumes ask of a node.
func (s Snapshot) nodeConstraintsOf(pod *Pod) (ties []func(*corev1.Node) (bool, error)) {
	if pod.unscheduled != nil && pod.unscheduled.affinity != nil {
		ties = append(ties, pod.unscheduled.affinity.Match)
	}
	for _, claim := range pod.Claims {
		if bound := s.VolumeOf(pod.Namespace, claim); bound != nil && bound.nodeAffinity != nil {
			ties = append(ties, bound.nodeAffinity.Match)
		}
	}
	return ties
}

// Suits reports whether an unscheduled pod could run on a node but for its cordon, going by its selector,
// affinity, volumes and tolerations.
func (s Snapshot) Suits(node *Node, pod *Pod) bool {
	if pod.unscheduled == nil {
		return false
	}
	_, isRepelled := schedulinghelpers.FindMatchingUntoleratedTaint(logr.Discard(), node.Taints, pod.unscheduled.tolerations, func(taint *corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && taint.Key != corev1.TaintNodeUnschedulable
	}, true)
	return !isRepelled && allows(s.nodeConstraintsOf(pod), node)
}

// PinnedTo returns the only node that an unscheduled pod's selector, affinity and volumes allow. It
// returns nil if they allow several or none, or if the pod has no such ties.
func (s Snapshot) PinnedTo(pod *Pod) *Node {
	ties := s.nodeConstraintsOf(pod)
	if pod.Node != "" || len(ties) == 0 {
		return nil
	}
	var only *Node
	for _, node := range s.Nodes() {
		if !allows(ties, node) {
			continue
		}
		if only != nil {
			return nil
		}
		only = node
	}
	return only
}

func allows(ties []func(*corev1.Node) (bool, error), node *Node) bool {
	candidate := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}}
	for _, matches := range ties {
		// The scheduler, too, takes a term that it cannot read to match nothing.
		if ok, err := matches(candidate); err != nil || !ok {
			return false
		}
	}
	return true
}
