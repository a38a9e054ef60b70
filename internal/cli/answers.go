package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/nodedrain/nodedrain/internal/cli/prompt"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var surges = []v1.Surge{v1.SurgeNever, v1.SurgeWhenNeeded, v1.SurgeAlways}

var actions = []v1.Action{v1.ActionEvict, v1.ActionDelete, v1.ActionWait, v1.ActionSkip, v1.ActionAsk}

// answerFlags say what happens to pods. check, run and resolve share them, so that a command line which
// has been checked can be run.
type answerFlags struct {
	byKind      []string
	surge       string
	waitForRoom duration

	// These are kubectl drain's.
	ignoreDaemonSets, deleteEmptyDirData, force, disableEviction bool
	gracePeriod                                                  int64
	podSelector                                                  string
}

func (a *answerFlags) addFlags(flags *pflag.FlagSet) {
	flags.StringSliceVar(&a.byKind, "action", nil, "answer a question with `KIND=ACTION`; repeatable. Kinds: "+join(prompt.Kinds)+". Actions: "+join(actions))
	flags.StringVar(&a.surge, "surge", "", "`WHEN` to start a Deployment pod's replacement before the pod is evicted: "+join(surges))
	flags.Var(&a.waitForRoom, "wait-for-room", "keep a pod that fits on no other node for this `DURATION`, in place of the pool's waitForRoom")
	flags.BoolVar(&a.ignoreDaemonSets, "ignore-daemonsets", false, "the same as --action daemonSet=Skip, which is the default")
	flags.BoolVar(&a.deleteEmptyDirData, "delete-emptydir-data", false, "the same as --action localStorage=Evict")
	flags.BoolVar(&a.deleteEmptyDirData, "delete-local-data", false, "")
	flags.Lookup("delete-local-data").Hidden = true
	flags.BoolVar(&a.force, "force", false, "the same as --action unmanaged=Evict")
	flags.BoolVar(&a.disableEviction, "disable-eviction", false, "delete the pods that would be evicted, past their PDBs")
	flags.Int64Var(&a.gracePeriod, "grace-period", -1, "give each pod these `SECONDS` to stop; if negative, its own")
}

// addPodSelector is apart from the rest because a request's podSelector cannot be changed later.
func (a *answerFlags) addPodSelector(flags *pflag.FlagSet) {
	flags.StringVar(&a.podSelector, "pod-selector", "", "remove only the pods that match the label `SELECTOR`")
}

const maxGracePeriod = 365 * 24 * 60 * 60

// spec returns a request with these answers, and no nodes yet.
func (a *answerFlags) spec(s *session) (spec v1.DrainRequestSpec, err error) {
	spec = v1.DrainRequestSpec{Mode: v1.ModeDrain, DisableEviction: a.disableEviction, WaitForRoom: a.waitForRoom.text}
	if spec.Surge, _ = lookUp(surges, a.surge); spec.Surge == "" && s.isSet("surge") {
		return spec, usage("--surge %q: it is %s", a.surge, join(surges))
	}
	if a.gracePeriod > maxGracePeriod {
		return spec, usage("--grace-period is at most %d seconds", maxGracePeriod)
	}
	if a.gracePeriod >= 0 {
		spec.GracePeriodSeconds = &a.gracePeriod
	}
	if spec.PodSelector, err = parseSelector(a.podSelector); err != nil {
		return spec, usage("--pod-selector %q: %v", a.podSelector, err)
	}
	spec.Actions, err = a.actions(s)
	return spec, err
}

func (a *answerFlags) actions(s *session) (v1.Actions, error) {
	chosen := v1.Actions{}
	if a.ignoreDaemonSets {
		chosen[v1.KindDaemonSet] = v1.ActionSkip
	} else if s.isSet("ignore-daemonsets") {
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
			return nil, usage("--action %s: %q is no kind of pod; the kinds are %s", pair, name, join(prompt.Kinds))
		}
		if earlier, twice := chosen[kind]; twice && earlier != action {
			return nil, usage("the flags give %s two actions, %s and %s", kind, earlier, action)
		}
		chosen[kind] = action
	}
	return chosen, nil
}

func parseAnswer(flag, subject, pair string) (name string, action v1.Action, err error) {
	name, value, found := strings.Cut(pair, "=")
	if !found {
		return "", "", usage("%s %s: write %s=ACTION", flag, pair, subject)
	}
	action, known := lookUp(actions, value)
	if !known {
		return "", "", usage("%s %s: %q is no action; the actions are %s", flag, pair, value, join(actions))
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

func join[Word ~string](words []Word) string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = string(word)
	}
	return strings.Join(plain, ", ")
}

var operators = map[selection.Operator]metav1.LabelSelectorOperator{
	selection.Equals: metav1.LabelSelectorOpIn, selection.DoubleEquals: metav1.LabelSelectorOpIn, selection.In: metav1.LabelSelectorOpIn,
	selection.NotEquals: metav1.LabelSelectorOpNotIn, selection.NotIn: metav1.LabelSelectorOpNotIn,
	selection.Exists: metav1.LabelSelectorOpExists, selection.DoesNotExist: metav1.LabelSelectorOpDoesNotExist,
}

// parseSelector reads kubectl's syntax. It returns nil for an empty selector.
func parseSelector(typed string) (*v1.Selector, error) {
	requirements, err := labels.ParseToRequirements(typed)
	if err != nil || len(requirements) == 0 {
		return nil, err
	}
	selector := &v1.Selector{}
	for _, each := range requirements {
		operator, supported := operators[each.Operator()]
		if !supported {
			return nil, errors.New("< and > are not supported")
		}
		requirement := v1.Requirement{Key: v1.LabelKey(each.Key()), Operator: operator}
		for _, value := range each.Values().List() {
			requirement.Values = append(requirement.Values, v1.LabelValue(value))
		}
		selector.MatchExpressions = append(selector.MatchExpressions, requirement)
	}
	return selector, nil
}
