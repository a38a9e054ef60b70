// Package actors finds out who requested, paused or cancelled something, from its annotations and managed fields. It is pure.
package actors

import (
	"cmp"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Actor is whoever did something. At most one of User and Manager is set.
type Actor struct {
	// User is a name that the API server has vouched for.
	User string `json:"user,omitempty"`
	// Manager is a field manager: the name that a program gave itself.
	Manager string `json:"fieldManager,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

const maxName, maxReason = 253, 400

// Name is empty if nothing is known.
func (a Actor) Name() string {
	if a.Manager != "" {
		return "field manager " + a.Manager
	}
	return a.User
}

// By completes a phrase such as "It was paused". It may be empty.
func (a Actor) By() (by string) {
	if a.Name() != "" {
		by = " by " + a.Name()
	}
	if a.Reason != "" {
		by += " (" + a.Reason + ")"
	}
	return by
}

// Requester returns who asked for a request. The reason is in its spec.
func Requester(request *v1.DrainRequest) Actor {
	if user := request.Annotations[v1.RequestedByAnnotation]; user != "" {
		return Actor{User: text.Line(user, maxName)}
	}
	manager := request.Annotations[v1.RequestedThroughAnnotation]
	if managers := append(Managers(request, "spec", "nodes"), Managers(request, "spec", "nodeSelector")...); len(managers) > 0 {
		manager = cmp.Or(manager, managers[0])
	}
	return Actor{Manager: text.Line(manager, maxName)}
}

// Annotate records an actor on a request that is about to be created.
func (a Actor) Annotate(request *v1.DrainRequest) {
	switch {
	case a.User != "":
		metav1.SetMetaDataAnnotation(&request.ObjectMeta, v1.RequestedByAnnotation, a.User)
	case a.Manager != "":
		metav1.SetMetaDataAnnotation(&request.ObjectMeta, v1.RequestedThroughAnnotation, a.Manager)
	}
}

// Reviser returns who set a pool's revision.
func Reviser(pool *v1.DrainPool) Actor {
	return setterOf(pool, "revision", v1.RequestedByAnnotation, "")
}

// Pauser returns who paused a pool.
func Pauser(pool *v1.DrainPool) Actor {
	return setterOf(pool, "paused", v1.PausedByAnnotation, v1.PauseReasonAnnotation)
}

// Canceller returns who cancelled a request or a drain.
func Canceller(object metav1.Object) Actor {
	return setterOf(object, "cancel", v1.CancelledByAnnotation, v1.CancelReasonAnnotation)
}

// setterOf believes an annotation only if one manager has written it and the field. Otherwise it is left from an earlier time.
func setterOf(object metav1.Object, field, byKey, reasonKey string) Actor {
	managers := Managers(object, "spec", field)
	vouched := func(key string) string {
		if slices.ContainsFunc(Managers(object, "metadata", "annotations", key), func(each string) bool { return slices.Contains(managers, each) }) {
			return object.GetAnnotations()[key]
		}
		return ""
	}
	actor := Actor{User: text.Line(vouched(byKey), maxName), Reason: text.Line(vouched(reasonKey), maxReason)}
	if actor.User == "" && len(managers) > 0 {
		actor.Manager = text.Line(managers[0], maxName)
	}
	return actor
}

// Managers returns the field managers that own the field at a path.
func Managers(object metav1.Object, path ...string) (managers []string) {
	keys := make([]string, len(path))
	for i, name := range path {
		keys[i] = "f:" + name
	}
	for _, entry := range object.GetManagedFields() {
		var fields map[string]any
		if entry.FieldsV1 == nil || json.Unmarshal([]byte(entry.FieldsV1.GetRawString()), &fields) != nil {
			continue
		}
		if _, owns, _ := unstructured.NestedFieldNoCopy(fields, keys...); owns {
			managers = append(managers, entry.Manager)
		}
	}
	return managers
}
