package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/triggers"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// signals are the triggers that the node matches, or has matched and is not returned from yet.
func (e *explainer) signals() []Cause {
	var causes []Cause
	marks := nodestate.MarksOf(e.node).Signals
	for _, trigger := range e.Snapshot.Pools().Of(e.node).Triggers {
		mark, seen := marks[trigger.Name]
		switch {
		case trigger.Matches(e.node):
			cause := Cause{Reason: reasonTriggered, Message: fmt.Sprintf("it has %s%s, which trigger %s matches", trigger.Signal(), e.detailOf(trigger), trigger.Name)}
			if seen || e.node.Parked {
				cause.Message += ". " + e.outcomeOf(trigger, mark)
			}
			causes = append(causes, cause)
		case mark.GoneAt != nil:
			causes = append(causes, Cause{Reason: reasonTriggered, Message: fmt.Sprintf("%s is gone. If it stays away, trigger %s returns the node in %s",
				trigger.Signal(), trigger.Name, text.Duration(max(0, triggers.Due(&trigger, *mark.GoneAt).Sub(e.now))))})
		}
	}
	return causes
}

// detailOf quotes what a condition's writer has to say.
func (e *explainer) detailOf(trigger cluster.Trigger) string {
	for _, condition := range e.object.Status.Conditions {
		if why := cmp.Or(condition.Message, condition.Reason); why != "" && strings.EqualFold(string(condition.Type), trigger.Condition) {
			return " (" + text.Line(why, mostQuoted) + ")"
		}
	}
	return ""
}

func (e *explainer) outcomeOf(trigger cluster.Trigger, mark nodestate.Signal) string {
	switch {
	case mark.Overruled:
		return "Its drain was stopped, so it is not drained again until that signal has cleared once"
	case mark.Request != "":
		return "Request " + mark.Request + " is for that"
	case e.node.Parked:
		return "It is parked, so it is not drained"
	default:
		return "If that lasts, it is queued in " + text.Duration(max(0, triggers.Due(&trigger, mark.Since).Sub(e.now)))
	}
}
