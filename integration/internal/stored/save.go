// Package stored saves all that nodedrain has stored in a sandbox to a file, and puts it into another.
// That is how a later release is tested on what an earlier one left in mid-drain.
package stored

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

// Save writes nodedrain's state, and the workers and workloads that it is about. Stop the daemons first.
func Save(ctx context.Context, cluster *sandbox.Cluster, path string) error {
	var objects []unstructured.Unstructured
	// An object comes after those whose UIDs it holds, except that a controller follows the pods it adopts.
	for _, query := range [][]string{
		{"nodes", "--selector=node-role.kubernetes.io/worker"},
		{"pods,replicasets,deployments,poddisruptionbudgets,drainpools,drainrequests,nodedrains"},
		{"configmaps", "--namespace=" + sandbox.Namespace, "--field-selector=metadata.name=nodedrain-slots"},
	} {
		printed, err := cluster.Kubectl(ctx, append([]string{"get", "--output=json"}, query...)...)
		if err != nil {
			return err
		}
		var list unstructured.UnstructuredList
		if err := json.Unmarshal([]byte(printed), &list); err != nil {
			return err
		}
		objects = append(objects, list.Items...)
	}
	// A ReplicaSet would adopt a surged pod that had no owner yet.
	surged := slices.DeleteFunc(slices.Clone(objects), func(object unstructured.Unstructured) bool { return !isSurged(object) })
	objects = slices.DeleteFunc(objects, isSurged)
	budgets := slices.IndexFunc(objects, func(object unstructured.Unstructured) bool { return object.GetKind() == "PodDisruptionBudget" })

	var documents []string
	for _, object := range slices.Insert(objects, budgets, surged...) {
		document, err := yaml.Marshal(essentials(object).Object)
		if err != nil {
			return err
		}
		documents = append(documents, string(document))
	}
	return os.WriteFile(path, []byte(strings.Join(documents, separator)), 0o644)
}

const separator = "---\n"

func isSurged(object unstructured.Unstructured) bool {
	owner := metav1.GetControllerOf(&object)
	return object.GetKind() == "Pod" && owner != nil && owner.Kind == "Deployment"
}

func isOurs(object unstructured.Unstructured) bool {
	return strings.HasPrefix(object.GetAPIVersion(), "nodedrain.dev/") || object.GetKind() == "ConfigMap"
}

// essentials leaves out what Kubernetes works out again.
func essentials(object unstructured.Unstructured) unstructured.Unstructured {
	for _, field := range []string{"resourceVersion", "generation", "creationTimestamp"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	switch kind := object.GetKind(); {
	case kind == "Node":
		taints, _, _ := unstructured.NestedSlice(object.Object, "spec", "taints")
		object.Object["spec"].(map[string]any)["taints"] = slices.DeleteFunc(taints, func(taint any) bool {
			return taint.(map[string]any)["key"] == corev1.TaintNodeUnschedulable
		})
	case !isOurs(object):
		delete(object.Object, "status")
	}
	return object
}
