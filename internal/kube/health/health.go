// Package health evaluates a pool's health checks against the API server. The coordinator and check both use it.
//
// A health check lists its objects each time, and keeps no watch. So it needs one verb, and its answer is never older than the
// question.
package health

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const (
	// timeout is for all of a pool's checks together. A drain keeps its domain's turn while it waits for them.
	timeout = 10 * time.Second
	// maxObjects is the most that one check may match.
	maxObjects = 10_000
	pageSize   = 500
)

// Problem is why a check is not true. Why is stable, since each change in it is a write for queued nodes.
type Problem struct {
	// Reason is Unhealthy, Unreadable, HealthCheckInvalid or HealthCheckForbidden.
	Reason v1.Reason
	Why    string
	// Err has the details that Why leaves out.
	Err error
}

// Check reads the checks' objects afresh, and returns a Problem for each check that is not true.
func Check(ctx context.Context, client *kube.Client, checks []v1.HealthCheck, lastReturn time.Time) []Problem {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var problems []Problem
	for i, check := range checks {
		if problem := evaluate(ctx, client, check, lastReturn); problem != nil {
			problem.Why = fmt.Sprintf("health check %d %s", i+1, problem.Why)
			problems = append(problems, *problem)
		}
	}
	return problems
}

func evaluate(ctx context.Context, client *kube.Client, check v1.HealthCheck, lastReturn time.Time) *Problem {
	program, err := compile(check.Expression)
	if err != nil {
		return invalid("does not compile, %v.", err)
	}
	resource, problem := resolve(ctx, client, check)
	if problem != nil {
		return problem
	}

	options := metav1.ListOptions{Limit: pageSize, LabelSelector: cluster.Compile(check.Selector).String()}
	if check.Name != "" {
		// A list needs only one verb, which the coordinator has for most built-in kinds.
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, check.Name).String()
	}
	for matched := 0; ; {
		page, err := client.Dynamic.Resource(resource).Namespace(check.Namespace).List(ctx, options)
		if err != nil {
			return unlisted(check, resource.GroupResource(), err)
		}
		if matched += len(page.Items); matched > maxObjects {
			return invalid("matches more than %d objects; narrow it.", maxObjects)
		}
		if problem := judge(ctx, program, check, page.Items, lastReturn); problem != nil {
			return problem
		}
		if options.Continue = page.GetContinue(); options.Continue != "" {
			continue
		}
		if matched == 0 {
			return &Problem{Reason: v1.ReasonUnhealthy, Why: "matches no object: there is no " + describe(check) + "."}
		}
		return nil
	}
}

func judge(ctx context.Context, program expression, check v1.HealthCheck, objects []unstructured.Unstructured, lastReturn time.Time) *Problem {
	for _, object := range objects {
		name := object.GetKind() + " " + text.Plain(path.Join(object.GetNamespace(), object.GetName()))
		switch isTrue, err := program.isTrueOf(ctx, object.Object, lastReturn); {
		case ctx.Err() != nil:
			return &Problem{Reason: v1.ReasonUnreadable, Why: "takes more than " + timeout.String() + ".", Err: ctx.Err()}
		case err != nil:
			return &Problem{Reason: v1.ReasonUnhealthy, Why: fmt.Sprintf("cannot be evaluated for %s: %s.", name, text.Line(err.Error(), maxQuoted))}
		case !isTrue:
			return &Problem{Reason: v1.ReasonUnhealthy, Why: fmt.Sprintf("is false for %s: %s", name, text.Line(check.Expression, maxQuoted))}
		}
	}
	return nil
}

// resolve asks for just one API version, so that another group's broken API server does not matter.
func resolve(ctx context.Context, client *kube.Client, check v1.HealthCheck) (schema.GroupVersionResource, *Problem) {
	version, prefix := schema.FromAPIVersionAndKind(check.APIVersion, check.Kind).GroupVersion(), "/apis"
	if version.Group == "" {
		prefix = "/api"
	}
	var served metav1.APIResourceList
	if err := client.Discovery().RESTClient().Get().AbsPath(prefix, version.String()).Do(ctx).Into(&served); err != nil && !apierrors.IsNotFound(err) {
		return schema.GroupVersionResource{}, unreadable(check, err)
	}
	i := slices.IndexFunc(served.APIResources, func(resource metav1.APIResource) bool {
		return strings.EqualFold(resource.Kind, check.Kind) && slices.Contains(resource.Verbs, "list")
	})
	switch {
	case i < 0:
		return schema.GroupVersionResource{}, invalid("names the kind %s of %s, which the cluster does not serve.", check.Kind, check.APIVersion)
	case check.Namespace != "" && !served.APIResources[i].Namespaced:
		return schema.GroupVersionResource{}, invalid("has a namespace, and a %s is in none.", check.Kind)
	default:
		return version.WithResource(served.APIResources[i].Name), nil
	}
}

func invalid(format string, args ...any) *Problem {
	return &Problem{Reason: v1.ReasonHealthCheckInvalid, Why: fmt.Sprintf(format, args...)}
}

func unreadable(check v1.HealthCheck, err error) *Problem {
	return &Problem{Reason: v1.ReasonUnreadable, Why: "gets no answer from the API server about " + describe(check) + ".", Err: err}
}

func unlisted(check v1.HealthCheck, resource schema.GroupResource, err error) *Problem {
	if !apierrors.IsForbidden(err) {
		return unreadable(check, err)
	}
	role := "nodedrain-list-" + resource.String()
	return &Problem{Reason: v1.ReasonHealthCheckForbidden, Err: err, Why: fmt.Sprintf(
		"may not list %s. To allow it: kubectl create clusterrole %s --verb=list --resource=%s && kubectl label clusterrole %[2]s %[4]s=true",
		describe(check), role, resource, v1.AggregateLabel)}
}

// describe names what a check looks for.
func describe(check v1.HealthCheck) string {
	described := strings.TrimSpace(check.Kind + " " + text.Plain(check.Name))
	if selector := cluster.Compile(check.Selector); !selector.Empty() {
		described += " with the labels " + text.Line(selector.String(), maxQuoted)
	}
	if check.Namespace != "" {
		described += " in namespace " + check.Namespace
	}
	return described
}
