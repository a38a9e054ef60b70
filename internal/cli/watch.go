package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func watchCommand(s *session) *cobra.Command {
	var wait waitFlags
	cmd := &cobra.Command{
		Use:               "watch [REQUEST | NODE]",
		Short:             "Attach to a request, and follow it to its end",
		Long:              "Without an argument it takes the one unfinished request. Its exit codes are those of run.",
		Example:           examples("", "drain-x7k2p --timeout 30m"),
		ValidArgsFunction: s.completeWith(s.requestCandidates, s.nodeCandidates),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if len(args) > 1 {
				return usage("watch takes one request")
			}
			snapshot, err := s.connectToInstallation(ctx)
			if err != nil {
				return err
			}
			request, err := s.requestToWatch(ctx, snapshot, args)
			if err != nil {
				return err
			}
			if request == nil {
				s.out.Say(terminal.Plain, "No drain is under way.")
				return nil
			}
			return s.follow(ctx, request, following{waitFlags: wait, known: snapshot.DrainsOf(request)})
		},
	}
	flags := cmd.Flags()
	wait.addFlags(flags)
	s.output.addFlags(flags)
	return cmd
}

// requestToWatch returns nil if there is none.
func (s *session) requestToWatch(ctx context.Context, snapshot cluster.Snapshot, args []string) (*v1.DrainRequest, error) {
	if len(args) == 1 {
		named, err := s.findTarget(ctx, snapshot, args[0])
		if drains := named.drains(snapshot); err == nil && named.request == nil && len(drains) > 0 {
			return snapshot.RequestOf(drains[0]), nil
		}
		return named.request, err
	}
	switch unfinished := unfinishedRequests(snapshot); len(unfinished) {
	case 0:
		return nil, nil
	case 1:
		return unfinished[0], nil
	default:
		var names []string
		for _, request := range unfinished {
			names = append(names, request.Name)
		}
		return nil, usage("%d requests are under way; name one: %s", len(names), text.List(names, nodesNamed))
	}
}
