package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/lean"
	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// changeFlags belong to every command that changes something.
type changeFlags struct {
	yes    bool
	dryRun dryRun
}

func (c *changeFlags) addFlags(flags *pflag.FlagSet) {
	flags.BoolVarP(&c.yes, "yes", "y", false, "confirm without asking; it answers no other question")
	flags.Var(&c.dryRun, "dry-run", "change nothing; with =server, let the API server check the change")
	flags.Lookup("dry-run").NoOptDefVal = string(dryRunOnClient)
}

// dryRun is the value of kubectl's --dry-run[=client|server|none].
type dryRun string

const (
	forReal        dryRun = ""
	dryRunOnClient dryRun = "client"
	dryRunOnServer dryRun = "server"
)

func (d *dryRun) String() string { return string(*d) }
func (d *dryRun) Type() string   { return "WHERE" }

func (d *dryRun) Set(value string) error {
	switch strings.ToLower(value) {
	case "true", "client":
		*d = dryRunOnClient
	case "server":
		*d = dryRunOnServer
	case "false", "none":
		*d = forReal
	default:
		return errors.New("it is client, server or none")
	}
	return nil
}

func (d dryRun) option() []string {
	if d == forReal {
		return nil
	}
	return []string{metav1.DryRunAll}
}

func (d dryRun) patchOptions() metav1.PatchOptions {
	return metav1.PatchOptions{FieldManager: names.Plugin, DryRun: d.option(), FieldValidation: metav1.FieldValidationStrict}
}

// done tells of a change, or of one that would have been made.
func (c *changeFlags) done(s *session, format string, args ...any) {
	if c.dryRun != forReal {
		format += " (dry run)"
	}
	s.out.Say(terminal.Plain, format, args...)
}

// confirm returns nil if the change may be made.
func (c *changeFlags) confirm(ctx context.Context, s *session, question string) error {
	switch {
	case c.yes || c.dryRun != forReal:
		return nil
	case !s.isInteractive():
		return fmt.Errorf("there is no terminal to ask %q: give --yes. Nothing was changed", question)
	}
	yes, err := s.console().Confirm(ctx, question)
	if err == nil && !yes {
		err = terminal.ErrAborted
	}
	return err
}

func (s *session) console() terminal.Console { return terminal.Console{In: s.In, Out: s.forPeople()} }

type fields = kube.Fields

// patch merges fields into an object, and into no later object of the same name.
func patch[T any](ctx context.Context, client lean.Patcher[T], object metav1.Object, change fields, dry dryRun) error {
	if dry == dryRunOnClient {
		return nil
	}
	metadata, _ := change["metadata"].(fields)
	if metadata == nil {
		metadata = fields{}
	}
	metadata["uid"], change["metadata"] = object.GetUID(), metadata
	_, err := kube.Merge(ctx, client, object.GetName(), change, dry.patchOptions())
	return err
}

func setSpec(field string, value any) fields { return fields{"spec": fields{field: value}} }

// waitFlags belong to every command that waits.
type waitFlags struct {
	noWait  bool
	timeout duration
}

func (w *waitFlags) addFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&w.noWait, "no-wait", false, "return at once, and let it go on in the cluster")
	flags.Var(&w.timeout, "timeout", "stop waiting after this `DURATION`, with exit code 3; 0 means never")
}

// deadline is zero where there is none.
func (w *waitFlags) deadline() time.Time {
	if w.timeout.length == 0 {
		return time.Time{}
	}
	return time.Now().Add(w.timeout.length)
}

// duration is a flag that takes days too.
type duration struct {
	text   v1.Duration
	length time.Duration
}

func (d *duration) String() string { return string(d.text) }
func (d *duration) Type() string   { return "duration" }

func (d *duration) Set(value string) (err error) {
	d.text = v1.Duration(strings.ToLower(strings.ReplaceAll(value, " ", "")))
	d.length, err = d.text.Parse()
	return err
}
