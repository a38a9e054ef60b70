package doctor

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
)

// need is some verbs on some resources of one group. A test holds these equal to the shipped RBAC.
type need struct {
	account, group   string
	resources, verbs string
	// namespace is empty for the whole cluster.
	namespace, name string
}

// ownNamespace stands for the installation's.
const ownNamespace = "(own)"

const ours, read = "nodedrain.dev", "list watch"

var needs = []need{
	{account: names.Coordinator, group: ours, resources: "drainpools", verbs: "get list watch create"},
	{account: names.Coordinator, group: ours, resources: "drainrequests", verbs: "get list watch create patch delete"},
	{account: names.Coordinator, group: ours, resources: "nodedrains", verbs: "get list watch create patch"},
	{account: names.Coordinator, group: ours, resources: "drainpolicies", verbs: read},
	{account: names.Coordinator, group: ours, resources: "drainpolicies/status drainpools/status drainrequests/status nodedrains/status", verbs: "update"},
	{account: names.Coordinator, resources: "nodes", verbs: "get list watch patch"},
	{account: names.Coordinator, resources: "nodes/status", verbs: "patch"},
	{account: names.Coordinator, resources: "pods/eviction", verbs: "create"},
	{account: names.Coordinator, resources: "pods", verbs: "list watch delete patch"},
	{account: names.Coordinator, group: "apps", resources: "replicasets/finalizers", verbs: "update"},
	{account: names.Coordinator, resources: "namespaces persistentvolumes replicationcontrollers services", verbs: read},
	{account: names.Coordinator, resources: "events limitranges persistentvolumeclaims resourcequotas serviceaccounts", verbs: read},
	{account: names.Coordinator, group: "scheduling.k8s.io", resources: "priorityclasses", verbs: read},
	{account: names.Coordinator, group: "policy", resources: "poddisruptionbudgets", verbs: read},
	{account: names.Coordinator, group: "storage.k8s.io", resources: "volumeattachments", verbs: read},
	{account: names.Coordinator, group: "batch", resources: "jobs", verbs: read},
	{account: names.Coordinator, group: "apps", resources: "daemonsets deployments replicasets statefulsets", verbs: read},
	{account: names.Coordinator, group: "admissionregistration.k8s.io", resources: "mutatingwebhookconfigurations validatingwebhookconfigurations", verbs: read},
	{account: names.Coordinator, resources: "configmaps", verbs: read, name: names.AutoscalerStatus},
	{account: names.Coordinator, resources: "pods", verbs: "get create delete", namespace: ownNamespace},
	{account: names.Coordinator, resources: "configmaps", verbs: "create", namespace: ownNamespace},
	{account: names.Coordinator, resources: "configmaps", verbs: "get update", namespace: ownNamespace, name: names.Ledger},
	{account: names.Coordinator, group: "coordination.k8s.io", resources: "leases", verbs: "create", namespace: ownNamespace},
	{account: names.Coordinator, group: "coordination.k8s.io", resources: "leases", verbs: "get update", namespace: ownNamespace, name: names.Coordinator},
	{account: names.Coordinator, resources: "events", verbs: "create"},

	{account: names.Agent, resources: "namespaces nodes pods", verbs: read},
	{account: names.Agent, group: "policy", resources: "poddisruptionbudgets", verbs: read},
	{account: names.Agent, group: ours, resources: "drainpools drainrequests nodedrains", verbs: read},
	{account: names.Agent, group: ours, resources: "nodedrains/status", verbs: "patch"},
	{account: names.Agent, resources: "events", verbs: "create", namespace: metav1.NamespaceDefault},
}

// right is one verb on one resource.
type right struct {
	account, verb, group, resource, namespace, name string
}

func rightsIn(namespace string) []right {
	var rights []right
	for _, each := range needs {
		for resource := range strings.FieldsSeq(each.resources) {
			for verb := range strings.FieldsSeq(each.verbs) {
				rights = append(rights, right{each.account, verb, each.group, resource, strings.Replace(each.namespace, ownNamespace, namespace, 1), each.name})
			}
		}
	}
	return rights
}

func (e *diagnosis) user(account string) string {
	return "system:serviceaccount:" + e.namespace + ":" + account
}

func (e *diagnosis) rights(ctx context.Context) (Check, error) {
	rights := rightsIn(e.namespace)
	missing := make([]string, len(rights))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, each := range rights {
		group.Go(func() error {
			allowed, err := e.isAllowed(ctx, each)
			if !allowed {
				missing[i] = each.account + " cannot " + each.verb + " " + each.resource
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Check{}, err
	}
	if missing = slices.DeleteFunc(missing, func(lack string) bool { return lack == "" }); len(missing) > 0 {
		return reinstall("%s", text.List(missing, 5)), nil
	}
	return ok("both service accounts have every right that they need"), nil
}

func (e *diagnosis) isAllowed(ctx context.Context, r right) (bool, error) {
	resource, subresource, _ := strings.Cut(r.resource, "/")
	review, err := e.client.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{
			User:   e.user(r.account),
			Groups: []string{"system:serviceaccounts", "system:serviceaccounts:" + e.namespace, "system:authenticated"},
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: r.verb, Group: r.group, Resource: resource, Subresource: subresource, Namespace: r.namespace, Name: r.name,
			},
		},
	}, metav1.CreateOptions{})
	return err == nil && review.Status.Allowed, err
}
