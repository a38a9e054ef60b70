// Package output is where a command's output goes: text for people, or JSON and YAML for programs, as -o says.
package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/internal/cli/steps"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
)

// NodesNamed is how many nodes a message names, or a suggested command takes, before the rest are counted.
const NodesNamed = 10

// Printer writes for people. With -o json, yaml or csv it writes to standard error, so that standard output stays parsable.
type Printer struct {
	*terminal.Printer
	Streams genericiooptions.IOStreams
	// Format is the value of -o. Change it with SetFormat.
	Format string
	// Pin adds the connection flags to a suggested command.
	Pin func(command string) string
}

// New returns a Printer for the default format.
func New(streams genericiooptions.IOStreams, pin func(string) string) *Printer {
	return &Printer{Printer: terminal.NewPrinter(streams.Out), Streams: streams, Pin: pin}
}

// AddFlag gives a command -o, with json, yaml and the formats of its own.
func (p *Printer) AddFlag(cmd *cobra.Command, own ...string) {
	formats := append([]string{"json", "yaml"}, own...)
	cmd.Flags().VarP(formatFlag{p, formats}, "output", "o", "print in this `FORMAT`: "+enumerate(formats, "or"))
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
}

func enumerate(words []string, conjunction string) string {
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}

type formatFlag struct {
	printer *Printer
	formats []string
}

func (f formatFlag) String() string { return f.printer.Format }
func (f formatFlag) Type() string   { return "format" }

func (f formatFlag) Set(value string) error {
	if value = strings.ToLower(value); value == "md" {
		value = "markdown"
	}
	if !slices.Contains(f.formats, value) {
		return errors.New("the formats are " + enumerate(f.formats, "and"))
	}
	f.printer.SetFormat(value)
	return nil
}

// SetFormat chooses the format, and with it the stream that people read.
func (p *Printer) SetFormat(format string) {
	p.Format = format
	p.Printer = terminal.NewPrinter(p.Console().Out)
}

// IsStructured reports whether standard output is for a program.
func (p *Printer) IsStructured() bool { return p.Format == "json" || p.Format == "yaml" }

// IsWide reports whether nothing is to be left out.
func (p *Printer) IsWide() bool { return p.Format == "wide" }

// Most returns the limit on the length of a list, which -o wide lifts.
func (p *Printer) Most(shown int) int {
	if p.IsWide() {
		return math.MaxInt
	}
	return shown
}

// LeftOut counts the rows that did not fit that limit.
func (p *Printer) LeftOut(count int) {
	if count > 0 {
		p.Say(terminal.Faint, "And %d more; -o wide lists them.", count)
	}
}

// Console returns where to ask questions.
func (p *Printer) Console() terminal.Console {
	if p.IsStructured() || p.Format == "csv" {
		return terminal.Console{In: p.Streams.In, Out: p.Streams.ErrOut}
	}
	return terminal.Console{In: p.Streams.In, Out: p.Streams.Out}
}

// IsInteractive reports whether someone is there to answer a prompt.
func (p *Printer) IsInteractive() bool {
	return terminal.IsTerminal(p.Streams.In) && terminal.IsTerminal(p.Console().Out)
}

// Hint says what a command of this plugin is for, and prints it to be pasted.
func (p *Printer) Hint(purpose, format string, args ...any) {
	p.Say(terminal.Plain, "%s", purpose)
	p.Command(2, p.Pin("kubectl nodedrain "+fmt.Sprintf(format, args...)))
}

// PinAll returns the remedies with each command pinned.
func (p *Printer) PinAll(remedies []steps.Remedy) (pinned []steps.Remedy) {
	for _, remedy := range remedies {
		pinned = append(pinned, steps.Remedy{Purpose: remedy.Purpose, Command: p.Pin(remedy.Command)})
	}
	return pinned
}

// Remedies prints each way on from a stopped roll, as Hint does.
func (p *Printer) Remedies(roll steps.Roll) {
	for _, remedy := range roll.Remedies() {
		p.Say(terminal.Plain, "%s:", strings.TrimSuffix(text.Sentence(remedy.Purpose), "."))
		p.Command(2, p.Pin(remedy.Command))
	}
}

// Report writes a command's result: the value for a program, or else whatever forPeople prints.
func (p *Printer) Report(value any, forPeople func()) error {
	if !p.IsStructured() {
		forPeople()
		return nil
	}
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err == nil && p.Format == "yaml" {
		encoded, err = yaml.JSONToYAML(encoded)
	}
	if err != nil {
		return err
	}
	_, err = io.WriteString(p.Streams.Out, strings.TrimSuffix(string(encoded), "\n")+"\n")
	return err
}

// Quote returns one word for a shell. The printer puts everything on one line and squeezes spaces, which would
// change a script of several lines, so such a word is written with escapes.
func Quote(word string) string {
	if text.Plain(word) == word {
		return shellescape.Quote(word)
	}
	var quoted strings.Builder
	for i, b := range []byte(word) {
		switch {
		case b == '\n':
			quoted.WriteString(`\n`)
		case b == '\'' || b == '\\' || b < ' ' || b >= unicode.MaxASCII || b == ' ' && i > 0 && word[i-1] == ' ':
			fmt.Fprintf(&quoted, `\%03o`, b)
		default:
			quoted.WriteByte(b)
		}
	}
	return "$'" + quoted.String() + "'"
}
