// Package progress turns a request's statuses into what a person who follows it sees: a message for each
// change, the present state, and when to stop waiting. It is pure.
package progress

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/cli/steps"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// fewNodes is the size up to which a request gets a message for each node that is queued.
const fewNodes = 10

const emptyForStep = "Ready for its update, which starts once the nodes before it have proved themselves."

// Message is one thing that has happened.
type Message struct {
	Tone terminal.Tone
	Text string
	// Transient marks a message about a wait, which a live view shows in its frame instead.
	Transient bool
}

// Tracker remembers what has been reported about one request. The zero Tracker is ready to use.
type Tracker struct {
	// FromStart is for a request that has just been made: its drains are reported from their beginning,
	// however far they have got when they are first seen.
	FromStart bool
	// Estimate is the caller's to keep current.
	Estimate Estimate

	nodes        map[string]*drainProgress
	reportedJobs bool

	// rolls and pin are as UpdateSteps last got them. stepsSaid and passed are keyed by pool.
	rolls     []steps.Roll
	pin       func(string) string
	stepsSaid map[string]string
	passed    map[string]int32
}

// drainProgress is one drain as last seen.
type drainProgress struct {
	phase   v1.Phase
	message string
	// pods are those that have yet to leave, and gone counts those that have.
	pods     map[types.UID]v1.PodEntry
	unlisted int
	gone     int
}

func (t *drainProgress) total() int { return t.gone + len(t.pods) + t.unlisted }

// Update returns what is new in the drains.
func (t *Tracker) Update(drains []*v1.NodeDrain, now time.Time) []Message {
	if t.nodes == nil {
		t.nodes = map[string]*drainProgress{}
	}
	var messages []Message
	returned := false
	for _, drain := range drains {
		if t.nodes[drain.Name] == nil {
			t.nodes[drain.Name] = &drainProgress{}
			if t.FromStart {
				t.nodes[drain.Name].phase = v1.PhaseQueued
			}
		}
		before := t.nodes[drain.Name].phase
		for _, item := range t.nodes[drain.Name].update(drain, len(drains) <= fewNodes && drain.Spec.Mode != v1.ModeMaintain) {
			item.Text = drain.Spec.NodeName + ": " + item.Text
			messages = append(messages, item)
		}
		returned = returned || drain.Spec.Mode == v1.ModeMaintain && before != "" && before != v1.PhaseCompleted && drain.Status.Phase == v1.PhaseCompleted
	}
	if left := t.timeLeft(drains, now); returned && left != "" {
		messages = append(messages, Message{Text: left, Transient: true})
	}
	return append(messages, t.onlyJobsLeft(drains)...)
}

func (t *drainProgress) update(drain *v1.NodeDrain, reportQueued bool) []Message {
	status := drain.Status
	if status.Phase == "" {
		return nil
	}
	if model.AwaitsStep(drain) {
		// Its own message repeats that of the step, which is reported by itself.
		status.Message = emptyForStep
	}
	var messages []Message
	// Someone who attaches late gets no messages about what happened before.
	underWay := t.phase == v1.PhaseQueued || t.phase == v1.PhaseDraining
	if t.phase == v1.PhaseQueued && status.StartedAt != nil && status.Phase != v1.PhaseQueued {
		messages = append(messages, Message{Text: "cordoned"})
	}
	if underWay || status.Phase == v1.PhaseQueued || status.Phase == v1.PhaseDraining {
		messages = append(messages, t.updatePods(status)...)
	}

	switch {
	case status.Phase == t.phase && status.Message == t.message:
	case status.Phase == v1.PhaseQueued && (status.Reason == v1.ReasonPreChecking || !reportQueued && status.Wait == nil && !isUnexpectedWait(status.Reason)):
	case status.Phase == v1.PhaseDrained && t.phase != v1.PhaseDrained:
		done := "drained in "
		if drain.Spec.Mode == v1.ModeRetire {
			done = "retired after "
		}
		messages = append(messages, Message{Tone: terminal.Good, Text: done + text.Duration(status.DrainedAt.Sub(status.StartedAt.Time))})
	case status.Phase.Finished():
		messages = append(messages, Message{Tone: toneOf(drain), Text: status.Message})
	default:
		messages = append(messages, Message{Text: status.Message, Transient: true})
	}
	t.phase, t.message = status.Phase, status.Message
	return messages
}

// isUnexpectedWait is true of the reasons that a person would not guess from the other nodes' messages.
func isUnexpectedWait(reason v1.Reason) bool {
	return slices.Contains([]v1.Reason{
		v1.ReasonPaused, v1.ReasonScheduled, v1.ReasonOutsideWindow, v1.ReasonWaitingForTeam, v1.ReasonWaitingTogether, v1.ReasonNodeBusy,
	}, reason)
}

// updatePods reports each pod that has left since the last report.
func (t *drainProgress) updatePods(status v1.NodeDrainStatus) []Message {
	before, staying := t.pods, status.Exceptions
	if before == nil && status.Report != nil && t.phase == v1.PhaseQueued {
		// A quick drain can be over when it is first seen, with the report from its start.
		before = byUID(status.Report.Remaining.Pods)
	}
	t.pods, t.unlisted = nil, 0
	switch report := status.Report; {
	case status.Phase == v1.PhaseDrained, status.Phase == v1.PhaseReturning:
	case report != nil:
		staying, t.unlisted = report.Exceptions, int(report.Remaining.Count)-len(report.Remaining.Pods)
		t.pods = byUID(report.Remaining.Pods)
	}
	if status.StartedAt == nil {
		return nil
	}

	left := slices.DeleteFunc(sorted(before), func(pod v1.PodEntry) bool {
		_, remains := t.pods[pod.UID]
		return remains || staying != nil && slices.ContainsFunc(staying.Pods, func(entry v1.PodEntry) bool { return entry.UID == pod.UID })
	})
	total := t.total() + len(left)
	var messages []Message
	for _, pod := range left {
		t.gone++
		what := "is gone"
		if pod.State == v1.PodFinishing {
			what = "has finished"
		}
		messages = append(messages, Message{Tone: terminal.Faint, Text: fmt.Sprintf("%s %s (%d of %d)", nameOf(pod), what, t.gone, total)})
	}
	return messages
}

func byUID(pods []v1.PodEntry) map[types.UID]v1.PodEntry {
	indexed := map[types.UID]v1.PodEntry{}
	for _, pod := range pods {
		indexed[pod.UID] = pod
	}
	return indexed
}

func sorted(pods map[types.UID]v1.PodEntry) []v1.PodEntry {
	return slices.SortedFunc(maps.Values(pods), func(a, b v1.PodEntry) int { return strings.Compare(nameOf(a), nameOf(b)) })
}

func nameOf(pod v1.PodEntry) string { return pod.Namespace + "/" + pod.Name }
