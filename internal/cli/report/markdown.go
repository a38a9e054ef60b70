package report

import (
	"fmt"
	"strings"

	"github.com/nodedrain/nodedrain/internal/text"
)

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
