package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// invocation is this roll for some nodes, without its answers about pods.
func (r *rollExec) invocation(nodes []string) string {
	words := slices.Concat([]string{"roll"}, nodes, []string{"--exec", quote(r.command)})
	for _, flag := range []struct {
		isSet bool
		words string
	}{
		{r.waitForReboot, "--wait-for-reboot"},
		{r.decide.acceptUnconfirmed, "--accept-unconfirmed"},
		{r.decide.acceptUnrecovered, "--accept-unrecovered"},
		{r.decide.acceptNodeChanges, "--accept-node-changes"},
		{r.request.urgent, "--urgent"},
		{r.request.priority != 0, fmt.Sprintf("--priority=%d", r.request.priority)},
		{r.request.timeout.text != "", "--drain-timeout=" + string(r.request.timeout.text)},
		{r.request.reason != "", "--reason=" + quote(string(r.request.reason))},
	} {
		if flag.isSet {
			words = append(words, flag.words)
		}
	}
	return strings.Join(words, " ")
}

// commandFor returns this roll for just some nodes, with a request's answers. Of a node that has been drained,
// only the pods that were skipped are left to name.
func (r *rollExec) commandFor(request *v1.DrainRequest, nodes, drained []string) string {
	words := append([]string{r.invocation(nodes)}, check.AnswerFlags(request.Spec)...)
	for _, node := range nodes {
		for _, pod := range r.snapshot.PodsOn(node) {
			if action := request.Spec.PodActions[pod.UID]; action == v1.ActionSkip || action != "" && !slices.Contains(drained, node) {
				words = append(words, fmt.Sprintf("--pod-action %s=%s", pod, action))
			}
		}
	}
	if r.change.yes {
		words = append(words, "--yes")
	}
	return strings.Join(words, " ")
}

// quote returns a word for a shell. All that is printed goes on one line, which would change a script of
// several, so those are spelled with escapes.
func quote(word string) string {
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
