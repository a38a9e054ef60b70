// Package answers gets the answers to a drain's questions, from flags or from the person at the terminal.
package answers

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/flags"
	"github.com/nodedrain/nodedrain/internal/cli/inspect"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
	"github.com/nodedrain/nodedrain/internal/cli/prompt"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

var surges = []v1.Surge{v1.SurgeNever, v1.SurgeWhenNeeded, v1.SurgeAlways}

var actions = []v1.Action{v1.ActionEvict, v1.ActionDelete, v1.ActionWait, v1.ActionSkip, v1.ActionAsk}

// Flags say what happens to each kind of pod. check, run and resolve share them, so that a command line which
// has been checked can be run.
type Flags struct {
	byKind      []string
	surge       string
	waitForRoom flags.Duration
	podResource string

	// These are kubectl drain's.
	ignoreDaemonSets, deleteEmptyDirData, force, disableEviction bool
	gracePeriod, skipWaitForDelete                               int64
	podSelector                                                  string
}

// AddFlags adds all of them but those of AddPodChoice.
func (a *Flags) AddFlags(f *pflag.FlagSet) {
	f.StringSliceVar(&a.byKind, "action", nil, "answer a question with `KIND=ACTION`; repeatable. Kinds: "+text.Join(prompt.Kinds)+". Actions: "+text.Join(actions))
	f.StringVar(&a.surge, "surge", "", "`WHEN` to start a Deployment pod's replacement before the pod is evicted: "+text.Join(surges))
	f.Var(&a.waitForRoom, "wait-for-room", "keep a pod that fits on no other node for this `DURATION`, in place of the pool's waitForRoom")
	f.BoolVar(&a.ignoreDaemonSets, "ignore-daemonsets", false, "the same as --action daemonSet=Skip, which is the default")
	f.BoolVar(&a.deleteEmptyDirData, "delete-emptydir-data", false, "the same as --action localStorage=Evict")
	f.BoolVar(&a.deleteEmptyDirData, "delete-local-data", false, "")
	f.Lookup("delete-local-data").Hidden = true
	f.BoolVar(&a.force, "force", false, "the same as --action unmanaged=Evict")
	f.BoolVar(&a.disableEviction, "disable-eviction", false, "delete the pods that would be evicted, past their PDBs")
	f.Int64Var(&a.gracePeriod, "grace-period", -1, "give each pod these `SECONDS` to stop; if negative, its own")
	f.Int64Var(&a.skipWaitForDelete, "skip-wait-for-delete-timeout", 0,
		"stop waiting for a pod that is still there this many `SECONDS` after its grace period; if 0, never")
	// Lists are always read in pages.
	f.Int64("chunk-size", 0, "")
	f.Lookup("chunk-size").Hidden = true
}

// AddPodChoice is apart from the rest because resolve cannot take these: which pods a request is about cannot be changed.
func (a *Flags) AddPodChoice(f *pflag.FlagSet) {
	f.StringVar(&a.podSelector, "pod-selector", "", "remove only the pods that match the label `SELECTOR`")
	f.StringVar(&a.podResource, "pod-resource", "", "remove only the pods that request this `RESOURCE`, such as nvidia.com/gpu, or have a ResourceClaim")
}

// CheckResource refuses a --pod-resource that would move no pod, because none of the nodes has it.
func CheckResource(facts *inspect.Facts, spec v1.DrainRequestSpec) error {
	if unknown := findings.UnknownResource(facts.Snapshot, lookup.Names(facts.Nodes), spec.PodResource); unknown != "" {
		return exit.Usage("--pod-resource: %s", unknown)
	}
	return nil
}

const maxGracePeriod = 365 * 24 * 60 * 60

// Spec returns a request with these answers, and no nodes yet.
func (a *Flags) Spec(env *command.Env) (spec v1.DrainRequestSpec, err error) {
	spec = v1.DrainRequestSpec{Mode: v1.ModeDrain, DisableEviction: a.disableEviction, WaitForRoom: a.waitForRoom.Text}
	if spec.Surge, _ = lookUp(surges, a.surge); spec.Surge == "" && env.IsSet("surge") {
		return spec, exit.Usage("--surge %q: it is %s", a.surge, text.Join(surges))
	}
	if a.gracePeriod > maxGracePeriod {
		return spec, exit.Usage("--grace-period is at most %d seconds", maxGracePeriod)
	}
	if spec.SkipWaitForDeleteSeconds = max(0, a.skipWaitForDelete); a.skipWaitForDelete > maxGracePeriod {
		return spec, exit.Usage("--skip-wait-for-delete-timeout is at most %d seconds", maxGracePeriod)
	}
	if a.gracePeriod >= 0 {
		spec.GracePeriodSeconds = &a.gracePeriod
	}
	if spec.PodSelector, err = flags.ParseSelector(a.podSelector); err != nil {
		return spec, exit.Usage("--pod-selector %q: %v", a.podSelector, err)
	}
	// An empty one, as from a script's unset variable, would drain every pod.
	if spec.PodResource = a.podResource; env.IsSet("pod-resource") && len(validation.IsQualifiedName(a.podResource)) > 0 {
		return spec, exit.Usage("--pod-resource %q: give the name of one resource, such as nvidia.com/gpu", a.podResource)
	}
	spec.Actions, err = a.actions(env)
	return spec, err
}

