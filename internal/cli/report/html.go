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
	// Past denseFrom nodes a row is too thin for its name, which is then in its tooltip and in the table.
	denseFrom = 60
	ticks     = 6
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
		Dense  bool
	}
	tick struct{ Left, Label string }
	zone struct {
		Name string
		Rows []row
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
	c, used := chart{Dense: len(r.Nodes) > denseFrom}, sets.New[colour]()
	layout := time.TimeOnly
	if whole > 12*time.Hour {
		layout = "Jan 2 15:04"
	}
	for i := range ticks {
		at := whole / ticks * time.Duration(i)
		c.Ticks = append(c.Ticks, tick{share(at), r.From.Add(at).Format(layout)})
	}
	for i, node := range r.Nodes {
		if i == 0 || node.Domain != r.Nodes[i-1].Domain {
			c.Zones = append(c.Zones, zone{Name: cmp.Or(node.Domain, "No failure domain")})
		}
		each := row{Name: node.Name, Failed: node.Phase == v1.PhaseFailed}
		for _, span := range node.Timeline {
			length, colour := span.Until.Sub(span.From), colourOf(span)
			used.Insert(colour)
			each.Bars = append(each.Bars, bar{colour.Class, share(span.From.Sub(r.From)), share(length), node.tip(span)})
		}
		last := &c.Zones[len(c.Zones)-1]
		last.Rows = append(last.Rows, each)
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
	return text.Plain(fmt.Sprintf("%s: %s for %s. %s", n.Name, cmp.Or(string(span.Cause), string(span.Phase)),
		text.Duration(span.Until.Sub(span.From)), text.List(subjects, 3)))
}
