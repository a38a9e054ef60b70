package cluster

import (
	"fmt"

	"github.com/hashicorp/go-memdb"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Indexes. An id is namespace/name, so a prefix of it finds a namespace's rows at no further cost.
const (
	byID            = "id"
	byPrefix        = "id_prefix"
	byUID           = "uid"
	byNode          = "node"
	byOwner         = "owner"
	byGroup         = "group"
	byGang          = "gang"
	byNamespace     = "namespace"
	byClaim         = "claim"
	byAnchor        = "anchor"
	bySlot          = "slot"
	byFailedOwner   = "failedOwner"
	byUnschedulable = "unschedulable"
	byUnstarted     = "unstarted"
	byTroubled      = "troubled"
	byAutoscaled    = "autoscaled"

	holdsSlot     = "held"
	unschedulable = "yes"
	troubled      = "yes"
	autoscaled    = "yes"
)

// schema is filled in by table.
var schema = &memdb.DBSchema{Tables: map[string]*memdb.TableSchema{}}

// The tables, each with the indexes that it has besides byID.
var (
	podsByNode    = table("podsByNode", indexes[nodePods]{})
	namespaces    = table("namespaces", indexes[Namespace]{})
	jobs          = table("jobs", indexes[Job]{})
	services      = table("services", indexes[service]{})
	validating    = table("validating", indexes[webhookConfiguration]{})
	mutating      = table("mutating", indexes[webhookConfiguration]{})
	pools         = table("pools", indexes[Pool]{})
	policies      = table("policies", indexes[Policy]{})
	requests      = table("requests", indexes[v1.DrainRequest]{})
	autoscalers   = table("autoscalers", indexes[AutoscalerStatus]{})
	prerequisites = table("prerequisites", indexes[Prerequisite]{})
	quotas        = table("quotas", indexes[Quota]{})

	nodes       = table("nodes", indexes[Node]{byAutoscaled: func(n *Node) string { return keyIf(n.Autoscaled, autoscaled) }})
	refusals    = table("refusals", indexes[Refusal]{byOwner: func(r *Refusal) string { return string(r.workload) }})
	agentEvents = table("agentEvents", indexes[AgentEvent]{byNode: func(e *AgentEvent) string { return e.Node }})
	budgets     = table("budgets", indexes[Budget]{byAnchor: func(b *Budget) string { return b.Namespace + "/" + b.anchor }})
	volumes     = table("volumes", indexes[Volume]{byClaim: func(v *Volume) string { return v.claim }})
	attachments = table("attachments", indexes[Attachment]{byNode: func(a *Attachment) string { return a.Node }})

	pods = table("pods", indexes[Pod]{
		byOwner:         func(p *Pod) string { return string(p.Owner.UID) },
		byUnschedulable: func(p *Pod) string { return keyIf(p.Unschedulable && p.Live(), unschedulable) },
		byUnstarted:     func(p *Pod) string { return keyIf(p.CannotStart && p.Live(), string(p.Owner.UID)) },
		byTroubled:      func(p *Pod) string { return keyIf(p.IsTroubled(), troubled) },
		byGroup:         func(p *Pod) string { return string(ptr.Deref(p.group, Owner{}).UID) },
		byGang:          (*Pod).Gang,
	})
	workloads = table("workloads", indexes[Workload]{
		byUID:       func(w *Workload) string { return string(w.UID) },
		byOwner:     func(w *Workload) string { return string(w.Owner.UID) },
		byNamespace: func(w *Workload) string { return w.Namespace },
	})
	drains = table("drains", indexes[v1.NodeDrain]{
		byNode:        func(d *v1.NodeDrain) string { return d.Spec.NodeName },
		byOwner:       func(d *v1.NodeDrain) string { return string(ownerFrom(d).UID) },
		byFailedOwner: func(d *v1.NodeDrain) string { return keyIf(d.Status.Phase == v1.PhaseFailed, string(ownerFrom(d).UID)) },
		bySlot:        func(d *v1.NodeDrain) string { return keyIf(d.Status.Slot != nil, holdsSlot) },
	})
)

// rowFrom compacts an API object, and names the table that it belongs in.
func rowFrom(object runtime.Object) (table string, row any, err error) {
	switch object := object.(type) {
	case *compacted:
		return object.table, object.row, nil
	case *corev1.Node:
		return nodes, NodeFrom(object), nil
	case *corev1.Pod:
		return pods, podFrom(object), nil
	case *policyv1.PodDisruptionBudget:
		return budgets, budgetFrom(object), nil
	case *corev1.Namespace:
		return namespaces, namespaceFrom(object), nil
	case *appsv1.Deployment:
		return workloads, deploymentFrom(object), nil
	case *appsv1.ReplicaSet:
		return workloads, replicaSetFrom(object), nil
	case *appsv1.StatefulSet:
		return workloads, statefulSetFrom(object), nil
	case *appsv1.DaemonSet:
		return workloads, daemonSetFrom(object), nil
	case *corev1.ReplicationController:
		return workloads, replicationControllerFrom(object), nil
	case *corev1.PersistentVolume:
		return volumes, volumeFrom(object), nil
	case *storagev1.VolumeAttachment:
		return attachments, attachmentFrom(object), nil
	case *batchv1.Job:
		return jobs, jobFrom(object), nil
	case *corev1.ConfigMap:
		return autoscalers, autoscalerStatusFrom(object), nil
	case *corev1.ServiceAccount:
		return prerequisites, prerequisiteFrom(ServiceAccount, object), nil
	case *schedulingv1.PriorityClass:
		return prerequisites, prerequisiteFrom(PriorityClass, object), nil
	case *corev1.LimitRange:
		return prerequisites, prerequisiteFrom(LimitRange, object), nil
	case *corev1.PersistentVolumeClaim:
		return prerequisites, prerequisiteFrom(Claim, object), nil
	case *corev1.ResourceQuota:
		return quotas, quotaFrom(object), nil
	case *corev1.Event:
		if about := object.InvolvedObject; about.Kind == "Node" {
			return agentEvents, &AgentEvent{Meta: metaFrom(object), Node: about.Name, Reason: object.Reason}, nil
		}
		return refusals, refusalFrom(object), nil
	case *corev1.Service:
		return services, serviceFrom(object), nil
	case *admissionv1.ValidatingWebhookConfiguration:
		return validating, validatingFrom(object), nil
	case *admissionv1.MutatingWebhookConfiguration:
		return mutating, mutatingFrom(object), nil
	case *v1.DrainPool:
		return pools, poolFrom(object), nil
	case *v1.DrainPolicy:
		return policies, policyFrom(object), nil
	case *v1.DrainRequest:
		return requests, slim(object), nil
	case *v1.NodeDrain:
		return drains, slim(object), nil
	default:
		return "", nil, fmt.Errorf("a snapshot does not hold %T", object)
	}
}

// idOf is a row's key in its table.
func idOf(row any) string { return idPrefix(row) + metaOf(row).String() }

// idPrefix is what the ids of all rows of this kind start with. Workloads share a table, and so do prerequisites.
func idPrefix(row any) string {
	switch row := row.(type) {
	case *Workload:
		return row.Kind + "/"
	case *Prerequisite:
		return string(row.Kind) + "/"
	default:
		return ""
	}
}

// table adds a table to the schema, and returns its name.
func table[Row any](name string, secondary indexes[Row]) string {
	byName := map[string]*memdb.IndexSchema{byID: {Name: byID, Unique: true, Indexer: index[any](idOf)}}
	for name, key := range secondary {
		byName[name] = &memdb.IndexSchema{Name: name, AllowMissing: true, Indexer: key}
	}
	schema.Tables[name] = &memdb.TableSchema{Name: name, Indexes: byName}
	return name
}

type indexes[Row any] map[string]index[*Row]

// keyIf leaves a row out of an index unless it belongs there.
func keyIf(belongs bool, key string) string {
	if belongs {
		return key
	}
	return ""
}

// index finds rows by a string, without reflection. A row whose string is empty is left out.
type index[Row any] func(Row) string

func (key index[Row]) FromObject(row any) (bool, []byte, error) {
	value := key(row.(Row))
	// The terminator keeps node n1 from also finding node n10.
	return value != "", []byte(value + "\x00"), nil
}

func (index[Row]) FromArgs(args ...any) ([]byte, error) {
	return []byte(args[0].(string) + "\x00"), nil
}

func (index[Row]) PrefixFromArgs(args ...any) ([]byte, error) { return []byte(args[0].(string)), nil }
