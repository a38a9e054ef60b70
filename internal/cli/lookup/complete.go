package lookup

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/cli/connection"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
)

const completionTimeout = 5 * time.Second

// Candidates lists the names of one kind of object, for a shell's completion.
type Candidates func(context.Context, *connection.Connection) []string

// Complete never fails: in the middle of someone's typing, no candidates is the best answer to an error.
func Complete(conn *connection.Connection, sources ...Candidates) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, partial string) (candidates []string, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		if conn.Open(ctx) == nil {
			for _, source := range sources {
				candidates = append(candidates, source(ctx, conn)...)
			}
		}
		return slices.DeleteFunc(candidates, func(name string) bool {
			return !strings.HasPrefix(name, partial) || slices.Contains(args, name)
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

// AnyNode is the Candidates for a node.
func AnyNode(ctx context.Context, conn *connection.Connection) []string {
	return namesIn(ctx, watch.Nodes(conn.Client))
}

// AnyRequest is the Candidates for a request.
func AnyRequest(ctx context.Context, conn *connection.Connection) []string {
	return namesIn(ctx, watch.Requests(conn.Client))
}

// AnyPool is the Candidates for a pool.
func AnyPool(ctx context.Context, conn *connection.Connection) []string {
	return namesIn(ctx, watch.Pools(conn.Client))
}

func namesIn(ctx context.Context, source watch.Source) (names []string) {
	_ = watch.Pages(ctx, source, func(objects ...runtime.Object) error {
		for _, object := range objects {
			names = append(names, object.(metav1.Object).GetName())
		}
		return nil
	})
	return names
}
