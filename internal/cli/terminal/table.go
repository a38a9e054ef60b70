package terminal

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/nodedrain/nodedrain/internal/text"
)

// Table writes rows in kubectl's style. The first row is the heading. Unless wide is set, each line is
// cut to the width, so the column that matters least goes last.
func (p *Printer) Table(rows [][]string, wide bool) {
	for _, line := range tabulate(rows) {
		if !wide {
			line = cut(line, p.width)
		}
		fmt.Fprintln(p.out, line)
	}
}

func tabulate(rows [][]string) []string {
	var table strings.Builder
	columns := printers.GetNewTabWriter(&table)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = text.Plain(cell)
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // A strings.Builder takes everything.

	var lines []string
	for line := range strings.Lines(table.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return lines
}

func cut(line string, width int) string { return ansi.Truncate(line, width, "...") }
