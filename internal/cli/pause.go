package cli

import (
	"context"
	"slices"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func pauseCommand() command {
	var change changeFlags
	return command{
		name:      "pause",
		arguments: "[POOL...]",
		summary:   "let no more drains start; running ones go on",
		details:   "Without a name it pauses every pool. An urgent request still starts.",
		examples:  []string{"", "web"},
		flags:     change.flags(),
		completes: completesPools,
		action: func(ctx context.Context, s *session, args []string) error {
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
}

func resumeCommand() command {
	var change changeFlags
	return command{
		name:      "resume",
		arguments: "[POOL...]",
		summary:   "let drains start again, after a pause or a failure",
		details: "Without a name it resumes every pool. It acknowledges the failures so far, never a later one, " +
			"and puts the nodes whose update was cancelled back in their pool's roll.",
		examples:  []string{"", "web --dry-run"},
		flags:     change.flags(),
		completes: completesPools,
		action: func(ctx context.Context, s *session, args []string) error {
			view, pools, err := s.choosePools(ctx, args)
			if err != nil {
				return err
			}
			if err := acknowledge(ctx, s, halting(view, namesOfPools(pools)), &change); err != nil {
				return err
			}
			if err := retrySetAside(ctx, s, view, pools, &change); err != nil {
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
}

// choosePools returns the named pools, or all of them. There is at least one.
func (s *session) choosePools(ctx context.Context, args []string) (cluster.Snapshot, cluster.Pools, error) {
	names := words(args)
	if len(args) > 0 && len(names) == 0 {
		return cluster.Snapshot{}, nil, usage("the pool's name is empty; leave it out to mean every pool")
	}
	view, err := s.connectToInstallation(ctx)
	if err != nil {
		return view, nil, err
	}
	pools := view.Pools()
	for _, name := range names {
		if pools.Named(name) == nil {
			return view, nil, usage("there is no pool %q in %s%s", name, s.connection, didYouMean(name, namesOfPools(pools)))
		}
	}
	if len(pools) == 0 {
		// A coordinator would have created the default pool.
		return view, nil, s.noLeader()
	}
	return view, slices.DeleteFunc(pools, func(pool *cluster.Pool) bool { return len(names) > 0 && !slices.Contains(names, pool.Name) }), nil
}

func namesOfPools(pools cluster.Pools) []string {
	names := make([]string, len(pools))
	for i, pool := range pools {
		names[i] = pool.Name
	}
	return names
}
