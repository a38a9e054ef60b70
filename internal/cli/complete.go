package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// completer is the program that kubectl's own completion runs for this plugin, in every shell. A link
	// of that name to this program is all it takes.
	completer         = "kubectl_complete-nodedrain"
	completionTimeout = 5 * time.Second
)

// completeWith never fails: in the middle of someone's typing, no candidates is the best answer to an error.
func (s *session) completeWith(sources ...func(context.Context) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, partial string) (candidates []string, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		if s.connect(ctx) == nil {
			for _, source := range sources {
				candidates = append(candidates, source(ctx)...)
			}
		}
		return slices.DeleteFunc(candidates, func(name string) bool {
			return !strings.HasPrefix(name, partial) || slices.Contains(args, name)
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

func (s *session) nodeCandidates(ctx context.Context) []string {
	nodes, _ := s.listNodes(ctx, "")
	return namesOfNodes(nodes)
}

func (s *session) requestCandidates(ctx context.Context) (names []string) {
	if requests, err := s.client.Requests.List(ctx, metav1.ListOptions{}); err == nil {
		for _, request := range requests.Items {
			names = append(names, request.Name)
		}
	}
	return names
}

func (s *session) poolCandidates(ctx context.Context) (names []string) {
	if pools, err := s.client.Pools.List(ctx, metav1.ListOptions{}); err == nil {
		for _, pool := range pools.Items {
			names = append(names, pool.Name)
		}
	}
	return names
}
