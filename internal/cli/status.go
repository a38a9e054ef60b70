package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/cli/overview"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/text"
)

// These keep status to about one screen. -o wide lifts them.
const outShown, needsShown, needLength = 8, 4, 300

func statusCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show each pool, what is out of service, and what needs a person",
		Long:    "It fits one screen; -o wide leaves nothing out. It exits 0 whatever it finds.",
		Example: examples("", "-o json"),
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			found, err := s.readOverview(cmd.Context())
			if err != nil {
				return err
			}
			return s.report(found, func() {
				s.out.Say(terminal.Strong, "nodedrain in %s", s.connection)
				s.printPools(found.Pools)
				s.printOutOfService(found.Out, time.Now())
				s.printNeeds(found.Needs)
			})
		},
	}
	s.output.addFlags(cmd.Flags())
	return cmd
}

func (s *session) readOverview(ctx context.Context) (overview.Overview, error) {
	if err := s.connect(ctx); err != nil {
		return overview.Overview{}, err
	}
	if err := s.needInstalled(ctx); err != nil {
		return overview.Overview{}, err
	}
	snapshot, err := watch.Read(ctx, watch.Nodes(s.client), watch.Pools(s.client), watch.Requests(s.client), watch.Drains(s.client))
	if err != nil {
		return overview.Overview{}, unreadable(err)
	}
	found := overview.Of(snapshot)
	if _, err := installation.FindLeader(ctx, s.client, s.namespace()); errors.Is(err, installation.ErrNoLeader) {
		found.Needs = slices.Insert(found.Needs, 0, overview.Need{
			Reason: "NoLeader", Message: "No coordinator is running, so no drain goes on, and the rest may be out of date.", Command: "kubectl nodedrain doctor",
		})
	}
	for i, need := range found.Needs {
		found.Needs[i].Command = s.connection.pin(need.Command)
	}
	return found, nil
}

func (s *session) printPools(pools []overview.Pool) {
	rows := [][]string{{"POOL", "READY", "DRAINING", "QUEUED", "REVISION", "STATE"}}
	for _, pool := range pools {
		revision := "-"
		if pool.Revision != "" {
			revision = fmt.Sprintf("%s (%d/%d)", pool.Revision, pool.Updated, pool.Nodes)
		}
		rows = append(rows, []string{
			pool.Name, fmt.Sprintf("%d/%d", pool.Ready, pool.Nodes), fmt.Sprint(pool.Draining), fmt.Sprint(pool.Queued), revision, cmp.Or(strings.Join(pool.States, ","), "-"),
		})
	}
	s.out.Blank()
	s.out.Table(rows, true)
	for _, pool := range pools {
		if pool.PausedBy != nil {
			s.out.Say(terminal.Caution, "Pool %s was paused%s.", pool.Name, pool.PausedBy.By())
		}
		if pool.NextWindow != nil && pool.Queued > 0 {
			s.out.Say(terminal.Plain, "The next window of pool %s opens at %s.", pool.Name, pool.NextWindow.UTC().Format(time.RFC3339))
		}
	}
}

func (s *session) printOutOfService(nodes []overview.Node, now time.Time) {
	s.out.Blank()
	if len(nodes) == 0 {
		s.out.Say(terminal.Plain, "Every node is in service.")
		return
	}
	shown := nodes[:min(len(nodes), s.most(outShown))]
	rows := [][]string{{"OUT OF SERVICE", "STATE", "FOR", "WHY"}}
	for _, node := range shown {
		age := "-"
		if node.Since != nil {
			age = text.Duration(now.Sub(node.Since.Time))
		}
		rows = append(rows, []string{node.Name, node.State, age, node.Why})
	}
	s.out.Table(rows, s.output.isWide())
	s.printLeftOut(len(nodes) - len(shown))
}

func (s *session) printNeeds(needs []overview.Need) {
	s.out.Blank()
	if len(needs) == 0 {
		s.out.Say(terminal.Good, "Nothing needs a person.")
		return
	}
	s.out.Say(terminal.Bad, "NEEDS A PERSON")
	shown := needs[:min(len(needs), s.most(needsShown))]
	for _, need := range shown {
		message := text.Line(need.Message, s.most(needLength))
		if len(need.Nodes) > 1 {
			message += " Also: " + text.List(need.Nodes[1:], s.most(3)) + "."
		}
		s.out.Item(terminal.Plain, "- ", "%s", message)
		s.out.Command(4, need.Command)
	}
	s.printLeftOut(len(needs) - len(shown))
}

func (s *session) printLeftOut(count int) {
	if count > 0 {
		s.out.Say(terminal.Faint, "And %d more; -o wide lists them.", count)
	}
}
