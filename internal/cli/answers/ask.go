package answers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/prompt"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
)

// Ask puts an interview's questions to the user. Without a terminal it asks none, and fails if one is open.
func Ask(ctx context.Context, out *output.Printer, interview *prompt.Interview) error {
	if !out.IsInteractive() {
		return openQuestions(interview.Open())
	}
	for question := interview.Next(); question != nil; question = interview.Next() {
		if err := askOne(ctx, out, interview, question); err != nil {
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

func askOne(ctx context.Context, out *output.Printer, interview *prompt.Interview, question *prompt.Question) error {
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
	chosen, err := out.Console().Choose(ctx, "What about "+question.Subject()+"?", question.Details(), offered)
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
		if chosen, err = out.Console().Choose(ctx, "What about "+pod.String()+"?", "It is on "+pod.Node+".", choices); err != nil {
			return err
		}
		interview.DecidePod(pod, question.Options[chosen].Action)
	}
	return nil
}
