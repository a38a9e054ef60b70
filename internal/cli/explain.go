package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/explain"
	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
)

func explainCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain NODE",
		Short: "Say why a node is not drained or not schedulable, and what to do",
		Long: "It follows each wait to its root, whoever cordoned the node, and needs nothing installed. It exits 1 if it " +
			"finds a blocker, a question or a failure, 5 if a missing right left something unchecked, and otherwise 0.",
		Example:           examples("n1", "n1 -o json"),
		ValidArgsFunction: s.completeWith(s.nodeCandidates),
		RunE:              func(cmd *cobra.Command, args []string) error { return explainNode(cmd.Context(), s, args) },
	}
	s.output.addFlags(cmd.Flags())
	return cmd
}

func explainNode(ctx context.Context, s *session, args []string) error {
	choice := nodeChoice{names: nodeNames(args)}
	if len(choice.names) != 1 {
		return usage("give one node name; for several nodes, see check")
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	nodes, err := choice.fetch(ctx, s)
	if err != nil {
		return err
	}
	facts, err := s.readFacts(ctx, nodes)
	if err != nil {
		return err
	}
	explanation := explain.Node(facts, time.Now())
	if explanation.Drain != "" {
		// Someone who may not read the Lease still gets the rest.
		if _, err := installation.FindLeader(ctx, s.client, s.namespace()); errors.Is(err, installation.ErrNoLeader) {
			explanation = explanation.WithoutCoordinator()
		}
	}
	explanation.Causes = s.pinCauses(explanation.Causes)

	switch err := s.report(explanation, func() { s.printExplanation(explanation) }); {
	case err != nil:
		return err
	case explanation.Blocked:
		return exit(exitBlocked)
	case len(explanation.Gaps) > 0:
		return exit(exitUnreachable)
	default:
		return nil
	}
}

func (s *session) pinCauses(causes []explain.Cause) []explain.Cause {
	causes = slices.Clone(causes)
	for i, cause := range causes {
		causes[i].Command, causes[i].Because = s.connection.pin(cause.Command), s.pinCauses(cause.Because)
	}
	return causes
}

func (s *session) printExplanation(explanation explain.Explanation) {
	s.out.Say(terminal.Strong, "%s", explanation.Summary)
	for _, cause := range explanation.Causes {
		tone := terminal.Strong
		if cause.Blocked {
			tone = terminal.Bad
		}
		s.out.Blank()
		s.out.Item(tone, "* ", "%s", text.Sentence(cause.Message))
		s.printChain(cause, "  ")
	}
	if len(explanation.Gaps) > 0 {
		s.out.Blank()
		s.printGaps(explanation.Gaps)
	}
}

// printChain prints all of a cause but its message. Each link is indented under the one that it explains.
func (s *session) printChain(cause explain.Cause, margin string) {
	if len(cause.Pods) > 1 || len(cause.Pods) == 1 && !strings.Contains(cause.Message, cause.Pods[0]) {
		s.out.Item(terminal.Faint, margin+"Pods: ", "%s", text.List(cause.Pods, s.most(namesShown)))
	}
	for _, link := range cause.Because {
		s.out.Item(terminal.Faint, margin+"Why:  ", "%s", text.Sentence(link.Message))
		s.printChain(link, margin+"      ")
	}
	if cause.Remedy != "" {
		s.printRemedy(margin+"Fix:  ", cause.Remedy, cause.Command)
	}
}
