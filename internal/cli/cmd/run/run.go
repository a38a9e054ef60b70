// Package run is kubectl nodedrain run. retire and roll --exec make requests too, and build on its Options.
package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/answers"
	"github.com/nodedrain/nodedrain/internal/cli/change"
	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/checkview"
	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/flags"
	"github.com/nodedrain/nodedrain/internal/cli/follow"
	"github.com/nodedrain/nodedrain/internal/cli/forecast"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/cli/prompt"
	"github.com/nodedrain/nodedrain/internal/cli/steps"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/drain/adoption"
	"github.com/nodedrain/nodedrain/internal/drain/calendar"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Options make one request, after a pre-check and the user's answers.
type Options struct {
	*command.Env
	Mode      v1.Mode
	Nodes     lookup.Nodes
	Answers   answers.Flags
	Decisions answers.Decisions
	Queueing  Queueing
	Change    *change.Writer
	Wait      flags.Wait

	// Check is the pre-check. AfterCheck may be nil, or adds to what is shown of that before any question is asked.
	Check      func(*inspect.Facts, *v1.DrainRequest, time.Time) check.Report
	AfterCheck func(*prompt.Interview, check.Report)

	// Request is what the flags ask for. Earlier is the unfinished request that is carried on in its place, or nil.
	Request, Earlier *v1.DrainRequest
	// Replaced names the stopped rolls that are cancelled before Submit.
	Replaced []string
}

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	o := &Options{Env: env, Mode: v1.ModeDrain, Check: check.Check}
	cmd := &cobra.Command{
		Use:     "run (NODE... | -l SELECTOR | --pool POOL)",
		Aliases: []string{"drain"},
		Short:   "Drain nodes, and leave them cordoned; drain is the same",
		Long: "It checks the nodes, asks what to do with the pods that need a decision, and then follows the drain. " +
			"The drain runs in the cluster, so it goes on if you leave. kubectl drain's flags keep their meaning.",
		Example: command.Examples("n1", "-l pool=web --action localStorage=Evict --yes",
			"n1 --ignore-daemonsets --delete-emptydir-data --timeout 10m --yes"),
		ValidArgsFunction: lookup.Complete(env.Conn, lookup.AnyNode),
		RunE:              env.RunE(o),
	}
	o.Nodes.AddFlags(cmd.Flags())
	o.Nodes.AddPoolFlag(cmd.Flags(), "choose the nodes of this `POOL`")
	o.AddRequestFlags(cmd.Flags())
	o.AddCommandFlags(cmd)
	return cmd
}

// AddRequestFlags adds the flags that end up in the request's spec.
func (o *Options) AddRequestFlags(f *pflag.FlagSet) {
	o.Answers.AddFlags(f)
	if o.Mode != v1.ModeRetire {
		o.Answers.AddPodChoice(f)
	}
	o.Decisions.AddFlags(f)
	o.Queueing.addFlags(f, o.Mode)
}

// AddCommandFlags adds the flags that say how to confirm, wait and print.
func (o *Options) AddCommandFlags(cmd *cobra.Command) {
	o.Change = change.AddFlags(o.Env, cmd.Flags())
	o.Wait.AddFlags(cmd.Flags())
	o.Out.AddFlag(cmd, "wide")
}

// Complete builds the Request, but for its nodes.
func (o *Options) Complete() error {
	spec, err := o.Answers.Spec(o.Env)
	if err := cmp.Or(err, o.Decisions.Parse(&spec), o.Queueing.parse(&spec)); err != nil {
		return err
	}
	if spec.Mode = o.Mode; o.Mode == v1.ModeRetire {
		// The request keeps the selector, so that it covers the nodes that join later.
		if spec.NodeSelector, err = flags.ParseSelector(o.Nodes.Selector); err != nil {
			return exit.Usage("-l %q: %v", o.Nodes.Selector, err)
		}
	}
	o.Request = &v1.DrainRequest{Spec: spec}
	return nil
}

// Validate checks the choice of nodes.
func (o *Options) Validate() error { return o.Nodes.Validate(o.Env) }

// Run makes the request, or gives the answers to an earlier one for the same drain, and follows it.
func (o *Options) Run(ctx context.Context) error {
	facts, err := o.Prepare(ctx)
	if err != nil {
		return err
	}
	if o.Earlier = adoption.SameDrain(facts.Snapshot, o.Request.Spec, time.Now()); o.Earlier != nil {
		adoption.KeepAnswers(&o.Request.Spec, o.Earlier)
	}
	halts, err := o.Review(ctx, facts)
	if err != nil {
		return err
	}
	started, err := o.Submit(ctx, halts, lookup.Names(facts.Nodes))
	if started == nil {
		return err
	}
	return follow.Request(ctx, o.Env, started, follow.Options{Wait: o.Wait, IsNew: o.Earlier == nil})
}

