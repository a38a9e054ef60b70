package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

type checkOptions struct {
	nodes     nodeChoice
	all       bool
	answers   answerFlags
	files     []string
	namespace string
}

func checkCommand(s *session) *cobra.Command {
	o := &checkOptions{}
	cmd := &cobra.Command{
		Use:   "check NODE... | -l SELECTOR | --all",
		Short: "Show what would stand in a drain's way, and change nothing",
		Long: "It needs nothing installed. It exits 1 if the drain would stop on a blocker or a question, " +
			"5 if a missing right left something unchecked, and otherwise 0, whatever the risks. -o wide lists every pod.",
		Example:           examples("n1", "-l pool=web --action localStorage=Evict", "--all -o json", "--all -f pool.yaml", "--for-namespace shop"),
		ValidArgsFunction: s.completeWith(s.nodeCandidates),
		RunE: func(cmd *cobra.Command, args []string) error {
			if s.isSet("for-namespace") {
				return checkNamespace(cmd, s, o.namespace, args)
			}
			return o.check(cmd.Context(), s, args)
		},
	}
	flags := cmd.Flags()
	o.nodes.addFlags(flags)
	flags.BoolVar(&o.all, "all", false, "judge every node, each on its own, as for an upgrade")
	flags.StringVar(&o.namespace, "for-namespace", "", "judge only the pods of this `NAMESPACE`; the role view in it is enough")
	flags.StringSliceVarP(&o.files, "filename", "f", nil, "judge as if the DrainPools in this `FILE` had been applied; - reads them from standard input")
	o.answers.addPodSelector(flags)
	o.answers.addFlags(flags)
	s.output.addFlags(flags)
	return cmd
}

func (o *checkOptions) check(ctx context.Context, s *session, args []string) error {
	request, err := o.parse(s, args)
	if err != nil {
		return err
	}
	supposed, err := readPools(o.files)
	if err != nil {
		return err
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	nodes, err := o.fetch(ctx, s)
	if err != nil {
		return err
	}
	facts, err := s.readFacts(ctx, nodes)
	if err != nil {
		return err
	}
	if err := s.suppose(ctx, facts, supposed); err != nil {
		return err
	}
	s.evaluateHealth(ctx, facts)
	judge := check.Check
	if o.all {
		judge = check.Each
	}
	report := judge(facts, request, time.Now())

	err = s.report(s.pinCheck(report), func() {
		s.out.Say(terminal.Strong, "Checking %s in %s", o.describe(nodes), s.connection)
		if !report.Installed {
			s.out.Say(terminal.Faint, "nodedrain is not installed there, so its defaults are assumed.")
		}
		s.out.Blank()
		s.printTriggers(report.Triggers)
		s.printCheck(report)
	})
	if err != nil {
		return err
	}
	return exit(verdictCodes[report.Verdict])
}

var verdictCodes = map[check.Verdict]int{
	check.Clear: exitDone, check.Blocked: exitBlocked, check.NeedsDecision: exitBlocked, check.Incomplete: exitUnreachable,
}

func (o *checkOptions) parse(s *session, args []string) (*v1.DrainRequest, error) {
	switch named := len(args) > 0 || s.isSet("selector"); {
	case o.all && named:
		return nil, usage("--all takes no node names and no -l")
	case !o.all && !named:
		return nil, usage("give node names, -l SELECTOR or --all, or else --for-namespace NS")
	case !o.all:
		if err := o.nodes.parse(s, args); err != nil {
			return nil, err
		}
	}
	spec, err := o.answers.spec(s)
	// The selector is only for suggested commands. Where a request could not hold it, they name the nodes.
	spec.NodeSelector, _ = parseSelector(o.nodes.selector)
	return &v1.DrainRequest{Spec: spec}, err
}

func (o *checkOptions) fetch(ctx context.Context, s *session) ([]*corev1.Node, error) {
	if !o.all {
		return o.nodes.fetch(ctx, s)
	}
	nodes, err := s.listNodes(ctx, "")
	if err == nil && len(nodes) == 0 {
		err = usage("there are no nodes in %s", s.connection)
	}
	return nodes, err
}

func (o *checkOptions) describe(nodes []*corev1.Node) string {
	switch {
	case len(nodes) == 1:
		return "node " + nodes[0].Name
	case o.all:
		return text.Count(len(nodes), "node") + ", each on its own,"
	default:
		return text.Count(len(nodes), "node") + " together"
	}
}

// pinCheck returns a copy of the report whose commands go to this cluster.
func (s *session) pinCheck(report check.Report) check.Report {
	report.Findings = slices.Clone(report.Findings)
	for i, finding := range report.Findings {
		report.Findings[i].Command = s.connection.pin(finding.Command)
	}
	return report
}
