// Package stored saves all that nodedrain has stored in a sandbox to a file, and puts it into another.
// That is how a later release is tested on what an earlier one left in mid-drain.
package stored

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Save writes nodedrain's state, and the workers and workloads that it is about. Stop the daemons first.
// It refuses to overwrite a file, since that is the only record of what its release stored.
func Save(ctx context.Context, cluster *sandbox.Cluster, path string) error {
	var objects []unstructured.Unstructured
	// An object comes after those whose UIDs it holds, except that a controller follows the pods it adopts.
	for _, query := range [][]string{
		{"nodes", "--selector=node-role.kubernetes.io/worker"},
		{"pods,replicasets,deployments,poddisruptionbudgets,drainpools,drainrequests,nodedrains"},
		{"configmaps", "--namespace=" + sandbox.Namespace, "--field-selector=metadata.name=nodedrain-slots"},
		// A Job that has no outcome gets a new pod from its controller.
		{"jobs", "--namespace=" + v1.HookNamespace},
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
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(strings.Join(documents, separator))
	return errors.Join(err, file.Close())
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
	case kind == "Job":
		// The API server derives these from the Job's UID, and refuses any that do not match the new one.
		unstructured.RemoveNestedField(object.Object, "spec", "selector")
		for _, label := range []string{batchv1.ControllerUidLabel, "controller-uid"} {
			unstructured.RemoveNestedField(object.Object, "spec", "template", "metadata", "labels", label)
		}
		if conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions"); len(conditions) == 0 {
			delete(object.Object, "status")
		}
	case !isOurs(object):
		delete(object.Object, "status")
	}
	return object
}
