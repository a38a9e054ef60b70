package cli

import (
	"context"

	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func watchCommand(out *output) command {
	var wait waitFlags
	return command{
		name:      "watch",
		arguments: "[REQUEST | NODE]",
		summary:   "attach to a request, and follow it to its end",
		details:   "Without an argument it takes the one unfinished request. Its exit codes are those of run.",
		examples:  []string{"", "drain-x7k2p --timeout 30m"},
		flags:     append(wait.flags(), out.flag()),
		completes: completesRequests | completesNodes,
		action: func(ctx context.Context, s *session, args []string) error {
			if len(args) > 1 {
				return usage("watch takes one request")
			}
			view, err := s.connectToInstallation(ctx)
			if err != nil {
				return err
			}
			request, err := s.requestToWatch(ctx, view, args)
			if err != nil {
				return err
			}
			if request == nil {
				s.out.Say(terminal.Plain, "No drain is under way.")
				return nil
			}
			return s.follow(ctx, request, following{waitFlags: wait, known: view.DrainsOf(request)})
		},
	}
}

// requestToWatch returns nil if there is none.
func (s *session) requestToWatch(ctx context.Context, view cluster.Snapshot, args []string) (*v1.DrainRequest, error) {
	if len(args) == 1 {
		named, err := s.findTarget(ctx, view, args[0])
		if drains := named.drains(view); err == nil && named.request == nil && len(drains) > 0 {
			return view.RequestOf(drains[0]), nil
		}
		return named.request, err
	}
	switch unfinished := unfinishedRequests(view); len(unfinished) {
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
