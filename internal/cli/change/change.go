// Package change makes a command's writes to the cluster, as --yes and --dry-run allow.
package change

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/connection"
	"github.com/nodedrain/nodedrain/internal/cli/flags"
	"github.com/nodedrain/nodedrain/internal/cli/output"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/lean"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Writer has the flags of every command that changes something.
type Writer struct {
	env    *command.Env
	Yes    bool
	DryRun DryRun
}

// AddFlags adds --yes and --dry-run, and returns the Writer that they steer.
func AddFlags(env *command.Env, f *pflag.FlagSet) *Writer {
	w := &Writer{env: env}
	f.BoolVarP(&w.Yes, "yes", "y", false, "confirm without asking; it answers no other question")
	f.Var(&w.DryRun, "dry-run", "change nothing; with =server, let the API server check the change")
	f.Lookup("dry-run").NoOptDefVal = string(DryRunOnClient)
	return w
}

// DryRun is the value of kubectl's --dry-run[=client|server|none].
type DryRun string

// The values of DryRun.
const (
	ForReal        DryRun = ""
	DryRunOnClient DryRun = "client"
	DryRunOnServer DryRun = "server"
)

func (d *DryRun) String() string { return string(*d) }

// Type implements pflag.Value.
func (d *DryRun) Type() string { return "WHERE" }

// Set takes kubectl's older true and false too.
func (d *DryRun) Set(value string) error {
	switch strings.ToLower(value) {
	case "true", "client":
		*d = DryRunOnClient
	case "server":
		*d = DryRunOnServer
	case "false", "none":
		*d = ForReal
	default:
		return errors.New("it is client, server or none")
	}
	return nil
}

// Option returns the value for the DryRun field of an API call's options.
func (d DryRun) Option() []string {
	if d == ForReal {
		return nil
	}
	return []string{metav1.DryRunAll}
}

// PatchOptions returns the options of every patch that a command sends.
func (d DryRun) PatchOptions() metav1.PatchOptions {
	return metav1.PatchOptions{FieldManager: names.Plugin, DryRun: d.Option(), FieldValidation: metav1.FieldValidationStrict}
}

// Done reports a change, or one that would have been made.
func (w *Writer) Done(format string, args ...any) {
	if w.DryRun != ForReal {
		format += " (dry run)"
	}
	w.env.Out.Say(terminal.Plain, format, args...)
}

// Confirm returns nil if the change may be made.
func (w *Writer) Confirm(ctx context.Context, question string) error {
	switch {
	case w.Yes || w.DryRun != ForReal:
		return nil
	case !w.env.Out.IsInteractive():
		return fmt.Errorf("there is no terminal to ask %q: give --yes. Nothing was changed", question)
	}
	return w.ask(ctx, question)
}

func (w *Writer) ask(ctx context.Context, question string) error {
	yes, err := w.env.Out.Console().Confirm(ctx, question)
	if err == nil && !yes {
		return terminal.ErrAborted
	}
	return err
}

// Patch merges fields into an object. It sends the UID, so it fails on a later object of the same name.
func Patch[T any](ctx context.Context, client lean.Patcher[T], object metav1.Object, change kube.Fields, dry DryRun) error {
	if dry == DryRunOnClient {
		return nil
	}
	metadata, _ := change["metadata"].(kube.Fields)
	if metadata == nil {
		metadata = kube.Fields{}
	}
	metadata["uid"], change["metadata"] = object.GetUID(), metadata
	_, err := kube.Merge(ctx, client, object.GetName(), change, dry.PatchOptions())
	return err
}

// SetSpec returns the patch of one field of a spec.
func SetSpec(field string, value any) kube.Fields {
	return kube.Fields{"spec": kube.Fields{field: value}}
}

// Annotated adds annotations to a change, and removes those whose value is empty.
func Annotated(change kube.Fields, annotations map[string]string) kube.Fields {
	values := kube.Fields{}
	for key, value := range annotations {
		if values[key] = value; value == "" {
			values[key] = nil
		}
	}
	change["metadata"] = kube.Fields{"annotations": values}
	return change
}

// Cancellation returns the patch that cancels a request or a drain in the user's name. If it is cancelled already,
// the name and the reason of whoever did that are kept.
func Cancellation(ctx context.Context, conn *connection.Connection, isCancelled bool, why flags.Reason) kube.Fields {
	if isCancelled {
		return SetSpec("cancel", true)
	}
	return Annotated(SetSpec("cancel", true), map[string]string{v1.CancelledByAnnotation: conn.WhoAmI(ctx), v1.CancelReasonAnnotation: text.Plain(string(why))})
}

// RefuseMidUpdate returns the error for a change that would uncordon nodes whose hosts are being updated.
func RefuseMidUpdate(nodes []string, aftermath string) error {
	return fmt.Errorf("an update or reboot is under way on %s, which would take pods in the middle of it. Wait for its outcome, or give --force. %s",
		text.List(nodes, output.NodesNamed), aftermath)
}
