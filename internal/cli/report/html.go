package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Funcs(template.FuncMap{"plain": text.Plain}).Parse(pageSource))

const (
	ticks = 6
	// longestName is the most characters that the column of names is widened for.
	longestName = 60
)

// colour is a class of page.html, and its name in the legend.
type colour struct{ Class, Name string }

var (
	queue       = colour{"queue", "Queued"}
	held        = colour{"held", "Paused, halted or gated"}
	step        = colour{"step", "Step or bake"}
	evicting    = colour{"evicting", "Pods leaving"}
	budget      = colour{"budget", "PDB"}
	job         = colour{"job", "Job"}
	person      = colour{"person", "Decision or error"}
	replacement = colour{"replacement", "Room or replacement"}
	maintenance = colour{"maintenance", "Maintenance"}
	returning   = colour{"returning", "Returning"}

	legend = []colour{queue, held, step, evicting, budget, job, person, replacement, maintenance, returning}
)

func colourOf(span Span) colour {
	switch v1.PodState(span.Cause) {
	case v1.PodWaitsForBudget:
		return budget
	case v1.PodFinishing:
		return job
	case v1.PodNeedsDecision, v1.PodKeepsReturning, v1.PodUnconfirmed:
		return person
	case v1.PodWaitsForRoom, v1.PodSurging, v1.PodKeptReady, v1.PodWaitsForWarmUp:
		return replacement
	default:
	}
	switch v1.Reason(span.Cause) {
	case v1.ReasonError, v1.ReasonUpdateFailed:
		return person
	case v1.ReasonRecovering:
		return replacement
	case v1.ReasonRunningHook:
		return maintenance
	case v1.ReasonPaused, v1.ReasonHalted, v1.ReasonScheduled, v1.ReasonOutsideWindow, v1.ReasonWaitingForTeam, v1.ReasonGateClosed,
		v1.ReasonStepPaused, v1.ReasonRevisionRegressed:
		return held
	case v1.ReasonWaitingForStep, v1.ReasonBaking:
		return step
	default:
		return cmp.Or(map[v1.Phase]colour{v1.PhaseQueued: queue, v1.PhaseDraining: evicting, v1.PhaseDrained: maintenance}[span.Phase], returning)
	}
}

type (
	chart struct {
		Legend []colour
		Ticks  []tick
		Zones  []zone
		// NameWidth is that of the longest name, in characters.
		NameWidth int
	}
	tick struct{ Left, Label string }
	zone struct {
		Name string
		Rows []*row
	}
	row struct {
		Name   string
		Failed bool
		Bars   []bar
	}
	bar struct{ Class, Left, Width, Tip string }
)

// HTML writes the report as one page that runs no script and loads nothing.
func (r Report) HTML(out io.Writer) error {
	return page.Execute(out, struct {
		Report
		Chart chart
	}{r, r.chart()})
}

func (r Report) chart() chart {
	whole := max(r.Until.Sub(r.From), time.Second)
	share := func(length time.Duration) string {
		return strconv.FormatFloat(100*max(0, length.Seconds())/whole.Seconds(), 'f', 2, 64)
	}
	c, used := chart{}, sets.New[colour]()
	layout := time.TimeOnly
	if whole > 12*time.Hour {
		layout = "Jan 2 15:04"
	}
	for i := range ticks {
		at := whole / ticks * time.Duration(i)
		c.Ticks = append(c.Ticks, tick{share(at), r.From.Add(at).Format(layout)})
	}
	// Nodes are in order of start, so within a domain each has its row where its first drain comes.
	nodes := slices.Clone(r.Nodes)
	slices.SortStableFunc(nodes, func(a, b Node) int { return cmp.Compare(a.Pool, b.Pool) })
	var rows map[string]*row
	for i, node := range nodes {
		if i == 0 || node.Pool != nodes[i-1].Pool || node.Domain != nodes[i-1].Domain {
			c.Zones = append(c.Zones, zone{Name: "Pool " + cmp.Or(node.Pool, "unknown") + ", " + cmp.Or(node.Domain, "no failure domain")})
			rows = map[string]*row{}
		}
		if last := &c.Zones[len(c.Zones)-1]; rows[node.Name] == nil {
			rows[node.Name] = &row{Name: node.Name}
			last.Rows, c.NameWidth = append(last.Rows, rows[node.Name]), min(longestName, max(c.NameWidth, len(node.Name)))
		}
		each := rows[node.Name]
		each.Failed = each.Failed || node.Phase == v1.PhaseFailed
		for _, span := range node.Timeline {
			length, colour := span.Until.Sub(span.From), colourOf(span)
			used.Insert(colour)
			each.Bars = append(each.Bars, bar{colour.Class, share(span.From.Sub(r.From)), share(length), node.tip(span)})
		}
	}
	c.Legend = slices.DeleteFunc(slices.Clone(legend), func(each colour) bool { return !used.Has(each) })
	return c
}

// tip names the subjects that had the span's cause at any time in the drain.
func (n Node) tip(span Span) string {
	var subjects []string
	for _, wait := range n.Waits {
		if wait.Cause == span.Cause && wait.Kind != "" {
			subjects = append(subjects, wait.String())
		}
	}
	return text.Plain(fmt.Sprintf("%s, %s: %s for %s. %s", n.Name, n.Request, cmp.Or(string(span.Cause), string(span.Phase)),
		text.Duration(span.Until.Sub(span.From)), text.List(subjects, 3)))
}
