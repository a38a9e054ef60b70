// Package checkview prints a pre-check for people. check shows all of it, as do run and roll before they ask; explain and plan
// show parts.
package checkview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/steps"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	// NamesShown is how many pods or nodes a line names, but for -o wide.
	NamesShown = 5
	// RisksShown is how many risks of one reason are spelled out, but for -o wide.
	RisksShown = 3
	// waitsShown is as many pods as a node usually has room for.
	waitsShown = 110
	// Margin is as wide as the labels of findings.
	Margin = "          "
)

var severityLabels = map[v1.Severity]struct {
	text string
	tone terminal.Tone
}{
	v1.SeverityBlocker:  {"BLOCKER   ", terminal.Bad},
	v1.SeverityQuestion: {"QUESTION  ", terminal.Caution},
	v1.SeverityRisk:     {"RISK      ", terminal.Strong},
}

// Print ends with the verdict, which is what stays on the screen.
func Print(out *output.Printer, report check.Report) {
	printFindings(out, report)
	if len(report.Gaps) > 0 {
		PrintGaps(out, report.Gaps)
		out.Blank()
	}
	printOrder(out, report.Order, len(report.Nodes))
	for _, rollout := range report.Rollouts {
		out.Say(terminal.Plain, "%s", steps.Describe(rollout.Pool, rollout.Steps))
	}
	if out.IsWide() {
		printPlannedPods(out, report.Nodes)
		printLocalVolumes(out, report.Nodes)
	}
	if !slices.ContainsFunc(report.Gaps, func(gap inspect.Gap) bool { return gap.Resource == "pods" }) {
		out.Say(terminal.Plain, "%s", podCounts(report.Nodes))
	}
	printVerdict(out, report)
}

// Pin returns a copy of the report whose commands go to this cluster.
func Pin(out *output.Printer, report check.Report) check.Report {
	report.Findings = slices.Clone(report.Findings)
	for i, finding := range report.Findings {
		report.Findings[i].Command = out.Pin(finding.Command)
	}
	return report
}

func printFindings(out *output.Printer, report check.Report) {
	seen := map[v1.FindingReason]int{}
	for i, finding := range report.Findings {
		label := severityLabels[finding.Severity]
		seen[finding.Reason]++
		if hidden := seen[finding.Reason] - out.Most(RisksShown); hidden > 0 && finding.Severity == v1.SeverityRisk {
			if i+1 == len(report.Findings) || report.Findings[i+1].Reason != finding.Reason {
				out.Item(label.tone, label.text, "%d more like that (%s); -o wide lists them.", hidden, finding.Reason)
				printEndlessWaits(out, report.Findings[i+1-hidden:i+1])
				out.Blank()
			}
			continue
		}
		out.Item(label.tone, label.text, "%s", text.Sentence(finding.Message))
		if len(finding.Volumes) > NamesShown && out.IsWide() {
			out.Item(terminal.Faint, Margin+"Data:  ", "%s", strings.Join(finding.Volumes, ", "))
		}
		if len(finding.Pods) > 0 {
			out.Item(terminal.Faint, Margin+"Pods:  ", "%s", text.List(finding.Pods, out.Most(podsShown(finding))))
		}
		if len(report.Nodes) > 1 && len(finding.Nodes) > 0 {
			out.Item(terminal.Faint, Margin+"Nodes: ", "%s", text.List(finding.Nodes, out.Most(NamesShown)))
		}
		PrintRemedy(out, Margin+"Fix:   ", finding.Remedy, out.Pin(finding.Command))
		for _, command := range finding.PoolCommands[:min(len(finding.PoolCommands), out.Most(NamesShown))] {
			PrintRemedy(out, Margin+"Or:    ", "accept it for every drain in the pool", out.Pin(command))
		}
		out.Blank()
	}
	if report.Room != nil {
		out.Item(terminal.Caution, "ROOM      ", "%s", DescribeRoom(report.Room))
		out.Blank()
	}
}

func podsShown(finding check.Finding) int {
	if finding.Reason == v1.FindingNoKnownEnd {
		return waitsShown
	}
	return NamesShown
}

// printEndlessWaits names the pods of risks that were left out, where any one of them may hold its node for good.
func printEndlessWaits(out *output.Printer, risks []check.Finding) {
	var pods []string
	for _, risk := range risks {
		if risk.Reason == v1.FindingNoKnownEnd {
			pods = append(pods, risk.Pods...)
		}
	}
	if len(pods) > 0 {
		out.Item(terminal.Faint, Margin+"Pods:  ", "%s", text.List(pods, out.Most(waitsShown)))
	}
}

// PrintRemedy prints a fix, and the command for it if there is one.
func PrintRemedy(out *output.Printer, label, remedy, command string) {
	if command == "" {
		out.Item(terminal.Faint, label, "%s", text.Sentence(remedy))
		return
	}
	out.Item(terminal.Faint, label, "%s:", strings.TrimSuffix(text.Sentence(remedy), "."))
	out.Command(max(len(label), 4), command)
}

// PrintGaps has one item for each thing that went unchecked in one place, however many rights it takes.
func PrintGaps(out *output.Printer, gaps []inspect.Gap) {
	type item struct{ unchecked, where string }
	var items []item
	resources := map[item][]string{}
	for _, gap := range gaps {
		if gap.Reason != "" {
			out.Item(terminal.Caution, "UNCHECKED ", "Could not check %s: %s.", gap.Unchecked, gap.Reason)
			continue
		}
		each := item{unchecked: gap.Unchecked}
		if len(gap.Namespaces) > 0 {
			each.where = " in " + text.Plural(len(gap.Namespaces), "namespace ", "namespaces ") + text.List(gap.Namespaces, out.Most(NamesShown))
		}
		if resources[each] == nil {
			items = append(items, each)
		}
		resources[each] = append(resources[each], gap.Resource)
	}
	for _, each := range items {
		out.Item(terminal.Caution, "UNCHECKED ", "Could not check %s: you may not list %s%s.", each.unchecked, strings.Join(resources[each], ", "), each.where)
	}
}

