// Package doctor examines an installation. A check is data, and the plugin prints it.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/text"
)

// Verdict is how a check came out.
type Verdict string

// The verdicts. A check that could not run is Unknown, and never passes.
const (
	OK      Verdict = "ok"
	Warning Verdict = "warning"
	Failed  Verdict = "failed"
	Unknown Verdict = "unknown"
)

// Check is one thing that was looked at. It is the plugin's JSON output: fields are added, never changed.
type Check struct {
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	Message string  `json:"message"`
	Fix     string  `json:"fix,omitempty"`
	Command string  `json:"command,omitempty"`
}

// Report is all the checks.
type Report struct {
	// Healthy means that drains work, perhaps with warnings.
	Healthy bool    `json:"healthy"`
	Checks  []Check `json:"checks"`
}

type diagnosis struct {
	client    *kube.Client
	namespace string
}

// Diagnose runs every check. It looks for the installation in namespace first.
func Diagnose(ctx context.Context, client *kube.Client, namespace string) Report {
	e := &diagnosis{client: client, namespace: namespace}
	var report Report
	for _, step := range []struct {
		name string
		run  func(context.Context) ([]Check, error)
	}{
		{"kubernetes", single(e.kubernetes)},
		{"resources", single(e.resources)},
		{"leader", single(e.leader)},
		{"versions", single(e.versions)},
		{"agents", single(e.agents)},
		{"rights", single(e.rights)},
		{"policy", single(e.policy)},
		{"webhook", single(e.webhook)},
		{"pools", e.pools},
	} {
		checks, err := step.run(ctx)
		absent := errors.Is(err, installation.ErrNotInstalled)
		switch {
		case absent:
			checks = []Check{reinstall("nodedrain is not installed")}
		case err != nil:
			checks = []Check{{Verdict: Unknown, Message: "could not check: " + text.Plain(err.Error()), Fix: "run doctor as a cluster administrator"}}
		}
		for i := range checks {
			checks[i].Name = step.name
		}
		if report.Checks = append(report.Checks, checks...); absent {
			break
		}
	}
	report.Healthy = !slices.ContainsFunc(report.Checks, func(check Check) bool { return check.Verdict == Failed || check.Verdict == Unknown })
	return report
}

// single is for a step that has one thing to say.
func single(run func(context.Context) (Check, error)) func(context.Context) ([]Check, error) {
	return func(ctx context.Context) ([]Check, error) {
		check, err := run(ctx)
		return []Check{check}, err
	}
}

func ok(format string, args ...any) Check {
	return Check{Verdict: OK, Message: fmt.Sprintf(format, args...)}
}

// reinstall is a failure that the shipped manifests fix.
func reinstall(format string, args ...any) Check {
	return Check{
		Verdict: Failed, Message: fmt.Sprintf(format, args...),
		Fix: "install it the way you first did, such as with helm upgrade; or from a clone of nodedrain", Command: installation.InstallCommand,
	}
}
