package inspect

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/placement"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

const (
	// roomRounds is how often a few more nodes are searched for room, before all of them are.
	roomRounds = 3
	// smallCluster is how many nodes' pods take only a moment to read.
	smallCluster = 200
)

// readDrivers reads what the chosen pods' volumes and devices depend on.
func (r *reader) readDrivers(ctx context.Context) error {
	uses, storage, devices := r.Inventory.UsesOf(r.chosenPods()), r.client.StorageV1(), r.client.ResourceV1()
	var sources []watch.Source
	if uses.CSI {
		sources = append(sources, watch.Listed("csinodes", storage.CSINodes().List),
			watch.Listed("csidrivers", storage.CSIDrivers().List), watch.Attachments(r.client))
	}
	if uses.NewVolumes {
		sources = append(sources, watch.Listed("storageclasses", storage.StorageClasses().List))
	}
	if uses.Devices || uses.ExtendedResources {
		sources = append(sources, watch.Listed("deviceclasses", devices.DeviceClasses().List))
	}
	if uses.Devices {
		sources = append(sources, watch.Listed("resourceclaims", devices.ResourceClaims(everywhere).List),
			watch.Listed("resourceslices", devices.ResourceSlices().List), watch.Listed("devicetaintrules", devices.DeviceTaintRules().List))
	}
	return r.read(ctx, in(everywhere, sources...))
}

// readFarPods reads every pod where that is cheap, or where a blocker depends on it. No selector finds a
// pod of another namespace whose anti-affinity keeps ours out of its zone.
func (r *reader) readFarPods(ctx context.Context) error {
	nodes := r.Snapshot.Nodes()
	hasZones := slices.ContainsFunc(nodes, func(node *cluster.Node) bool { return node.Labels[corev1.LabelTopologyZone] != "" })
	if len(nodes) <= smallCluster && hasZones || r.budgetAwaitsReplacements() {
		return r.read(ctx, r.everyPod())
	}
	return nil
}

// budgetAwaitsReplacements reports whether a budget lets some of the chosen pods go only once others run elsewhere.
func (r *reader) budgetAwaitsReplacements() bool {
	leaving := map[*cluster.Budget]int32{}
	for _, pod := range r.chosenPods() {
		if !pod.Live() || pod.OfDaemonSet() || pod.Static {
			continue
		}
		for _, budget := range r.Snapshot.BudgetsOver(pod) {
			leaving[budget]++
			spare := budget.ExpectedPods - budget.DesiredHealthy
			if (spare > 0 || budget.DisruptionsAllowed() > 0) && leaving[budget] > budget.DisruptionsAllowed() &&
				(leaving[budget] > spare || r.hasUnschedulable(budget)) {
				return true
			}
		}
	}
	return false
}

func (r *reader) hasUnschedulable(budget *cluster.Budget) bool {
	return slices.ContainsFunc(r.Snapshot.PodsIn(budget.Namespace), func(pod *cluster.Pod) bool { return pod.Unschedulable && budget.Selects(pod) })
}

// readSelectedNamespaces reads the namespaces' labels once any pod that has been read selects by them.
func (r *reader) readSelectedNamespaces(ctx context.Context) error {
	if !r.Inventory.SelectsNamespaces() {
		return nil
	}
	return r.read(ctx, r.everyNamespace())
}

// readCapacity reads the pods of the nodes that the chosen nodes' pods would move to. A node seems emptier
// than it is until then, so a trial that uses such a node is made again.
func (r *reader) readCapacity(ctx context.Context) error {
	for round := 0; !r.allPods && !r.Lacks("pods"); round++ {
		if err := r.readSelectedNamespaces(ctx); err != nil {
			return err
		}
		planner, pods := placement.NewPlanner(r.Snapshot, r.Inventory), r.chosenPods()
		unread := planner.Move(pods, r.chosen).Used.Union(planner.Surge(pods, r.chosen).Used).Difference(r.surveyed)
		switch {
		case unread.Len() == 0:
			return nil
		case round == roomRounds:
			return r.read(ctx, r.everyPod())
		case round > 0:
			unread = r.widen(planner, unread)
		}
		if err := r.read(ctx, r.podsOn(unread)); err != nil {
			return err
		}
	}
	return nil
}

// widen adds the nodes that would be tried next. Where the first was too full, most are likely to be.
func (r *reader) widen(planner *placement.Planner, nodes sets.Set[string]) sets.Set[string] {
	pods := r.chosenPods()
	for {
		next := planner.Move(pods, r.chosen.Union(r.surveyed).Union(nodes)).Used
		if next.Len() == 0 || nodes.Len()+next.Len() > fewNodes {
			return nodes
		}
		nodes = nodes.Union(next)
	}
}
