package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/status/requests"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// costsShown is how many rows a table of costs has. JSON has them all.
const costsShown = 10

// Table is a part of a report, for any format. Its first row is the heading.
type Table struct {
	Title string
	Rows  [][]string
}

// Summary is the report in one sentence, and one more for each roll whose revision was withdrawn, and for a record that is too short.
func (r Report) Summary() string {
	if len(r.Nodes) == 0 {
		return strings.TrimSpace("No node was drained in " + r.Cluster + ". " + r.shortfall)
	}
	counts := map[v1.Phase]int{}
	for _, node := range r.Nodes {
		counts[node.Phase]++
	}
	var outcomes []string
	for _, phase := range slices.Sorted(maps.Keys(counts)) {
		outcomes = append(outcomes, fmt.Sprintf("%d %s", counts[phase], phase))
	}
	summary := fmt.Sprintf("%s in %s, from %s to %s (%s): %s.", text.Count(len(r.Nodes), "drain"), r.Cluster,
		clock(r.From), clock(r.Until), text.Duration(r.Until.Sub(r.From)), strings.Join(outcomes, ", "))
	for _, roll := range r.Rolls {
		if withdrawal := roll.Withdrawal(); !strings.Contains(summary, withdrawal) {
			summary += " " + withdrawal
		}
	}
	return strings.TrimSpace(summary + " " + r.shortfall)
}

// Tables returns those that have rows. What needs attention comes first, and the long list of nodes last.
func (r Report) Tables() []Table {
	return slices.DeleteFunc([]Table{
		r.requests(), r.rolls(), r.steps(), r.revisions(), r.unfinished(),
		r.pods("Deleted without regard to their PDBs", func(node Node) *v1.PodList { return node.Deleted }),
		r.pods("Left on their nodes by choice", func(node Node) *v1.PodList { return node.Exceptions }),
		costTable("Where the time went", "Cause", r.Causes),
		costTable("PDBs that cost the most time", "PDB", r.Budgets),
		costTable("Jobs that cost the most time", "Job", r.Jobs),
		costTable("Other workloads that cost the most time", "Workload", r.Workloads),
		costTable("Namespaces that cost the most time", "Namespace", r.Namespaces),
		r.moved(), r.nodes(),
	}, func(table Table) bool { return len(table.Rows) == 1 })
}

func (r Report) requests() Table {
	rows := [][]string{{"Request", "Mode", "Outcome", "Done", "By", "Why"}}
	for _, each := range r.Requests {
		why := each.Why
		if by := each.CancelledBy.By(); by != "" {
			why = strings.TrimSpace(text.Sentence(why) + " Cancelled" + by + ".")
		}
		if each.Nodes == 0 {
			why = strings.TrimSpace(text.Sentence(why) + " " + each.Message)
		}
		outcome, done := r.outcomeOf(each)
		rows = append(rows, []string{each.Name, string(each.Mode), outcome, done, cmp.Or(each.RequestedBy.Name(), "-"), cmp.Or(why, "-")})
	}
	return Table{"Requests", rows}
}

func (r Report) rolls() Table {
	rows := [][]string{{"Request", "What happened"}}
	for _, roll := range r.Rolls {
		if !roll.IsPlain() {
			rows = append(rows, []string{roll.Request, roll.String()})
		}
	}
	return Table{"Rolls that did not simply update every node", rows}
}

func (r Report) steps() Table {
	rows := [][]string{{"Pool", "Roll", "Passed", "Now"}}
	for _, roll := range r.Rollouts {
		passed := fmt.Sprintf("%d/%d", roll.Passed, roll.Steps)
		rows = append(rows, []string{roll.Pool, cmp.Or(roll.Revision, roll.Request), passed, cmp.Or(roll.Message, string(roll.Phase))})
	}
	return Table{"Steps", rows}
}

func (r Report) revisions() Table {
	drains, updated := map[[3]string]int{}, map[[3]string]int{}
	for _, node := range r.Nodes {
		if node.Revision == "" {
			continue
		}
		key := [3]string{node.Pool, node.Revision, cmp.Or(node.RevisedBy, "-")}
		if node.Withdrawn {
			key[1] += " (" + r.rollNamed(node.Request).fate() + ")"
		}
		drains[key]++
		if node.Result == requests.Updated {
			updated[key]++
		}
	}
	rows := [][]string{{"Pool", "Revision", "Set by", "Drains", "Updated"}}
	for each, count := range drains {
		rows = append(rows, append(each[:], strconv.Itoa(count), strconv.Itoa(updated[each])))
	}
	slices.SortFunc(rows[1:], slices.Compare)
	return Table{"Revisions", rows}
}

