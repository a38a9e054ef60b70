package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// completes is the set of things that a command's arguments can name.
type completes int

const (
	completesNodes completes = 1 << iota
	completesRequests
	completesPools
)

const (
	// completer is the program that kubectl's own completion runs for this plugin, in every shell. A link
	// of that name to this program is all it takes.
	completer = "kubectl_complete-nodedrain"
	// noFiles tells the shell not to fall back on file names.
	noFiles           = ":4"
	completionTimeout = 5 * time.Second
)

// completionRequest returns the words typed so far. The last is the one to complete, and may be empty.
func completionRequest(args []string) (typed []string, asked bool) {
	switch {
	case strings.TrimSuffix(filepath.Base(args[0]), ".exe") == completer:
		return args[1:], true
	case len(args) > 1 && args[1] == "__complete":
		return args[2:], true
	default:
		return nil, false
	}
}

// complete never fails: in the middle of someone's typing, no candidates is the best answer to an error.
func (s *session) complete(ctx context.Context, all []command, typed []string) {
	partial := ""
	if last := len(typed) - 1; last >= 0 {
		typed, partial = typed[:last], typed[last]
	}
	if l, err := splitLine(typed, all, s.connection.flags()); err == nil {
		for _, candidate := range s.candidates(ctx, all, l, partial) {
			if strings.HasPrefix(candidate, partial) && !slices.Contains(l.arguments, candidate) {
				fmt.Fprintln(s.Out, candidate)
			}
		}
	}
	fmt.Fprintln(s.Out, noFiles)
}

func (s *session) candidates(ctx context.Context, all []command, l line, partial string) []string {
	switch {
	case l.open == "-o" || l.open == "--output":
		return outputs
	case l.open != "":
		return nil
	case l.command == nil:
		return namesOf(all)
	case strings.HasPrefix(partial, "-"):
		var flags []string
		for _, flag := range l.command.flags {
			flags = append(flags, "--"+flag.Names()[0])
		}
		return flags
	case l.command.completes == 0:
		return nil
	}

	s.connection.set.ParseErrorsAllowlist.UnknownFlags = true
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	if s.connection.set.Parse(l.flags) != nil || s.connect(ctx) != nil {
		return nil
	}
	return s.namesInCluster(ctx, l.command.completes)
}

func (s *session) namesInCluster(ctx context.Context, what completes) []string {
	var names []string
	if what&completesNodes != 0 {
		nodes, _ := s.listNodes(ctx, "")
		names = namesOfNodes(nodes)
	}
	if what&completesRequests != 0 {
		if requests, err := s.client.Requests.List(ctx, metav1.ListOptions{}); err == nil {
			for _, request := range requests.Items {
				names = append(names, request.Name)
			}
		}
	}
	if what&completesPools != 0 {
		if pools, err := s.client.Pools.List(ctx, metav1.ListOptions{}); err == nil {
			for _, pool := range pools.Items {
				names = append(names, pool.Name)
			}
		}
	}
	return names
}
