package roll

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/cli/change"
	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/checkview"
	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/flags"
	"github.com/nodedrain/nodedrain/internal/cli/follow"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/cli/steps"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// NotEveryUpdater is said of each rollback.
const NotEveryUpdater = "Not every updater can go back: bootc can, and apt cannot."

func (o *options) validateRevision() error {
	switch forExec := flags.Given(o.forExec, "acknowledge"); {
	case len(o.Args) > 0:
		return exit.Usage("--pool and --to cover the whole pool, and take no nodes")
	case len(forExec) > 0:
		return exit.Usage("%s does not go with --pool and --to: the pool says how its nodes are drained", forExec[0])
	case o.Nodes.All && o.IsSet("pool"):
		return exit.Usage("--all does not go with --pool")
	case !o.Nodes.All && !o.IsSet("pool") || o.revision == "":
		return exit.Usage("give --pool POOL or --all, and --to REVISION or --exec COMMAND")
	case v1.IsRound(o.revision):
		return exit.Usage("--to %q names a round of repeatEvery: leave out its last part, the r and the time", o.revision)
	case !v1.IsRevision(o.revision):
		return exit.Usage("--to %q: a revision is at most 63 letters, digits, dots, underscores, plus signs and hyphens, and starts with neither of the last two", o.revision)
	}
	return o.Nodes.Validate(o.Env)
}

func (o *options) setRevision(ctx context.Context) error {
	snapshot, pools, err := lookup.Pools(ctx, o.Conn, o.Nodes.Pools()...)
	if err != nil {
		return err
	}
	revision := Revision{Env: o.Env, Change: o.Change, Wait: o.Wait, To: o.revision, All: o.Nodes.All, Acknowledge: o.Decisions.Acknowledge}
	return revision.Set(ctx, snapshot, pools)
}

// Revision sets the revision of pools, and follows their rolls. rollback builds on it.
type Revision struct {
	*command.Env
	Change *change.Writer
	Wait   flags.Wait
	To     string
	// All means that nobody has named the pools, so that one with no nodes is no mistake.
	All bool

	Acknowledge, IsRollback bool
}

// target is a pool that is to get the revision. Its parked nodes are left out.
type target struct {
	*cluster.Pool
	nodes, outdated []*corev1.Node
}

// Set shows the pre-check, gets the confirmation, sets the revision and follows the roll.
func (o *Revision) Set(ctx context.Context, snapshot cluster.Snapshot, pools cluster.Pools) error {
	if err := o.Conn.NeedLeader(ctx); err != nil {
		return err
	}
	targets, followed, err := o.targets(ctx, snapshot, pools)
	if err != nil {
		return err
	}
	halts, err := o.review(ctx, snapshot, targets)
	if err != nil {
		return err
	}

	// The revision comes first, or an acknowledgement would let the bad one reach another node.
	for _, each := range targets {
		if err := o.store(ctx, each.Pool); err != nil {
			return err
		}
	}
	if err := o.Change.Lift(ctx, halts); err != nil {
		return err
	}
	if err := o.Change.RetrySetAside(ctx, snapshot, pools); err != nil || o.Change.DryRun != change.ForReal {
		return err
	}
	return follow.Pools(ctx, o.Env, followed, o.To, o.Wait)
}

// targets returns the pools to set, in a safe order, and the names of those to follow. A pool with no nodes is never Updated once
// it has a revision, so it is not followed, and it gets no first one: that would hold up every pool after it.
func (o *Revision) targets(ctx context.Context, snapshot cluster.Snapshot, pools cluster.Pools) (targets []target, followed []string, _ error) {
	byPool, err := lookup.NodesByPool(ctx, o.Conn, snapshot.Pools())
	if err != nil {
		return nil, nil, err
	}
	for _, pool := range earlierFirst(snapshot.Pools(), pools) {
		nodes, hasNodes := byPool[pool.Name]
		switch {
		case hasNodes:
			followed = append(followed, pool.Name)
		case !o.All:
			return nil, nil, lookup.NoNodeToRoll(o.Conn, pool.Name)
		case pool.AskedRevision() == "":
			continue
		}
		outdated := slices.DeleteFunc(slices.Clone(nodes), func(node *corev1.Node) bool { return o.isCurrent(cluster.NodeFrom(node), pool) })
		targets = append(targets, target{Pool: pool, nodes: nodes, outdated: outdated})
	}
	if len(followed) == 0 {
		return nil, nil, exit.Usage("there are no nodes in %s", o.Conn)
	}
	return targets, followed, nil
}

// isCurrent allows for a round of the same revision, which the command would follow.
func (o *Revision) isCurrent(node *cluster.Node, pool *cluster.Pool) bool {
	if pool.Round != nil && pool.AskedRevision() == o.To {
		return rollout.IsCurrent(node, pool)
	}
	return nodestate.RunsRevision(node, o.To)
}

// earlierFirst puts each chosen pool behind those that its after leads to, also through pools that are not chosen. A pool counts
// as Updated until it has the new revision, so one that comes after it would start at once if it got the revision first.
func earlierFirst(all, chosen cluster.Pools) (ordered cluster.Pools) {
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		pool := all.Named(name)
		if pool == nil || seen[name] {
			return
		}
		seen[name] = true
		for _, earlier := range pool.Spec.After {
			visit(earlier)
		}
		if chosen.Named(name) != nil {
			ordered = append(ordered, pool)
		}
	}
	for _, pool := range chosen {
		visit(pool.Name)
	}
	return ordered
}

