package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/internal/cli/plan"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
)

const (
	timelineWidth = 72
	// stepsShown is how many slots, and how many nodes, get a row. -o wide lifts it.
	stepsShown = 12
)

func spell(seconds int64) string { return text.Duration(time.Duration(seconds) * time.Second) }

// printPlan ends with the estimate, which is what stays on the screen.
func (s *session) printPlan(foreseen plan.Plan, options plan.Options) {
	if len(foreseen.Steps) > 0 {
		s.printTimeline(foreseen.Steps)
		s.printSteps(foreseen.Steps)
	}
	s.printGaps(foreseen.Gaps)
	for _, pool := range foreseen.Pools {
		s.out.Item(terminal.Faint, "Pool:     ", "%s", describePool(pool, options))
		if window := pool.Window; window != nil {
			s.out.Item(terminal.Faint, "Window:   ", "%s", describeWindow(*window))
		}
	}
	if len(foreseen.Steps) > 1 {
		s.out.Item(terminal.Faint, "Pace:     ", "%s A maxUnavailable above %d gains nothing.", describePace(foreseen.Pace), foreseen.UsefulMaxUnavailable)
	}
	if missing := foreseen.Room; missing != nil {
		described := describeRoom(missing)
		if missing.Waiting > 0 {
			described += " Only the longest estimate allows time for that."
		}
		s.out.Item(terminal.Caution, "Room:     ", "%s", described)
	}
	shown := min(len(foreseen.Unknown), s.most(risksShown))
	for _, why := range foreseen.Unknown[:shown] {
		s.out.Item(terminal.Caution, "Unknown:  ", "%s", text.Sentence(why))
	}
	if more := len(foreseen.Unknown) - shown; more > 0 {
		s.out.Item(terminal.Caution, "Unknown:  ", "%d more like that; -o wide lists them.", more)
	}
	s.out.Blank()
	if foreseen.Extrapolated {
		s.out.Say(terminal.Plain, "The times are worked out from the first %s.", text.Count(len(foreseen.Steps), "node"))
	}
	if foreseen.EstimatedSeconds == nil {
		s.out.Say(terminal.Caution, "How long it takes is unknown, but at least %s.", spell(foreseen.AtLeastSeconds))
		return
	}
	s.out.Say(terminal.Strong, "It takes about %s: from %s, to %s if every pod takes all the time that it may.",
		spell(*foreseen.EstimatedSeconds), spell(foreseen.AtLeastSeconds), spell(*foreseen.AtMostSeconds))
}

// printTimeline draws each node as a bar, with as much of the end of its name as fits.
func (s *session) printTimeline(steps []plan.Step) {
	total := int64(1)
	for _, step := range steps {
		total = max(total, step.EndSeconds)
	}
	var lanes []string
	for _, step := range steps {
		for len(lanes) < step.Slot {
			lanes = append(lanes, "")
		}
		lane := &lanes[step.Slot-1]
		from, until := int(step.StartSeconds*timelineWidth/total), int(step.EndSeconds*timelineWidth/total)
		*lane += strings.Repeat(".", max(0, from-len(*lane)))
		if width := until - len(*lane); width > 0 {
			name, _, _ := strings.Cut(step.Node, ".")
			name = name[max(0, len(name)-width+1):]
			*lane += "|" + name + strings.Repeat("=", width-1-len(name))
		}
	}
	end := spell(total)
	rows := [][]string{{"SLOT", "0s" + strings.Repeat("_", timelineWidth-2-len(end)) + end}}
	for i, lane := range lanes[:min(len(lanes), s.most(stepsShown))] {
		rows = append(rows, []string{strconv.Itoa(i + 1), lane})
	}
	s.out.Table(rows, true)
	if more := len(lanes) + 1 - len(rows); more > 0 {
		s.out.Say(terminal.Plain, "And %s.", text.Count(more, "more slot"))
	}
	s.out.Blank()
}

func (s *session) printSteps(steps []plan.Step) {
	rows := [][]string{{"START", "END", "SLOT", "DOMAIN", "NODE"}}
	for _, step := range steps[:min(len(steps), s.most(stepsShown))] {
		rows = append(rows, []string{spell(step.StartSeconds), spell(step.EndSeconds), strconv.Itoa(step.Slot), cmp.Or(step.Domain, "<none>"), step.Node})
	}
	s.out.Table(rows, true)
	if more := len(steps) + 1 - len(rows); more > 0 {
		s.out.Say(terminal.Plain, "And %s; -o wide lists them.", text.Count(more, "more node"))
	}
	s.out.Blank()
}

func describePool(pool plan.Pool, options plan.Options) string {
	described := fmt.Sprintf("%s takes up to %s at once. ", pool.Name, text.Count(pool.MaxUnavailable, "node"))
	switch {
	case pool.EarlierDrains > 0:
		described += fmt.Sprintf("Each node's maintenance takes %s, going by %s.", spell(pool.NodeSeconds), text.Count(pool.EarlierDrains, "earlier one"))
	case options.NodeTime != nil:
		described += "Each node's maintenance takes " + spell(pool.NodeSeconds) + "."
	default:
		described += "No time is allowed for the maintenance itself: give --node-time."
	}
	if pool.Paused {
		described += " The pool is paused or halted, and the plan is for after that."
	}
	return described
}

func describeWindow(window plan.Window) string {
	const layout = "Mon 2 Jan 15:04 MST"
	stretch := window.Opens.In(window.Closes.Location()).Format(layout) + " to " + window.Closes.Format(layout)
	if window.Fits {
		return "The roll fits the window from " + stretch + "."
	}
	return fmt.Sprintf("The roll does not fit the window from %s. %s in it, and the rest wait for a later one.", stretch, text.Count(window.Nodes, "node")+text.Plural(window.Nodes, " starts", " start"))
}

func describePace(pace plan.Pace) string {
	switch pace.Kind {
	case plan.PaceBudget:
		return fmt.Sprintf("PDB %s sets it: its pods need %s to move in turn.", pace.Subject, spell(pace.Seconds))
	case plan.PaceJob:
		return fmt.Sprintf("%s sets it: it may run for another %s.", pace.Subject, spell(pace.Seconds))
	default:
		return "No one PDB or job sets it: the pools' limits and domains do."
	}
}
