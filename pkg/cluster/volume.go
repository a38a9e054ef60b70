package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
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
