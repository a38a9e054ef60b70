package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func pauseCommand(s *session) *cobra.Command {
	var change changeFlags
	var why reason
	cmd := &cobra.Command{
		Use:               "pause [POOL...]",
		Short:             "Let no more drains start; running ones go on",
		Long:              "Without a name it pauses every pool. An urgent request still starts.",
		Example:           examples("", "web --reason 'incident 4711'"),
		ValidArgsFunction: s.completeWith(s.poolCandidates),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := why.check(); err != nil {
				return err
			}
			ctx := cmd.Context()
			_, pools, err := s.choosePools(ctx, args)
			if err != nil {
				return err
			}
			for _, pool := range pools {
				// A new reason would not be believed beside the pause of another field manager.
				if pool.Spec.Paused && (why == "" || !slices.Contains(actors.Managers(pool, "spec", "paused"), names.Plugin)) {
					change.done(s, "Pool %s was already paused%s", pool.Name, actors.Pauser(pool.DrainPool).By())
					continue
				}
				signed := annotated(setSpec("paused", true), map[string]string{v1.PausedByAnnotation: s.whoAmI(ctx), v1.PauseReasonAnnotation: text.Plain(string(why))})
				if err := patch(ctx, s.client.Pools, pool, signed, change.dryRun); err != nil {
					return err
				}
				change.done(s, "Paused pool %s", pool.Name)
				s.warnOfManagers(pool.DrainPool, "paused")
			}
			return nil
		},
	}
	why.addFlag(cmd.Flags(), "the pool's Event and status")
	change.addFlags(cmd.Flags())
	return cmd
}

func resumeCommand(s *session) *cobra.Command {
	var change changeFlags
	cmd := &cobra.Command{
		Use:   "resume [POOL...]",
		Short: "Let drains start again, after a pause or a failure",
		Long: "Without a name it resumes every pool. It acknowledges the failures so far, never a later one, " +
			"and puts the nodes whose update was cancelled back in their pool's roll.",
		Example:           examples("", "web --dry-run"),
		ValidArgsFunction: s.completeWith(s.poolCandidates),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			snapshot, pools, err := s.choosePools(ctx, args)
			if err != nil {
				return err
			}
			if err := acknowledge(ctx, s, halting(snapshot, namesOfPools(pools)), &change); err != nil {
				return err
			}
			if err := retrySetAside(ctx, s, snapshot, pools, &change); err != nil {
				return err
			}
			for _, pool := range pools {
				if !pool.Spec.Paused {
					change.done(s, "Pool %s is not paused", pool.Name)
					continue
				}
				unsigned := annotated(setSpec("paused", nil), map[string]string{v1.PausedByAnnotation: "", v1.PauseReasonAnnotation: ""})
				if err := patch(ctx, s.client.Pools, pool, unsigned, change.dryRun); err != nil {
					return err
				}
				change.done(s, "Resumed pool %s", pool.Name)
				s.warnOfManagers(pool.DrainPool, "paused")
			}
			return nil
		},
	}
	change.addFlags(cmd.Flags())
	return cmd
}

// choosePools returns the named pools, or all of them. There is at least one.
func (s *session) choosePools(ctx context.Context, args []string) (cluster.Snapshot, cluster.Pools, error) {
	names := words(args)
	if len(args) > 0 && len(names) == 0 {
		return cluster.Snapshot{}, nil, usage("the pool's name is empty; leave it out to mean every pool")
	}
	snapshot, err := s.connectToInstallation(ctx)
	if err != nil {
		return snapshot, nil, err
	}
	pools := snapshot.Pools()
	for _, name := range names {
		if pools.Named(name) == nil {
			return snapshot, nil, usage("there is no pool %q in %s%s", name, s.connection, didYouMean(name, namesOfPools(pools)))
		}
	}
	if len(pools) == 0 {
		// A coordinator would have created the default pool.
		return snapshot, nil, s.noLeader()
	}
	return snapshot, slices.DeleteFunc(pools, func(pool *cluster.Pool) bool { return len(names) > 0 && !slices.Contains(names, pool.Name) }), nil
}

func namesOfPools(pools cluster.Pools) []string {
	names := make([]string, len(pools))
	for i, pool := range pools {
		names[i] = pool.Name
	}
	return names
}
