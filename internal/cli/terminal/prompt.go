package terminal

import (
	"context"
	"errors"
	"io"
	"strings"

	"charm.land/huh/v2"

	"github.com/nodedrain/nodedrain/internal/text"
)

// ErrAborted means that the person pressed Ctrl-C instead of answering.
var ErrAborted = errors.New("aborted")

// Console is a terminal with a person at it.
type Console struct {
	In  io.Reader
	Out io.Writer
}

// Choice is one answer to a question.
type Choice struct {
	// Label is a word or two, and Effect is what comes of choosing it.
	Label, Effect string
}

// Choose asks a question, and returns the index of the answer. The first is preselected. The question and
// its answer stay on the screen.
func (c Console) Choose(ctx context.Context, question, details string, choices []Choice) (int, error) {
	out := NewPrinter(c.Out)
	// The form's border and cursor take some columns.
	width := out.width - 6

	rows := make([][]string, len(choices))
	for i, choice := range choices {
		rows[i] = []string{choice.Label, choice.Effect}
	}
	var options []huh.Option[int]
	for i, line := range tabulate(rows) {
		options = append(options, huh.NewOption(cut(line, width), i))
	}
	var chosen int
	field := huh.NewSelect[int]().Options(options...).Value(&chosen).
		Title(strings.Join(wrap(question, width), "\n")).
		Description(strings.Join(wrap(details, width), "\n"))
	if err := c.run(ctx, field); err != nil {
		return 0, err
	}
	out.Item(Good, "> ", "%s %s", question, choices[chosen].Label)
	return chosen, nil
}

// Confirm asks a question whose preselected answer is no.
func (c Console) Confirm(ctx context.Context, question string) (bool, error) {
	out := NewPrinter(c.Out)
	var yes bool
	if err := c.run(ctx, huh.NewConfirm().Title(strings.Join(wrap(question, out.width-4), "\n")).Value(&yes)); err != nil {
		return false, err
	}
	out.Item(Good, "> ", "%s %s", text.Plain(question), map[bool]string{true: "Yes", false: "No"}[yes])
	return yes, nil
}

func (c Console) run(ctx context.Context, field huh.Field) error {
	err := huh.NewForm(huh.NewGroup(field)).WithTheme(huh.ThemeFunc(huh.ThemeBase16)).WithInput(c.In).WithOutput(c.Out).RunWithContext(ctx)
	if errors.Is(err, huh.ErrUserAborted) || ctx.Err() != nil {
		return ErrAborted
	}
	return err
}
