// Package terminal is how the plugin looks: wrapped prose, commands to paste, tables, prompts and the
// live view. All text passes through text.Plain here, so nothing from the cluster can act on a terminal.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/mitchellh/go-wordwrap"
	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/nodedrain/nodedrain/internal/text"
)

const (
	// pipeWidth is for output that goes to no terminal, and maxWidth keeps prose readable on a wide one.
	pipeWidth = 80
	maxWidth  = 110
)

// Tone is what a piece of text means, and so its colour.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Strong
	Faint
	Good
	Caution
	Bad
)

var styles = map[Tone]lipgloss.Style{
	Strong:  lipgloss.NewStyle().Bold(true),
	Faint:   lipgloss.NewStyle().Faint(true),
	Good:    lipgloss.NewStyle().Foreground(lipgloss.Green),
	Caution: lipgloss.NewStyle().Foreground(lipgloss.Yellow),
	Bad:     lipgloss.NewStyle().Foreground(lipgloss.Red).Bold(true),
}

func (t Tone) render(s string) string {
	if style, styled := styles[t]; styled && s != "" {
		return style.Render(s)
	}
	return s
}

// Printer writes for people.
type Printer struct {
	out   io.Writer
	width int
}

// NewPrinter returns a Printer that fits the output's width, and leaves out colour where it is no
// terminal or NO_COLOR is set.
func NewPrinter(out io.Writer) *Printer {
	p := &Printer{out: colorprofile.NewWriter(out, os.Environ()), width: pipeWidth}
	if os.Getenv("NO_COLOR") != "" {
		p.out = &colorprofile.Writer{Forward: out, Profile: colorprofile.NoTTY}
	}
	if file, ok := out.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			p.width = min(width, maxWidth)
		}
	}
	return p
}

// IsTerminal reports whether a stream is one.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Blank writes an empty line.
func (p *Printer) Blank() { fmt.Fprintln(p.out) }

// Log writes one line however long it is, for output that is read with grep.
func (p *Printer) Log(format string, args ...any) {
	fmt.Fprintln(p.out, text.Plain(fmt.Sprintf(format, args...)))
}

// Say writes a paragraph.
func (p *Printer) Say(tone Tone, format string, args ...any) {
	for _, line := range wrap(fmt.Sprintf(format, args...), p.width) {
		fmt.Fprintln(p.out, tone.render(line))
	}
}

// Item writes a paragraph that hangs from a label. The label's own spaces give the indent: "  Pods: ".
// It is for the program's words only, as it is written as it is.
func (p *Printer) Item(tone Tone, label, format string, args ...any) {
	lead := tone.render(label)
	for _, line := range wrap(fmt.Sprintf(format, args...), p.width-lipgloss.Width(label)) {
		fmt.Fprintln(p.out, strings.TrimRight(lead+line, " "))
		lead = strings.Repeat(" ", lipgloss.Width(label))
	}
}

// Command writes a shell command so that it can be pasted: a long one is continued with backslashes,
// and never broken inside quotes.
func (p *Printer) Command(indent int, command string) {
	margin := strings.Repeat(" ", indent)
	line := margin
	for i, word := range shellWords(text.Plain(command)) {
		switch {
		case i == 0:
			line += word
		case len(line)+len(" "+word+` \`) > p.width:
			fmt.Fprintln(p.out, Strong.render(line+` \`))
			line = margin + "  " + word
		default:
			line += " " + word
		}
	}
	fmt.Fprintln(p.out, Strong.render(line))
}

// shellWords splits at the spaces that are outside quotes.
func shellWords(command string) []string {
	var quote rune
	return strings.FieldsFunc(command, func(r rune) bool {
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		}
		return quote == 0 && r == ' '
	})
}

// wrap breaks only at spaces, so that a pod's name stays in one piece.
func wrap(s string, width int) []string {
	const narrowest = 20
	return strings.Split(wordwrap.WrapString(text.Plain(s), uint(max(narrowest, width))), "\n")
}

// Table writes rows in kubectl's style. The first row is the heading. Unless wide is set, a last cell that does not
// fit the width goes on in further lines: in its column, or under its row where that column is too narrow.
func (p *Printer) Table(rows [][]string, wide bool) {
	const narrowestColumn, underRow = 30, "  "
	for i, line := range tabulate(rows) {
		if wide || lipgloss.Width(line) <= p.width {
			fmt.Fprintln(p.out, line)
			continue
		}
		last := text.Plain(rows[i][len(rows[i])-1])
		switch before := strings.TrimSuffix(line, last); {
		case p.width-lipgloss.Width(before) >= narrowestColumn || !strings.Contains(last, " "):
			p.Item(Plain, before, "%s", last)
		default:
			fmt.Fprintln(p.out, strings.TrimRight(before, " "))
			p.Item(Plain, underRow, "%s", last)
		}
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
