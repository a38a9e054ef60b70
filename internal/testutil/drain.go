package testutil

import (
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Selector matches one label.
func Selector(key, value string) *v1.Selector {
	return &v1.Selector{MatchLabels: map[string]v1.LabelValue{key: v1.LabelValue(value)}}
}

// PoolBuilder builds a DrainPool.
type PoolBuilder struct{ *v1.DrainPool }

// Pool starts a pool with every default. Unless it is the default pool, it selects the label pool=name.
func Pool(name string) PoolBuilder {
	pool := &v1.DrainPool{ObjectMeta: named("", name)}
	if name != v1.DefaultPool {
		pool.Spec.NodeSelector = Selector("pool", name)
	}
	return PoolBuilder{pool}
}

// MaxUnavailable takes a number or a percentage.
func (b PoolBuilder) MaxUnavailable(value string) PoolBuilder {
	b.Spec.MaxUnavailable = new(intstr.Parse(value))
	return b
}

// Domains sets the failure domain policy.
func (b PoolBuilder) Domains(policy v1.DomainPolicy) PoolBuilder {
	b.Spec.FailureDomain.Policy = policy
	return b
}

// Paused pauses the pool.
func (b PoolBuilder) Paused() PoolBuilder {
	b.Spec.Paused = true
	return b
}

// Triggers for tests to choose from. The last two match the taint of their name.
var (
	KernelTrigger = v1.Trigger{Name: "kernel", Condition: &v1.TriggerCondition{Type: "KernelDeadlock"}}
	SickTrigger   = v1.Trigger{Name: "sick", Taint: "sick"}
	SpotTrigger   = v1.Trigger{Name: "spot", Taint: "spot", CompleteWithin: "110s"}
)

// Triggers sets the pool's triggers.
func (b PoolBuilder) Triggers(triggers ...v1.Trigger) PoolBuilder {
	b.Spec.Triggers = triggers
	return b
}

// With edits the spec.
func (b PoolBuilder) With(edit func(*v1.DrainPoolSpec)) PoolBuilder {
	edit(&b.Spec)
	return b
}

// RequestBuilder builds a DrainRequest.
type RequestBuilder struct{ *v1.DrainRequest }

// Request starts an hour-old request of mode Drain, with no status.
func Request(name string, nodes ...string) RequestBuilder {
	return RequestBuilder{&v1.DrainRequest{ObjectMeta: named("", name), Spec: v1.DrainRequestSpec{Nodes: nodes, Mode: v1.ModeDrain}}}
}

// Maintain sets the mode Maintain.
func (b RequestBuilder) Maintain() RequestBuilder {
	b.Spec.Mode = v1.ModeMaintain
	return b
}

// From says which part of nodedrain created the request.
func (b RequestBuilder) From(source string) RequestBuilder {
	b.Labels = map[string]string{v1.SourceLabel: source}
	return b
}

// Triggered makes the request a trigger's.
func (b RequestBuilder) Triggered(trigger string) RequestBuilder {
	b.From(v1.SourceTrigger).Labels[v1.TriggerLabel], b.Spec.Priority = trigger, v1.TriggerPriority
	return b
}

// LostIn sets completeBy to a time after Now.
func (b RequestBuilder) LostIn(d time.Duration) RequestBuilder {
	b.Spec.CompleteBy = new(Ago(-d))
	return b
}

// Aged sets how long before Now the request was made.
func (b RequestBuilder) Aged(age time.Duration) RequestBuilder {
	b.CreationTimestamp = Ago(age)
	return b
}

// With edits the spec.
func (b RequestBuilder) With(edit func(*v1.DrainRequestSpec)) RequestBuilder {
	edit(&b.Spec)
	return b
}

// InPhase gives the request a phase, and counts its nodes as resolved.
func (b RequestBuilder) InPhase(phase v1.RequestPhase) RequestBuilder {
	b.Status.Phase, b.Status.Nodes = phase, int32(len(b.Spec.Nodes))
	return b
}

// DrainBuilder builds a NodeDrain.
type DrainBuilder struct{ *v1.NodeDrain }

// Drain starts the request's NodeDrain for a node, named request-node, with no status.
func (b RequestBuilder) Drain(node string) DrainBuilder {
	drain := &v1.NodeDrain{
		ObjectMeta: named("", b.Name+"-"+node),
		Spec:       v1.NodeDrainSpec{NodeName: node, NodeUID: UID(node), Request: b.Name, Mode: b.Spec.Mode},
	}
	drain.CreationTimestamp, drain.Labels = b.CreationTimestamp, b.Labels
	drain.OwnerReferences = controlledBy(v1.GroupVersion.String(), "DrainRequest", b.Name)
	return DrainBuilder{drain}
}

// InPhase puts the drain in a phase, in the default pool.
func (b DrainBuilder) InPhase(phase v1.Phase) DrainBuilder {
	b.Status.Phase, b.Status.Pool = phase, v1.DefaultPool
	return b
}

// Queued puts the drain in the queue, with its pre-check reported.
func (b DrainBuilder) Queued(outlook v1.Outlook) DrainBuilder {
	b.Status.Outlook, b.Status.Report = outlook, &v1.Report{Reporter: v1.ReporterAgent}
	return b.InPhase(v1.PhaseQueued)
}

// Holding gives the drain a slot, with which it started at Now.
func (b DrainBuilder) Holding(slot v1.Slot) DrainBuilder {
	b.Status.Slot, b.Status.Pool, b.Status.Domain = &slot, slot.Pool, slot.Domain
	b.Status.StartedAt, b.Status.Baseline = new(Ago(0)), &v1.Baseline{}
	return b
}

// With edits the status.
func (b DrainBuilder) With(edit func(*v1.NodeDrainStatus)) DrainBuilder {
	edit(&b.Status)
	return b
}
