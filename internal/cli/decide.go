package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nodedrain/nodedrain/internal/cli/prompt"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// decisionFlags answer the questions that are not about a kind of pod.
type decisionFlags struct {
	byPod                                                                []string
	acceptUnconfirmed, acceptUnrecovered, acceptNodeChanges, acknowledge bool

	// podActions is byPod, by namespace/name.
	podActions map[string]v1.Action
}

func (d *decisionFlags) addFlags(flags *pflag.FlagSet) {
	flags.StringSliceVar(&d.byPod, "pod-action", nil, "decide one pod outright with `NS/POD=ACTION`; repeatable")
	flags.BoolVar(&d.acceptUnconfirmed, "accept-unconfirmed", false, "count an unreachable node as drained; only if you know that it is off")
	flags.BoolVar(&d.acceptUnrecovered, "accept-unrecovered", false, "go on without waiting for moved workloads to be Ready")
	flags.BoolVar(&d.acceptNodeChanges, "accept-node-changes", false, "go on although a node comes back with a new taint or fewer devices")
	flags.BoolVar(&d.acknowledge, "acknowledge", false, "acknowledge the failure that halts the pool")
}

func (d *decisionFlags) parse(spec *v1.DrainRequestSpec) error {
	spec.AcceptUnconfirmed, spec.AcceptUnrecovered, spec.AcceptNodeChanges = d.acceptUnconfirmed, d.acceptUnrecovered, d.acceptNodeChanges
	d.podActions = map[string]v1.Action{}
	for _, pair := range d.byPod {
		name, action, err := parseAnswer("--pod-action", "NAMESPACE/POD", pair)
		if err != nil {
			return err
		}
		if !strings.Contains(name, "/") {
			return usage("--pod-action %s: write NAMESPACE/POD=ACTION", pair)
		}
		d.podActions[name] = action
	}
	return nil
}

// decidePods turns pods' names into UIDs, so that a later pod of the same name is not taken for them.
func (d *decisionFlags) decidePods(interview *prompt.Interview) error {
	pods := map[string]*cluster.Pod{}
	for _, node := range interview.Nodes {
		for _, pod := range interview.Snapshot.PodsOn(node) {
			pods[pod.String()] = pod
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.podActions)) {
		if pods[name] == nil {
			return usage("--pod-action: there is no pod %q on %s%s", name, text.List(interview.Nodes, 3), didYouMean(name, slices.Sorted(maps.Keys(pods))))
		}
		interview.DecidePod(pods[name], d.podActions[name])
	}
	return nil
}

// interview asks its questions. Without a terminal it asks none, and fails if one is open.
func (s *session) interview(ctx context.Context, interview *prompt.Interview) error {
	if !s.isInteractive() {
		return openQuestions(interview.Open())
	}
	for question := interview.Next(); question != nil; question = interview.Next() {
		if err := s.ask(ctx, interview, question); err != nil {
			return err
		}
	}
	return nil
}

func openQuestions(open []prompt.Question) error {
	var needs []string
	for _, question := range open {
		needs = append(needs, fmt.Sprintf("for %s, give --action %s=Evict or --action %[2]s=Skip", question.Subject(), question.Kind))
	}
	if len(needs) == 0 {
		return nil
	}
	return fmt.Errorf("a decision is needed, and there is no terminal to ask: %s. Nothing was changed", strings.Join(needs, "; "))
}

func (s *session) ask(ctx context.Context, interview *prompt.Interview, question *prompt.Question) error {
	var choices []terminal.Choice
	for _, option := range question.Options {
		choices = append(choices, terminal.Choice{Label: string(option.Action), Effect: option.Loses})
	}
	offered, surge := slices.Clone(choices), -1
	if n := len(question.Surgeable); n > 0 {
		effect := "start each replacement first; nothing goes down"
		if n < len(question.Pods) {
			effect = fmt.Sprintf("start replacements first; it works for %d of them", n)
		}
		offered, surge = append(offered, terminal.Choice{Label: "Surge", Effect: effect}), len(offered)
	}
	if len(question.Pods) > 1 {
		offered = append(offered, terminal.Choice{Label: "Pod by pod", Effect: "decide for each"})
	}
	chosen, err := s.console().Choose(ctx, "What about "+question.Subject()+"?", question.Details(), offered)
	if err != nil {
		return err
	}
	if chosen == surge {
		interview.Surge(question)
		return nil
	}
	if chosen < len(choices) {
		interview.Answer(question, question.Options[chosen].Action)
		return nil
	}
	for _, pod := range question.Pods {
		if chosen, err = s.console().Choose(ctx, "What about "+pod.String()+"?", "It is on "+pod.Node+".", choices); err != nil {
			return err
		}
		interview.DecidePod(pod, question.Options[chosen].Action)
	}
	return nil
}

// passHalts shows the failures that halt the nodes' pools, and returns them if they are to be acknowledged.
func (d *decisionFlags) passHalts(ctx context.Context, s *session, snapshot cluster.Snapshot, request *v1.DrainRequest) ([]*v1.DrainRequest, error) {
	var pools []string
	for _, name := range request.Spec.Nodes {
		if node := snapshot.Node(name); node != nil {
			pools = append(pools, snapshot.Pools().Of(node).Name)
		}
	}
	if request.Spec.StartsAtOnce() && !d.acknowledge {
		return nil, nil
	}
	return d.pass(ctx, s, halting(snapshot, pools))
}

func (d *decisionFlags) pass(ctx context.Context, s *session, failures []*v1.DrainRequest) ([]*v1.DrainRequest, error) {
	if len(failures) == 0 {
		return nil, nil
	}
	for _, failure := range failures {
		s.out.Item(terminal.Bad, "Halted: ", "Request %s failed, and no drain starts until that is acknowledged. %s", failure.Name, failure.Status.Message)
	}
	switch {
	case d.acknowledge:
		return failures, nil
	case !s.isInteractive():
		return nil, errors.New("the pool is halted, and there is no terminal to ask: give --acknowledge to go on. Nothing was changed")
	}
	yes, err := s.console().Confirm(ctx, "Acknowledge that, and go on? Other queued drains will start too.")
	if err == nil && !yes {
		err = terminal.ErrAborted
	}
	return failures, err
}

// halting returns the requests whose failures halt any of the pools.
func halting(snapshot cluster.Snapshot, pools []string) []*v1.DrainRequest {
	return slices.DeleteFunc(snapshot.Requests(), func(request *v1.DrainRequest) bool {
		return !slices.ContainsFunc(admission.HaltedBy(snapshot, request), func(pool string) bool { return slices.Contains(pools, pool) })
	})
}

func acknowledge(ctx context.Context, s *session, failures []*v1.DrainRequest, change *changeFlags) error {
	for _, failure := range failures {
		if err := patch(ctx, s.client.Requests, failure, setSpec("acknowledged", true), change.dryRun); err != nil {
			return err
		}
		change.done(s, "Acknowledged the failure of request %s", failure.Name)
	}
	return nil
}
