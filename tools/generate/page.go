package main

import (
	"fmt"
	"strings"
)

// page is Markdown in the making.
type page struct{ strings.Builder }

// text adds a heading, a paragraph or a block.
func (p *page) text(format string, args ...any) {
	if p.Len() > 0 {
		p.WriteString("\n")
	}
	fmt.Fprintf(p, format+"\n", args...)
}

func (p *page) table(columns ...string) {
	p.text("| %s |\n|%s", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

var cellEscapes = strings.NewReplacer("|", `\|`, "<", "&lt;")

func (p *page) row(cells ...string) {
	for _, cell := range cells {
		fmt.Fprintf(p, "| %s ", cellEscapes.Replace(oneLine(cell)))
	}
	p.WriteString("|\n")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func code(text string) string { return "`" + text + "`" }