func (a *Flags) actions(env *command.Env) (v1.Actions, error) {
	chosen := v1.Actions{}
	if a.ignoreDaemonSets {
		chosen[v1.KindDaemonSet] = v1.ActionSkip
	} else if env.IsSet("ignore-daemonsets") {
		// With --ignore-daemonsets=false, kubectl stops at a DaemonSet's pod.
		chosen[v1.KindDaemonSet] = v1.ActionAsk
	}
	if a.deleteEmptyDirData {
		chosen[v1.KindLocalStorage] = v1.ActionEvict
	}
	if a.force {
		chosen[v1.KindUnmanaged] = v1.ActionEvict
	}
	for _, pair := range a.byKind {
		name, action, err := parseAnswer("--action", "KIND", pair)
		if err != nil {
			return nil, err
		}
		kind, known := lookUp(prompt.Kinds, name)
		if !known {
			return nil, exit.Usage("--action %s: %q is no kind of pod; the kinds are %s", pair, name, text.Join(prompt.Kinds))
		}
		if earlier, twice := chosen[kind]; twice && earlier != action {
			return nil, exit.Usage("the flags give %s two actions, %s and %s", kind, earlier, action)
		}
		chosen[kind] = action
	}
	return chosen, nil
}

func parseAnswer(flag, subject, pair string) (name string, action v1.Action, err error) {
	name, value, found := strings.Cut(pair, "=")
	if !found {
		return "", "", exit.Usage("%s %s: write %s=ACTION", flag, pair, subject)
	}
	action, known := lookUp(actions, value)
	if !known {
		return "", "", exit.Usage("%s %s: %q is no action; the actions are %s", flag, pair, value, text.Join(actions))
	}
	return strings.TrimSpace(name), action, nil
}

// lookUp finds a word however it is capitalized or hyphenated: local-storage is localStorage.
func lookUp[Word ~string](words []Word, typed string) (word Word, found bool) {
	typed = strings.NewReplacer("-", "", "_", "", " ", "").Replace(typed)
	if i := slices.IndexFunc(words, func(word Word) bool { return strings.EqualFold(string(word), typed) }); i >= 0 {
		return words[i], true
	}
	return "", false
}

// Decisions are the flags that answer the questions that are not about a kind of pod.
type Decisions struct {
	byPod                                                                []string
	AcceptUnconfirmed, AcceptUnrecovered, AcceptNodeChanges, Acknowledge bool

	// PodActions is byPod, by namespace/name.
	PodActions map[string]v1.Action
}

// AddFlags adds them.
func (d *Decisions) AddFlags(f *pflag.FlagSet) {
	f.StringSliceVar(&d.byPod, "pod-action", nil, "decide one pod outright with `NS/POD=ACTION`; repeatable")
	f.BoolVar(&d.AcceptUnconfirmed, "accept-unconfirmed", false, "count an unreachable node as drained; only if you know that it is off")
	f.BoolVar(&d.AcceptUnrecovered, "accept-unrecovered", false, "go on without waiting for moved workloads to be Ready")
	f.BoolVar(&d.AcceptNodeChanges, "accept-node-changes", false, "go on although a node comes back with a new taint or fewer devices")
	f.BoolVar(&d.Acknowledge, "acknowledge", false, "acknowledge the failure that halts the pool")
}

// Parse fills in PodActions, and copies the other answers into a request.
func (d *Decisions) Parse(spec *v1.DrainRequestSpec) error {
	spec.AcceptUnconfirmed, spec.AcceptUnrecovered, spec.AcceptNodeChanges = d.AcceptUnconfirmed, d.AcceptUnrecovered, d.AcceptNodeChanges
	d.PodActions = map[string]v1.Action{}
	for _, pair := range d.byPod {
		name, action, err := parseAnswer("--pod-action", "NAMESPACE/POD", pair)
		if err != nil {
			return err
		}
		if !strings.Contains(name, "/") {
			return exit.Usage("--pod-action %s: write NAMESPACE/POD=ACTION", pair)
		}
		d.PodActions[name] = action
	}
	return nil
}

// DecidePods turns pods' names into UIDs, so that a later pod of the same name is not taken for them.
func (d *Decisions) DecidePods(interview *prompt.Interview) error {
	pods := map[string]*cluster.Pod{}
	for _, node := range interview.Nodes {
		for _, pod := range interview.Snapshot.PodsOn(node) {
			pods[pod.String()] = pod
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.PodActions)) {
		if pods[name] == nil {
			return exit.Usage("--pod-action: there is no pod %q on %s%s", name, text.List(interview.Nodes, 3),
				lookup.DidYouMean(name, slices.Sorted(maps.Keys(pods))))
		}
		interview.DecidePod(pods[name], d.PodActions[name])
	}
	return nil
}
