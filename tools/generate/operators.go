package main

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/operators"
)

//nolint:unparam // It has the signature of every page.
func operatorsPage(_ context.Context, p *page) error {
	p.text("# Known operators")
	p.text("What nodedrain knows of other projects without any configuration. Each entry was read from the linked file; the projects\n" +
		"themselves are not run in the tests. For other operators, see [pods](../concepts/pods.md#jobs). To add one, edit\n" +
		"`internal/operators/operators.yaml`.")

	p.text("## Pods")
	p.text("A *service* is evicted, and a *job* is left to finish, whatever its `restartPolicy`. *Scratch* volumes raise no question,\n" +
		"though they [look like data](../concepts/pods.md#local-data). A pod that\n" +
		"is *bound to its node* goes last, and nothing waits for it to run elsewhere. A *sidecar* does not count as a job's work.")
	p.table("Project", "Pods", "Recognised by", "Meaning", "Source")
	for _, project := range operators.Projects {
		for _, pods := range project.Pods {
			p.row(project.Name, pods.What, describe(" and ", listed("owner", pods.Owners...), listed("label", pods.Label)), meaningOf(pods), link(pods.Source))
		}
	}

	p.text("## Gangs")
	p.text("A gang's pods stop together: when one is lost, the others end or start again. A scheduler's mark says only that pods start together,\n" +
		"so it counts only on pods that run to completion, and only if no operator's mark is there.")
	p.table("Project", "Gang", "Shown as", "Recognised by", "Source")
	for _, project := range operators.Projects {
		if gang := project.Gang; gang != nil {
			p.row(project.Name, gang.What, code(gang.Kind), marksOf(gang), link(gang.Source))
		}
	}

	p.text("## Proxies")
	p.text("These sidecars never end by themselves, so they can [keep a job's pod running](../concepts/pods.md#jobs).")
	p.table("Project", "Container", "Known to exit with 0 when it is stopped", "Source")
	for _, project := range operators.Projects {
		if proxy := project.Proxy; proxy != nil {
			p.row(project.Name, code(proxy.Container), map[bool]string{true: "yes", false: "no"}[proxy.ExitsCleanly], link(proxy.Source))
		}
	}

	p.text("## PodDisruptionBudgets")
	p.text("A drain waits for one that [its operator opens](../guides/budgets.md#an-operators-budget). One that never opens is a blocker.")
	p.table("Project", "PDB", "Recognised by", "Its operator opens it", "Source")
	for _, project := range operators.Projects {
		for _, budget := range project.Budgets {
			by := describe(", or ", listed("owner", budget.Owners...), listed("selector", budget.Selects...), listed("name", budget.Names...))
			p.row(project.Name, budget.What, by, cmp.Or(budget.Opens, "never"), link(budget.Source))
		}
	}
	return nil
}

func meaningOf(pods operators.Pods) string {
	facts := []string{strings.ToLower(string(pods.Runs)), listed("scratch:", pods.Scratch...), listed("sidecar:", pods.Sidecars...)}
	facts = append(facts, listed("empty unless a setting points there:", pods.Optional...))
	if pods.Disposable {
		facts = append(facts, "evicted despite `safe-to-evict: \"false\"`, and not waited for elsewhere")
	}
	if pods.BoundToNode {
		facts = append(facts, "bound to its node")
	}
	if pods.Migrates {
		facts = append(facts, "migrates on eviction, if it is set to")
	}
	if pods.Workload != nil {
		facts = append(facts, "recovery counts the "+pods.Workload.Kind+" of the same name, under any UID")
	}
	return describe("; ", facts...)
}

func marksOf(gang *operators.Gang) string {
	marks := []string{listed("label", gang.NameLabels...)}
	if gang.SchedulingGroup {
		marks = append(marks, code("spec.schedulingGroup.podGroupName"))
	}
	if gang.OnlyJobs {
		marks = append(marks, "on a job's pods")
	}
	return describe("; ", append(marks, listed("not with the annotation", gang.Unless...))...)
}

func describe(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func listed(what string, values ...string) string {
	if strings.Join(values, "") == "" {
		return ""
	}
	return what + " " + code(strings.Join(values, "`, `"))
}

func link(source string) string {
	repository, file, _ := strings.Cut(source, " ")
	return fmt.Sprintf("[%s](https://github.com/%s/blob/HEAD/%s)", path.Base(file), repository, file)
}
