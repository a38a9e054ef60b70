package doctor

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/nodedrain/nodedrain/internal/cli/installation"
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
