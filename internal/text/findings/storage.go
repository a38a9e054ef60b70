package findings

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// IsAboutLocalStorage reports whether a finding is the question about emptyDirs.
func IsAboutLocalStorage(finding v1.Finding) bool {
	return finding.Reason == v1.FindingNeedsDecision && finding.Subject == string(v1.KindLocalStorage)
}

// LocalStorageMessage words that question for these pods, which are given as namespace/name.
func LocalStorageMessage(snapshot cluster.Snapshot, names []string) string {
	return Stakes[v1.KindLocalStorage] + ": " + text.List(VolumesByWorkload(snapshot.PodsNamed(names)), 5)
}

// VolumesByWorkload has one line for each workload among the pods: "Deployment shop/web (cache, tmp)".
func VolumesByWorkload(pods []*cluster.Pod) []string {
	volumes := map[string]sets.Set[string]{}
	for _, pod := range pods {
		workload := WorkloadName(pod)
		volumes[workload] = sets.New(pod.EmptyDirs...).Union(volumes[workload])
	}
	var lines []string
	for _, workload := range slices.Sorted(maps.Keys(volumes)) {
		lines = append(lines, workload+" ("+text.List(sets.List(volumes[workload]), 10)+")")
	}
	return lines
}