func (o *Revision) store(ctx context.Context, pool *cluster.Pool) error {
	if pool.AskedRevision() != o.To {
		signed := change.Annotated(change.SetSpec("revision", o.To), map[string]string{v1.RequestedByAnnotation: o.Conn.WhoAmI(ctx)})
		if err := change.Patch(ctx, o.Conn.Pools, pool, signed, o.Change.DryRun); err != nil {
			return fmt.Errorf("setting the revision of pool %s: %w", pool.Name, err)
		}
		o.Change.WarnOfManagers(pool.DrainPool, "revision")
	}
	o.Change.Done("Pool %s has the revision %s", pool.Name, o.To)
	return nil
}

// review shows the pre-check and gets the confirmation. It returns the halts to lift.
func (o *Revision) review(ctx context.Context, snapshot cluster.Snapshot, targets []target) (change.Halts, error) {
	var outdated []*corev1.Node
	o.Out.Item(terminal.Strong, "Cluster: ", "%s", o.Conn)
	for _, each := range targets {
		o.printTarget(each)
		outdated = append(outdated, each.outdated...)
	}
	if o.IsRollback {
		o.Out.Item(terminal.Caution, "Note:    ", "%s", NotEveryUpdater)
	}
	o.Out.Blank()
	if err := o.precheck(ctx, outdated); err != nil {
		return change.Halts{}, err
	}
	for _, each := range targets {
		o.warnOfNoUpdater(ctx, snapshot, each)
	}
	halts := o.haltsOf(snapshot, targets)
	if err := o.Change.ReviewHalts(ctx, halts, o.Acknowledge); err != nil {
		return halts, err
	}

	changes := func(each target) bool {
		return each.AskedRevision() != o.To ||
			slices.ContainsFunc(snapshot.Drains(), func(drain *v1.NodeDrain) bool { return change.IsRetried(drain, each.Pool) })
	}
	if !slices.ContainsFunc(targets, changes) {
		// There is nothing to confirm: this run only follows the roll.
		return halts, nil
	}
	pools := text.Plural(len(targets), "pool ", "pools ") + strings.Join(lookup.Names(targets), ", ")
	if len(outdated) == 0 {
		return halts, o.Change.Confirm(ctx, fmt.Sprintf("Set the revision of %s to %s, in %s?", pools, o.To, o.Conn))
	}
	direction := "to"
	if o.IsRollback {
		direction = "back to"
	}
	return halts, o.Change.Confirm(ctx, fmt.Sprintf("Roll %s of %s %s %s, in %s?", text.Count(len(outdated), "node"), pools, direction, o.To, o.Conn))
}

func (o *Revision) printTarget(each target) {
	from := cmp.Or(each.AskedRevision(), "(none)")
	if each.Withdrawn != "" {
		from += " (rolled back to " + each.Spec.Revision + " for now)"
	}
	nodes := cmp.Or(text.List(lookup.Names(each.outdated), 20), "all run it already")
	if len(each.nodes) == 0 {
		nodes = "none"
	}
	after := ""
	if len(each.Spec.After) > 0 {
		after = ", after " + strings.Join(each.Spec.After, ", ")
	}
	o.Out.Item(terminal.Strong, "Pool:    ", "%s, from revision %s to %s%s", each.Name, from, o.To, after)
	o.Out.Item(terminal.Strong, "Nodes:   ", "%s", nodes)
}

func (o *Revision) precheck(ctx context.Context, outdated []*corev1.Node) error {
	if len(outdated) == 0 {
		return nil
	}
	slices.SortFunc(outdated, func(a, b *corev1.Node) int { return strings.Compare(a.Name, b.Name) })
	facts, err := lookup.Facts(ctx, o.Conn, outdated)
	if err != nil {
		return err
	}
	checkview.Print(o.Out, check.Revision(facts, o.To, time.Now()))
	o.Out.Blank()
	return nil
}

func (o *Revision) haltsOf(snapshot cluster.Snapshot, targets []target) (halts change.Halts) {
	isOfRevision := func(roll steps.Roll) bool { return roll.Request == "" }
	for _, each := range targets {
		failures, stopped := change.Halting(snapshot, []string{each.Name}), steps.Stopped(snapshot, each.Pool)
		if each.AskedRevision() != o.To {
			// A change of revision ends the last one's stop, and acknowledges the failures of other revisions by itself. Those of this
			// revision, from an earlier time that it was set, still need an answer.
			stopped = slices.DeleteFunc(stopped, isOfRevision)
			failures = slices.DeleteFunc(failures, func(request *v1.DrainRequest) bool {
				return model.SourceOf(request) == model.FromRevision && !slices.ContainsFunc(snapshot.DrainsOf(request), o.hasFailed)
			})
		}
		halts.AddStopped(stopped, isOfRevision)
		for _, failure := range failures {
			if !slices.Contains(halts.Failures, failure) {
				halts.Failures = append(halts.Failures, failure)
			}
		}
	}
	return halts
}

func (o *Revision) hasFailed(drain *v1.NodeDrain) bool {
	return rollout.IsSetAside(drain) && drain.Status.Phase == v1.PhaseFailed && v1.WithoutRound(drain.Status.Revision) == o.To
}