// Prepare connects, puts the chosen nodes in the Request, and returns what their pre-check needs.
func (o *Options) Prepare(ctx context.Context) (*inspect.Facts, error) {
	nodes, err := o.Nodes.Fetch(ctx, o.Env)
	if err != nil {
		return nil, err
	}
	if o.Change.DryRun != change.DryRunOnClient {
		if err := o.Conn.NeedInstalled(ctx); err != nil {
			return nil, err
		}
		if err := o.Conn.NeedLeader(ctx); err != nil {
			return nil, err
		}
	}
	if o.Request.Spec.NodeSelector == nil {
		o.Request.Spec.Nodes = lookup.Names(nodes)
	}
	return lookup.Facts(ctx, o.Conn, nodes)
}

// Review shows the pre-check and gets every answer, the confirmation last. It changes nothing but the
// request, and returns the halts to lift.
func (o *Options) Review(ctx context.Context, facts *inspect.Facts) (change.Halts, error) {
	// A roll that is carried on has only some of its nodes left, and those need not be the ones with the resource.
	if o.Earlier == nil {
		if err := answers.CheckResource(facts, o.Request.Spec); err != nil {
			return change.Halts{}, err
		}
	}
	request, nodes, now := o.Request, lookup.Names(facts.Nodes), time.Now()
	interview := &prompt.Interview{Snapshot: facts.Snapshot, Nodes: nodes, Request: request, Now: now, Forecaster: forecast.New(facts, now)}
	interview.Skip(slices.Collect(maps.Keys(request.Spec.Actions))...)
	if err := o.Decisions.DecidePods(interview); err != nil {
		return change.Halts{}, err
	}

	o.Out.Item(terminal.Strong, "Cluster: ", "%s", o.Conn)
	o.Out.Item(terminal.Strong, "Nodes:   ", "%s", text.List(nodes, 20))
	if o.Earlier != nil {
		o.Out.Item(terminal.Strong, "Request: ", "%s drains them already, and gets these answers", o.Earlier.Name)
	}
	o.Out.Blank()
	report := o.Check(facts, request, now)
	checkview.Print(o.Out, report)
	o.Out.Blank()
	if o.AfterCheck != nil {
		o.AfterCheck(interview, report)
	}

	if o.Change.Yes || request.Spec.CompleteBy != nil {
		interview.Skip(prompt.Kinds...)
	}
	// A deadline settles the questions that nobody answers, so a script must not fail for one and leave its node to be lost.
	if request.Spec.CompleteBy == nil || o.Out.IsInteractive() && !o.Change.Yes {
		if err := answers.Ask(ctx, o.Out, interview); err != nil {
			return change.Halts{}, err
		}
	}
	if staying := interview.Staying(); o.Mode == v1.ModeMaintain && len(staying) > 0 {
		o.Out.Item(terminal.Caution, "Staying: ", "%s. The command runs with %s on the node.", text.List(staying, 20), text.Plural(len(staying), "it", "them"))
	} else if request.IsPartial() && len(staying) > 0 {
		o.Out.Item(terminal.Caution, "Staying: ", "%s.", text.List(staying, 20))
	}
	halts := o.haltsOf(facts.Snapshot, now)
	if err := o.Change.ReviewHalts(ctx, halts, o.Decisions.Acknowledge); err != nil {
		return halts, err
	}
	return halts, o.Change.Confirm(ctx, o.confirmation(interview))
}

func (o *Options) haltsOf(snapshot cluster.Snapshot, now time.Time) (halts change.Halts) {
	all, chosen := snapshot.Pools(), map[string]*cluster.Pool{}
	for _, name := range o.Request.Spec.Nodes {
		if node := snapshot.Node(name); node != nil {
			chosen[all.Of(node).Name] = all.Of(node)
		}
	}
	isOwn := func(roll steps.Roll) bool {
		return o.Earlier != nil && roll.Request == o.Earlier.Name || slices.Contains(o.Replaced, roll.Request)
	}
	var pools []string
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		// An urgent request starts in a halted pool too, so nobody has to acknowledge anything for it.
		startsAtOnce := chosen[name].StartsAtOnce(o.Request, now)
		if !startsAtOnce || o.Decisions.Acknowledge {
			pools = append(pools, name)
		}
		// A request with a deadline passes a regression once that is near. To refuse it would leave its nodes to be lost.
		if !startsAtOnce && o.Request.Spec.CompleteBy == nil {
			halts.AddStopped(steps.Stopped(snapshot, chosen[name]), isOwn)
		}
	}
	halts.Failures = change.Halting(snapshot, pools)
	return halts
}

