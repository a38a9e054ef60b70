package stored

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	"github.com/nodedrain/nodedrain/internal/names"
)

// Restore puts a saved state into a cluster whose daemons are stopped. Only UIDs and times change. It is
// written with the coordinator's rights, and a field that today's schema does not know is an error.
func Restore(ctx context.Context, cluster *sandbox.Cluster, path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	asCoordinator := rest.CopyConfig(cluster.Config)
	asCoordinator.Impersonate.UserName = sandbox.CoordinatorUser
	r := restorer{cluster: cluster, admin: dynamic.NewForConfigOrDie(cluster.Config), coordinator: dynamic.NewForConfigOrDie(asCoordinator)}

	for document := range strings.SplitSeq(upToDate(string(content)), separator) {
		var object unstructured.Unstructured
		if err := yaml.Unmarshal([]byte(strings.NewReplacer(r.uids...).Replace(document)), &object); err != nil {
			return err
		}
		uid, err := r.restore(ctx, &object)
		if err != nil {
			return fmt.Errorf("restoring %s %s: %w", object.GetKind(), object.GetName(), err)
		}
		r.uids = append(r.uids, string(object.GetUID()), string(uid))
	}
	return nil
}

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)

// upToDate moves every time forward, as if the state had been saved a moment ago.
func upToDate(content string) string {
	// The pattern admits only times that Kubernetes wrote.
	parse := func(text string) time.Time { at, _ := time.Parse(time.RFC3339, text); return at }
	shift := time.Since(parse(slices.Min(timestamp.FindAllString(content, -1)))) - 5*time.Minute
	return timestamp.ReplaceAllStringFunc(content, func(text string) string { return parse(text).Add(shift).Format(time.RFC3339) })
}

type restorer struct {
	cluster            *sandbox.Cluster
	admin, coordinator dynamic.Interface
	// uids holds pairs of a saved UID and the one that has taken its place.
	uids []string
}

const (
	fieldManager = "nodedrain"
	strict       = metav1.FieldValidationStrict
)

func (r *restorer) restore(ctx context.Context, saved *unstructured.Unstructured) (types.UID, error) {
	if saved.GetKind() == "Node" {
		return r.restoreNode(ctx, saved)
	}
	if _, hasEnded := saved.Object["status"]; hasEnded && saved.GetKind() == "Job" {
		return r.restoreEndedJob(ctx, saved)
	}
	object := saved.DeepCopy()
	object.SetUID("")
	// An owner that does not exist yet will adopt it.
	object.SetOwnerReferences(slices.DeleteFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return !slices.Contains(r.uids, string(owner.UID))
	}))
	client := r.admin
	if isOurs(*object) {
		client = r.coordinator
	}
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	objects := client.Resource(resource).Namespace(object.GetNamespace())
	object, err := objects.Create(ctx, object, metav1.CreateOptions{FieldManager: fieldManager, FieldValidation: strict})
	if err != nil {
		return "", err
	}
	if status, has := saved.Object["status"]; has {
		object.Object["status"] = status
		_, err = objects.UpdateStatus(ctx, object, metav1.UpdateOptions{FieldManager: fieldManager, FieldValidation: strict})
	}
	return object.GetUID(), err
}

// restoreEndedJob keeps the Job suspended until it has its outcome back. Otherwise its controller would run the hook again.
func (r *restorer) restoreEndedJob(ctx context.Context, object *unstructured.Unstructured) (types.UID, error) {
	var saved batchv1.Job
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &saved); err != nil {
		return "", err
	}
	jobs := r.cluster.Client.BatchV1().Jobs(saved.Namespace)
	saved.UID, saved.Spec.Suspend = "", new(true)
	created, err := jobs.Create(ctx, &saved, metav1.CreateOptions{FieldManager: fieldManager})
	if err != nil {
		return "", err
	}
	server, err := r.cluster.Client.Discovery().ServerVersion()
	if err != nil {
		return "", err
	}
	// Before 1.31, Kubernetes gives this condition only to a Job with a successPolicy.
	if version.MustParse(server.GitVersion).LessThan(version.MajorMinor(1, 31)) {
		saved.Status.Conditions = slices.DeleteFunc(saved.Status.Conditions, func(each batchv1.JobCondition) bool { return each.Type == batchv1.JobSuccessCriteriaMet })
	}
	status, err := json.Marshal([]map[string]any{{"op": "replace", "path": "/status", "value": saved.Status}})
	if err != nil {
		return "", err
	}
	if _, err := jobs.Patch(ctx, saved.Name, types.JSONPatchType, status, metav1.PatchOptions{}, "status"); err != nil {
		return "", err
	}
	_, err = jobs.Patch(ctx, saved.Name, types.MergePatchType, []byte(`{"spec": {"suspend": false}}`), metav1.PatchOptions{})
	return created.UID, err
}

// restoreNode adds the node as it was before any drain, and then the coordinator's changes.
func (r *restorer) restoreNode(ctx context.Context, object *unstructured.Unstructured) (types.UID, error) {
	var saved corev1.Node
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &saved); err != nil {
		return "", err
	}
	plain := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: saved.Name, Labels: maps.Clone(saved.Labels)}, Status: saved.Status}
	delete(plain.Labels, corev1.LabelNodeExcludeBalancers)
	delete(plain.Labels, names.NoRemediationLabel)
	plain.Status.Conditions = nil
	var marks struct{ Replaced map[string]string }
	if err := json.Unmarshal([]byte(cmp.Or(saved.Annotations["nodedrain.dev/marks"], "{}")), &marks); err != nil {
		return "", err
	}
	maps.DeleteFunc(marks.Replaced, func(_, earlier string) bool { return earlier == "" })
	plain.Annotations = marks.Replaced
	if err := r.cluster.AddNodes(ctx, plain); err != nil {
		return "", err
	}

	nodes := r.coordinator.Resource(corev1.SchemeGroupVersion.WithResource("nodes"))
	patch := func(fields map[string]any, subresources ...string) (err error) {
		body, err := json.Marshal(fields)
		if err == nil {
			object, err = nodes.Patch(ctx, saved.Name, types.StrategicMergePatchType, body, metav1.PatchOptions{FieldManager: fieldManager}, subresources...)
		}
		return err
	}
	if err := patch(map[string]any{"metadata": map[string]any{"labels": saved.Labels, "annotations": saved.Annotations}, "spec": saved.Spec}); err != nil {
		return "", err
	}
	conditions := []corev1.NodeCondition{} // a null in the patch would remove every condition
	for _, condition := range saved.Status.Conditions {
		switch {
		case strings.HasPrefix(condition.Message, "See NodeDrain "):
			conditions = append(conditions, condition)
		case condition.Type != corev1.NodeReady:
			// A trigger's signal is someone else's to write, and would otherwise count as left behind by the coordinator.
			if err := r.cluster.SetCondition(ctx, saved.Name, string(condition.Type), condition.Status, condition.Message); err != nil {
				return "", err
			}
		}
	}
	if err := patch(map[string]any{"status": map[string]any{"conditions": conditions}}, "status"); err != nil {
		return "", err
	}
	return object.GetUID(), nil
}
