// Package surge starts a pod's replacement before the pod is evicted, without touching its Deployment's
// spec, which autoscalers and GitOps tools own. It is pure.
//
// The pod's controller reference is moved from its ReplicaSet to its Deployment. The ReplicaSet, one
// short, starts another pod. The old one keeps its labels, so it stays in its Services and counts for its
// budget, which opens once the replacement is Ready. It is collected if the Deployment is deleted.
//
// Taking away its pod-template-hash would free it too, but a budget then miscounts, and lets too many go.
//
// All nodes' surges stay within maxSurge. Each patch first claims a place, against the newest copy of the cluster. One whose reply
// was lost keeps its place for 2 minutes.
//
// A surge moves a controller reference, and leaves replicas to autoscalers and GitOps tools. Removing pod-template-hash would free
// the pod too, but a PDB then miscounts and lets too many go.
//
// A pod that is surged for speed is not held. It goes at its PDB's turn as it would have anyway, so such a surge cannot slow a
// drain, and needs no timeout.
//
// An Argo Rollout's pods are not surged. Kubernetes sizes a PDB by its pods' controllers, and would count a Rollout and its
// ReplicaSet twice. Argo would also lose sight of the pod, which would keep a canary's labels after it had lost that role.
package surge

import (
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Annotation holds a surged pod's mark as JSON. It is a stored format: add fields, and never change one.
const Annotation = names.SurgeAnnotation

// mark is all that it takes to finish or undo a surge. It goes in the patch that starts one.
type mark struct {
	ReplicaSet    string    `json:"replicaSet"`
	ReplicaSetUID types.UID `json:"replicaSetUID"`
	// Ready is how many Ready pods the Deployment had, this one included.
	Ready int32       `json:"ready"`
	Since metav1.Time `json:"since"`
	// ForSpeed means that the pod does not wait for its replacement.
	ForSpeed bool `json:"forSpeed,omitempty"`
	// DoNotDisrupt means that Karpenter's annotation on the pod is ours.
	DoNotDisrupt bool `json:"doNotDisrupt,omitempty"`
}

func markOf(pod *cluster.Pod) (m mark, surged bool) {
	encoded, marked := pod.Markers[Annotation]
	if !marked || pod.Owner.Kind != "Deployment" || !pod.Live() || json.Unmarshal([]byte(encoded), &m) != nil {
		return mark{}, false
	}
	return m, m.ReplicaSet != "" && m.ReplicaSetUID != ""
}

// IsSurged reports whether a pod has been taken from its ReplicaSet, and has yet to leave.
func IsSurged(pod *cluster.Pod) bool {
	_, surged := markOf(pod)
	return surged
}

// SurgedPodsOf returns a Deployment's, on every node.
func SurgedPodsOf(snapshot cluster.Snapshot, deployment types.UID) []*cluster.Pod {
	return slices.DeleteFunc(snapshot.PodsOf(deployment), func(pod *cluster.Pod) bool { return !IsSurged(pod) })
}

// StartPatch returns the strategic merge patch that surges a pod.
func StartPatch(snapshot cluster.Snapshot, start Start, now time.Time) []byte {
	pod, deployment := start.Pod, snapshot.WorkloadOf(start.Pod)
	m := mark{ReplicaSet: pod.Owner.Name, ReplicaSetUID: pod.Owner.UID, Since: metav1.NewTime(now), ForSpeed: start.Purpose == ForSpeed}
	m.Ready = cluster.CountServing(snapshot.PodsOf(deployment.UID))
	annotations := map[string]any{}
	if m.DoNotDisrupt = wouldBeCountedTwice(snapshot, pod); m.DoNotDisrupt {
		annotations[names.KarpenterDoNotDisrupt] = "true"
	}
	annotations[Annotation] = string(encode(m))
	return handOver(pod, annotations, metav1.OwnerReference{Kind: deployment.Kind, Name: deployment.Name, UID: deployment.UID})
}

// wouldBeCountedTwice is true on a node that Karpenter is removing. Karpenter buys room for the pods of such a node, and would do so
// for this one beside its replacement. It then consolidates the replacement onto that spare machine, and so on for ever. It buys none
// for a pod that it may not disrupt, and goes on asking to evict one that it has asked for already.
func wouldBeCountedTwice(snapshot cluster.Snapshot, pod *cluster.Pod) bool {
	node := snapshot.Node(pod.Node)
	_, isAnnotated := pod.Markers[names.KarpenterDoNotDisrupt]
	return node != nil && node.HasTaint(names.KarpenterTaint) && !isAnnotated
}

// UndoPatch returns the strategic merge patch that gives a surged pod back. If its ReplicaSet has gone
// meanwhile, the pod is collected, as it would have been anyway.
func UndoPatch(pod *cluster.Pod) []byte {
	m, _ := markOf(pod)
	annotations := map[string]any{Annotation: nil}
	if m.DoNotDisrupt {
		annotations[names.KarpenterDoNotDisrupt] = nil
	}
	return handOver(pod, annotations, metav1.OwnerReference{Kind: "ReplicaSet", Name: m.ReplicaSet, UID: m.ReplicaSetUID, BlockOwnerDeletion: new(true)})
}

func handOver(pod *cluster.Pod, annotations map[string]any, to metav1.OwnerReference) []byte {
	to.APIVersion, to.Controller = "apps/v1", new(true)
	return encode(map[string]any{"metadata": map[string]any{
		"uid":             pod.UID,
		"resourceVersion": pod.ResourceVersion,
		"annotations":     annotations,
		"ownerReferences": []any{map[string]any{"$patch": "delete", "uid": pod.Owner.UID}, to},
	}})
}

func encode(value any) []byte {
	// Strings, numbers and times always encode.
	encoded, _ := json.Marshal(value)
	return encoded
}
