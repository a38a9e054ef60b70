// Package flags has the kinds of flag that several commands take.
package flags

import (
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/nodedrain/nodedrain/internal/cli/exit"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Wait is the flags of every command that waits.
type Wait struct {
	NoWait  bool
	Timeout Duration
}

// AddFlags adds --no-wait and --timeout.
func (w *Wait) AddFlags(f *pflag.FlagSet) {
	f.BoolVar(&w.NoWait, "no-wait", false, "return at once, and let it go on in the cluster")
	f.Var(&w.Timeout, "timeout", "stop waiting after this `DURATION`, with exit code 3; 0 means never")
}

// Deadline is zero where there is none.
func (w *Wait) Deadline() time.Time {
	if w.Timeout.Length == 0 {
		return time.Time{}
	}
	return time.Now().Add(w.Timeout.Length)
}

// Duration is a flag that takes days too.
type Duration struct {
	Text   v1.Duration
	Length time.Duration
}

func (d *Duration) String() string { return string(d.Text) }

// Type implements pflag.Value.
func (d *Duration) Type() string { return "duration" }

// Set ignores case and spaces.
func (d *Duration) Set(value string) (err error) {
	d.Text = v1.Duration(strings.ToLower(strings.ReplaceAll(value, " ", "")))
	d.Length, err = d.Text.Parse()
	return err
}

// Reason is the value of --reason.
type Reason string

const maxReason = 1024

// AddFlag adds --reason. Its help says where the text will be shown.
func (r *Reason) AddFlag(f *pflag.FlagSet, use string) {
	f.StringVar((*string)(r), "reason", "", "say why in this `TEXT`, for "+use)
}

// Validate refuses a reason that the schema would.
func (r *Reason) Validate() error {
	if utf8.RuneCountInString(string(*r)) > maxReason {
		return exit.Usage("--reason is at most %d characters", maxReason)
	}
	return nil
}

// Given returns the flags of a set that are on the command line, with their dashes.
func Given(set *pflag.FlagSet, except ...string) (given []string) {
	set.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !slices.Contains(except, flag.Name) {
			given = append(given, "--"+flag.Name)
		}
	})
	return given
}

var operators = map[selection.Operator]metav1.LabelSelectorOperator{
	selection.Equals: metav1.LabelSelectorOpIn, selection.DoubleEquals: metav1.LabelSelectorOpIn, selection.In: metav1.LabelSelectorOpIn,
	selection.NotEquals: metav1.LabelSelectorOpNotIn, selection.NotIn: metav1.LabelSelectorOpNotIn,
	selection.Exists: metav1.LabelSelectorOpExists, selection.DoesNotExist: metav1.LabelSelectorOpDoesNotExist,
}

// ParseSelector reads kubectl's syntax. It returns nil for an empty selector.
func ParseSelector(typed string) (*v1.Selector, error) {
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
