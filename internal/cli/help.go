package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/nodedrain/nodedrain/internal/cli/terminal"
)

const appHelp = `Empty Kubernetes nodes safely, and always see why they wait.

Usage:
  kubectl nodedrain COMMAND [ARGUMENTS] [FLAGS]

Commands:{{range .VisibleCommands}}
  {{printf "%-9s" .Name}} {{.Usage}}{{end}}

Examples:
  kubectl nodedrain check n1     # what would stand in the way?
  kubectl nodedrain run n1       # drain it
  kubectl nodedrain explain n1   # why is it still not drained?

Exit codes:
  0 done    1 blocked or failed    2 bad usage    3 stopped waiting
  4 cancelled    5 cannot reach the cluster

Each command has its own --help, and takes kubectl's connection flags.
`

// helpOf returns a command's help as a template that prints just that. urfave/cli's own layout is wider
// than 80 columns, and buries a command's flags among kubectl's.
func helpOf(c command) string {
	var help strings.Builder
	p := terminal.NewPrinter(&help)
	p.Say(terminal.Plain, "%s.", strings.ToUpper(c.summary[:1])+c.summary[1:])
	if c.details != "" {
		p.Blank()
		p.Say(terminal.Plain, "%s", c.details)
	}
	fmt.Fprintf(&help, "\nUsage:\n  %s\n\nExamples:\n", strings.Join(strings.Fields("kubectl nodedrain "+c.name+" "+c.arguments+" [FLAGS]"), " "))
	for _, example := range c.examples {
		p.Command(2, "kubectl nodedrain "+c.name+" "+example)
	}
	help.WriteString("\nFlags:\n")
	for _, flag := range c.flags {
		label, description := describe(flag)
		if len(label) > labelWidth-2 {
			fmt.Fprintln(&help, label)
			label = ""
		}
		p.Item(terminal.Plain, fmt.Sprintf("%-*s", labelWidth, label), "%s", description)
	}
	p.Blank()
	p.Say(terminal.Plain, "kubectl's connection flags work too, such as --context, --kubeconfig and --as.")
	return "{{" + strconv.Quote(help.String()) + "}}"
}

const labelWidth = 28

// describe takes the name of a flag's value from the backquotes in its usage, as urfave/cli does.
func describe(flag cli.Flag) (label, description string) {
	names := flag.Names()
	label = "      --" + names[0]
	if len(names) > 1 && len(names[1]) == 1 {
		label = "  -" + names[1] + ", --" + names[0]
	}
	description = flag.(cli.DocGenerationFlag).GetUsage()
	if parts := strings.SplitN(description, "`", 3); len(parts) == 3 {
		label, description = label+" "+parts[1], strings.Join(parts, "")
	}
	return label, description
}
