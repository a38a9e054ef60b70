package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/forecast"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/prompt"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// run is run and retire, and what roll --exec shares with them.
type run struct {
	mode    v1.Mode
	nodes   nodeChoice
	answers answerFlags
	decide  decisionFlags
	request requestFlags
	change  changeFlags
	wait    waitFlags
}

func runCommand(s *session) *cobra.Command {
	r := &run{mode: v1.ModeDrain}
	cmd := &cobra.Command{
		Use:   "run (NODE... | -l SELECTOR)",
		Short: "Drain nodes, and leave them cordoned",
		Long: "It checks the nodes, asks what to do with the pods that need a decision, and then follows the drain. " +
			"The drain runs in the cluster, so it goes on if you leave. kubectl drain's flags keep their meaning.",
		Example:           examples("n1", "-l pool=web --action localStorage=Evict --yes", "n1 --ignore-daemonsets --delete-emptydir-data --timeout 10m --yes"),
		ValidArgsFunction: s.completeWith(s.nodeCandidates),
		RunE:              func(cmd *cobra.Command, args []string) error { return r.action(cmd.Context(), s, args) },
	}
	flags := cmd.Flags()
	r.nodes.addFlags(flags)
	r.answers.addFlags(flags)
	r.answers.addPodSelector(flags)
	r.decide.addFlags(flags)
	r.request.addFlags(flags)
	r.change.addFlags(flags)
	r.wait.addFlags(flags)
	s.output.addFlags(flags)
	return cmd
}

func (r *run) action(ctx context.Context, s *session, args []string) error {
	request, facts, err := r.prepare(ctx, s, args)
	if err != nil {
		return err
	}
	earlier := adoptEarlier(facts.Snapshot, request)
	halts, err := r.review(ctx, s, facts, request, earlier, check.Check)
	if err != nil {
		return err
	}
	if err := acknowledge(ctx, s, halts, &r.change); err != nil {
		return err
	}
	started, err := r.submit(ctx, s, request, earlier, namesOfNodes(facts.Nodes))
	if started == nil {
		return err
	}
	return s.follow(ctx, started, following{waitFlags: r.wait, isNew: earlier == nil})
}

