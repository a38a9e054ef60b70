package simulation

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/lifecycle"
	"github.com/nodedrain/nodedrain/internal/marks"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/nodewriter"
	"github.com/nodedrain/nodedrain/internal/surge"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

func (p *pass) passNode() error {
	name := p.key.name
	if !p.hasToDoWith(name) {
		return nil
	}
	in := lifecycle.Input{View: p.view, Node: name, Verdicts: p.verdicts, CanSurge: true, Leader: lifecycle.Leader{Since: p.since.Add(p.skew)}, Now: p.clock}
	plan := lifecycle.Next(in)
	standIn(plan)

	if err := p.unsurge(plan.Unsurge); errors.Is(err, errStale) {
		return err
	}
	if err := p.writeNode(plan); errors.Is(err, errStale) {
		return err
	} else if err != nil {
		return p.writeSteps(lifecycle.Stalled(in, err).Steps)
	}
	if err := p.writeSteps(plan.Steps); err != nil {
		return err
	}
	for _, step := range plan.Steps {
		if step.Evict {
			for _, pod := range step.Surge {
				p.reach("a pod is surged")
				_ = p.patchPod(pod, surge.StartPatch(p.view, pod, p.clock))
			}
			return p.evict(step)
		}
	}
	return nil
}

func (p *pass) hasToDoWith(name string) bool {
	node := p.view.Node(name)
	return len(p.view.DrainsOn(name)) > 0 ||
		node != nil && (len(node.Annotations) > 0 || node.HasOurConditions || slices.ContainsFunc(p.view.PodsOn(name), surge.IsSurged))
}

// standIn reports for agents, of which there are none. Nothing but a report's presence decides anything.
func standIn(plan lifecycle.Plan) {
	for _, step := range plan.Steps {
		if status := &step.Next.Status; status.Report == nil && step.Awake {
			status.Report = &v1.Report{Reporter: v1.ReporterCoordinator}
		}
	}
}

func (p *pass) writeNode(plan lifecycle.Plan) error {
	if err := p.confirm(plan.Confirm); err != nil || plan.Node == nil {
		return err
	}
	writer := nodewriter.Writer{Nodes: nodeClient{pass: p}, Options: metav1.PatchOptions{FieldManager: names.FieldManager}}
	written, err := writer.Write(context.Background(), p.view.Node(p.key.name), *plan.Node, p.clock)
	if written != nil {
		_ = p.wrote(written, nil)
	}
	if err == nil && plan.Request != nil {
		if err = p.createRequest(plan.Request); errors.Is(err, errStale) {
			return nil
		}
	}
	return err
}

func (p *pass) confirm(what lifecycle.Confirm) error {
	if what.Objects {
		if err := p.confirmObjects(); err != nil {
			return err
		}
	}
	if err := errors.Join(p.confirmDrain(what.Drain), p.confirmPods(what.Pods)); err != nil || what.Slot == "" {
		return err
	}
	current, err := p.ledgerStore().Read(context.Background())
	if _, held := current.Slots[what.Slot]; err == nil && !held {
		p.reach("a slot is gone before its cordon")
		p.slots = nil
		p.news++
		return errStale
	}
	return err
}

func (p *pass) confirmObjects() error {
	var errs []error
	name, version := p.key.name, ""
	if node := p.view.Node(name); node != nil {
		version = node.ResourceVersion
		ours := marks.Of(node)
		for _, hold := range slices.Concat(ours.Holds, ours.Retiring) {
			errs = append(errs, p.confirmDrain(hold.Drain))
		}
	}
	errs = append(errs, p.confirmThat(true, "confirm the node", func() bool { return p.nodes.versionOf(name) == version }))
	for _, drain := range p.view.DrainsOn(name) {
		if drain.Status.Phase.Finished() && drain.Status.Slot == nil {
			continue
		}
		errs = append(errs, confirmSpec(p, &p.requests, drain.Spec.Request, p.view.Request(drain.Spec.Request)))
		if pool := p.view.Pools().Named(drain.Status.Pool); pool != nil {
			errs = append(errs, confirmSpec(p, &p.pools, pool.Name, pool.DrainPool))
		}
	}
	return errors.Join(errs...)
}

func (p *pass) writeSteps(steps []lifecycle.Step) error {
	for _, step := range steps {
		if err := p.writeStep(step); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) writeStep(step lifecycle.Step) error {
	if step.Unacknowledge {
		return p.unacknowledge(step.Request)
	}
	drain := step.Drain
	if !isSame(drain.Status, step.Next.Status) {
		drain = new(*step.Next)
		if err := p.wrote(drain, p.call("write a drain", func() error {
			err := p.drains.update(drain)
			if err == nil {
				p.judgeDrain(step.Drain, drain, step.Events)
			}
			return err
		})); err != nil {
			return err
		}
	}
	if step.KeepFinalizer || len(drain.Finalizers) == 0 {
		return nil
	}
	drain = new(*drain)
	drain.Finalizers = nil
	return p.wrote(drain, p.call("remove a finalizer", func() error { return p.drains.update(drain) }))
}

func (p *pass) evict(step lifecycle.Step) error {
	if p.histories[step.Drain.Name] == nil {
		p.histories[step.Drain.Name] = &evict.History{}
	}
	history := p.histories[step.Drain.Name]
	history.Observe(step.Check.Pods, p.clock)
	batch := evict.Select(step.Check.Pods, history, step.Force, p.clock)
	if step.Force && len(batch.Removals) > 0 {
		if err := p.confirm(lifecycle.Confirm{Pods: true, Objects: true}); err != nil {
			return err
		}
	}
	var outcomes []evict.Outcome
	for _, removal := range batch.Removals {
		outcome := evict.Outcome{Removal: removal}
		_ = p.call("remove a pod", func() error {
			p.judgeRemoval(step.Next, removal)
			outcome.Kind = p.remove(removal)
			return nil
		})
		outcomes = append(outcomes, outcome)
	}
	history.Record(outcomes, p.clock)
	return nil
}

func (p *pass) unsurge(ends []lifecycle.Unsurge) error {
	var errs []error
	for _, end := range ends {
		p.reach("a surge is ended early")
		var kind evict.Kind
		if end.Evict {
			_ = p.call("evict a surged pod", func() error {
				kind = p.remove(evict.Removal{Pod: end.Pod})
				return nil
			})
		}
		if kind != evict.Accepted {
			errs = append(errs, p.patchPod(end.Pod, surge.UndoPatch(end.Pod)))
		}
	}
	return errors.Join(errs...)
}

func (p *pass) patchPod(pod *cluster.Pod, body []byte) error {
	var written *corev1.Pod
	err := p.call("patch a pod", func() error {
		change := decode[patch](body)
		if !change.appliesTo(p.pods.versionOf(pod.Name)) {
			return errStale
		}
		written = p.pods.edit(p.pods.get(pod.Name), func(pod *corev1.Pod) {
			merge(&pod.Annotations, change.Metadata.Annotations)
			// The first deletes the old owner.
			pod.OwnerReferences = change.Metadata.OwnerReferences[1:]
		})
		return nil
	})
	return p.wrote(written, err)
}
