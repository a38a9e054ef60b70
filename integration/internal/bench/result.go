package bench

import (
	"fmt"
	"io"
	"strings"
)

// A Result is one case's figures.
type Result struct {
	title   string
	figures []figure
}

// A figure is one thing that was measured of nodedrain, perhaps of kubectl too, and perhaps has a target.
type figure struct {
	name, format string
	value        float64
	kubectl      *float64
	target       string
	met          bool
	// caption is empty unless the figure is in the chart.
	caption string
}

func measured(name, format string, value float64) figure {
	return figure{name: name, format: format, value: value}
}

func (f figure) beside(kubectl float64) figure {
	f.kubectl = &kubectl
	return f
}

func (f figure) inChart(caption string) figure {
	f.caption = caption
	return f
}

func (f figure) atMost(limit float64) figure {
	f.target, f.met = "at most "+f.show(limit), f.value <= limit
	return f
}

func (f figure) atLeast(limit float64) figure {
	f.target, f.met = "at least "+f.show(limit), f.value >= limit
	return f
}

func (f figure) show(value float64) string { return fmt.Sprintf(f.format, value) }

func (r Result) print(out io.Writer) {
	row := func(name, kubectl, nodedrain, target, verdict string) {
		fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf("%-48s %9s %10s   %-16s %s", name, kubectl, nodedrain, target, verdict), " "))
	}
	fmt.Fprintln(out)
	row(r.title, "kubectl", "nodedrain", "target", "")
	for _, f := range r.figures {
		var kubectl, verdict string
		if f.kubectl != nil {
			kubectl = f.show(*f.kubectl)
		}
		switch {
		case f.met:
			verdict = "met"
		case f.target != "":
			verdict = "MISSED"
		}
		row("  "+f.name, kubectl, f.show(f.value), f.target, verdict)
	}
	fmt.Fprintln(out)
}

func printVerdict(out io.Writer, results []Result) {
	var met, missed int
	for _, result := range results {
		for _, f := range result.figures {
			switch {
			case f.met:
				met++
			case f.target != "":
				missed++
			}
		}
	}
	fmt.Fprintf(out, "Targets: %d met, %d missed\n", met, missed)
}
