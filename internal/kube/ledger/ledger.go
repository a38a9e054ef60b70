// Package ledger stores the slots in one ConfigMap, by compare-and-swap. Leader election does not fence,
// so it is this that keeps two leaders from granting the same slot.
package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/names"
)

const dataKey = "ledger.json"

// Store reads and writes the ledger.
type Store struct {
	configMaps corev1client.ConfigMapInterface
}

// NewStore returns the Store of the installation in a namespace.
func NewStore(client corev1client.ConfigMapsGetter, namespace string) Store {
	return Store{configMaps: client.ConfigMaps(namespace)}
}

// Version is the ledger as it was read or written at one time.
type Version struct {
	admission.Ledger
	// Lost means that the ledger was missing or unreadable.
	Lost bool

	// object is nil where the ConfigMap does not exist.
	object *corev1.ConfigMap
}

// Read returns the ledger as it is now. One that is missing or unreadable is empty: each drain records
// its own slot too, so the next scheduling cycle rebuilds it.
func (s Store) Read(ctx context.Context) (Version, error) {
	object, err := s.configMaps.Get(ctx, names.Ledger, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return Version{Lost: true}, nil
	}
	if err != nil {
		return Version{}, fmt.Errorf("reading the slot ledger: %w", err)
	}
	version := Version{object: object}
	if err := json.Unmarshal([]byte(object.Data[dataKey]), &version.Ledger); err != nil {
		slog.WarnContext(ctx, "the slot ledger is unreadable, and will be rebuilt", "err", err)
		version.Ledger, version.Lost = admission.Ledger{}, true
	}
	return version, nil
}

// Swap replaces a version of the ledger. It fails if that is no longer the current one, and writes
// nothing if next is the same.
func (s Store) Swap(ctx context.Context, current Version, next admission.Ledger) (Version, error) {
	encoded, err := json.Marshal(next)
	if err != nil {
		return Version{}, err
	}
	object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: names.Ledger}}
	switch {
	case current.object == nil && len(next.Slots) == 0, current.object != nil && current.object.Data[dataKey] == string(encoded):
		return Version{Ledger: next, object: current.object}, nil
	case current.object == nil:
		object.Data = map[string]string{dataKey: string(encoded)}
		object, err = s.configMaps.Create(ctx, object, metav1.CreateOptions{FieldManager: names.FieldManager})
	default:
		object.ObjectMeta, object.Data = current.object.ObjectMeta, map[string]string{dataKey: string(encoded)}
		object, err = s.configMaps.Update(ctx, object, metav1.UpdateOptions{FieldManager: names.FieldManager})
	}
	if err != nil {
		return Version{}, fmt.Errorf("writing the slot ledger: %w", err)
	}
	return Version{Ledger: next, object: object}, nil
}
