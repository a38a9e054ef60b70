package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// supposed names the request that does not exist, and prefixes its drains. No real name has a space.
const supposed = "supposed request "

// mostSteps bounds the scheduling passes where a pool has as many domains as nodes.
const mostSteps = 50

// queue asks the scheduler about the chosen nodes, as if the drains that are ahead of them had ended.
// It records why some would not start even then, and returns the order of the rest.
func (a *checker) queue() []Stage {
	var stages []Stage
	turns := admission.LastTurns(a.Snapshot)
	a.recordPools()
	a.recordDrainsAhead()
	waiting, ended := slices.Clone(a.targets), a.endedDrains()
	for step := 1; len(waiting) > 0 && step <= mostSteps; step++ {
		decision := a.decide(waiting, turns, ended...)
		if step == 1 {
			a.recordBlockedDrains(decision)
		}
		started := a.stagesOf(decision, step)
		if len(started) == 0 {
			break
		}
		stages, turns = append(stages, started...), decision.Ledger.Turns
		waiting = slices.DeleteFunc(waiting, func(t target) bool {
			return slices.ContainsFunc(started, func(stage Stage) bool { return stage.takes(t) })
		})
	}
	if len(a.targets) == 1 {
		return nil
	}
	return stages
}

func (s Stage) takes(t target) bool {
	return s.Pool == t.pool.Name && (s.Policy != v1.OneDomain || s.Domain == t.pool.DomainOf(t.Node))
}

// endedDrains returns the drains that hold or want a slot as they will be afterwards.
func (a *checker) endedDrains() []runtime.Object {
	var ended []runtime.Object
	for _, drain := range a.Snapshot.Drains() {
		if drain.Status.Slot == nil && drain.Status.Phase.Finished() {
			continue
		}
		later := *drain
		// Without a version it replaces the stored one. A failure stays one, since it may halt a pool.
		later.ResourceVersion, later.Status.Slot = "", nil
		if !drain.Status.Phase.Finished() {
			later.Status.Phase = v1.PhaseCompleted
		}
		ended = append(ended, &later)
	}
	return ended
}

func (a *checker) decide(waiting []target, turns map[string]admission.Turn, changed ...runtime.Object) admission.Decision {
	request := &v1.DrainRequest{
		ObjectMeta: metav1.ObjectMeta{Name: supposed, UID: supposed, CreationTimestamp: metav1.NewTime(a.now)},
		Spec:       a.request.Spec,
	}
	owners := []metav1.OwnerReference{*metav1.NewControllerRef(request, v1.GroupVersion.WithKind("DrainRequest"))}
	objects := append([]runtime.Object{request}, changed...)
	for _, t := range waiting {
		outlook := t.Outlook()
		if outlook == v1.OutlookHeld {
			// The others go first while it waits for its answer.
			outlook = v1.OutlookSlow
		}
		objects = append(objects, &v1.NodeDrain{
			ObjectMeta: metav1.ObjectMeta{Name: supposed + t.Name, OwnerReferences: owners},
			Spec:       v1.NodeDrainSpec{NodeName: t.Name, NodeUID: t.UID, Request: supposed},
			Status:     v1.NodeDrainStatus{Phase: v1.PhaseQueued, Outlook: outlook, Report: &v1.Report{}},
		})
	}
	// The snapshot refuses only kinds that it does not hold.
	snapshot, _ := a.Suppose(objects...)
	return admission.Admit(snapshot, admission.Ledger{Turns: turns}, nil, a.now)
}

// stagesOf returns a stage for each pool in which a node starts, with all that would follow it there.
func (a *checker) stagesOf(decision admission.Decision, step int) []Stage {
	byPool := map[string]*Stage{}
	for _, drain := range decision.Order {
		t, verdict := a.targetOf(drain), decision.Verdicts[drain]
		if !verdict.Granted {
			continue
		}
		if byPool[t.pool.Name] == nil {
			stage := &Stage{Step: step, Pool: t.pool.Name, Policy: t.pool.Spec.FailureDomain.Policy}
			if stage.Policy == v1.OneDomain {
				stage.Domain = verdict.Slot.Domain
			}
			byPool[t.pool.Name] = stage
		}
		byPool[t.pool.Name].Nodes = append(byPool[t.pool.Name].Nodes, t.Name)
		byPool[t.pool.Name].AtOnce++
	}
	for _, drain := range decision.Order {
		t := a.targetOf(drain)
		if stage := byPool[t.pool.Name]; stage != nil && stage.takes(t) && !decision.Verdicts[drain].Granted {
			stage.Nodes = append(stage.Nodes, t.Name)
		}
	}
	var stages []Stage
	for _, stage := range byPool {
		stages = append(stages, *stage)
	}
	slices.SortFunc(stages, func(a, b Stage) int { return cmp.Compare(a.Pool, b.Pool) })
	return stages
}

// targetOf takes a chosen node's name, or that of its supposed drain.
func (a *checker) targetOf(drain string) target {
	at, _ := slices.BinarySearchFunc(a.targets, strings.TrimPrefix(drain, supposed), func(t target, name string) int { return cmp.Compare(t.Name, name) })
	return a.targets[at]
}

// recordBlockedDrains records them as risks: the drain is accepted, and starts by itself when they end.
func (a *checker) recordBlockedDrains(decision admission.Decision) {
	halts := admission.Halts(a.Snapshot)
	for _, t := range a.targets {
		verdict := decision.Verdicts[supposed+t.Name]
		if halt := halts[t.pool.Name]; halt != nil && verdict.Reason == v1.ReasonHalted {
			verdict.Message = text.Plain(verdict.Message + " " + halt.Status.Message)
		}
		// A missing label is a blocker, and recorded as that.
		if remedy, command := wording.Remedy(verdict.Reason, t.pool.Name); remedy != "" && verdict.Reason != v1.ReasonDomainLabelMissing {
			a.record(v1.Finding{
				Reason: v1.FindingStaysQueued, Severity: v1.SeverityRisk, Subject: t.pool.Name + "/" + string(verdict.Reason),
				Message: "the drain would stay queued. " + strings.TrimSuffix(verdict.Message, "."), Remedy: remedy, Command: command,
			}, t.Name)
		}
	}
}

// recordDrainsAhead records a risk if other drains leave none of the nodes a slot for now.
func (a *checker) recordDrainsAhead() {
	ahead := a.Snapshot.DrainsUnderWay()
	if len(ahead) == 0 {
		return
	}
	decision := a.decide(a.targets, nil)
	var waiting []string
	for _, drain := range decision.Order {
		if node, ours := strings.CutPrefix(drain, supposed); ours {
			if decision.Verdicts[drain].Granted {
				return
			}
			waiting = append(waiting, node)
		}
	}
	holders := make([]string, len(ahead))
	for i, drain := range ahead {
		holders[i] = drain.Spec.NodeName
	}
	for _, node := range waiting {
		a.record(v1.Finding{
			Reason: v1.FindingStaysQueued, Severity: v1.SeverityRisk,
			Message: fmt.Sprintf("the drain would queue behind %s under way: %s", text.Count(len(ahead), "drain"), text.List(holders, 3)),
			Remedy:  "it starts by itself when a slot is free; to see what holds one", Command: "kubectl nodedrain explain " + holders[0],
		}, node)
	}
}