func printOrder(out *output.Printer, order []check.Stage, unordered int) {
	if len(order) == 0 {
		return
	}
	rows := [][]string{{"ORDER", "POOL", "DOMAIN", "AT ONCE", "NODES"}}
	for _, stage := range order {
		unordered -= len(stage.Nodes)
		domain := cmp.Or(stage.Domain, "<none>")
		switch stage.Policy {
		case v1.OnePerDomain:
			domain = "<one in each>"
		case v1.NoDomains:
			domain = "<any>"
		case v1.OneDomain:
		}
		rows = append(rows, []string{
			strconv.Itoa(stage.Step), stage.Pool, domain, fmt.Sprintf("%d of %d", stage.AtOnce, len(stage.Nodes)), text.List(stage.Nodes, out.Most(NamesShown)),
		})
	}
	out.Table(rows, out.IsWide())
	if unordered > 0 {
		out.Say(terminal.Plain, "After these: %s.", text.Count(unordered, "more node"))
	}
	out.Blank()
}

func printPlannedPods(out *output.Printer, nodes []check.Node) {
	rows := [][]string{{"NODE", "POD", "ACTION", "STATE", "KINDS"}}
	for _, node := range nodes {
		for _, pod := range node.Pods {
			rows = append(rows, []string{node.Name, pod.Name, string(pod.Action), string(pod.State), text.Join(pod.Kinds)})
		}
	}
	if len(rows) > 1 {
		out.Table(rows, true)
		out.Blank()
	}
}

func podCounts(nodes []check.Node) string {
	total, byAction := 0, map[v1.Action]int{}
	for _, node := range nodes {
		for _, pod := range node.Pods {
			total++
			byAction[pod.Action]++
		}
	}
	if total == 0 {
		return "There are no pods to move."
	}
	fates := map[v1.Action]string{
		v1.ActionEvict: "to evict", v1.ActionDelete: "to delete", v1.ActionWait: "to wait for", v1.ActionSkip: "to leave in place", v1.ActionAsk: "to ask about",
	}
	var parts []string
	for _, action := range []v1.Action{v1.ActionEvict, v1.ActionDelete, v1.ActionWait, v1.ActionSkip, v1.ActionAsk} {
		if byAction[action] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", byAction[action], fates[action]))
		}
	}
	return fmt.Sprintf("%s: %s.", text.Count(total, "pod"), strings.Join(parts, ", "))
}

func printVerdict(out *output.Printer, report check.Report) {
	var counts []string
	for _, severity := range []v1.Severity{v1.SeverityBlocker, v1.SeverityQuestion, v1.SeverityRisk} {
		if n := len(report.With(severity)); n > 0 {
			counts = append(counts, text.Count(n, strings.ToLower(string(severity))))
		}
	}
	var found string
	if len(counts) > 0 {
		found = ": " + strings.Join(counts, ", ")
	}
	var where string
	if stopped := slices.DeleteFunc(slices.Clone(report.Nodes), func(node check.Node) bool {
		return node.Verdict != check.Blocked && node.Verdict != check.NeedsDecision
	}); len(report.Nodes) > 1 {
		where = fmt.Sprintf(" on %d of %d nodes", len(stopped), len(report.Nodes))
	}
	switch staysQueued := slices.ContainsFunc(report.Findings, func(f check.Finding) bool { return f.Reason == v1.FindingStaysQueued }); {
	case report.Verdict == check.Blocked:
		out.Say(terminal.Bad, "The drain would be blocked%s%s.", where, found)
	case report.Verdict == check.NeedsDecision:
		out.Say(terminal.Caution, "The drain would need a decision%s%s.", where, found)
	case report.Verdict == check.Incomplete:
		out.Say(terminal.Caution, "The check is incomplete, so it does not pass%s.", found)
	case staysQueued:
		out.Say(terminal.Caution, "No pod would stop the drain, but it would not start yet%s.", found)
	case len(counts) > 0:
		out.Say(terminal.Good, "Nothing would stop the drain, but mind the %s.", counts[0])
	default:
		out.Say(terminal.Good, "Nothing stands in the way.")
	}
}

// DescribeRoom says how much room is missing, and what a drain does about it.
func DescribeRoom(missing *room.Missing) string {
	described := "The other nodes lack room for " + text.Count(missing.Pods, "pod")
	var amounts []string
	for _, name := range slices.Sorted(maps.Keys(missing.Requests)) {
		amounts = append(amounts, fmt.Sprintf("%s %s", name, new(missing.Requests[name])))
	}
	if len(amounts) > 0 {
		described += " (" + strings.Join(amounts, ", ") + " in all)"
	}
	described += ". "
	if missing.Autoscaler != "" {
		described += text.Sentence(missing.Autoscaler+" will be asked for it") + " "
	}
	if missing.Waiting > 0 {
		stay := text.Count(missing.Waiting, "pod") + " would stay until there is room"
		if missing.WaitSeconds > 0 {
			stay += ", for at most " + text.Seconds(missing.WaitSeconds) + " (waitForRoom)"
		}
		described += stay + ". "
	}
	if evicted := missing.Pods - missing.Waiting; evicted > 0 {
		described += text.Count(evicted, "pod") + " would be evicted all the same, and be Pending."
	}
	return strings.TrimSpace(described)
}
