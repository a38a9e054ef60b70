package testutil

import v1 "github.com/nodedrain/nodedrain/pkg/api/v1"

// DrainPolicy returns one in Namespace.
func DrainPolicy(name string, spec v1.DrainPolicySpec) *v1.DrainPolicy {
	return &v1.DrainPolicy{ObjectMeta: named(Namespace, name), Spec: spec}
}
