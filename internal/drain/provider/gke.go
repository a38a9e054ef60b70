package provider

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	corev1 "k8s.io/api/core/v1"
)

// autopilotPrefix begins the name of each node of an Autopilot cluster.
const autopilotPrefix = "gk3-"

// setByGKE are the keys of the taints that come with a pool's sandbox, architecture or queued provisioning.
var setByGKE = []string{"sandbox.gke.io/runtime", corev1.LabelArchStable, "cloud.google.com/gke-queued"}

// accelerators are the keys of the taints that GKE sets with the value "present". With another, they are a person's.
var accelerators = []string{"nvidia.com/gpu", "google.com/tpu"}

func gke(g group) (commands []string, advice string) {
	if strings.HasPrefix(g.node.Name, autopilotPrefix) {
		return nil, "Autopilot allows no change to its node pools. It adds nodes for the pods that ask for them, so change what those pods select."
	}
	taints, advice := g.taintsFlag(gkeRefusal)
	// A node's zone does not tell whether its cluster is zonal or regional.
	update := "gcloud container node-pools update " + shellescape.Quote(g.name) + " --cluster=CLUSTER --location=LOCATION "
	commands = []string{
		update + "--no-enable-autoscaling",
		update + taints,
		update + "--enable-autoscaling --min-nodes=0 --max-nodes=MAX_NODES",
	}
	return commands, "Fill in the words in capitals. A pool may refuse a taint while it autoscales: note its limits first, or run only " +
		"the second command if it does not autoscale. " + advice
}

func gkeRefusal(taint corev1.Taint) string {
	if slices.Contains(setByGKE, taint.Key) || slices.Contains(accelerators, taint.Key) && taint.Value == "present" {
		return "which GKE sets itself"
	}
	return ""
}
