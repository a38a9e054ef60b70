package doctor

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// CanSurge asks whether the coordinator in a namespace has the right that the component "surge" grants.
func CanSurge(ctx context.Context, client *kube.Client, namespace string) (bool, error) {
	e := &diagnosis{client: client, namespace: namespace}
	return e.isAllowed(ctx, right{account: names.Coordinator, verb: "patch", resource: "pods"})
}

// surge has nothing to say unless a pool is set to surge.
func (e *diagnosis) surge(ctx context.Context) (Check, error) {
	pools, err := e.client.Pools.List(ctx, metav1.ListOptions{})
	if err != nil {
		return Check{}, err
	}
	var surging []string
	for _, pool := range pools.Items {
		if pool.Spec.Surge != "" && pool.Spec.Surge != v1.SurgeNever {
			surging = append(surging, pool.Name)
		}
	}
	if len(surging) == 0 {
		return Check{}, nil
	}
	switch allowed, err := CanSurge(ctx, e.client, e.namespace); {
	case err != nil:
		return Check{}, err
	case allowed:
		return ok(`the component "surge" is installed`), nil
	}
	return Check{
		Verdict: Warning, Message: "surge is set in " + text.Plural(len(surging), "pool ", "pools ") + text.List(surging, 5) + `, but the component "surge" is not installed`,
		Fix: "with Helm, set surge.enabled; otherwise, from a clone of nodedrain", Command: "kubectl apply -k manifests/components/surge",
	}, nil
}
