package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func pauseCommand(s *session) *cobra.Command {
	var change changeFlags
	cmd := &cobra.Command{
		Use:               "pause [POOL...]",
		Short:             "Let no more drains start; running ones go on",
		Long:              "Without a name it pauses every pool. An urgent request still starts.",
		Example:           examples("", "web"),
		ValidArgsFunction: s.completeWith(s.poolCandidates),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			_, pools, err := s.choosePools(ctx, args)
			if err != nil {
				return err
			}
			for _, pool := range pools {
				if err := patch(ctx, s.client.Pools, pool, setSpec("paused", true), change.dryRun); err != nil {
					return err
				}
				change.done(s, "Paused pool %s", pool.Name)
			}
			return nil
		},
	}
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
				if err := patch(ctx, s.client.Pools, pool, setSpec("paused", nil), change.dryRun); err != nil {
					return err
				}
				change.done(s, "Resumed pool %s", pool.Name)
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
