package cluster

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Policy is a DrainPolicy with its selector compiled.
type Policy struct {
	*v1.DrainPolicy
	pods labels.Selector
}

func policyFrom(object *v1.DrainPolicy) *Policy {
	return &Policy{DrainPolicy: slim(object), pods: Compile(object.Spec.PodSelector)}
}

// String returns its namespace/name.
func (p *Policy) String() string { return p.Namespace + "/" + p.Name }

// Selects reports whether the policy covers a pod.
func (p *Policy) Selects(pod *Pod) bool {
	return pod.Namespace == p.Namespace && p.pods.Matches(labels.Set(pod.Labels))
}

// WarmUp returns the policy's warmUp.
func (p *Policy) WarmUp() time.Duration { return lengthOf(p.Spec.WarmUp, 0) }

// Policies returns every DrainPolicy, also those that are not in effect.
func (s Snapshot) Policies() []*Policy { return all[Policy](s, policies, byID) }

// Policy returns the one of this namespace/name, or nil.
func (s Snapshot) Policy(name string) *Policy { return first[Policy](s, policies, byID, name) }

// AllPoliciesIn returns those of a namespace, in order of name.
func (s Snapshot) AllPoliciesIn(namespace string) []*Policy {
	return all[Policy](s, policies, byPrefix, namespace+"/")
}

// PoliciesIn returns those of a namespace that are in effect. The cap bounds what one tenant can cost each decision.
func (s Snapshot) PoliciesIn(namespace string) (inEffect []*Policy) {
	found := must(s.txn.Get(policies, byPrefix, namespace+"/"))
	for row := found.Next(); row != nil && len(inEffect) < v1.MaxPolicies; row = found.Next() {
		inEffect = append(inEffect, row.(*Policy))
	}
	return inEffect
}

// PoliciesOf returns those that cover a pod, in order of name.
func (s Snapshot) PoliciesOf(pod *Pod) []*Policy {
	return slices.DeleteFunc(s.PoliciesIn(pod.Namespace), func(policy *Policy) bool { return !policy.Selects(pod) })
}
