package precheck

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// DataVolumes names the emptyDirs whose data a pod would lose, and that nobody has called safe to lose.
func DataVolumes(pod *cluster.Pod) []string {
	if len(pod.EmptyDirs) == 0 || isSafeToEvict(pod) {
		return nil
	}
	safe := strings.Split(strings.ReplaceAll(pod.Markers[autoscalerSafeVolumes], " ", ""), ",")
	return slices.DeleteFunc(slices.Clone(pod.EmptyDirs), func(volume string) bool { return slices.Contains(safe, volume) })
}

// VolumesByWorkload has one line for each workload among the pods: "Deployment shop/web (cache, tmp)".
func VolumesByWorkload(pods []*cluster.Pod) []string {
	volumes := map[string]sets.Set[string]{}
	for _, pod := range pods {
		workload := WorkloadName(pod)
		volumes[workload] = sets.New(DataVolumes(pod)...).Union(volumes[workload])
	}
	var lines []string
	for _, workload := range slices.Sorted(maps.Keys(volumes)) {
		lines = append(lines, workload+" ("+text.List(sets.List(volumes[workload]), 10)+")")
	}
	return lines
}

// WorkloadName names what a pod belongs to, or the pod itself where that is nothing.
func WorkloadName(pod *cluster.Pod) string {
	if owner := pod.Controller(); owner.Kind != "" {
		return owner.Kind + " " + pod.Namespace + "/" + owner.Name
	}
	return "pod " + pod.String()
}
