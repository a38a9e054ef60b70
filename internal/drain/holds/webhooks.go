package holds

import (
	"fmt"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	celtypes "github.com/google/cel-go/common/types"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// ownWebhook finds the pod without which no pod like it can be created. To evict it would lock its webhook out for good.
func ownWebhook(r replacement) *obstacle {
	for _, webhook := range r.webhooks {
		if !webhook.ServedBy(r.pod) || !r.isCoveredBy(webhook) {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(r.Snapshot.BackendsOf(webhook)), func(pod *cluster.Pod) bool { return pod.UID == r.pod.UID })
		if slices.ContainsFunc(others, r.keepsServing) {
			continue
		}
		found := &obstacle{why: fmt.Sprintf("it is the last backend of webhook %s, which fails closed and has to admit its replacement", webhook.Name)}
		if wanted, _ := r.Snapshot.Replicas(r.Snapshot.WorkloadOf(r.pod)); wanted <= 1 && len(others) == 0 || slices.ContainsFunc(others, (*cluster.Pod).Failing) {
			found.remedy = "get a second replica Ready, or exempt namespace " + r.pod.Namespace + " in the webhook's namespaceSelector"
		}
		return found
	}
	return nil
}

// IsLastBackendOfItsWebhook reports whether a pod is held for that reason, which a surge would lift.
func IsLastBackendOfItsWebhook(snapshot cluster.Snapshot, pod *cluster.Pod) bool {
	return ownWebhook(replacement{replacer: &replacer{Input: Input{Snapshot: snapshot}, webhooks: snapshot.PodWebhooks()}, pod: pod}) != nil
}

// webhookDown also keeps two webhooks that cover each other's pods from going at once.
func webhookDown(r replacement) *obstacle {
	for _, webhook := range r.webhooks {
		if !r.isCoveredBy(webhook) {
			continue
		}
		backends := r.Snapshot.BackendsOf(webhook)
		if slices.ContainsFunc(backends, r.keepsServing) {
			continue
		}
		found := &obstacle{why: fmt.Sprintf("webhook %s fails closed, and its Service %s/%s has no Ready pod", webhook.Name, webhook.Namespace, webhook.Service)}
		if !r.isComingBack(webhook, backends) {
			found.remedy = "bring the webhook back, or delete its configuration if it is no longer used"
		}
		return found
	}
	return nil
}

func (r replacement) keepsServing(pod *cluster.Pod) bool {
	return pod.Serving() && !r.going.Has(pod.UID) && !r.isTaken(pod)
}

// isComingBack is true of a webhook whose pods are on the move. A StatefulSet has none at all for a moment.
func (r replacement) isComingBack(webhook cluster.Webhook, backends []*cluster.Pod) bool {
	if len(backends) > 0 {
		return slices.ContainsFunc(backends, func(pod *cluster.Pod) bool { return !pod.Failing() && !r.needsNodeBack(pod) })
	}
	return slices.ContainsFunc(r.Snapshot.WorkloadsIn(webhook.Namespace), func(workload *cluster.Workload) bool {
		return workload.Failure == "" && workload.StartsPodsFor(webhook.Backends)
	})
}

// isCoveredBy is true in doubt: only a matchCondition that is surely false exempts a pod.
func (r replacement) isCoveredBy(webhook cluster.Webhook) bool {
	return webhook.Selects(r.pod, r.Snapshot.NamespaceLabels(r.pod.Namespace)) && !slices.ContainsFunc(webhook.MatchConditions, r.isFalse)
}

// isFalse evaluates a matchCondition on the part of a request that is known beforehand. An expression that needs any
// other part gives an error, and so is not false.
func (r replacement) isFalse(expression string) bool {
	program := compile(expression)
	if program == nil {
		return false
	}
	result, _, _ := program.Eval(map[string]any{
		"request": map[string]any{"operation": "CREATE", "namespace": r.pod.Namespace},
		"object":  map[string]any{"metadata": map[string]any{"namespace": r.pod.Namespace, "labels": r.pod.Labels}},
	})
	return result == celtypes.False
}

var (
	celEnvironment = sync.OnceValues(func() (*cel.Env, error) {
		// Without the macro has(), an expression cannot mistake a field that is unknown here for one that is absent.
		return cel.NewEnv(cel.ClearMacros(), cel.Macros(cel.ExistsMacro, cel.AllMacro))
	})
	// programs holds a cel.Program, or nil, for each expression so far.
	programs sync.Map
)

// compile returns nil for an expression that cannot be evaluated here.
func compile(expression string) cel.Program {
	if known, found := programs.Load(expression); found {
		program, _ := known.(cel.Program)
		return program
	}
	var program cel.Program
	if environment, err := celEnvironment(); err == nil {
		if parsed, issues := environment.Parse(expression); issues.Err() == nil {
			program, _ = environment.Program(parsed, cel.CostLimit(100_000))
		}
	}
	programs.Store(expression, program)
	return program
}