// prepare returns the request that the flags ask for, and what a pre-check of its nodes needs.
func (r *run) prepare(ctx context.Context, s *session, args []string) (*v1.DrainRequest, *inspect.Facts, error) {
	request, err := r.parse(s, args)
	if err != nil {
		return nil, nil, err
	}
	if err := s.connect(ctx); err != nil {
		return nil, nil, err
	}
	nodes, err := r.nodes.fetch(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	if r.change.dryRun != dryRunOnClient {
		if err := s.needInstalled(ctx); err != nil {
			return nil, nil, err
		}
		if err := s.needLeader(ctx); err != nil {
			return nil, nil, err
		}
	}

	if request.Spec.NodeSelector == nil {
		request.Spec.Nodes = namesOfNodes(nodes)
	}
	facts, err := s.readFacts(ctx, nodes)
	return request, facts, err
}

func (r *run) parse(s *session, args []string) (*v1.DrainRequest, error) {
	if err := r.nodes.parse(s, args); err != nil {
		return nil, err
	}
	spec, err := r.answers.spec(s)
	if err != nil {
		return nil, err
	}
	if err := r.decide.parse(&spec); err != nil {
		return nil, err
	}
	if err := r.request.parse(&spec); err != nil {
		return nil, err
	}
	if spec.Mode = r.mode; r.mode == v1.ModeRetire {
		// The request keeps the selector, so that it covers the nodes that join later.
		if spec.NodeSelector, err = parseSelector(r.nodes.selector); err != nil {
			return nil, usage("-l %q: %v", r.nodes.selector, err)
		}
	}
	return &v1.DrainRequest{Spec: spec}, nil
}

// checkFunc is one of check's ways to judge nodes.
type checkFunc func(*inspect.Facts, *v1.DrainRequest, time.Time) check.Report

// review shows the pre-check and gets every answer, the confirmation last. It changes nothing but the
// request, and returns the failures to acknowledge.
func (r *run) review(ctx context.Context, s *session, facts *inspect.Facts, request, earlier *v1.DrainRequest, check checkFunc) ([]*v1.DrainRequest, error) {
	nodes, now := namesOfNodes(facts.Nodes), time.Now()
	interview := &prompt.Interview{Snapshot: facts.Snapshot, Nodes: nodes, Request: request, Now: now, Forecaster: forecast.New(facts, now)}
	interview.Skip(slices.Collect(maps.Keys(request.Spec.Actions))...)
	if err := r.decide.decidePods(interview); err != nil {
		return nil, err
	}

	s.out.Item(terminal.Strong, "Cluster: ", "%s", s.connection)
	s.out.Item(terminal.Strong, "Nodes:   ", "%s", text.List(nodes, 20))
	if earlier != nil {
		s.out.Item(terminal.Strong, "Request: ", "%s drains them already, and gets these answers", earlier.Name)
	}
	s.out.Blank()
	report := check(facts, request, now)
	s.printCheck(report)
	s.out.Blank()
	if r.mode == v1.ModeRetire {
		s.printRetirement(interview, report)
		// Whatever can finish is left to, and DaemonSets go with their nodes.
		interview.Skip(v1.KindJob, v1.KindProtected, v1.KindDaemonSet)
	}

	if r.change.yes || request.Spec.CompleteBy != nil {
		interview.Skip(prompt.Kinds...)
	}
	if err := s.interview(ctx, interview); err != nil {
		return nil, err
	}
	if staying := interview.Staying(); r.mode == v1.ModeMaintain && len(staying) > 0 {
		s.out.Item(terminal.Caution, "Staying: ", "%s. The command runs with %s on the node.", text.List(staying, 20), text.Plural(len(staying), "it", "them"))
	}
	halts, err := r.decide.passHalts(ctx, s, facts.Snapshot, request)
	if err != nil {
		return nil, err
	}
	return halts, r.change.confirm(ctx, s, confirmation(s, interview))
}

func confirmation(s *session, interview *prompt.Interview) string {
	leaving, deleted := interview.Moving()
	question := fmt.Sprintf("Drain %s in %s? %s to leave", text.List(interview.Nodes, 3), s.connection, text.Count(leaving, "pod"))
	if interview.Request.Spec.Mode == v1.ModeRetire {
		finishing := len(interview.Finishing())
		question = fmt.Sprintf("Retire %s in %s? %s left to finish, and %d to move",
			text.List(interview.Nodes, 3), s.connection, text.Count(finishing, "pod"), leaving-finishing)
	}
	if interview.Request.Spec.Mode == v1.ModeMaintain {
		question = fmt.Sprintf("Drain %s in turn, in %s, and run the command for each? %s to move",
			text.List(interview.Nodes, 3), s.connection, text.Count(leaving, "pod"))
	}
	if deleted > 0 {
		question += fmt.Sprintf(", %d of them past any PDB", deleted)
	}
	if interview.Request.Spec.Mode == v1.ModeMaintain {
		if waited := len(interview.Finishing()); waited > 0 {
			question += fmt.Sprintf(", waiting for %d of them to end", waited)
		}
		if staying := interview.Staying(); len(staying) > 0 {
			question += fmt.Sprintf("; %d to stay while it runs: %s", len(staying), text.List(staying, 3))
		}
	}
	if lost := interview.Request.Spec.CompleteBy; lost != nil {
		question += fmt.Sprintf("; any that are left are deleted within %s, past their PDBs", text.Duration(lost.Sub(interview.Now)))
	}
	return question + "."
}

// adoptEarlier finds an unfinished request of ours for the same drain, and keeps the answers that it has.
// A second request would only queue behind it, so running the command again with an answer would hang.
func adoptEarlier(snapshot cluster.Snapshot, request *v1.DrainRequest) *v1.DrainRequest {
	spec := &request.Spec
	for _, earlier := range adoptable(snapshot, spec.Mode) {
		if slices.Equal(earlier.Spec.Nodes, spec.Nodes) && equality.Semantic.DeepEqual(earlier.Spec.NodeSelector, spec.NodeSelector) &&
			equality.Semantic.DeepEqual(earlier.Spec.PodSelector, spec.PodSelector) {
			keepAnswers(spec, earlier)
			return earlier
		}
	}
	return nil
}

// adoptable returns the plugin's requests that could go on.
func adoptable(snapshot cluster.Snapshot, mode v1.Mode) []*v1.DrainRequest {
	return slices.DeleteFunc(unfinishedRequests(snapshot), func(request *v1.DrainRequest) bool {
		return request.Labels[v1.SourceLabel] != v1.SourceCLI || request.Spec.Cancel || request.DeletionTimestamp != nil || request.Spec.Mode != mode
	})
}

func keepAnswers(spec *v1.DrainRequestSpec, earlier *v1.DrainRequest) {
	actions := v1.Actions{}
	maps.Copy(actions, earlier.Spec.Actions)
	maps.Copy(actions, spec.Actions)
	spec.Actions, spec.PodActions = actions, maps.Clone(earlier.Spec.PodActions)
	spec.DisableEviction = spec.DisableEviction || earlier.Spec.DisableEviction
	spec.Surge = cmp.Or(spec.Surge, earlier.Spec.Surge)
}

// submit returns the request to follow. That is nil after an error or a dry run.
func (r *run) submit(ctx context.Context, s *session, request, earlier *v1.DrainRequest, nodes []string) (*v1.DrainRequest, error) {
	verb := map[v1.Mode]string{v1.ModeDrain: "drain", v1.ModeRetire: "retire", v1.ModeMaintain: "roll"}[r.mode]
	request.TypeMeta = metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: "DrainRequest"}
	request.GenerateName, request.Labels = verb+"-", map[string]string{v1.SourceLabel: v1.SourceCLI}
	started, err := earlier, error(nil)
	switch {
	case earlier != nil:
		// A field that no flag set is left out of the patch, and so stays as it is.
		err = patch(ctx, s.client.Requests, earlier, fields{"spec": request.Spec}, r.change.dryRun)
	case r.change.dryRun != dryRunOnClient:
		// What a dry run prints may be applied by someone else.
		if r.change.dryRun == forReal {
			actors.Actor{User: s.whoAmI(ctx)}.Annotate(request)
		}
		started, err = s.client.Requests.Create(ctx, request,
			metav1.CreateOptions{FieldManager: names.Plugin, DryRun: r.change.dryRun.option(), FieldValidation: metav1.FieldValidationStrict})
	}
	if err != nil {
		return nil, fmt.Errorf("the request was refused: %w", err)
	}
	if r.change.dryRun != forReal {
		return nil, s.report(request, func() {
			r.change.done(s, "Would %s %s", verb, text.List(nodes, 3))
		})
	}
	s.out.Say(terminal.Plain, "Request %s is in the cluster.", started.Name)
	if r.mode == v1.ModeRetire && !r.wait.noWait {
		s.out.Say(terminal.Plain, "It lasts as long as the longest job, and goes on if you leave with Ctrl-C.")
	}
	return started, nil
}
