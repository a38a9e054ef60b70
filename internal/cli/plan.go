package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/plan"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

type planOptions struct {
	nodes          nodeChoice
	answers        answerFlags
	maxUnavailable int32
	nodeTime       duration
}

func planCommand(s *session) *cobra.Command {
	o := &planOptions{nodes: nodeChoice{isRoll: true}}
	cmd := &cobra.Command{
		Use:   "plan (NODE... | -l SELECTOR | --pool POOL | --all)",
		Short: "Show a roll's order and how long it will take, and change nothing",
		Long: "It plays the roll through the coordinator's own scheduler, with the start times and grace periods of the pods. " +
			"It needs nothing installed, and works while a pool is paused or outside its windows. It exits 5 if a missing right left something unchecked, and otherwise 0.",
		Example:           examples("--all --node-time 5m", "--pool web --max-unavailable 4 -o json"),
		ValidArgsFunction: s.completeWith(s.nodeCandidates),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.plan(cmd.Context(), s, args) },
	}
	flags := cmd.Flags()
	o.nodes.addFlags(flags)
	flags.StringVar(&o.nodes.pool, "pool", "", "choose the nodes of this `POOL`")
	flags.BoolVar(&o.nodes.all, "all", false, "choose every node of the cluster")
	flags.Int32Var(&o.maxUnavailable, "max-unavailable", 0, "try this `NUMBER` of nodes at once, in place of the pools' maxUnavailable")
	flags.Var(&o.nodeTime, "node-time", "allow this `DURATION` for each node's maintenance; by default, as long as earlier ones took")
	o.answers.addFlags(flags)
	s.output.addFlags(flags)
	return cmd
}

// longestNodeTime keeps the sum over the largest request within a time.Duration.
const longestNodeTime = 7 * 24 * time.Hour

func (o *planOptions) plan(ctx context.Context, s *session, args []string) error {
	if err := o.nodes.parse(s, args); err != nil {
		return err
	}
	spec, err := o.answers.spec(s)
	switch {
	case err != nil:
		return err
	case s.isSet("max-unavailable") && o.maxUnavailable < 1:
		return usage("--max-unavailable is at least 1")
	case o.nodeTime.length > longestNodeTime:
		return usage("--node-time is at most %s", text.Duration(longestNodeTime))
	}
	options := plan.Options{MaxUnavailable: o.maxUnavailable}
	if s.isSet("node-time") {
		options.NodeTime = &o.nodeTime.length
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	nodes, err := o.nodes.fetch(ctx, s)
	if err != nil {
		return err
	}
	facts, err := s.readFacts(ctx, nodes)
	if err != nil {
		return err
	}
	spec.Mode = v1.ModeMaintain
	foreseen := plan.New(facts, &v1.DrainRequest{Spec: spec}, time.Now()).Plan(options)

	err = s.report(foreseen, func() {
		s.out.Say(terminal.Strong, "A roll of %s in %s", text.Count(len(nodes), "node"), s.connection)
		s.out.Blank()
		s.printPlan(foreseen, options)
	})
	if err == nil && len(foreseen.Gaps) > 0 {
		return exit(exitUnreachable)
	}
	return err
}
