package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// offerAnswer words a question for someone who has no request yet. The command keeps the answers that
// they have given, or it would ask those questions again.
func (a *auditor) offerAnswer(question *Finding, eachAlone bool) {
	spec := a.request.Spec
	if question.Subject == "podActions" {
		return
	}
	words := []string{"kubectl nodedrain run"}
	switch {
	case eachAlone:
		// Nobody who audits a cluster means to drain all of it at once.
		words = append(words, question.Nodes[0])
	case spec.NodeSelector != nil:
		words = append(words, "-l", shellescape.Quote(cluster.Compile(spec.NodeSelector).String()))
	default:
		for _, each := range a.targets {
			words = append(words, each.Name)
		}
	}
	answers := v1.Actions{}
	maps.Copy(answers, spec.Actions)
	answers[v1.PodKind(question.Subject)] = v1.ActionEvict
	for _, kind := range slices.Sorted(maps.Keys(answers)) {
		words = append(words, fmt.Sprintf("--action %s=%s", kind, answers[kind]))
	}
	if spec.PodSelector != nil {
		words = append(words, "--pod-selector="+shellescape.Quote(cluster.Compile(spec.PodSelector).String()))
	}
	if spec.GracePeriodSeconds != nil {
		words = append(words, fmt.Sprintf("--grace-period=%d", *spec.GracePeriodSeconds))
	}
	if spec.DisableEviction {
		words = append(words, "--disable-eviction")
	}
	question.Remedy = "answer Evict to accept that, or Skip to leave them on the node"
	question.Command = strings.Join(words, " ")
}
