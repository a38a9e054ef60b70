package checkview

import (
	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
)

// PrintPolicies says what each of a namespace's DrainPolicies does, and marks those that do nothing.
func PrintPolicies(out *output.Printer, policies []check.Policy) {
	const label = "POLICY    "
	for _, policy := range policies {
		switch {
		case !policy.InEffect:
			out.Item(terminal.Caution, label, "%s: %s", policy.Name, policy.Message)
		case policy.Pods == 0:
			out.Item(terminal.Caution, label, "%s covers no pod. Check its podSelector.", policy.Name)
		default:
			out.Item(terminal.Plain, label, "%s covers %s. %s", policy.Name, text.Count(policy.Pods, "pod"), policy.Message)
		}
	}
	if len(policies) > 0 {
		out.Blank()
	}
}
