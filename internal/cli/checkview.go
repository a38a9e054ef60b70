package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	// namesShown is how many pods or nodes a line names, and risksShown how many risks of one reason are
	// spelled out. -o wide lifts both.
	namesShown = 5
	risksShown = 3
	// waitsShown is as many pods as a node usually has room for.
	waitsShown = 110
	// findingMargin is as wide as the labels of findings.
	findingMargin = "          "
)

var severityLabels = map[v1.Severity]struct {
	text string
	tone terminal.Tone
}{
	v1.SeverityBlocker:  {"BLOCKER   ", terminal.Bad},
	v1.SeverityQuestion: {"QUESTION  ", terminal.Caution},
	v1.SeverityRisk:     {"RISK      ", terminal.Strong},
}

// printCheck ends with the verdict, which is what stays on the screen.
func (s *session) printCheck(report check.Report) {
	s.printFindings(report)
	if len(report.Gaps) > 0 {
		s.printGaps(report.Gaps)
		s.out.Blank()
	}
	s.printOrder(report.Order, len(report.Nodes))
	if s.output.isWide() {
		s.printPlannedPods(report.Nodes)
	}
	if !slices.ContainsFunc(report.Gaps, func(gap inspect.Gap) bool { return gap.Resource == "pods" }) {
		s.out.Say(terminal.Plain, "%s", podCounts(report.Nodes))
	}
	s.printVerdict(report)
}

func (s *session) most(shown int) int {
	if s.output.isWide() {
		return math.MaxInt
	}
	return shown
}

func (s *session) printFindings(report check.Report) {
	seen := map[v1.FindingReason]int{}
	for i, finding := range report.Findings {
		label := severityLabels[finding.Severity]
		seen[finding.Reason]++
		if hidden := seen[finding.Reason] - s.most(risksShown); hidden > 0 && finding.Severity == v1.SeverityRisk {
			if i+1 == len(report.Findings) || report.Findings[i+1].Reason != finding.Reason {
				s.out.Item(label.tone, label.text, "%d more like that (%s); -o wide lists them.", hidden, finding.Reason)
				s.printEndlessWaits(report.Findings[i+1-hidden : i+1])
				s.out.Blank()
			}
			continue
		}
		s.out.Item(label.tone, label.text, "%s", text.Sentence(finding.Message))
		if len(finding.Volumes) > namesShown && s.output.isWide() {
			s.out.Item(terminal.Faint, findingMargin+"Data:  ", "%s", strings.Join(finding.Volumes, ", "))
		}
		if len(finding.Pods) > 0 {
			s.out.Item(terminal.Faint, findingMargin+"Pods:  ", "%s", text.List(finding.Pods, s.most(podsShown(finding))))
		}
		if len(report.Nodes) > 1 && len(finding.Nodes) > 0 {
			s.out.Item(terminal.Faint, findingMargin+"Nodes: ", "%s", text.List(finding.Nodes, s.most(namesShown)))
		}
		s.printRemedy(findingMargin+"Fix:   ", finding.Remedy, s.connection.pin(finding.Command))
		for _, command := range finding.PoolCommands[:min(len(finding.PoolCommands), s.most(namesShown))] {
			s.printRemedy(findingMargin+"Or:    ", "accept it for every drain in the pool", s.connection.pin(command))
		}
		s.out.Blank()
	}
	if report.Room != nil {
		s.out.Item(terminal.Caution, "ROOM      ", "%s", describeRoom(report.Room))
		s.out.Blank()
	}
}

func (s *session) printTriggers(triggers []check.Trigger) {
	if len(triggers) == 0 {
		return
	}
	rows := [][]string{{"TRIGGER", "POOL", "SIGNAL", "MATCHES"}}
	for _, trigger := range triggers {
		matches := cmp.Or(text.List(trigger.Nodes, s.most(namesShown)), "<none>")
		if trigger.Held {
			matches += " (held: over maxTriggered)"
		} else if trigger.Unknown {
			matches += " (no node reports this condition)"
		}
		rows = append(rows, []string{trigger.Name, trigger.Pool, trigger.Signal, matches})
	}
	s.out.Table(rows, true)
	s.out.Blank()
}

