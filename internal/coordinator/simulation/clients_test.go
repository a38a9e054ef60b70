package simulation

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/nodedrain/nodedrain/internal/coordinator"
	"github.com/nodedrain/nodedrain/internal/coordinator/gate"
	"github.com/nodedrain/nodedrain/internal/kube/ledger"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/evict"
)

// clients have no state. Each call finds its world in its context.
var clients = coordinator.API{
	Calls: calls{}, Nodes: nodeClient{}, Pools: poolClient, Requests: requestClient, Drains: drainClient,
	Ledger: ledger.NewStore(ledgerClient{}, ""), Events: events.NewRecorder(eventClient{}, "coordinator"), Evictions: evictor{}, Prometheus: prometheus{},
	Policies: func(string) coordinator.Resource[*v1.DrainPolicy] { return policyClient },
	Jobs:     jobClient{}, CronJobs: cronJobClient{}, Placeholders: placeholderClient{},
}

// placeholderClient stores nothing, since there is no autoscaler that a placeholder could ask for room.
type placeholderClient struct{ coordinator.PlaceholderClient }

func (placeholderClient) Create(context.Context, *corev1.Pod) error { return nil }

type nodeClient struct{}

func (nodeClient) Get(ctx context.Context, name string, _ metav1.GetOptions) (*corev1.Node, error) {
	p := reconcileOf(ctx)
	return read(p, &p.nodes, name)
}

// patch has the fields that nodedrain patches.
type patch struct {
	Metadata struct {
		ResourceVersion     string
		UID                 types.UID
		Annotations, Labels map[string]*string
		OwnerReferences     []metav1.OwnerReference
		Finalizers          json.RawMessage
	}
	Spec struct {
		Unschedulable, Taints, Acknowledged json.RawMessage
		Outside                             *v1.Outside
	}
	Status struct {
		Conditions []struct {
			corev1.NodeCondition
			Directive string `json:"$patch"`
		}
	}
}

func decode[T any](encoded []byte) (decoded T) {
	must(json.Unmarshal(encoded, &decoded))
	return decoded
}

func (p patch) appliesTo(version string) bool {
	return version != "" && (p.Metadata.ResourceVersion == "" || p.Metadata.ResourceVersion == version)
}

func merge(into *map[string]string, changes map[string]*string) {
	for key, value := range changes {
		switch {
		case value == nil:
			delete(*into, key)
		case *into == nil:
			*into = map[string]string{key: *value}
		default:
			(*into)[key] = *value
		}
	}
}

