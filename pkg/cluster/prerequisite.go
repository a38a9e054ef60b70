package cluster

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Prerequisite is an object on which the creation or the start of a pod depends, where little matters but that it exists.
type Prerequisite struct {
	Meta
	Kind        PrerequisiteKind
	Terminating bool
}

// PrerequisiteKind is the kind of a Prerequisite.
type PrerequisiteKind string

// The kinds of Prerequisite.
const (
	ServiceAccount PrerequisiteKind = "ServiceAccount"
	PriorityClass  PrerequisiteKind = "PriorityClass"
	LimitRange     PrerequisiteKind = "LimitRange"
	Claim          PrerequisiteKind = "PersistentVolumeClaim"
)

func prerequisiteFrom(kind PrerequisiteKind, object metav1.Object) *Prerequisite {
	return &Prerequisite{Meta: metaFrom(object), Kind: kind, Terminating: object.GetDeletionTimestamp() != nil}
}

// Prerequisite returns the one of this name, or nil. A PriorityClass has no namespace.
func (s Snapshot) Prerequisite(kind PrerequisiteKind, namespace, name string) *Prerequisite {
	return first[Prerequisite](s, prerequisites, byID, string(kind)+"/"+Meta{Namespace: namespace, Name: name}.String())
}

// HasAny reports whether the snapshot has a Prerequisite of this kind in the namespace.
func (s Snapshot) HasAny(kind PrerequisiteKind, namespace string) bool {
	return first[Prerequisite](s, prerequisites, byPrefix, string(kind)+"/"+Meta{Namespace: namespace}.String()) != nil
}

// Quota is a ResourceQuota. One with scopes has neither list, since it may not apply to a given pod.
type Quota struct {
	Meta
	Hard, Used corev1.ResourceList
}

func quotaFrom(object *corev1.ResourceQuota) *Quota {
	if len(object.Spec.Scopes) > 0 || object.Spec.ScopeSelector != nil {
		return &Quota{Meta: metaFrom(object)}
	}
	return &Quota{Meta: metaFrom(object), Hard: object.Status.Hard, Used: object.Status.Used}
}

// QuotasIn returns a namespace's quotas, in order of name.
func (s Snapshot) QuotasIn(namespace string) []*Quota {
	return all[Quota](s, quotas, byPrefix, namespace+"/")
}

// Refusal is an Event in which a controller says that it could not create a pod. A StatefulSet says so nowhere else.
type Refusal struct {
	Meta
	Message string
	// At is when it last happened.
	At       time.Time
	workload types.UID
}

func refusalFrom(object *corev1.Event) *Refusal {
	return &Refusal{Meta: metaFrom(object), Message: object.Message, At: object.LastTimestamp.Time, workload: object.InvolvedObject.UID}
}

// LastRefusalOf returns a workload's latest Refusal, or nil.
func (s Snapshot) LastRefusalOf(workload types.UID) (last *Refusal) {
	for _, refusal := range all[Refusal](s, refusals, byOwner, string(workload)) {
		if last == nil || refusal.At.After(last.At) {
			last = refusal
		}
	}
	return last
}
