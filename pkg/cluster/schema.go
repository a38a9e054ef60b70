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

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Tables.
const (
	nodes         = "nodes"
	pods          = "pods"
	podsByNode    = "tenancies"
	budgets       = "budgets"
	namespaces    = "namespaces"
	workloads     = "workloads"
	volumes       = "volumes"
	attachments   = "attachments"
	jobs          = "jobs"
	services      = "services"
	validating    = "validating"
	mutating      = "mutating"
	pools         = "pools"
	requests      = "requests"
	drains        = "drains"
	autoscalers   = "autoscalers"
	prerequisites = "prerequisites"
	quotas        = "quotas"
	refusals      = "refusals"
	agentEvents   = "agentEvents"
)

// Indexes. An id is namespace/name, so a prefix of it finds a namespace's rows at no further cost.
const (
	byID            = "id"
	byPrefix        = "id_prefix"
	byUID           = "uid"
	byNode          = "node"
	byOwner         = "owner"
	byGroup         = "group"
	byNamespace     = "namespace"
	byClaim         = "claim"
	byAnchor        = "anchor"
	bySlot          = "slot"
	byFailedOwner   = "failedOwner"
	byUnschedulable = "unschedulable"
	byUnstarted     = "unstarted"

	holdsSlot     = "held"
	unschedulable = "yes"
)

var schema = &memdb.DBSchema{Tables: map[string]*memdb.TableSchema{
	nodes:         table(nodes, nil),
	podsByNode:    table(podsByNode, nil),
	namespaces:    table(namespaces, nil),
	jobs:          table(jobs, nil),
	services:      table(services, nil),
	validating:    table(validating, nil),
	mutating:      table(mutating, nil),
	pools:         table(pools, nil),
	requests:      table(requests, nil),
	autoscalers:   table(autoscalers, nil),
	prerequisites: table(prerequisites, nil),
	quotas:        table(quotas, nil),
	refusals: table(refusals, map[string]memdb.Indexer{
		byOwner: index[*Refusal](func(refusal *Refusal) string { return string(refusal.workload) }),
	}),
	agentEvents: table(agentEvents, map[string]memdb.Indexer{
		byNode: index[*AgentEvent](func(event *AgentEvent) string { return event.Node }),
	}),
	pods: table(pods, map[string]memdb.Indexer{
		byOwner: index[*Pod](func(pod *Pod) string { return string(pod.Owner.UID) }),
		byUnschedulable: index[*Pod](func(pod *Pod) string {
			if !pod.Unschedulable || !pod.Live() {
				return ""
			}
			return unschedulable
		}),
		byUnstarted: index[*Pod](func(pod *Pod) string {
			if !pod.CannotStart || !pod.Live() {
				return ""
			}
			return string(pod.Owner.UID)
		}),
		byGroup: index[*Pod](func(pod *Pod) string {
			if pod.group == nil {
				return ""
			}
			return string(pod.group.UID)
		}),
	}),
	budgets: table(budgets, map[string]memdb.Indexer{
		byAnchor: index[*Budget](func(budget *Budget) string { return budget.Namespace + "/" + budget.anchor }),
	}),
	workloads: table(workloads, map[string]memdb.Indexer{
		byUID:       index[*Workload](func(workload *Workload) string { return string(workload.UID) }),
		byOwner:     index[*Workload](func(workload *Workload) string { return string(workload.Owner.UID) }),
		byNamespace: index[*Workload](func(workload *Workload) string { return workload.Namespace }),
	}),
	volumes: table(volumes, map[string]memdb.Indexer{
		byClaim: index[*Volume](func(volume *Volume) string { return volume.claim }),
	}),
	attachments: table(attachments, map[string]memdb.Indexer{
		byNode: index[*Attachment](func(attachment *Attachment) string { return attachment.Node }),
	}),
	drains: table(drains, map[string]memdb.Indexer{
		byNode:  index[*v1.NodeDrain](func(drain *v1.NodeDrain) string { return drain.Spec.NodeName }),
		byOwner: index[*v1.NodeDrain](func(drain *v1.NodeDrain) string { return string(ownerFrom(drain).UID) }),
		byFailedOwner: index[*v1.NodeDrain](func(drain *v1.NodeDrain) string {
			if drain.Status.Phase != v1.PhaseFailed {
				return ""
			}
			return string(ownerFrom(drain).UID)
		}),
		bySlot: index[*v1.NodeDrain](func(drain *v1.NodeDrain) string {
			if drain.Status.Slot == nil {
				return ""
			}
			return holdsSlot
		}),
	}),
}}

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

func table(name string, secondary map[string]memdb.Indexer) *memdb.TableSchema {
	indexes := map[string]*memdb.IndexSchema{byID: {Name: byID, Unique: true, Indexer: index[any](idOf)}}
	for name, indexer := range secondary {
		indexes[name] = &memdb.IndexSchema{Name: name, AllowMissing: true, Indexer: indexer}
	}
	return &memdb.TableSchema{Name: name, Indexes: indexes}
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