func podsShown(finding check.Finding) int {
	if finding.Reason == v1.FindingNoKnownEnd {
		return waitsShown
	}
	return namesShown
}

// printEndlessWaits names the pods of risks that were left out, where any one of them may hold its node for good.
func (s *session) printEndlessWaits(risks []check.Finding) {
	var pods []string
	for _, risk := range risks {
		if risk.Reason == v1.FindingNoKnownEnd {
			pods = append(pods, risk.Pods...)
		}
	}
	if len(pods) > 0 {
		s.out.Item(terminal.Faint, findingMargin+"Pods:  ", "%s", text.List(pods, s.most(waitsShown)))
	}
}

func (s *session) printRemedy(label, remedy, command string) {
	if command == "" {
		s.out.Item(terminal.Faint, label, "%s", text.Sentence(remedy))
		return
	}
	s.out.Item(terminal.Faint, label, "%s:", strings.TrimSuffix(text.Sentence(remedy), "."))
	s.out.Command(len(label), command)
}

// printGaps has one item for each thing that went unchecked in one place, however many rights it takes.
func (s *session) printGaps(gaps []inspect.Gap) {
	type item struct{ unchecked, where string }
	var items []item
	resources := map[item][]string{}
	for _, gap := range gaps {
		if gap.Reason != "" {
			s.out.Item(terminal.Caution, "UNCHECKED ", "Could not check %s: %s.", gap.Unchecked, gap.Reason)
			continue
		}
		each := item{unchecked: gap.Unchecked}
		if len(gap.Namespaces) > 0 {
			each.where = " in " + text.Plural(len(gap.Namespaces), "namespace ", "namespaces ") + text.List(gap.Namespaces, s.most(namesShown))
		}
		if resources[each] == nil {
			items = append(items, each)
		}
		resources[each] = append(resources[each], gap.Resource)
	}
	for _, each := range items {
		s.out.Item(terminal.Caution, "UNCHECKED ", "Could not check %s: you may not list %s%s.", each.unchecked, strings.Join(resources[each], ", "), each.where)
	}
}

func (s *session) printOrder(order []check.Stage, unordered int) {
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
			strconv.Itoa(stage.Step), stage.Pool, domain, fmt.Sprintf("%d of %d", stage.AtOnce, len(stage.Nodes)), text.List(stage.Nodes, s.most(namesShown)),
		})
	}
	s.out.Table(rows, s.output.isWide())
	if unordered > 0 {
		s.out.Say(terminal.Plain, "After these: %s.", text.Count(unordered, "more node"))
	}
	s.out.Blank()
}

func (s *session) printPlannedPods(nodes []check.Node) {
	rows := [][]string{{"NODE", "POD", "ACTION", "STATE", "KINDS"}}
	for _, node := range nodes {
		for _, pod := range node.Pods {
			rows = append(rows, []string{node.Name, pod.Name, string(pod.Action), string(pod.State), join(pod.Kinds)})
		}
	}
	if len(rows) > 1 {
		s.out.Table(rows, true)
		s.out.Blank()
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
	for _, action := range actions {
		if byAction[action] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", byAction[action], fates[action]))
		}
	}
	return fmt.Sprintf("%s: %s.", text.Count(total, "pod"), strings.Join(parts, ", "))
}

func (s *session) printVerdict(report check.Report) {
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
		s.out.Say(terminal.Bad, "The drain would be blocked%s%s.", where, found)
	case report.Verdict == check.NeedsDecision:
		s.out.Say(terminal.Caution, "The drain would need a decision%s%s.", where, found)
	case report.Verdict == check.Incomplete:
		s.out.Say(terminal.Caution, "The check is incomplete, so it does not pass%s.", found)
	case staysQueued:
		s.out.Say(terminal.Caution, "No pod would stop the drain, but it would not start yet%s.", found)
	case len(counts) > 0:
		s.out.Say(terminal.Good, "Nothing would stop the drain, but mind the %s.", counts[0])
	default:
		s.out.Say(terminal.Good, "Nothing stands in the way.")
	}
}