func (r Report) unfinished() Table {
	rows := [][]string{{"Node", "Phase", "Message"}}
	for _, node := range r.Nodes {
		if node.Phase == v1.PhaseFailed || node.Phase == v1.PhaseCancelled && (node.StartedAt != nil || node.CancelledBy != actors.Actor{}) {
			rows = append(rows, []string{node.Name, string(node.Phase), node.Message})
		}
	}
	return Table{"Failed or cancelled", rows}
}

func (r Report) pods(title string, listOf func(Node) *v1.PodList) Table {
	rows := [][]string{{"Node", "Pods"}}
	for _, node := range r.Nodes {
		if list := listOf(node); list != nil {
			var names []string
			for _, pod := range list.Pods {
				names = append(names, pod.Namespace+"/"+pod.Name)
			}
			rows = append(rows, []string{node.Name, text.ListOf(names, int(list.Count), len(names))})
		}
	}
	return Table{title, rows}
}

func costTable(title, heading string, costs []Cost) Table {
	rows := [][]string{{heading, "Node time", "Nodes"}}
	for _, cost := range costs[:min(len(costs), costsShown)] {
		if length := time.Duration(cost.Seconds * float64(time.Second)).Round(time.Second); length > 0 {
			rows = append(rows, []string{strings.TrimPrefix(cost.Name, "PDB "), text.Duration(length), strconv.Itoa(cost.Nodes)})
		}
	}
	return Table{title, rows}
}

func (r Report) moved() Table {
	pods := map[string]int{}
	for _, node := range r.Nodes {
		for _, moved := range node.Moved {
			pods[moved.String()] += int(moved.Pods)
		}
	}
	workloads := slices.SortedFunc(maps.Keys(pods), func(a, b string) int { return cmp.Or(pods[b]-pods[a], cmp.Compare(a, b)) })
	table := Table{"Workloads moved", [][]string{{"Workload", "Pods"}}}
	if len(workloads) > costsShown {
		table.Title = fmt.Sprintf("Workloads moved most, of %d", len(workloads))
	}
	for _, workload := range workloads[:min(len(workloads), costsShown)] {
		table.Rows = append(table.Rows, []string{workload, strconv.Itoa(pods[workload])})
	}
	return table
}

func (r Report) nodes() Table {
	rows := [][]string{{"Node", "Domain", "Outcome", "Queued", "Drain", "Pods", "Longest wait"}}
	for _, node := range r.Nodes {
		var pods int32
		for _, moved := range node.Moved {
			pods += moved.Pods
		}
		rows = append(rows, []string{
			node.Name, cmp.Or(node.Domain, "-"), node.outcome(), node.timeIn(v1.PhaseQueued), node.timeIn(v1.PhaseDraining), fmt.Sprint(pods), node.longestWait(),
		})
	}
	return Table{"Nodes", rows}
}

func (n Node) timeIn(phase v1.Phase) string {
	if phase == v1.PhaseDraining && n.StartedAt == nil {
		return "-"
	}
	var total time.Duration
	for _, span := range n.Timeline {
		if span.Phase == phase {
			total += span.Until.Sub(span.From)
		}
	}
	return text.Duration(total)
}

// longestWait names the PDB, DrainPolicy or workload that the node waited longest for.
func (n Node) longestWait() string {
	for _, wait := range n.Waits {
		if wait.Kind != "" && wait.Milliseconds >= 1000 {
			return fmt.Sprintf("%s, %s", wait.Awaited, text.Duration(time.Duration(wait.Milliseconds)*time.Millisecond))
		}
	}
	return "-"
}

func clock(at time.Time) string { return at.UTC().Format("2006-01-02 15:04:05 MST") }

// escaped covers what has a meaning inside a line of CommonMark or GitHub's Markdown. A zero-width space stops a
// mention, since a backslash does not.
var escaped = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`, "|", `\|`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8203;",
)

// Markdown returns the report for a ticket.
func (r Report) Markdown() string {
	escape := func(s string) string { return escaped.Replace(text.Plain(s)) }
	var page strings.Builder
	fmt.Fprintf(&page, "# %s\n\n%s\n", escape(r.Title), escape(r.Summary()))
	for _, table := range r.Tables() {
		fmt.Fprintf(&page, "\n## %s\n\n", table.Title)
		for i, row := range table.Rows {
			for _, cell := range row {
				fmt.Fprintf(&page, "| %s ", escape(cell))
			}
			page.WriteString("|\n")
			if i == 0 {
				page.WriteString(strings.Repeat("|---", len(row)) + "|\n")
			}
		}
	}
	return page.String()
}
