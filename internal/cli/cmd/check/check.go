// Package check is kubectl nodedrain check.
package check

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/nodedrain/nodedrain/internal/cli/answers"
	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/checkview"
	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/flags"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

type options struct {
	*command.Env
	nodes     lookup.Nodes
	all       bool
	answers   answers.Flags
	files     []string
	namespace string

	cmd      *cobra.Command
	request  v1.DrainRequest
	supposed []*unstructured.Unstructured
}

// NewCommand returns the command.
func NewCommand(env *command.Env) *cobra.Command {
	o := &options{Env: env}
	cmd := &cobra.Command{
		Use:   "check NODE... | -l SELECTOR | --all",
		Short: "Show what would stand in a drain's way, and change nothing",
		Long: "It needs nothing installed. It exits 1 if the drain would stop on a blocker or a question, " +
			"5 if a missing right left something unchecked, and otherwise 0, whatever the risks. -o wide lists every pod.",
		Example:           command.Examples("n1", "-l pool=web --action localStorage=Evict", "--all -o json", "--all -f pool.yaml", "--for-namespace shop"),
		ValidArgsFunction: lookup.Complete(env.Conn, lookup.AnyNode),
		RunE:              env.RunE(o),
	}
	f := cmd.Flags()
	o.nodes.AddFlags(f)
	o.nodes.AddPoolFlag(f, "choose the nodes of this `POOL`")
	f.BoolVar(&o.all, "all", false, "judge every node, each on its own, as for an upgrade")
	f.StringVar(&o.namespace, "for-namespace", "", "judge only the pods of this `NAMESPACE`; the role view in it is enough")
	f.StringSliceVarP(&o.files, "filename", "f", nil, "judge as if the DrainPools in this `FILE` had been applied; - reads them from standard input")
	o.answers.AddPodChoice(f)
	o.answers.AddFlags(f)
	env.Out.AddFlag(cmd, "wide")
	o.cmd = cmd
	return cmd
}

func (o *options) Complete() (err error) {
	o.request.Spec, err = o.answers.Spec(o.Env)
	// The selector is only for suggested commands. Where a request could not hold it, they name the nodes.
	o.request.Spec.NodeSelector, _ = flags.ParseSelector(o.nodes.Selector)
	return err
}

func (o *options) Validate() error {
	others := slices.Concat(o.Args, flags.Given(o.cmd.LocalFlags(), "for-namespace", "output"))
	switch named := len(o.Args) > 0 || o.IsSet("selector") || o.IsSet("pool"); {
	case o.IsSet("for-namespace") && len(others) > 0:
		return exit.Usage("--for-namespace does not go with %s", text.List(others, 3))
	case o.IsSet("for-namespace") && len(validation.IsDNS1123Label(namespaceName(o.namespace))) > 0:
		return exit.Usage("--for-namespace %q is not the name of a namespace", o.namespace)
	case o.all && named:
		return exit.Usage("--all takes no node names, -l or --pool")
	case o.all || o.IsSet("for-namespace"):
		return nil
	case !named:
		return exit.Usage("give node names, -l SELECTOR or --all, or else --for-namespace NS")
	}
	return o.nodes.Validate(o.Env)
}

// Connect reads the files first, so that a bad one is reported without a cluster.
func (o *options) Connect(ctx context.Context) (err error) {
	if o.supposed, err = readPools(o.files); err != nil {
		return err
	}
	return o.Env.Connect(ctx)
}

func (o *options) Run(ctx context.Context) error {
	if o.IsSet("for-namespace") {
		return o.checkNamespace(ctx, namespaceName(o.namespace))
	}
	facts, err := o.inspect(ctx)
	if err != nil {
		return err
	}
	if err := answers.CheckResource(facts, o.request.Spec); err != nil {
		return err
	}
	if err := suppose(ctx, o.Conn, facts, o.supposed); err != nil {
		return err
	}
	evaluateHealth(ctx, o.Conn, facts)
	judge, subject := check.Check, text.Count(len(facts.Nodes), "node")+" together"
	if o.all {
		judge, subject = check.Each, text.Count(len(facts.Nodes), "node")+", each on its own,"
	}
	if len(facts.Nodes) == 1 {
		subject = "node " + facts.Nodes[0].Name
	}
	var note string
	if !facts.Installed {
		note = "nodedrain is not installed there, so its defaults are assumed."
	}
	return o.show(judge(facts, &o.request, time.Now()), subject, note)
}

// inspect takes parked nodes too for --all, unlike a roll.
func (o *options) inspect(ctx context.Context) (*inspect.Facts, error) {
	if !o.all {
		return o.nodes.Inspect(ctx, o.Env)
	}
	nodes, err := lookup.ListNodes(ctx, o.Conn, "")
	if err != nil {
		return nil, err
	}
	if len(nodes) == 0 {
		return nil, exit.Usage("there are no nodes in %s", o.Conn)
	}
	return lookup.Facts(ctx, o.Conn, nodes)
}

// namespaceName reads namespace/shop as shop.
func namespaceName(typed string) string {
	name := strings.ToLower(strings.TrimSpace(typed))
	return name[strings.Index(name, "/")+1:]
}

func (o *options) checkNamespace(ctx context.Context, name string) error {
	namespace, err := o.Conn.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return exit.Usage("there is no namespace %q in %s", name, o.Conn)
	case apierrors.IsForbidden(err):
		labels := map[string]string{corev1.LabelMetadataName: name}
		namespace = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), Labels: labels}}
	case err != nil:
		return exit.Unreadable(err)
	}
	facts, err := inspect.ReadNamespace(ctx, o.Conn.Client, namespace)
	if err != nil {
		return exit.Unreadable(err)
	}
	var note string
	if len(facts.Snapshot.Pools()) == 0 {
		note = "No DrainPool can be read, so nodedrain's defaults are assumed."
	}
	return o.show(check.Namespace(facts, time.Now()), "namespace "+name, note)
}

var verdictCodes = map[check.Verdict]int{
	check.Clear: exit.Done, check.Blocked: exit.Blocked, check.NeedsDecision: exit.Blocked, check.Incomplete: exit.Unreachable,
}

func (o *options) show(report check.Report, subject, note string) error {
	err := o.Out.Report(checkview.Pin(o.Out, report), func() {
		o.Out.Say(terminal.Strong, "Checking %s in %s", subject, o.Conn)
		if note != "" {
			o.Out.Say(terminal.Faint, "%s", note)
		}
		o.Out.Blank()
		checkview.PrintTriggers(o.Out, report.Triggers)
		checkview.PrintPolicies(o.Out, report.Policies)
		checkview.Print(o.Out, report)
	})
	return cmp.Or(err, exit.With(verdictCodes[report.Verdict]))
}
