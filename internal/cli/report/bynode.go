package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/repeat"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// ByNode says when each node was last updated, from the Nodes alone. Its JSON is public: add fields, and never change one.
type ByNode struct {
	Cluster string       `json:"cluster"`
	At      time.Time    `json:"at"`
	Nodes   []NodeRecord `json:"nodes"`
}

// NodeRecord is one node's row.
type NodeRecord struct {
	Node string `json:"node"`
	Pool string `json:"pool"`
	// Revision is what the node runs, with its round. It is empty if that is not known, as after a failed update.
	Revision string `json:"revision"`
	// UpdatedAt and RebootedAt are nil where the Node has no record.
	UpdatedAt  *time.Time `json:"updatedAt"`
	RebootedAt *time.Time `json:"rebootedAt"`
	Overdue    bool       `json:"overdue"`
	// DueAt is nil for a parked node, and in a pool without repeatEvery.
	DueAt  *time.Time `json:"dueAt"`
	Parked bool       `json:"parked,omitempty"`
}

// maxRevisionShown is well above what a pool's revision can be. Anyone who may patch a Node can put more there.
const maxRevisionShown = 128

// OfNodes reports on every node, in order of name.
func OfNodes(snapshot cluster.Snapshot, now time.Time) ByNode {
	report, pools := ByNode{At: now.UTC().Truncate(time.Second), Nodes: []NodeRecord{}}, snapshot.Pools()
	for _, node := range snapshot.Nodes() {
		pool := pools.Of(node)
		record := NodeRecord{
			Node: node.Name, Pool: pool.Name, UpdatedAt: unlessZero(node.UpdatedAt()), RebootedAt: unlessZero(node.RebootedAt()),
			Overdue: repeat.IsOverdue(node, pool, now), DueAt: unlessZero(repeat.DueAt(node, pool)), Parked: node.Parked,
		}
		if !nodestate.MarksOf(node).Tampered {
			record.Revision = text.Line(node.Annotations[v1.RevisionAnnotation], maxRevisionShown)
		}
		report.Nodes = append(report.Nodes, record)
	}
	return report
}

func unlessZero(at time.Time) *time.Time {
	if at.IsZero() {
		return nil
	}
	return new(at.UTC().Truncate(time.Second))
}

func timestamp(at *time.Time) string {
	if at == nil {
		return ""
	}
	return at.Format(time.RFC3339)
}

// Overdue names the nodes that are.
func (r ByNode) Overdue() (nodes []string) {
	for _, each := range r.Nodes {
		if each.Overdue {
			nodes = append(nodes, each.Node)
		}
	}
	return nodes
}

// Summary also counts the nodes that the report proves nothing of.
func (r ByNode) Summary() string {
	var unrecorded, unbound int
	for _, each := range r.Nodes {
		switch {
		case each.DueAt == nil:
			unbound++
		case each.UpdatedAt == nil:
			unrecorded++
		}
	}
	verdict := "none is overdue"
	if overdue := r.Overdue(); len(overdue) > 0 {
		verdict = fmt.Sprintf("%d %s overdue (%s)", len(overdue), text.Plural(len(overdue), "is", "are"), text.List(overdue, 3))
	}
	summary := fmt.Sprintf("%s in %s, at %s: %s.", text.Count(len(r.Nodes), "node"), r.Cluster, timestamp(&r.At), verdict)
	if unrecorded > 0 {
		summary += fmt.Sprintf(" %s no update on record, and %s creation.", text.Count(unrecorded, "node")+text.Plural(unrecorded, " has", " have"),
			text.Plural(unrecorded, "counts from its", "count from their"))
	}
	if unbound > 0 {
		summary += fmt.Sprintf(" %s never due: parked, or in a pool without repeatEvery.", text.Count(unbound, "node")+text.Plural(unbound, " is", " are"))
	}
	return summary
}

// Rows is the table for people, with its headings.
func (r ByNode) Rows() [][]string {
	rows := [][]string{{"NODE", "POOL", "REVISION", "UPDATED", "REBOOTED", "OVERDUE"}}
	for _, each := range r.Nodes {
		overdue := "-"
		switch {
		case each.Parked:
			overdue = "parked"
		case each.Overdue:
			overdue = "yes, by " + text.Duration(r.At.Sub(*each.DueAt))
		case each.DueAt != nil:
			overdue = "no, due in " + text.Duration(each.DueAt.Sub(r.At))
		}
		rows = append(rows, []string{
			each.Node, each.Pool, cmp.Or(each.Revision, "-"), cmp.Or(timestamp(each.UpdatedAt), "-"), cmp.Or(timestamp(each.RebootedAt), "-"), overdue,
		})
	}
	return rows
}

// CSV writes a heading, and a row for each node.
func (r ByNode) CSV(out io.Writer) error {
	rows := [][]string{{"node", "pool", "revision", "updatedAt", "rebootedAt", "overdue"}}
	for _, each := range r.Nodes {
		rows = append(rows, []string{
			asText(each.Node), asText(each.Pool), asText(each.Revision), timestamp(each.UpdatedAt), timestamp(each.RebootedAt), strconv.FormatBool(each.Overdue),
		})
	}
	return csv.NewWriter(out).WriteAll(rows)
}

// formulaStart matches where a spreadsheet would begin a formula: at the start of a cell, or after a semicolon, at which many
// locales split cells. Some spreadsheets also take the full-width signs.
var formulaStart = regexp.MustCompile(`(^|;)([ "]*[-=+@＝＋－＠])`)

// asText puts an apostrophe before each formula, so that a spreadsheet shows it and does not run it.
func asText(cell string) string { return formulaStart.ReplaceAllString(cell, "$1'$2") }
