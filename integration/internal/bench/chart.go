package bench

import (
	"bytes"
	"errors"
	"fmt"
	"html"
)

// The chart's measures, in pixels.
const (
	chartWidth, margin    = 640, 16
	barsLeft, longestBar  = 96, 470
	barHeight, barPitch   = 16, 20
	headHeight, rowHeight = 44, 76
)

// chartStyle has a background of its own, since a page's theme need not be the one that the browser prefers.
const chartStyle = `text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.caption { font-weight: 600 }
.paper { fill: #ffffff; stroke: #d1d9e0 }
.kubectl { fill: #8c959f }
.nodedrain { fill: #0969da }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc }
  .paper { fill: #0d1117; stroke: #3d444d }
  .nodedrain { fill: #4493f8 }
}`

// Chart draws nodedrain's times beside kubectl's, all on one scale, as SVG.
func Chart(results []Result) ([]byte, error) {
	var rows []figure
	var longest float64
	for _, result := range results {
		for _, f := range result.figures {
			if f.caption != "" {
				rows, longest = append(rows, f), max(longest, f.value, *f.kubectl)
			}
		}
	}
	if len(rows) == 0 {
		return nil, errors.New("there is nothing to chart: none of these cases has a time beside kubectl's")
	}

	var svg bytes.Buffer
	line := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	height := headHeight + len(rows)*rowHeight
	line(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">`, chartWidth, height)
	line("<title>How long kubectl and nodedrain take</title>\n<style>\n%s\n</style>", chartStyle)
	line(`<rect class="paper" x="0.5" y="0.5" width="%d" height="%d" rx="6"/>`, chartWidth-1, height-1)
	line(`<text x="%d" y="26">Median time. Shorter is better.</text>`, margin)
	for i, row := range rows {
		y := headHeight + i*rowHeight + barHeight
		line(`<text class="caption" x="%d" y="%d">%s</text>`, margin, y-4, html.EscapeString(row.caption))
		bar := func(who string, seconds float64) {
			y += barPitch
			width := seconds / longest * longestBar
			line(`<text x="%d" y="%d">%s</text>`, margin, y-4, who)
			line(`<rect class="%s" x="%d" y="%d" width="%.1f" height="%d" rx="2"/>`, who, barsLeft, y-barHeight, width, barHeight)
			line(`<text x="%.1f" y="%d">%.1f s</text>`, barsLeft+width+6, y-4, seconds)
		}
		bar("kubectl", *row.kubectl)
		bar("nodedrain", row.value)
	}
	line("</svg>")
	return svg.Bytes(), nil
}
