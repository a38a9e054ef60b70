package operators

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Gang describes the marks of pods that stop together: when one is lost, the others end or start again.
type Gang struct {
	What string `json:"what"`
	// Kind begins the gang's key. No two entries have the same.
	Kind string `json:"kind"`
	// NameLabels are the labels that each of its pods has, and whose values name the gang within its namespace.
	NameLabels []string `json:"nameLabels"`
	// SchedulingGroup means that spec.schedulingGroup.podGroupName names it instead.
	SchedulingGroup bool `json:"schedulingGroup"`
	// OnlyJobs is for a mark that says only that the pods start together. A service's replicas then still work one by one.
	OnlyJobs bool `json:"onlyJobs"`
	// Unless has annotations, as key=value, with any of which a pod is in no such gang.
	Unless []string `json:"unless"`
	Source string   `json:"source"`
}

// gangs has the entries for schedulers' marks last. An operator may add those to its own, under a name that changes with each restart.
var gangs = func() []*Gang {
	var ofOperators, ofSchedulers []*Gang
	for _, project := range Projects {
		switch gang := project.Gang; {
		case gang == nil:
		case gang.OnlyJobs:
			ofSchedulers = append(ofSchedulers, gang)
		default:
			ofOperators = append(ofOperators, gang)
		}
	}
	return append(ofOperators, ofSchedulers...)
}()

// GangOf returns the key of a pod's gang, such as "JobSet team/train", or nothing. isJob says whether the pod runs to completion.
func GangOf(pod *corev1.Pod, isJob bool) string {
	isExempt := func(annotation string) bool { return has(pod.Annotations, annotation) }
	for _, gang := range gangs {
		if name := gang.nameIn(pod); name != "" && (isJob || !gang.OnlyJobs) && !slices.ContainsFunc(gang.Unless, isExempt) {
			return gang.Kind + " " + pod.Namespace + "/" + name
		}
	}
	return ""
}

func (g *Gang) nameIn(pod *corev1.Pod) string {
	if group := pod.Spec.SchedulingGroup; g.SchedulingGroup && group != nil && group.PodGroupName != nil {
		return *group.PodGroupName
	}
	var parts []string
	for _, label := range g.NameLabels {
		if pod.Labels[label] == "" {
			return ""
		}
		parts = append(parts, pod.Labels[label])
	}
	return strings.Join(parts, "/")
}
