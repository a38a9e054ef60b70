package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/text"
)

// checkNamespace is check --for-namespace.
func checkNamespace(cmd *cobra.Command, s *session, typed string, args []string) error {
	others := args
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != "for-namespace" && flag.Name != "output" {
			others = append(others, "--"+flag.Name)
		}
	})
	if len(others) > 0 {
		return usage("--for-namespace does not go with %s", text.List(others, 3))
	}
	name := strings.ToLower(strings.TrimSpace(typed))
	if _, after, found := strings.Cut(name, "/"); found {
		name = after
	}
	if len(validation.IsDNS1123Label(name)) > 0 {
		return usage("--for-namespace %q is not the name of a namespace", typed)
	}
	ctx := cmd.Context()
	if err := s.connect(ctx); err != nil {
		return err
	}
	namespace, err := s.client.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return usage("there is no namespace %q in %s", name, s.connection)
	case apierrors.IsForbidden(err):
		namespace = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), Labels: map[string]string{corev1.LabelMetadataName: name}}}
	case err != nil:
		return unreadable(err)
	}
	facts, err := inspect.ReadNamespace(ctx, s.client, namespace)
	if err != nil {
		return unreadable(err)
	}
	report := check.Namespace(facts, time.Now())
	err = s.report(s.pinCheck(report), func() {
		s.out.Say(terminal.Strong, "Checking namespace %s in %s", name, s.connection)
		if len(facts.Snapshot.Pools()) == 0 {
			s.out.Say(terminal.Faint, "No DrainPool can be read, so nodedrain's defaults are assumed.")
		}
		s.out.Blank()
		s.printCheck(report)
	})
	if err != nil {
		return err
	}
	return exit(verdictCodes[report.Verdict])
}