func (nodeClient) Patch(ctx context.Context, name string, _ types.PatchType, body []byte, options metav1.PatchOptions, _ ...string) (*corev1.Node, error) {
	c := reconcileOf(ctx)
	var after *corev1.Node
	err := c.call("patch node", func() error {
		change, before := decode[patch](body), c.nodes.get(name)
		if !change.appliesTo(c.nodes.versionOf(name)) {
			return errStale
		}
		after = c.nodes.edit(before, func(node *corev1.Node) { change.applyTo(node, options.FieldManager, c.stamp()) })
		c.wroteNode = after
		c.judgeNode(before, after)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return after, nil
}

func (p patch) applyTo(node *corev1.Node, manager string, now metav1.Time) {
	merge(&node.Annotations, p.Metadata.Annotations)
	merge(&node.Labels, p.Metadata.Labels)
	if p.Spec.Unschedulable != nil {
		setCordon(node, decode[bool](p.Spec.Unschedulable), manager, now)
	}
	if p.Spec.Taints != nil {
		node.Spec.Taints = decode[[]corev1.Taint](p.Spec.Taints)
	}
	for _, change := range p.Status.Conditions {
		removeCondition(node, change.Type)
		if change.Directive == "" {
			node.Status.Conditions = append(node.Status.Conditions, change.NodeCondition)
		}
	}
	if p.Status.Conditions != nil {
		manage(node, metav1.ManagedFieldsEntry{Manager: manager, Subresource: "status"}, hasOurConditions(node))
	}
}

var cordonField = metav1.NewFieldsV1(`{"f:spec":{"f:unschedulable":{}}}`)

func setCordon(node *corev1.Node, cordoned bool, manager string, now metav1.Time) {
	if node.Spec.Unschedulable != cordoned {
		node.Spec.Unschedulable = cordoned
		manage(node, metav1.ManagedFieldsEntry{Manager: manager, FieldsV1: cordonField, Time: &now}, cordoned)
	}
}

// cordonedBy is empty for a node that is schedulable.
func cordonedBy(node *corev1.Node) string {
	for _, entry := range node.ManagedFields {
		if entry.FieldsV1 != nil && entry.FieldsV1.Equal(*cordonField) {
			return entry.Manager
		}
	}
	return ""
}

// manage keeps one entry for the cordon, one for Karpenter's taint and one for the conditions, for as long as those exist.
func manage(node *corev1.Node, entry metav1.ManagedFieldsEntry, exists bool) {
	node.ManagedFields = slices.DeleteFunc(node.ManagedFields, func(old metav1.ManagedFieldsEntry) bool { return reflect.DeepEqual(old.FieldsV1, entry.FieldsV1) })
	if exists {
		node.ManagedFields = append(node.ManagedFields, entry)
	}
}

type ledgerClient struct {
	corev1client.ConfigMapInterface
}

func (c ledgerClient) ConfigMaps(string) corev1client.ConfigMapInterface { return c }

func (ledgerClient) Get(ctx context.Context, name string, _ metav1.GetOptions) (*corev1.ConfigMap, error) {
	p := reconcileOf(ctx)
	stored, err := read(p, &p.ledger, name)
	if p.key.controller == "schedule" {
		// The scheduler takes its snapshot next.
		p.snapshot, p.clock, p.gates = p.store.Snapshot(), p.Now(), p.openGates
		if err == nil {
			p.knownSlots = slotsIn(stored)
		}
	}
	return stored, err
}

func (ledgerClient) Create(ctx context.Context, next *corev1.ConfigMap, _ metav1.CreateOptions) (*corev1.ConfigMap, error) {
	p := reconcileOf(ctx)
	return next, p.writeLedger(next, p.ledger.create)
}

func (ledgerClient) Update(ctx context.Context, next *corev1.ConfigMap, _ metav1.UpdateOptions) (*corev1.ConfigMap, error) {
	p := reconcileOf(ctx)
	return next, p.writeLedger(next, p.ledger.update)
}

func (p *reconcile) writeLedger(next *corev1.ConfigMap, store func(*corev1.ConfigMap) error) error {
	err := p.call("write the ledger", func() error {
		before := p.ledger.get(next.Name)
		if err := store(next); err != nil {
			p.reach("the ledger's compare-and-swap fails")
			return err
		}
		p.noteGrants(before, next)
		return nil
	})
	if err == nil {
		p.knownSlots = slotsIn(next)
	}
	return err
}

type calls struct{}

func list[T object](p *reconcile, from *table[T], matches func(T) bool) (snapshot cluster.Snapshot, err error) {
	err = p.call("list "+from.kind, func() error {
		var objects []runtime.Object
		for _, row := range from.rows {
			if matches(row) {
				objects = append(objects, row)
			}
		}
		snapshot, err = cluster.NewSnapshot(objects...)
		return err
	})
	return snapshot, err
}

func (calls) ListPods(ctx context.Context, node string) (cluster.Snapshot, error) {
	p := reconcileOf(ctx)
	return list(p, &p.pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == node })
}

func (calls) ListNodes(ctx context.Context, selector labels.Selector) (cluster.Snapshot, error) {
	p := reconcileOf(ctx)
	return list(p, &p.nodes, func(node *corev1.Node) bool { return selector.Matches(labels.Set(node.Labels)) })
}

func (calls) CreateDrains(ctx context.Context, drains []*v1.NodeDrain) (errs error) {
	for _, drain := range drains {
		if _, err := drainClient.Create(ctx, drain, metav1.CreateOptions{}); !errors.Is(err, errStale) {
			errs = errors.Join(errs, err)
		}
	}
	return errs
}

func (calls) PatchPod(ctx context.Context, pod *cluster.Pod, body []byte) (written *corev1.Pod, err error) {
	p := reconcileOf(ctx)
	err = p.call("patch a pod", func() error {
		change := decode[patch](body)
		if !change.appliesTo(p.pods.versionOf(pod.Name)) {
			return errStale
		}
		written = p.pods.edit(p.pods.get(pod.Name), func(pod *corev1.Pod) {
			merge(&pod.Annotations, change.Metadata.Annotations)
			// The first deletes the old owner.
			pod.OwnerReferences = change.Metadata.OwnerReferences[1:]
		})
		p.judgeHandOver(written)
		return nil
	})
	return written, err
}

type evictor struct{}

func (evictor) Remove(ctx context.Context, removals []evict.Removal, isWanted func() bool) (outcomes []evict.Outcome) {
	p := reconcileOf(ctx)
	for _, removal := range removals {
		if isWanted != nil && !isWanted() {
			continue
		}
		outcome := evict.Outcome{Removal: removal}
		if outcome.Err = p.call("remove a pod", func() error {
			p.judgeRemoval(removal)
			outcome.Kind = p.remove(removal)
			p.removed[removal.Pod.UID] = p.removed[removal.Pod.UID] || outcome.Kind == evict.Accepted
			return nil
		}); outcome.Err != nil {
			outcome.Kind = evict.Failed
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

// eventClient never fails, since the recorder would sleep before it tried again.
type eventClient struct{}

func (eventClient) Create(ctx context.Context, event *corev1.Event, _ metav1.CreateOptions) (*corev1.Event, error) {
	reconcileOf(ctx).judgeEvent(event)
	return event, nil
}

type prometheus struct{}

func (prometheus) Ask(ctx context.Context, _ string) (answer gate.Answer) {
	p := reconcileOf(ctx)
	if err := p.call("ask Prometheus", func() error {
		if p.alerting {
			answer = gate.Answer{Reason: v1.ReasonGateClosed, Why: "it returns a series"}
		}
		return nil
	}); err != nil {
		answer = gate.Answer{Reason: v1.ReasonGateUnanswered, Why: err.Error()}
	}
	p.openGates = maps.Clone(p.openGates)
	p.openGates[p.key.name] = answer.Reason == ""
	return answer
}
