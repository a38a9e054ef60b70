// Package explain is kubectl nodedrain explain.
package explain

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/checkview"
	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/explain"
	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/text"
)

type options struct{ *command.Env }

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain (NODE | POOL)",
		Short: "Say what a node or a pool waits for, and what to do",
		Long: "It follows each wait to its root, whoever cordoned the node, and needs nothing installed. It exits 1 if it " +
			"finds a blocker, a question or a failure, 5 if a missing right left something unchecked, and otherwise 0.",
		Example:           command.Examples("n1", "pool/web", "n1 -o json"),
		ValidArgsFunction: lookup.Complete(env.Conn, lookup.AnyNode, lookup.AnyPool),
		RunE:              env.RunE(&options{Env: env}),
	}
	env.Out.AddFlag(cmd, "wide")
	return cmd
}

func (o *options) Validate() error {
	if len(lookup.NodeNames(o.Args)) != 1 {
		return exit.Usage("give one node name, or one pool; for several nodes, see check")
	}
	return nil
}

var poolPrefixes = []string{"pool", "drainpool", "drainpools", "drainpool.nodedrain.dev"}

// explain takes a bare name for a pool's only if no node has it.
func (o *options) explain(ctx context.Context) (explain.Explanation, error) {
	typed := strings.ToLower(lookup.Words(o.Args)[0])
	if prefix, name, _ := strings.Cut(typed, "/"); slices.Contains(poolPrefixes, prefix) && name != "" {
		return o.explainPool(ctx, name)
	}
	facts, err := new(lookup.Nodes).Inspect(ctx, o.Env)
	if err == nil {
		return explain.Node(facts, time.Now()), nil
	}
	if ofPool, noPool := o.explainPool(ctx, typed); noPool == nil {
		return ofPool, nil
	}
	return explain.Explanation{}, err
}

func (o *options) explainPool(ctx context.Context, name string) (explain.Explanation, error) {
	if _, _, err := lookup.Pools(ctx, o.Conn, name); err != nil {
		return explain.Explanation{}, err
	}
	snapshot, err := o.Conn.ReadInstalled(ctx, watch.Nodes(o.Conn.Client))
	if err != nil {
		return explain.Explanation{}, err
	}
	return explain.Pool(snapshot, snapshot.Pools().NamedOrDefault(name), time.Now()), nil
}

func (o *options) Run(ctx context.Context) error {
	explanation, err := o.explain(ctx)
	if err != nil {
		return err
	}
	if explanation.Drain != "" || explanation.Pool != "" {
		// Someone who may not read the Lease still gets the rest.
		if _, err := o.Conn.FindLeader(ctx); errors.Is(err, installation.ErrNoLeader) {
			explanation = explanation.WithoutCoordinator()
		}
	}
	explanation.Causes = pinCauses(o.Out, explanation.Causes)

	code := exit.Done
	if explanation.Blocked {
		code = exit.Blocked
	} else if len(explanation.Gaps) > 0 {
		code = exit.Unreachable
	}
	return cmp.Or(o.Out.Report(explanation, func() { printExplanation(o.Out, explanation) }), exit.With(code))
}

func pinCauses(out *output.Printer, causes []explain.Cause) []explain.Cause {
	causes = slices.Clone(causes)
	for i, cause := range causes {
		causes[i].Command, causes[i].Because = out.Pin(cause.Command), pinCauses(out, cause.Because)
		causes[i].Then = out.PinAll(cause.Then)
	}
	return causes
}

func printExplanation(out *output.Printer, explanation explain.Explanation) {
	out.Say(terminal.Strong, "%s", explanation.Summary)
	for _, cause := range explanation.Causes {
		tone := terminal.Strong
		if cause.Blocked {
			tone = terminal.Bad
		}
		out.Blank()
		out.Item(tone, "* ", "%s", text.Sentence(cause.Message))
		printChain(out, cause, "  ")
	}
	if len(explanation.Gaps) > 0 {
		out.Blank()
		checkview.PrintGaps(out, explanation.Gaps)
	}
}

// printChain prints all of a cause but its message. Each link is indented under the one that it explains.
func printChain(out *output.Printer, cause explain.Cause, margin string) {
	if len(cause.Pods) > 1 || len(cause.Pods) == 1 && !strings.Contains(cause.Message, cause.Pods[0]) {
		out.Item(terminal.Faint, margin+"Pods: ", "%s", text.List(cause.Pods, out.Most(checkview.NamesShown)))
	}
	for _, line := range cause.Output {
		out.Item(terminal.Faint, margin+"| ", "%s", line)
	}
	for _, link := range cause.Because {
		out.Item(terminal.Faint, margin+"Why:  ", "%s", text.Sentence(link.Message))
		printChain(out, link, margin+"      ")
	}
	if cause.Remedy != "" {
		checkview.PrintRemedy(out, margin+"Fix:  ", cause.Remedy, cause.Command)
	}
	for _, way := range cause.Then {
		checkview.PrintRemedy(out, margin+"Or:   ", way.Purpose, way.Command)
	}
}