func (o *Options) confirmation(interview *prompt.Interview) string {
	leaving, deleted := interview.Moving()
	question := fmt.Sprintf("Drain %s in %s? %s to leave", text.List(interview.Nodes, 3), o.Conn, text.Count(leaving, "pod"))
	if o.Mode == v1.ModeRetire {
		finishing := len(interview.Finishing())
		question = fmt.Sprintf("Retire %s in %s? %s left to finish, and %d to move",
			text.List(interview.Nodes, 3), o.Conn, text.Count(finishing, "pod"), leaving-finishing)
	}
	if o.Mode == v1.ModeMaintain {
		order := "in turn"
		if o.Request.Spec.Together {
			order = "all at once"
		}
		question = fmt.Sprintf("Drain %s %s, in %s, and run the command for each? %s to move",
			text.List(interview.Nodes, 3), order, o.Conn, text.Count(leaving, "pod"))
	} else if o.Request.Spec.Together {
		question += ", from all nodes at once"
	}
	if at := o.Request.StartsAt(); !at.IsZero() {
		question += ", not before " + calendar.Format(at)
	}
	if deleted > 0 {
		question += fmt.Sprintf(", %d of them past any PDB", deleted)
	}
	if o.Mode == v1.ModeMaintain {
		if waited := len(interview.Finishing()); waited > 0 {
			question += fmt.Sprintf(", waiting for %d of them to end", waited)
		}
		if staying := interview.Staying(); len(staying) > 0 {
			question += fmt.Sprintf("; %d to stay while it runs: %s", len(staying), text.List(staying, 3))
		}
	}
	if staying := interview.Staying(); o.Mode == v1.ModeDrain && o.Request.IsPartial() && len(staying) > 0 {
		question += fmt.Sprintf("; %d to stay: %s", len(staying), text.List(staying, 3))
	}
	if lost := interview.Request.Spec.CompleteBy; lost != nil {
		question += fmt.Sprintf("; any that are left are deleted within %s, past their PDBs", text.Duration(lost.Sub(interview.Now)))
	}
	return question + "."
}

// Submit lifts the halts that Review returned, and stores the Request. It returns the request to follow, which
// is nil after an error or a dry run.
func (o *Options) Submit(ctx context.Context, halts change.Halts, nodes []string) (*v1.DrainRequest, error) {
	if err := o.Change.Lift(ctx, halts); err != nil {
		return nil, err
	}
	request, earlier := o.Request, o.Earlier
	verb := map[v1.Mode]string{v1.ModeDrain: "drain", v1.ModeRetire: "retire", v1.ModeMaintain: "roll"}[o.Mode]
	request.TypeMeta = metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: "DrainRequest"}
	request.GenerateName, request.Labels = verb+"-", map[string]string{v1.SourceLabel: v1.SourceCLI}
	started, err := earlier, error(nil)
	switch {
	case earlier != nil:
		// A field that no flag set is left out of the patch, and so stays as it is.
		err = change.Patch(ctx, o.Conn.Requests, earlier, kube.Fields{"spec": request.Spec}, o.Change.DryRun)
	case o.Change.DryRun != change.DryRunOnClient:
		// A dry run leaves the user's name out, since someone else may apply what it prints.
		if o.Change.DryRun == change.ForReal {
			actors.Actor{User: o.Conn.WhoAmI(ctx)}.Annotate(request)
		}
		started, err = o.Conn.Requests.Create(ctx, request,
			metav1.CreateOptions{FieldManager: names.Plugin, DryRun: o.Change.DryRun.Option(), FieldValidation: metav1.FieldValidationStrict})
	}
	if err != nil {
		return nil, fmt.Errorf("the request was refused: %w", err)
	}
	if o.Change.DryRun != change.ForReal {
		return nil, o.Out.Report(request, func() {
			o.Change.Done("Would %s %s", verb, text.List(nodes, 3))
		})
	}
	o.Out.Say(terminal.Plain, "Request %s is in the cluster.", started.Name)
	if at := started.StartsAt(); o.Mode != v1.ModeMaintain && at.After(time.Now()) && !o.Wait.NoWait {
		o.Out.Say(terminal.Plain, "It starts in %s, also if you leave with Ctrl-C.", text.Duration(time.Until(at).Round(time.Second)))
	} else if o.Mode == v1.ModeRetire && !o.Wait.NoWait {
		o.Out.Say(terminal.Plain, "It lasts as long as the longest job, and goes on if you leave with Ctrl-C.")
	}
	return started, nil
}
