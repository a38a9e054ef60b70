package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/cli/forecast"
	"github.com/nodedrain/nodedrain/internal/drain/holds"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// offerAnswer words a question for someone who has no request yet.
func (c *checker) offerAnswer(question *Finding) {
	if question.Subject == "podActions" {
		return
	}
	spec := c.request.Spec
	spec.Actions = spec.Actions.With(v1.Actions{v1.PodKind(question.Subject): v1.ActionEvict})
	question.Remedy = "answer Evict to accept that, or Skip to leave them on the node"
	if spec.Mode == v1.ModeMaintain && c.invocation == "" {
		question.Remedy = "once the roll has started, " + question.Remedy
	}
	question.Command = c.command(spec, question)
	if findings.IsAboutLocalStorage(question.Finding) {
		question.Message = findings.LocalStorageMessage(c.Snapshot, question.Pods)
		question.Volumes = findings.VolumesByWorkload(c.Snapshot.PodsNamed(question.Pods))
		question.PoolCommands = c.poolCommands(question)
	}
}

// poolCommands is empty where there is no pool to patch yet, or where that would not settle the question.
func (c *checker) poolCommands(question *Finding) []string {
	commands := sets.New[string]()
	for _, node := range question.Nodes {
		t := c.targetOf(node)
		if !t.PoolCanAnswer(v1.PodKind(question.Subject)) {
			return nil
		}
		if pool := c.Snapshot.Pools().Named(t.pool.Name); pool != nil {
			commands.Insert(fmt.Sprintf(`kubectl patch drainpool %s --type=merge -p '{"spec":{"actions":{%q:"Evict"}}}'`, pool.Name, question.Subject))
		}
	}
	return sets.List(commands)
}

// command returns the one that makes this request. It keeps the answers that were given, or it would ask
// those questions again.
func (c *checker) command(spec v1.DrainRequestSpec, about *Finding) string {
	words := []string{"kubectl nodedrain", "run"}
	if spec.Mode == v1.ModeRetire {
		words[1] = "retire"
	}
	switch {
	case c.invocation != "":
		words[1] = c.invocation
	case spec.Mode == v1.ModeMaintain:
		// A revision's request is the coordinator's to make, so it is answered once it is there.
		words[1] = "resolve " + about.Nodes[0]
	case c.forecaster.EachAlone:
		// Name one node: whoever checks a whole cluster does not mean to drain all of it at once.
		words = append(words, about.Nodes[0])
	case spec.NodeSelector != nil:
		words = append(words, "-l", shellescape.Quote(cluster.Compile(spec.NodeSelector).String()))
	default:
		for _, each := range c.targets {
			words = append(words, each.Name)
		}
	}
	return strings.Join(append(words, AnswerFlags(spec)...), " ")
}

// AnswerFlags returns the flags that give a request these answers about kinds of pod.
func AnswerFlags(spec v1.DrainRequestSpec) (words []string) {
	for _, kind := range slices.Sorted(maps.Keys(spec.Actions)) {
		words = append(words, fmt.Sprintf("--action %s=%s", kind, spec.Actions[kind]))
	}
	if spec.Surge != "" {
		words = append(words, "--surge "+string(spec.Surge))
	}
	if spec.PodSelector != nil {
		words = append(words, "--pod-selector="+shellescape.Quote(cluster.Compile(spec.PodSelector).String()))
	}
	if spec.PodResource != "" {
		words = append(words, "--pod-resource="+spec.PodResource)
	}
	if spec.GracePeriodSeconds != nil {
		words = append(words, fmt.Sprintf("--grace-period=%d", *spec.GracePeriodSeconds))
	}
	if spec.SkipWaitForDeleteSeconds > 0 {
		words = append(words, fmt.Sprintf("--skip-wait-for-delete-timeout=%d", spec.SkipWaitForDeleteSeconds))
	}
	if spec.DisableEviction {
		words = append(words, "--disable-eviction")
	}
	return words
}

// offerSurge adds surging to the remedy of a finding that it would clear altogether.
func (c *checker) offerSurge(finding *Finding) {
	isOwnWebhook := finding.Reason == v1.FindingCannotBeReplaced && !slices.ContainsFunc(c.Snapshot.PodsNamed(finding.Pods), func(pod *cluster.Pod) bool {
		return !holds.IsLastBackendOfItsWebhook(c.Snapshot, pod)
	})
	if finding.Reason != v1.FindingBudgetNeverAllows && finding.Reason != v1.FindingAllReplicasLeave && !isOwnWebhook {
		return
	}
	if !slices.ContainsFunc(c.Snapshot.PodsNamed(finding.Pods), func(pod *cluster.Pod) bool { return !c.surgeableOn(c.targetOf(pod.Node)).Has(pod.String()) }) {
		spec := c.request.Spec
		spec.Surge = v1.SurgeWhenNeeded
		finding.Remedy, finding.Command = forecast.Offer(finding.Remedy), c.command(spec, finding)
	}
}

// surgeableOn is empty where surge is on already.
func (c *checker) surgeableOn(t target) sets.Set[string] {
	if _, known := c.surgeable[t.Name]; !known && forecast.When(precheck.Policy{Pool: t.pool, Request: c.request}) == v1.SurgeNever {
		// Pass on only the pods that could need a surge. Package surge would find the same, but counts the siblings of each pod
		// again, which is slow for a whole cluster.
		needy := without(t.Pods, func(plan precheck.Plan) bool {
			return !plan.Is(v1.KindStrictBudget) && !surge.IsSurged(plan.Pod) && c.readySiblingsOf(plan.Pod) != 1
		})
		c.surgeable[t.Name] = c.forecaster.WouldSurge(t.Node, precheck.Result{Pods: needy})
	}
	return c.surgeable[t.Name]
}
