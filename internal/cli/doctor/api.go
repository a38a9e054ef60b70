package doctor

import (
	"context"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/names"
)

// oldest is the first release with ValidatingAdmissionPolicy, and with the node in a pod's token.
var oldest = version.MajorMinor(1, 30)

func (e *diagnosis) kubernetes(context.Context) (Check, error) {
	info, err := e.client.Discovery().ServerVersion()
	if err != nil {
		return Check{}, err
	}
	running, err := version.ParseGeneric(info.GitVersion)
	if err != nil {
		return Check{}, err
	}
	if running.LessThan(oldest) {
		return Check{Verdict: Failed, Message: "Kubernetes " + info.GitVersion + " is too old", Fix: "upgrade to " + oldest.String() + " or later"}, nil
	}
	return ok("Kubernetes %s", info.GitVersion), nil
}

func (e *diagnosis) resources(ctx context.Context) (Check, error) {
	served, err := installation.Resources(ctx, e.client)
	if err != nil {
		return Check{}, err
	}
	wanted := []string{"drainpools", "drainrequests", "nodedrains"}
	if missing := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return slices.Contains(served, name) }); len(missing) > 0 {
		return reinstall("no CRD serves %s", strings.Join(missing, " or ")), nil
	}
	return ok("the CRDs serve %s", strings.Join(wanted, ", ")), nil
}

func (e *diagnosis) policy(ctx context.Context) (Check, error) {
	check, err := e.enforces(ctx, names.Agent)
	if err != nil || check.Verdict != OK {
		return check, err
	}
	// The component "host" brings a right that has a policy of its own.
	if patchesNodes, err := e.isAllowed(ctx, right{account: names.Agent, verb: "patch", resource: "nodes"}); err != nil || !patchesNodes {
		return check, err
	}
	if check, err = e.enforces(ctx, names.Host); check.Command == installation.InstallCommand {
		check.Command = "kubectl apply -f manifests/components/host/policy.yaml"
	}
	return check, err
}

func (e *diagnosis) enforces(ctx context.Context, name string) (Check, error) {
	const consequence = ", so an agent's token can write about other nodes"
	admission := e.client.AdmissionregistrationV1()
	policy, err := admission.ValidatingAdmissionPolicies().Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return reinstall("the admission policy %s is missing"+consequence, name), nil
	}
	if err != nil {
		return Check{}, err
	}
	binding, err := admission.ValidatingAdmissionPolicyBindings().Get(ctx, name, metav1.GetOptions{})
	missing := apierrors.IsNotFound(err)
	if err != nil && !missing {
		return Check{}, err
	}
	switch {
	case missing, binding.Spec.PolicyName != policy.Name, !slices.Contains(binding.Spec.ValidationActions, admissionv1.Deny):
		return reinstall("no binding enforces the admission policy %s"+consequence, name), nil
	case !slices.ContainsFunc(policy.Spec.MatchConditions, func(condition admissionv1.MatchCondition) bool {
		return strings.Contains(condition.Expression, e.user(names.Agent))
	}):
		return Check{
			Verdict: Failed, Message: "the admission policy does not match " + e.user(names.Agent) + consequence,
			Fix: "put that name in its matchConditions", Command: "kubectl edit validatingadmissionpolicy " + name,
		}, nil
	}
	return ok("the admission policy confines each agent to its own node"), nil
}
